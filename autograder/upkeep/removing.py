"""Removing a student from the whole course. All that was theirs goes into a folder in backups/.

The student is found in every assignment, also where an LMS gave them another id. If their folder is the one
that counts for a group, the work and its marks pass to a teammate, the *heir*. Everything is worked out and
checked before anything is moved.
"""

import contextlib
import itertools
import shutil
import tempfile
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.renamed import former_assignments
from autograder.grading.site_work import take_in_site_work
from autograder.listener import Listener, as_warning
from autograder.lms import systems
from autograder.lms.attempts import AttemptStore
from autograder.lms.choices import read_choices, write_choices
from autograder.lms.returned import forget_returned
from autograder.lms.sent import forget_sent_grades
from autograder.roster.class_record import ClassRecord, write_class_record
from autograder.roster.identities import Identity, join_identities
from autograder.roster.index import StudentIndex
from autograder.roster.removal import record_without
from autograder.roster.roster_file import Field
from autograder.roster.spelling import id_key
from autograder.store import backups, moving
from autograder.store.gradebook import Gradebook
from autograder.upkeep.removing_attempts import leave_attempts_to_group, remove_from_site, site_id_of

_STEPS = ("submitted", "autograded", "feedback")  # nbgrader's folders that have one for each student
_FOLDER_ID = "folder id"  # a kind of id that must be typed exactly


@dataclass
class Removal:
    """What removing a student takes away. It has been done once there is a `backup`."""

    name: str
    ids: dict[str, str]  # their id in each assignment that has something of theirs
    heirs: dict[str, str] = field(default_factory=dict)  # by assignment: who keeps their group's work
    backup: Path | None = None

    def __str__(self) -> str:
        lines = [f"Removing {self.name} takes away their work, marks, excusals and adjustments."]
        for assignment, student in self.ids.items():
            line = f"  {assignment}: {student}"
            if assignment in self.heirs:
                line += f". Their group's work and its marks stay, under {self.heirs[assignment]}."
            lines.append(line)
        return "\n".join(lines)

    __repr__ = __str__


def remove_student(course: CourseFolder, student: str, yes: bool, listener: Listener) -> Removal:
    """Say what removing a student takes away, and do it if `yes`. The caller holds the course's lock.

    `student` is a folder id or an email address.
    """
    for assignment in course.assignments():
        take_in_site_work(course, assignment, listener, has_lock=True)
    with contextlib.ExitStack() as stack:
        classes = {
            assignment: stack.enter_context(ClassList(course, assignment, listener, None))
            for assignment in course.assignments()
        }
        identity = _find(classes, student)
        former_ids = _ids_in_former_assignments(course, {student, *identity.ids.values()}, listener)
        removal = Removal(_name(classes, identity) or student, identity.ids | former_ids)
        linked = site_id_of(course, student, identity)
        if not (removal.ids or linked):
            raise UserError(f"No assignment has a student with the id or the email address {student!r}.")

        new_records = {}
        for assignment, folder_id in identity.ids.items():
            students = classes[assignment]
            record = record_without(
                course, assignment, students.class_record, folder_id, systems.all_sources()
            )
            new_records[assignment] = record
            heir = _heir(students, folder_id, record)
            if heir:
                removal.heirs[assignment] = heir
        if not yes:
            return removal

        removal.backup = _start_backup(course, listener)
        for assignment, folder_id in identity.ids.items():
            heir = removal.heirs.get(assignment)
            leave_attempts_to_group(classes[assignment], folder_id, heir, new_records[assignment])
        if linked:
            remove_from_site(course, linked, removal.backup)
        for assignment, folder_id in removal.ids.items():
            book = stack.enter_context(Gradebook(course, assignment, listener.message))
            if assignment in removal.heirs:
                _hand_over(
                    classes[assignment], book, folder_id, removal.heirs[assignment], new_records[assignment]
                )
            _move_files(course, assignment, folder_id, removal.backup)
            if assignment in classes:
                _delete_rows(book, folder_id, identity, in_class=classes[assignment].people)
                _save_record(classes[assignment], folder_id, new_records[assignment])
            else:
                _delete_rows(book, folder_id, identity, in_class=())
    return removal


# Working out what to remove.


def _find(classes: dict[str, ClassList], student: str) -> Identity:
    """Find the student in every assignment. The identity has no `ids` if they are in none."""
    index = StudentIndex[Identity]()
    for identity in join_identities({name: _taking_part(students) for name, students in classes.items()}):
        folder_ids = [(_FOLDER_ID, folder_id) for folder_id in identity.ids.values()]
        index.add(identity, [*identity.keys, *folder_ids])
    found = index.with_any_id([(_FOLDER_ID, student), (Field.EMAIL, id_key(student))])
    _require_one_student(student, found)

    merged = Identity(keys=set(), names=set())
    for identity in found:
        merged.keys |= identity.keys
        merged.ids |= identity.ids
    if not found:  # they may be on nbgrader's list of students, and nowhere else
        merged.ids = {name: student for name, students in classes.items() if student in students.people}
    return merged


def _taking_part(students: ClassList) -> list[Identity]:
    """List those of whom an assignment has something. Without a roster it also expects others."""
    ids = {*students.class_record.people, *students.submitters, *students.states, *students.overrides}
    return [identity for student, identity in students.identities.items() if student in ids]


def _require_one_student(student: str, found: list[Identity]) -> None:
    """Raise UserError if two of the identities that `student` fits seem to be different people."""
    for first, second in itertools.combinations(found, 2):
        names_differ = first.names and second.names and first.names.isdisjoint(second.names)
        if names_differ or first.shares_assignment_with(second):
            raise UserError(
                f"{student} could be two students: {_places(first)}; or {_places(second)}. "
                "Give an email address."
            )


