"""The commands for marking by hand."""

import contextlib
import os
import subprocess
import sys
import sysconfig
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from autograder.cli.common import open_course, say, warn
from autograder.cli.options import HERE, ByOption, CourseOption
from autograder.errors import UserError


def _names(text: str) -> object:
    return typer.Option(metavar="NAME", help=f"{text}; repeatable.")


def _file(text: str, *flag: str) -> object:
    return typer.Option(*flag, metavar="FILE", help=text)


def mark(
    assignment: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Start there.")] = None,
    course: CourseOption = HERE,
    by: ByOption = "",
    hide_names: Annotated[bool, typer.Option("--hide-names", help="For every marker.")] = False,
    invite: Annotated[list[str] | None, _names("Only print this marker's link")] = None,
    revoke: Annotated[list[str] | None, _names("Only end this marker's link")] = None,
    sheet: Annotated[Path | None, _file("Only write the answers to mark, as .xlsx or .csv.")] = None,
    import_: Annotated[Path | None, _file("Only read the marks of such a sheet.", "--import")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Another needs --cert.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")] = 8713,
    cert: Annotated[Path | None, _file("A TLS certificate, in PEM.")] = None,
    key: Annotated[Path | None, _file("Its private key.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the link, and no more.")] = False,
) -> None:
    """Open the marking pages: written answers, rubrics and the review queue."""
    opened = open_course(course)
    chosen = opened.assignment(assignment) if assignment else None
    if sum(map(bool, (sheet, import_, invite or revoke))) > 1:
        raise UserError("--sheet, --import and --invite or --revoke are separate steps. Give one at a time.")
    if (sheet or import_) and not chosen:
        raise UserError("Name the assignment that the sheet is for, as in `pokergrade mark whowin`.")
    if chosen and sheet:
        count = chosen.write_sheet(sheet, hide_names)
        say(
            f"Wrote {count} answers to {sheet}. Fill in Mark or Items."
            if count
            else "Nothing is left to mark."
        )
    elif chosen and import_:
        say(f"Saved the marks of {chosen.import_sheet(import_, by)} answers.")
    elif invite or revoke:
        for name in revoke or ():
            opened.markers().revoke(name)
            say(f"The link of {name} no longer works. Their marks stay.")
        for name in filter(str.strip, invite or ()):
            say(f"{name}: {opened.markers().invite(name)}")
    else:
        from autograder.web.app import Desk
        from autograder.web.serving import DeskServer

        server, desk = DeskServer(host, port, cert, key), Desk(opened, hide_names)
        opened.back_up()
        token = opened.markers().invite(by, server.address).partition("=")[2]
        start = f"{server.address}/{f'a/{quote(chosen.name)}/' if chosen else ''}?token="
        say(f"Your own link: {start}{token}")
        warn("Give each other marker theirs, with `pokergrade mark --invite NAME`. Ctrl-C stops the pages.")
        if not no_browser:
            threading.Thread(
                target=webbrowser.open, args=[start + desk.door.ticket_for(token)], daemon=True
            ).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.serve(desk)
        opened.back_up()


def formgrader(context: typer.Context, course: CourseOption = HERE) -> None:
    """Open nbgrader's formgrader, with buttons that do our steps. Other options go to Jupyter."""
    (opened := open_course(course)).back_up()
    folder, options = opened.formgrader_setup()
    options += ["--ServerApp.default_url=/formgrader/gradebook", "--ServerApp.open_browser=True"]
    given = {argument.partition("=")[0] for argument in context.args} - {"--ServerApp.jpserver_extensions"}
    given |= {"--ServerApp.open_browser"} if "--no-browser" in given else set()
    options = [option for option in options if option.partition("=")[0] not in given]
    command = [sys.executable, "-m", "jupyter_server", *options, *context.args]
    # nbgrader runs `alembic` by name, and the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    os.chdir(folder)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(sys.executable, command)
