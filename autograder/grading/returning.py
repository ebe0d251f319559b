"""Packing the feedback pages to go back in bulk: for an LMS, for nbgrader's exchange, as mail or as a zip.

What each LMS wants is in its adapter's `FeedbackFormat`. This module decides whose page goes into each file.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.errors import UserError
from autograder.files import write_atomically, zip_bytes
from autograder.grading.class_list import ClassList
from autograder.grading.returning_on_site import note_sent_elsewhere, return_on_site
from autograder.grading.saving import work_for_page
from autograder.grading.time_left import has_time_left, too_early_to_send
from autograder.intake.arrival import read_secret
from autograder.listener import as_warning
from autograder.lms import systems
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.systems import EXCHANGE, MAIL, SITE
from autograder.model import Person, Standing
from autograder.notes import listed
from autograder.roster.roster_file import Field
from autograder.views.feedback import render_page
from autograder.views.mail import as_mail, is_address, is_feedback_draft

_NOT_IN_EXCHANGE = "The exchange returns feedback only to those who ran `nbgrader submit`."
_NO_ADDRESS = "Their drafts have no address. Run `collect` with a --roster that has one."


class Packed(NamedTuple):
    """What packing wrote, if anything, and the students whom it does not reach."""

    path: Path | None
    unreached: list[str]
    is_partial: bool = False  # whether some of them only have to wait, so that it must be packed again


class _FeedbackFile(NamedTuple):
    name: str
    data: bytes
    readers: tuple[str, ...]  # the students whom it reaches


class Packer:
    """Packs the pages as the options of `feedback` ask. Making one checks them, before any work is done."""

    def __init__(self, to: str | None, as_zip: bool, output: Path | None) -> None:
        self._to = (to or "").lower()
        self._as_zip = as_zip
        self._output = output

        choices = systems.feedback_targets()
        if to and self._to not in choices:
            raise UserError(f"--to takes {', '.join(choices)}, not {to!r}. For other systems, use mail.")
        if to and as_zip:
            raise UserError("--zip and --to pack the pages in different ways. Choose one.")
        if output:
            self._check_output(output)

    def pack(self, students: ClassList, graded: list[Standing]) -> Packed:
        """Pack the pages of the `graded` students, which must be up to date in feedback/."""
        ids = [standing.student for standing in graded]
        if self._to == SITE:
            return Packed(None, return_on_site(students, ids))
        if self._to == EXCHANGE:
            return _leave_for_exchange(students, ids)
        if self._to:
            return self._pack_to_send(students, graded)
        if self._as_zip:
            return self._pack_plain_zip(students, ids)
        return Packed(None, [])

    def _pack_to_send(self, students: ClassList, graded: list[Standing]) -> Packed:
        """Pack for mail or an LMS, without the pages of those who can still hand in."""
        too_early = too_early_to_send(students)
        held_back = [standing.student for standing in graded if standing.student in too_early]
        ready = [standing for standing in graded if standing.student not in too_early]
        if held_back:
            text = (
                f"Held back from {listed(held_back, 30)}, since their extension or slip days still run and "
                "feedback shows hidden cases. Pack it again once their time is up."
            )
            if not ready:
                raise UserError(text)
            students.listener.message(text)

        ids = [standing.student for standing in ready]
        packed = self._pack_mail(students, ready) if self._to == MAIL else self._pack_for_lms(students, ids)
        note_sent_elsewhere(students, ids)
        return Packed(packed.path, held_back + packed.unreached, is_partial=bool(held_back))

    def _pack_plain_zip(self, students: ClassList, ids: list[str]) -> Packed:
        pages = {f"{student}/{students.assignment}.html": _page(students, student) for student in ids}
        path = self._write(students, pages, default_ending=".zip")
        # Before their time is up, staff pack it only to look at it.
        note_sent_elsewhere(students, [student for student in ids if not has_time_left(students, student)])
        return Packed(path, [])

    def _check_output(self, output: Path) -> None:
        if self._to in (EXCHANGE, SITE) or not (self._to or self._as_zip):
            raise UserError(
                "--output names what --zip or --to writes. nbgrader's exchange reads feedback/, and the site "
                "needs no file."
            )
        # Drafts of mail alone can go into a folder.
        can_be_folder = self._to == MAIL and not output.is_file()
        can_be_written = not output.is_dir() if _is_zip(output) else can_be_folder
        if not can_be_written:
            raise UserError(
                f"{output} cannot be written as a zip. Give --output a file's name, ending in .zip."
            )

    def _pack_mail(self, students: ClassList, graded: list[Standing]) -> Packed:
        drafts = {}
        reached = set()
        for standing in graded:
            student = standing.student
            address = _address(students, standing)
            drafts[f"{student}.eml"] = as_mail(
                students.assignment, standing, address, _page(students, student)
            )
            if address:
                reached.add(student)
        path = self._write(students, drafts, default_ending="-mail")
        ids = [standing.student for standing in graded]
        return Packed(path, _report_unreached(students, ids, reached, _NO_ADDRESS))

    def _pack_for_lms(self, students: ClassList, ids: list[str]) -> Packed:
        feedback = systems.adapter_for(self._to).feedback
        assert feedback
        files = {}
        reached: set[str] = set()
        for file in _feedback_files(students, ids, self._to, feedback):
            files[file.name] = file.data
            reached.update(file.readers)
        if not files:
            system = systems.title_of(self._to)
            raise UserError(
                f"No work in {students.assignment} came from {system}. {feedback.unreached_advice}"
            )

        unreached = _report_unreached(students, ids, reached, feedback.unreached_advice)
        path = self._write(students, files, default_ending=f"-{self._to}.zip")
        for message in feedback.after_packing(students.course, students.assignment, students.class_record):
            students.listener.message(message)
        return Packed(path, unreached)

    def _write(self, students: ClassList, files: dict[str, bytes], default_ending: str) -> Path:
        """Write the files as a zip, or into a folder if the path is not named as one."""
        path = self._output or students.course.root / f"{students.assignment}-feedback{default_ending}"
        if _is_zip(path):
            write_atomically(path, zip_bytes(files))
            return path
        for old_draft in path.glob("*.eml"):
            if old_draft.name not in files and is_feedback_draft(old_draft.read_bytes()):
                old_draft.unlink()  # or an outdated score would go out with the rest
        for name, data in files.items():
            write_atomically(path / name, data)
        return path


def _leave_for_exchange(students: ClassList, ids: list[str]) -> Packed:
    """Say whom nbgrader's exchange will reach. It reads all of feedback/, so nothing is written or held."""
    reached = {student for student in ids if read_secret(_submitted_folder(students, student))}
    if early := sorted(reached & too_early_to_send(students)):
        text = f"Extensions or slip days still run for {listed(early, 30)}. Release the feedback after them."
        students.listener.message(as_warning(text))
    unreached = _report_unreached(students, ids, reached, _NOT_IN_EXCHANGE)
    note_sent_elsewhere(students, ids)
    return Packed(None, unreached)


