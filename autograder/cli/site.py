"""The command `serve`, and what `mark` shares with it: the options of a server, and running one."""

import contextlib
import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

import autograder
from autograder.api.defaults import HOST, PORT
from autograder.cli.common import open_course, say, warn
from autograder.cli.options import HERE, ByOption, CourseOption

if TYPE_CHECKING:
    from autograder.web.app import SiteApp
    from autograder.web.serving import SiteServer


StartArgument = Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Start there.")]
HideNamesOption = Annotated[bool, typer.Option("--hide-names", help="For every marker.")]
InviteOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only print this marker's link; repeatable.")
]
RevokeOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only end this person's link; repeatable.")
]
HostOption = Annotated[str, typer.Option(metavar="ADDRESS", help="Another needs --cert.")]
PortOption = Annotated[int, typer.Option(metavar="N", help="0 takes any free one.")]
CertOption = Annotated[Path | None, typer.Option(metavar="FILE", help="A TLS certificate, in PEM.")]
KeyOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Print the link, and no more.")]


def serve(
    assignment: StartArgument = None,
    course: CourseOption = HERE,
    by: ByOption = "",
    hide_names: HideNamesOption = False,
    invite: InviteOption = None,
    revoke: RevokeOption = None,
    host: HostOption = HOST,
    port: PortOption = PORT,
    cert: CertOption = None,
    key: KeyOption = None,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="Where a reverse proxy shows the site.")] = "",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    no_browser: NoBrowserOption = False,
) -> None:
    """Run the whole term from your browser: release, take in, grade, mark and return."""
    opened = open_course(course)
    chosen = opened.assignment(assignment) if assignment else None
    if invite or revoke:
        change_markers(opened, invite or [], revoke or [], as_instructor=True)
        return

    from autograder.web.app import SiteApp
    from autograder.web.serving import SiteServer
    from autograder.web.steps import StepRunner

    server = SiteServer(host, port, cert, key, url)
    quiet = autograder.Course(course)  # Pages show its warnings, so they need not fill the terminal too.
    steps = StepRunner(quiet, scheduler)
    students = opened.student_site(scheduler)
    app = SiteApp(quiet, hide_names, steps, server.public_url, students)
    link = opened.markers().invite(by, server.address, as_instructor=True)
    advice = "Keep it to yourself: it can change any grade. Invite markers on the site. Ctrl-C stops it."
    if url:
        advice += f"\nLet the proxy pass requests on to {server.own_address}"
    students.service.start()
    try:
        run(opened, server, app, link, chosen, advice, open_browser=not no_browser)
    finally:
        students.service.stop()
        steps.stop_all()


def change_markers(
    course: "autograder.Course", invite: list[str], revoke: list[str], as_instructor: bool = False
) -> None:
    """Revoking comes first, so that naming a marker in both gives them a new link."""
    for name in revoke:
        course.markers().revoke(name, as_instructor)
        say(f"The link of {name} no longer works. Their marks stay.")
    for name in invite:
        if name.strip():
            say(f"{name}: {course.markers().invite(name)}")


def run(
    course: "autograder.Course",
    server: "SiteServer",
    app: "SiteApp",
    link: str,
    start: "autograder.Assignment | None",
    advice: str,
    open_browser: bool,
) -> None:
    """Print the user's own `link`, and serve the pages until Ctrl-C. It backs up before and after."""
    course.back_up()
    _, _, token = link.rpartition("=")
    start_page = f"/a/{quote(start.name)}/" if start else "/"
    link_start = f"{server.address}{start_page}?token="
    if _prints_to_journal():
        say("Your link is kept out of the journal. To see it, run this command once in a terminal.")
    else:
        say(f"Your own link: {link_start}{token}")
    warn(advice)
    if open_browser:
        one_time_link = link_start + app.auth.ticket_for(token)
        threading.Thread(target=webbrowser.open, args=[one_time_link], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.serve(app)
    course.back_up()


def _prints_to_journal() -> bool:
    """Whether standard output goes to systemd's log, as the variable that systemd sets can show."""
    stream = os.environ.get("JOURNAL_STREAM")
    if not stream:
        return False
    output = os.fstat(sys.stdout.fileno())
    return stream == f"{output.st_dev}:{output.st_ino}"
