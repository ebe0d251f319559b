"""Packing the feedback pages as a system takes them back in bulk."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.errors import UserError
from autograder.files import write_atomically, zip_bytes
from autograder.grading.class_list import ClassList
from autograder.grading.saving import work_for_page
from autograder.intake.arrival import read_secret
from autograder.lms.roll import remembered_roster
from autograder.lms.sent import read_sent, write_sent
from autograder.lms.systems import system_named
from autograder.lms.worksheets import use_worksheet
from autograder.model import Person, Standing
from autograder.notes import listed
from autograder.roster.folder_ids import senders_of
from autograder.roster.roster_file import Field, RosterFile
from autograder.views.feedback import render_page
from autograder.views.mail import MARK, as_mail, is_address

_WHY_UNREACHED = {
    "canvas": "Canvas needs a notebook or zip that the student sent it. If they did, collect again.",
    "moodle": "Their number in Moodle is not known. Run `collect` with the grading worksheet as --roster. "
    "In a team assignment, those who are in no team have none.",
    "brightspace": "Brightspace takes feedback only for those who handed in there.",
    "nbgrader": "The exchange returns feedback only to those who ran `nbgrader submit`.",
    "mail": "Their drafts have no address. Run `collect` with a --roster that has one.",
}


class Packer:
    def __init__(self, to: str | None, as_zip: bool, output: Path | None) -> None:
        self._to, self._as_zip, self._output = (to or "").lower(), as_zip, output
        if to and self._to not in _WHY_UNREACHED:
            raise UserError(
                f"--to takes {', '.join(_WHY_UNREACHED)}, not {to!r}. For other systems, use mail."
            )
        if to and as_zip:
            raise UserError("--zip and --to pack the pages in different ways. Choose one.")
        if output and (self._to == "nbgrader" or not (to or as_zip)):
            raise UserError("--output names what --zip or --to writes. nbgrader's exchange reads feedback/.")
        is_folder = self._to == "mail" and not (output and output.is_file())
        if output and (output.is_dir() if _is_zip(output) else not is_folder):
            raise UserError(
                f"{output} cannot be written as a zip. Give --output a file's name, ending in .zip."
            )

    def pack(self, students: ClassList, graded: list[Standing]) -> tuple[Path | None, list[str]]:
        """What was written, and whom it does not reach."""
        ids = [standing.student for standing in graded]
        if self._to == "nbgrader":
            reached = {one for one in ids if read_secret(_sent(students, one))}
            return None, self._unreached(students, ids, reached)
        if self._to == "mail":
            addresses = {standing.student: _address(students, standing) for standing in graded}
            drafts = {
                f"{s.student}.eml": as_mail(
                    students.assignment, s, addresses[s.student], _page(students, s.student)
                )
                for s in graded
            }
            return self._write(students, drafts), self._unreached(
                students, ids, set(filter(addresses.get, ids))
            )
        if self._to:
            parcels = list(self._parcels(students, ids))
            if not parcels:
                advice = _WHY_UNREACHED[self._to]
                raise UserError(f"No work in {students.assignment} came from {self._to.title()}. {advice}")
            unreached = self._unreached(students, ids, {one for *_, readers in parcels for one in readers})
            path = self._write(students, {name: data for name, data, _ in parcels})
            if self._to == "moodle" and (worksheet := remembered_roster(students.enrolment)):
                sent = read_sent(students.course, students.assignment)
                use_worksheet(sent, worksheet)  # files make it stale
                write_sent(students.course, students.assignment, sent)
                _warn_of_older_moodles(students, worksheet)
            return path, unreached
        pages = {f"{one}/{students.assignment}.html": _page(students, one) for one in ids if self._as_zip}
        return (self._write(students, pages) if self._as_zip else None), []

    def _parcels(self, students: ClassList, ids: list[str]) -> Iterator[tuple[str, bytes, tuple[str, ...]]]:
        """Each file's name, its bytes, and whom it reaches.

        A file for one member may reach the whole group, so it holds nothing that is that member's alone.
        """
        from autograder.views.as_notebook import as_notebook

        enrolment, system = students.enrolment, system_named(self._to)
        teams = [one for group in enrolment.groups if set(group.members) & set(ids) for one in group.folders]
        senders = {one: s for one, s in senders_of(enrolment, [*teams, *ids]).items() if s.source == self._to}
        if self._to == "moodle" and senders.keys() & teams:  # where every number is read as a group's
            senders = {one: senders[one] for one in senders if one in teams}
        for student, sender in senders.items():
            if name := system.feedback_name(sender, _sent(students, student), f"{students.assignment}.html"):
                is_shared = student in teams or (student in enrolment.group_of and self._to != "moodle")
                data = _shared_page(students, student) if is_shared else _page(students, student)
                if self._to == "canvas":
                    data = as_notebook(data.decode())
                    data = zip_bytes({"feedback.ipynb": data}) if name.endswith(".zip") else data
                yield name, data, enrolment.sharing(student) if is_shared else (student,)

    def _unreached(self, students: ClassList, ids: list[str], reached: set[str]) -> list[str]:
        if unreached := [student for student in ids if student not in reached]:
            students.listener.message(
                f"This will not reach {listed(unreached, 30)}. {_WHY_UNREACHED[self._to]}"
            )
        return unreached

    def _write(self, students: ClassList, files: dict[str, bytes]) -> Path:
        ending = {"": ".zip", "mail": "-mail"}.get(self._to, f"-{self._to}.zip")
        path = self._output or students.course.root / f"{students.assignment}-feedback{ending}"
        if _is_zip(path):
            write_atomically(path, zip_bytes(files))
            return path
        for old in path.glob("*.eml"):
            if old.name not in files and old.read_bytes().startswith(MARK.encode()):
                old.unlink()  # or an outdated score would go out with the rest
        for name, data in files.items():
            write_atomically(path / name, data)
        return path


def _warn_of_older_moodles(students: ClassList, worksheet: RosterFile) -> None:
    """They take a team's id for a participant's number, and nothing in a download tells their age."""
    enrolment = students.enrolment
    numbers = {number for row in worksheet.rows for number in row.keys(Field.PARTICIPANT)}
    teams = {folder: group.name for group in enrolment.groups for folder in group.folders}
    senders = senders_of(enrolment, teams)
    if at_risk := [teams[folder] for folder, sender in senders.items() if sender.key in numbers]:
        students.listener.message(
            "Warning: upload this only to a Moodle that was updated since April 2023. An older one gives the "
            f"page of {listed(at_risk, 30)} to the student whose participant number equals the team's id."
        )


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _sent(students: ClassList, student: str) -> Path:
    return students.course.path("submitted", students.assignment, student)


def _page(students: ClassList, student: str) -> bytes:
    return students.course.feedback_page(students.assignment, student).read_bytes()


def _shared_page(students: ClassList, member: str) -> bytes:
    holder, group = students.holder(member), students.enrolment.group_of[member]
    standing = replace(students.standing_of_work(holder), person=Person(holder, "", group.name))
    page = render_page(students.course, students.assignment, standing, work_for_page(students, holder))
    return page.encode("utf-8", "replace")


def _address(students: ClassList, standing: Standing) -> str:
    """Without a roster, a folder's name or a login in the download may be the only address."""
    logins = sorted(key for kind, key in students.identities[standing.student].keys if kind != Field.EMAIL)
    return next(filter(is_address, (standing.person.email, *logins)), "")