def _feedback_files(
    students: ClassList, ids: list[str], source: str, feedback: FeedbackFormat
) -> Iterator[_FeedbackFile]:
    """Make a file for each of the students `ids`, or for their teams, who has an account in `source`."""
    record = students.class_record
    team_folders: list[str] = []
    for group in record.groups:
        if any(member in ids for member in group.members):
            team_folders += group.folders
    all_accounts = record.accounts_of([*team_folders, *ids])
    accounts = {folder: account for folder, account in all_accounts.items() if account.source == source}

    for folder, account in feedback.recipients(accounts, team_folders).items():
        name = feedback.file_name(account, _submitted_folder(students, folder), f"{students.assignment}.html")
        if not name:
            continue
        reaches_teammates = folder in record.group_of and feedback.member_file_reaches_group
        if folder in team_folders or reaches_teammates:
            page = _group_page(students, folder)
            readers = record.sharing(folder)
        else:
            page = _page(students, folder)
            readers = (folder,)
        if feedback.needs_notebook:
            from autograder.views.as_notebook import as_notebook

            page = as_notebook(page.decode())
        yield _FeedbackFile(name, feedback.file_content(name, page), readers)


def _report_unreached(
    students: ClassList, ids: list[str], reached: Collection[str], advice: str
) -> list[str]:
    unreached = [student for student in ids if student not in reached]
    if unreached:
        students.listener.message(f"This will not reach {listed(unreached, 30)}. {advice}")
    return unreached


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _submitted_folder(students: ClassList, student: str) -> Path:
    return students.course.path("submitted", students.assignment, student)


def _page(students: ClassList, student: str) -> bytes:
    return students.course.feedback_page(students.assignment, student).read_bytes()


def _group_page(students: ClassList, member: str) -> bytes:
    """Render a page that a whole group may read. It holds no member's excusal or adjustment."""
    submitter = students.submitter(member)
    group = students.class_record.group_of[member]
    standing = replace(students.standing_of_work(submitter), person=Person(submitter, last_name=group.name))
    page = render_page(students.course, students.plan, standing, work_for_page(students, submitter))
    return page.encode("utf-8", "replace")


def _address(students: ClassList, standing: Standing) -> str:
    """Find a student's email address. Without a roster, a folder's name or a login may be the only one."""
    identity = students.identities[standing.student]
    other_ids = sorted(key for kind, key in identity.keys if kind != Field.EMAIL)
    return next(filter(is_address, (standing.person.email, *other_ids)), "")