def _places(identity: Identity) -> str:
    return ", ".join(f"{folder_id} in {assignment}" for assignment, folder_id in identity.ids.items())


def _name(classes: dict[str, ClassList], identity: Identity) -> str:
    names = (classes[assignment].people[folder_id].name for assignment, folder_id in identity.ids.items())
    return next(filter(None, names), "")


def _ids_in_former_assignments(course: CourseFolder, ids: set[str], listener: Listener) -> dict[str, str]:
    """Look for any of the student's `ids` in each assignment that has left the source."""
    found = {}
    for assignment, book in former_assignments(course, listener):
        known = {*book.read(), *book.overrides(), *course.submitters(assignment)}
        if ids & known:
            found[assignment] = min(ids & known)
    return found


def _heir(students: ClassList, student: str, new_record: ClassRecord) -> str | None:
    """Name the teammate who must keep a group's work, if it is this student's folder that counts.

    Raises UserError if the group would lose an extension with this student.
    """
    group = students.class_record.group_of.get(student)
    if group is None:
        return None
    teammates = [member for member in group.members if member != student]
    if not teammates:
        return None

    assignment = students.assignment
    teammate = students.people[teammates[0]]
    deadline_before = students.class_record.deadline(students.course, assignment, teammate)
    deadline_after = new_record.deadline(students.course, assignment, teammate)
    if deadline_before != deadline_after:
        raise UserError(
            f"The extension of {student} in {assignment} holds for the group {group.name}. First give it "
            f"to {teammate.id} too, under [assignments.{assignment}.extensions] in course.toml."
        )
    is_submitter = student in students.submitters and students.submitter(teammate.id) == student
    return teammate.id if is_submitter else None


# Removing it.


def _start_backup(course: CourseFolder, listener: Listener) -> Path:
    """Make the folder for all that is removed, with a copy of the gradebook in it."""
    with Gradebook(course, "", listener.message) as book:
        book.backups.mkdir(exist_ok=True)
        moment = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime())
        folder = Path(tempfile.mkdtemp(prefix=f"removed-{moment}-", dir=book.backups))
        if not book.path:
            listener.message(as_warning("a gradebook on a database server is not backed up."))
        elif book.tables():
            backups.copy_gradebook(book, "before-removing").rename(folder / book.path.name)
    return folder


def _hand_over(
    students: ClassList, book: Gradebook, student: str, heir: str, new_record: ClassRecord
) -> None:
    """Pass the group's rows and folders to the heir, who in `new_record` becomes the one who sent them."""
    course = students.course
    assignment = students.assignment
    if book.assignments():
        with book.writing():
            moving.hand_over_rows(book, student, heir)
    graded = course.path("autograded", assignment, student)
    if graded.exists():
        heirs_graded = course.path("autograded", assignment, heir)
        shutil.rmtree(heirs_graded, ignore_errors=True)
        shutil.copytree(graded, heirs_graded)
    AttemptStore(course, assignment).hand_over(student, heir)
    choices = read_choices(course, assignment)
    if student in choices:
        write_choices(course, assignment, choices | {heir: choices[student]})

    if heir in new_record.listed:
        new_record.senders[heir] = new_record.listed.pop(heir)
    if student in students.class_record.drafts:
        new_record.drafts = sorted({*new_record.drafts, heir})


def _move_files(course: CourseFolder, assignment: str, student: str, backup: Path) -> None:
    """Move the student's folders into the backup, and copy the records that are about to lose them."""

    def place_for(path: Path, kind: str) -> Path:
        folder = backup / assignment / kind
        folder.mkdir(parents=True, exist_ok=True)
        return folder / path.name

    for path in course.collected(assignment).glob("*.json"):
        shutil.copy2(path, place_for(path, "collected"))

    folders = {step: course.path(step, assignment, student) for step in _STEPS}
    folders |= AttemptStore(course, assignment).other_folders(student)
    for kind, folder in folders.items():
        if folder.exists() or folder.is_symlink():
            (backup / assignment).mkdir(exist_ok=True)
            shutil.move(folder, backup / assignment / kind)
        if folder.parent.name == student:
            with contextlib.suppress(OSError):  # it has other assignments' folders
                folder.parent.rmdir()

    # These pages quote the student's work too. `report` and `similar` write them again.
    for page in (course.report_page(assignment), course.similarity_page(assignment)):
        if page.exists():
            shutil.move(page, place_for(page, "reports"))
    shutil.rmtree(course.site_folder(assignment), ignore_errors=True)
    forget_returned(course, assignment, student)
    choices = read_choices(course, assignment)
    if choices.pop(student, None):
        write_choices(course, assignment, choices)


def _delete_rows(book: Gradebook, student: str, identity: Identity, in_class: Collection[str]) -> None:
    """Delete the student's rows. An excusal may be under the id that they had before they handed in."""
    if not book.assignments():
        return
    with book.writing():
        former_ids = StudentIndex[str]()
        for folder_id, override in book.overrides().items():
            if folder_id not in in_class:
                former_ids.add(folder_id, override.known_as)
        for folder_id in dict.fromkeys([student, *former_ids.with_any_id(identity.keys)]):
            moving.delete_student_rows(book, folder_id)


def _save_record(students: ClassList, student: str, new_record: ClassRecord) -> None:
    """Store the class's record without the student, and forget the grades that were posted for them."""
    if new_record == students.class_record:
        return
    account = students.class_record.accounts_of([student])[student]
    forget_sent_grades(students.course, students.assignment, account)
    write_class_record(students.course, students.assignment, new_record)
