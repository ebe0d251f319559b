"""The command `links`, which gives students their way into the site."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import exit_if, open_course, say, warn
from autograder.cli.options import HERE, CourseOption
from autograder.errors import UserError
from autograder.notes import listed

RosterArgument = Annotated[
    Path | None, typer.Argument(metavar="[ROSTER]", help="CSV or .xlsx. [default: all who have links]")
]
RevokeOption = Annotated[
    list[str] | None, typer.Option(metavar="STUDENT", help="End their link; repeatable.")
]


def links(
    roster: RosterArgument = None,
    to: Annotated[str | None, typer.Option(metavar="mail", help="Write drafts in place of CSV.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the drafts go.")] = None,
    url: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The site's. [default: where it last ran]")
    ] = "",
    revoke: RevokeOption = None,
    course: CourseOption = HERE,
) -> None:
    """Print each student's link to the site, as CSV. A link stays the same until it is revoked."""
    from autograder.web.addresses import checked_url

    if to and to.lower() != "mail":
        raise UserError(f"--to takes mail, not {to!r}.")
    if output and not to:
        raise UserError("--output names the folder for --to mail. Send the CSV to a file with >.")
    address = checked_url(url) if url else ""
    opened = open_course(course)
    for student in revoke or []:
        warn(f"The link of {opened.revoke_link(student).label} no longer works. Their attempts stay.")
    if revoke and not roster:
        return

    invitations = opened.links(roster, address)
    if not invitations:
        raise UserError("No student has a link yet. Name the roster: `pokergrade links ROSTER`.")
    if not (address or opened.markers().address):
        warn("These links work only on this computer. Give the site's address with --url.")
    if not to:
        # The console's own encoding may not be UTF-8.
        sys.stdout.buffer.write(str(invitations).encode("utf-8"))
        return
    folder = (output or opened.root / "links-mail").expanduser()
    invitations.write_drafts(folder)
    say(f"The drafts are ready in {folder}")
    if unreached := [person.label for person in invitations.without_address]:
        warn(f"The roster has no email address for {listed(unreached, 30)}, so their drafts have none.")
    exit_if(unreached)
