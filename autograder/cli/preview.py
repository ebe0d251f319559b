"""The command that shows an assignment as students will meet it."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import open_course, say
from autograder.cli.options import HERE, AssignmentArgument, CourseOption


def preview(
    assignment: AssignmentArgument,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's path.")] = False,
    course: CourseOption = HERE,
) -> None:
    """Show the hand-out, and the feedback that the blank and each wrong answer would get."""
    page = open_course(course).assignment(assignment).preview()
    say(page)
    if not no_browser:
        open_in_browser(page)


def open_in_browser(page: Path) -> None:
    """Show a file in a graphical browser, if this machine has a display. It does not wait for the browser."""
    if not _has_display():
        return
    # `webbrowser` waits for some browsers to close, so it gets a process of its own.
    # Without TERM, it does not fall back on a text browser.
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", page.as_uri()],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _has_display() -> bool:
    """WSL and remote editors have none of their own, and name a way to the user's in BROWSER."""
    is_desktop_system = sys.platform in ("win32", "darwin")
    return is_desktop_system or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
