"""The commands for marking by hand."""

import contextlib
import os
import subprocess
import sys
import sysconfig
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

import autograder
from autograder.cli.common import open_course, say, warn
from autograder.cli.options import HERE, ByOption, CourseOption
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.web.serving import MarkingServer


def _names_option(help_text: str) -> object:
    return typer.Option(metavar="NAME", help=f"{help_text}; repeatable.")


def _file_option(help_text: str, *flag: str) -> object:
    return typer.Option(*flag, metavar="FILE", help=help_text)


def mark(
    assignment: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Start there.")] = None,
    course: CourseOption = HERE,
    by: ByOption = "",
    hide_names: Annotated[bool, typer.Option("--hide-names", help="For every marker.")] = False,
    invite: Annotated[list[str] | None, _names_option("Only print this marker's link")] = None,
    revoke: Annotated[list[str] | None, _names_option("Only end this marker's link")] = None,
    sheet: Annotated[Path | None, _file_option("Only write the answers to mark, as .xlsx or .csv.")] = None,
    import_: Annotated[Path | None, _file_option("Only read the marks of such a sheet.", "--import")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Another needs --cert.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")] = 8713,
    cert: Annotated[Path | None, _file_option("A TLS certificate, in PEM.")] = None,
    key: Annotated[Path | None, _file_option("Its private key.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the link, and no more.")] = False,
) -> None:
    """Open the marking pages: written answers, rubrics and the review queue."""
    opened = open_course(course)
    chosen = opened.assignment(assignment) if assignment else None
    steps = [step for step in (sheet, import_, invite or revoke) if step]
    if len(steps) > 1:
        raise UserError("--sheet, --import and --invite or --revoke are separate steps. Give one at a time.")
    if (sheet or import_) and not chosen:
        raise UserError("Name the assignment that the sheet is for, as in `pokergrade mark whowin`.")

    if chosen and sheet:
        _write_sheet(chosen, sheet, hide_names)
    elif chosen and import_:
        count = chosen.import_sheet(import_, by)
        say(f"Saved the marks of {count} answers.")
    elif invite or revoke:
        _change_markers(opened, invite or [], revoke or [])
    else:
        from autograder.web.serving import MarkingServer

        start_page = f"/a/{quote(chosen.name)}/" if chosen else "/"
        server = MarkingServer(host, port, cert, key)
        _serve(opened, server, start_page, by, hide_names, open_browser=not no_browser)


def _write_sheet(assignment: "autograder.Assignment", path: Path, hide_names: bool) -> None:
    count = assignment.write_sheet(path, hide_names)
    if count:
        say(f"Wrote {count} answers to {path}. Fill in Mark or Items.")
    else:
        say("Nothing is left to mark.")


def _change_markers(course: "autograder.Course", invite: list[str], revoke: list[str]) -> None:
    """Revoking comes first, so that naming a marker in both gives them a new link."""
    for name in revoke:
        course.markers().revoke(name)
        say(f"The link of {name} no longer works. Their marks stay.")
    for name in invite:
        if name.strip():
            say(f"{name}: {course.markers().invite(name)}")


def _serve(
    course: "autograder.Course",
    server: "MarkingServer",
    start_page: str,
    by: str,
    hide_names: bool,
    open_browser: bool,
) -> None:
    """Print the user's own link, and serve the pages until Ctrl-C. It backs up before and after."""
    from autograder.web.app import MarkingApp

    app = MarkingApp(course, hide_names)
    course.back_up()
    _, _, token = course.markers().invite(by, server.address).partition("=")
    link_start = f"{server.address}{start_page}?token="
    say(f"Your own link: {link_start}{token}")
    warn("Give each other marker theirs, with `pokergrade mark --invite NAME`. Ctrl-C stops the pages.")
    if open_browser:
        one_time_link = link_start + app.auth.ticket_for(token)
        threading.Thread(target=webbrowser.open, args=[one_time_link], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.serve(app)
    course.back_up()


def formgrader(context: typer.Context, course: CourseOption = HERE) -> None:
    """Open nbgrader's formgrader, with buttons that do our steps. Other options go to Jupyter."""
    opened = open_course(course)
    opened.back_up()
    folder, options = opened.formgrader_setup()
    options += ["--ServerApp.default_url=/formgrader/gradebook", "--ServerApp.open_browser=True"]
    command = [sys.executable, "-m", "jupyter_server", *_merged_options(options, context.args)]
    # nbgrader runs `alembic` by name, and the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    os.chdir(folder)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _merged_options(defaults: list[str], typed: list[str]) -> list[str]:
    """Our options for Jupyter and then the user's, less those of ours that the user has given too."""

    def name_of(option: str) -> str:
        name, _, _ = option.partition("=")
        return name

    overridden = {name_of(option) for option in typed}
    overridden.discard("--ServerApp.jpserver_extensions")  # it adds to a list, and ours must stay on it
    if "--no-browser" in overridden:
        overridden.add("--ServerApp.open_browser")
    return [option for option in defaults if name_of(option) not in overridden] + typed
