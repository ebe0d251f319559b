"""The commands for marking by hand."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

import autograder
from autograder.api.defaults import HOST, PORT
from autograder.cli import site
from autograder.cli.common import open_course, say
from autograder.cli.options import HERE, ByOption, CourseOption
from autograder.errors import UserError

_SHEET_HELP = "Only write the answers to mark, as .xlsx or .csv."
_IMPORT_HELP = "Only read the marks of such a sheet."


def mark(
    assignment: site.StartArgument = None,
    course: CourseOption = HERE,
    by: ByOption = "",
    hide_names: site.HideNamesOption = False,
    invite: site.InviteOption = None,
    revoke: site.RevokeOption = None,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help=_SHEET_HELP)] = None,
    import_: Annotated[Path | None, typer.Option("--import", metavar="FILE", help=_IMPORT_HELP)] = None,
    host: site.HostOption = HOST,
    port: site.PortOption = PORT,
    cert: site.CertOption = None,
    key: site.KeyOption = None,
    no_browser: site.NoBrowserOption = False,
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
        site.change_markers(opened, invite or [], revoke or [])
    else:
        from autograder.web.app import SiteApp
        from autograder.web.serving import SiteServer

        server = SiteServer(host, port, cert, key)
        app = SiteApp(opened, hide_names)
        link = opened.markers().invite(by, server.address)
        advice = (
            "Give each other marker theirs, with `pokergrade mark --invite NAME`. Ctrl-C stops the pages."
        )
        site.run(opened, server, app, link, chosen, advice, open_browser=not no_browser)


def _write_sheet(assignment: "autograder.Assignment", path: Path, hide_names: bool) -> None:
    count = assignment.write_sheet(path, hide_names)
    if count:
        say(f"Wrote {count} answers to {path}. Fill in Mark or Items.")
    else:
        say("Nothing is left to mark.")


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
