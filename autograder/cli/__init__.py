"""What a user types and reads. It holds no use case: each command is a call to `autograder.Course`.

A command is a function in `author`, `grade`, `links`, `lms`, `mark`, `preview`, `site` or `upkeep`, and is
listed in `_COMMANDS` below. Typer makes its options from its parameters, and its help from its docstring.
`common` has the ways to print and to exit, `options` the options that several commands take, and `summary`
what `grade` prints.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

import typer

from autograder.cli import author, grade, links, lms, mark, preview, site, upkeep
from autograder.cli.common import NEEDS_A_PERSON, TERMINAL, WRONG_USE, warn
from autograder.errors import Refused, UserError

app = typer.Typer(
    help="Release, grade and return nbgrader notebooks. Try `pokergrade demo` first.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# In the order of --help.
_COMMANDS: list[Callable[..., None]] = [
    author.demo,
    author.init,
    site.serve,
    links.links,
    author.new,
    author.convert,
    author.check,
    preview.preview,
    author.release,
    lms.collect,
    grade.grade,
    mark.mark,
    mark.formgrader,
    grade.resolve,
    grade.accept,
    grade.excuse,
    grade.adjust,
    lms.feedback,
    lms.export,
    lms.publish,
    grade.report,
    grade.similar,
    author.gradescope,
    upkeep.settle,
    upkeep.rename,
    upkeep.remove,
    upkeep.next_term,
]
for command in _COMMANDS:
    settings = {
        "allow_extra_args": command is mark.formgrader,
        "ignore_unknown_options": command in (mark.formgrader, grade.adjust),  # -2 is no option
    }
    app.command(context_settings=settings)(command)


def main() -> None:
    """Run the command line. A failure that the user can mend gets a message, not a traceback."""
    # jsonschema spends a second importing this, for a check that no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Imports make many objects that live on; the collector need not go over them again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A console that lacks a character of a student's name must not stop the command.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with TERMINAL.progress_bar:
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
