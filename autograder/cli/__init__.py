"""What a user types and reads. It holds no use case: each command is a call to `autograder.Course`."""

import atexit
import gc
import io
import os
import sys

import typer

from autograder.cli import author, grade, lms, mark, upkeep
from autograder.cli.common import NEEDS_A_PERSON, TERMINAL, WRONG_USE, warn
from autograder.errors import Refused, UserError

app = typer.Typer(
    help="Release, grade and return nbgrader notebooks. Try `pokergrade demo` first.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(author.demo, author.init, author.new, author.check, author.release, lms.collect, grade.grade),
    *(mark.mark, mark.formgrader, grade.resolve, grade.excuse, grade.adjust, lms.feedback, lms.export),
    *(lms.publish, grade.report, grade.similar, author.gradescope),
    *(upkeep.settle, upkeep.rename, upkeep.remove),
):
    settings = {
        "allow_extra_args": command is mark.formgrader,
        "ignore_unknown_options": command in (mark.formgrader, grade.adjust),  # -2 is no option
    }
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
        with TERMINAL.bar:
            app(prog_name="pokergrade")
    except Refused as error:
        warn(str(error))
        sys.exit(NEEDS_A_PERSON)
    except UserError as error:
        warn(f"Error: {error}")
        sys.exit(WRONG_USE)
    except OSError as error:
        place = f"{os.fspath(error.filename)}: " if isinstance(error.filename, str | os.PathLike) else ""
        warn(f"Error: {place}{error.strerror or error}. Mend that and run the command again.")
        sys.exit(WRONG_USE)
