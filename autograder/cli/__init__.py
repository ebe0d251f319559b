"""What a user types and reads. Commands import their work only when they run, so that --help is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from autograder.cli import author, demo, formgrader, grade, gradescope, lms
from autograder.cli.common import WRONG_USE, warn
from autograder.errors import UserError

app = typer.Typer(
    help="Release, grade and return nbgrader notebooks. Try `pokergrade demo` first.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo.demo, author.init, author.new, author.check, author.release),
    *(
        lms.collect,
        grade.grade,
        formgrader.formgrader,
        grade.feedback,
        lms.export,
        grade.report,
        gradescope.gradescope,
    ),
):
    passes_options_on = command is formgrader.formgrader
    settings = dict.fromkeys(("allow_extra_args", "ignore_unknown_options"), passes_options_on)
    app.command(context_settings=settings)(command)


def main() -> None:
    # jsonschema spends a second importing this, for a check that no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Imports make many objects that live on; the collector need not go over them again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="pokergrade")
    except UserError as error:
        warn(f"Error: {error}")
        sys.exit(WRONG_USE)
    except OSError as error:
        place = f"{os.fspath(error.filename)}: " if isinstance(error.filename, str | os.PathLike) else ""
        warn(f"Error: {place}{error.strerror or error}. Mend that and run the command again.")
        sys.exit(WRONG_USE)
