"""Removing a student from the whole course. All that was theirs goes into a folder in backups/."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.renamed import former_assignments
from autograder.listener import Listener
from autograder.lms.attempts import AttemptStore
from autograder.lms.forgetting import enrolment_without, forget_sent_grades
from autograder.roster.enrolment import Enrolment, write_enrolment
from autograder.roster.identities import Identity, across
from autograder.roster.roster_file import Field
from autograder.roster.spelling import id_key
from autograder.store import backups, moving
from autograder.store.gradebook import Gradebook

_STEPS = ("submitted", "autograded", "feedback")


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
            heir = self.heirs.get(assignment)
            kept = f". Their group's work and its marks stay, under {heir}." if heir else ""
            lines.append(f"  {assignment}: {student}{kept}")
        return "\n".join(lines)

    __repr__ = __str__


def remove_student(course: CourseFolder, student: str, yes: bool, listener: Listener) -> Removal:
    """`student` is an id or an email address. The caller holds the course's lock."""
    with contextlib.ExitStack() as stack:
        classes = {
            name: stack.enter_context(ClassList(course, name, listener, None))
            for name in course.assignments()
        }
        identity = _find(classes, student)
        ids = identity.ids | _in_former_assignments(course, {student, *identity.ids.values()}, listener)
        if not ids:
            raise UserError(f"No assignment has a student with the id or the email address {student!r}.")
        people = (classes[name].people[one] for name, one in identity.ids.items())
        removal = Removal(next((person.name for person in people if person.name), student), ids)
        enrolments = {}
        for name, one in identity.ids.items():
            enrolments[name] = enrolment_without(course, name, classes[name].enrolment, one)
            if heir := _heir(classes[name], one, enrolments[name]):
                removal.heirs[name] = heir
        if not yes:
            return removal

        removal.backup = _start_backup(course, listener)
        for name, one in ids.items():
            book = stack.enter_context(Gradebook(course, name, listener.message))
            if heir := removal.heirs.get(name):
                _hand_over(course, book, one, heir, enrolments[name])
                if one in classes[name].enrolment.drafts:
                    enrolments[name].drafts = sorted({*enrolments[name].drafts, heir})
            _move_files(course, name, one, removal.backup)
            _delete_rows(book, one, identity, classes[name].people if name in classes else ())
            if name in classes and classes[name].enrolment != enrolments[name]:
                forget_sent_grades(course, name, classes[name].enrolment, one)
                write_enrolment(course, name, enrolments[name])
    return removal


def _find(classes: dict[str, ClassList], student: str) -> Identity:
    """The student in every assignment, also where an LMS gave them another id. Its `ids` may be empty."""
    everyone = across({name: list(_taking_part(students)) for name, students in classes.items()})
    address = str(Field.EMAIL), id_key(student)
    found = [one for one in everyone if student in one.ids.values() or address in one.keys]
    for one, other in combinations(found, 2):
        if (one.names and other.names and not one.names & other.names) or one.ids.keys() & other.ids.keys():
            places = (
                ", ".join(f"{its} in {name}" for name, its in each.ids.items()) for each in (one, other)
            )
            raise UserError(
                f"{student} could be two students: {'; or '.join(places)}. Give an email address."
            )
    merged = Identity(set(), set())
    if not found:  # they may be on nbgrader's list of students, and nowhere else
        merged.ids = {name: student for name, students in classes.items() if student in students.people}
    for one in found:
        merged.keys |= one.keys
        merged.ids |= one.ids
    return merged


def _taking_part(students: ClassList) -> Iterator[Identity]:
    """An assignment without a roster also expects all whom the gradebook knows, of whom it has nothing."""
    ids = {*students.enrolment.people, *students.submitters, *students.states, *students.rulings}
    return (identity for student, identity in students.identities.items() if student in ids)


def _in_former_assignments(course: CourseFolder, ids: set[str], listener: Listener) -> dict[str, str]:
    """By assignment, for those that have left the source."""
    found: dict[str, str] = {}
    for name, book in former_assignments(course, listener):
        known = {*book.read(), *book.rulings(), *course.submitters(name)}
        if theirs := ids & known:
            found[name] = min(theirs)
    return found


def _heir(students: ClassList, student: str, rest: Enrolment) -> str | None:
    """The teammate under whom a group's work must be kept, if it is this student's folder that counts."""
    group = students.enrolment.group_of.get(student)
    if not (group and (teammates := [member for member in group.members if member != student])):
        return None
    course, assignment, teammate = students.course, students.assignment, students.people[teammates[0]]
    if students.enrolment.deadline(course, assignment, teammate) != rest.deadline(
        course, assignment, teammate
    ):
        raise UserError(
            f"The extension of {student} in {assignment} holds for the group {group.name}. First give it "
            f"to {teammate.id} too, under [assignments.{assignment}.extensions] in course.toml."
        )
    is_holder = student in students.submitters and students.holder(teammate.id) == student
    return teammate.id if is_holder else None


def _start_backup(course: CourseFolder, listener: Listener) -> Path:
    with Gradebook(course, "", listener.message) as book:
        book.backups.mkdir(exist_ok=True)
        moment = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime())
        folder = Path(tempfile.mkdtemp(prefix=f"removed-{moment}-", dir=book.backups))
        if not book.path:
            listener.message("Warning: a gradebook on a database server is not backed up.")
        elif book.tables():
            backups.copy_gradebook(book, "before-removing").rename(folder / book.path.name)
    return folder


def _hand_over(course: CourseFolder, book: Gradebook, student: str, heir: str, rest: Enrolment) -> None:
    assignment = book.assignment
    if book.assignments():
        with book.writing():
            moving.hand_over_rows(book, student, heir)
    if (graded := course.path("autograded", assignment, student)).exists():
        shutil.rmtree(place := course.path("autograded", assignment, heir), ignore_errors=True)
        shutil.copytree(graded, place)
    AttemptStore(course, assignment).hand_over(student, heir)
    if heir in rest.listed:
        rest.senders[heir] = rest.listed.pop(heir)


def _move_files(course: CourseFolder, assignment: str, student: str, backup: Path) -> None:
    """The pages in reports/ quote the student's work too. `report` and `similar` write them again."""

    def place_for(path: Path, kind: str) -> Path:
        (folder := backup / assignment / kind).mkdir(parents=True, exist_ok=True)
        return folder / path.name

    for path in course.collected(assignment).glob("*.json"):
        shutil.copy2(path, place_for(path, "collected"))
    folders = {step: course.path(step, assignment, student) for step in _STEPS}
    for kind, folder in (folders | AttemptStore(course, assignment).others_of(student)).items():
        if folder.exists() or folder.is_symlink():
            (backup / assignment).mkdir(exist_ok=True)
            shutil.move(folder, backup / assignment / kind)
        if folder.parent.name == student:
            with contextlib.suppress(OSError):  # it has other assignments' folders
                folder.parent.rmdir()
    for page in (course.report_page(assignment), course.similarity_page(assignment)):
        if page.exists():
            shutil.move(page, place_for(page, "reports"))


def _delete_rows(book: Gradebook, student: str, identity: Identity, in_class: Collection[str]) -> None:
    if not book.assignments():
        return
    with book.writing():
        # An excusal may be stored under the id that they had before they handed in.
        strays = {one: ruling for one, ruling in book.rulings().items() if one not in in_class}
        earlier_ids = [one for one, ruling in strays.items() if identity.keys & set(ruling.known_as)]
        for one in dict.fromkeys([student, *earlier_ids]):
            moving.delete_student_rows(book, one)
