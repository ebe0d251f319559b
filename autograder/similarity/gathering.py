"""Whose work is compared, and with what."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.bank import read_bank
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.intake.side_files import shown
from autograder.model import Person, Role, Verdict
from autograder.roster.enrolment import read_enrolment
from autograder.roster.identities import across, identities
from autograder.similarity import works
from autograder.similarity.traits import Passage


@dataclass(frozen=True)
class Contributor:
    """A student, a group or a file from outside, with what they wrote."""

    id: str  # one from outside starts with the name of its folder and a slash
    name: str
    students: frozenset[str]  # of this class, whose own work this is
    passages: list[Passage]
    as_text: bool = False  # their notebook could not be read
    is_cut: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


def _author(id_: str, name: str, students: set[str], reading: works.Extract) -> Contributor:
    passages, as_text = reading.passages, reading.as_text
    is_cut = sum(len(passage.text) for passage in passages) > works.MOST_CHARACTERS
    id_ = id_.encode("utf-8", "replace").decode()
    return Contributor(id_, name, frozenset(students), works.within_limit(passages), as_text, is_cut)


def classmates(everyone: ClassList, reader: works.Reader) -> Iterator[Contributor]:
    """A group comes once, with the folder that counts for it."""
    for student in sorted(everyone.submitters):
        if student == everyone.holder(student):
            folder = everyone.course.path("submitted", everyone.assignment, student)
            (reading := reader.folder(folder)).passages.extend(_results(everyone, student))
            members = [one for one in everyone.enrolment.sharing(student) if one in everyone.people]
            name = ", ".join(filter(None, (everyone.people[one].name for one in members)))
            yield _author(student, name, set(members), reading)


def _results(everyone: ClassList, student: str) -> Iterator[Passage]:
    """What the failed tests said, if these files have been graded."""
    if (result := everyone.states[student].grading.result) and everyone.is_current(student):
        for question in result.questions:
            said = [part.message for part in question.parts if part.verdict is Verdict.FAILED]
            if said and not question.blank:
                yield Passage("result", "\n".join(dict.fromkeys(said)), question.key)


def outsiders(everyone: ClassList, reader: works.Reader, folder: Path) -> list[Contributor]:
    """The work in another course, or each notebook and script below a folder."""
    course, assignment, root = everyone.course, everyone.assignment, folder.resolve()
    if not root.is_dir():
        raise UserError(f"--against needs a folder, and there is no folder {folder}.")
    if course.path("submitted", assignment, "student").resolve().is_relative_to(root):
        raise UserError(f"{folder} holds this class's own work. Name another folder for --against.")
    # It is taken to be laid out like this course. Opening it would run its configuration, which is code.
    other = replace(course, home=root, root=root)
    if other.submitters(assignment):
        return list(_earlier_class(everyone, reader, other))
    if not (files := works.scripts_and_notebooks(root)):
        raise UserError(f"{folder} has no .ipynb or .py file to compare with.")
    authors = []
    for name, path in files.items():
        own = everyone.people.keys() & name.split("/")[:-1]  # as in a copy of submitted/
        authors.append(_author(f"{root.name}/{name}", "", own, reader.file(path, shown(path.name))))
    return authors


def _earlier_class(everyone: ClassList, reader: works.Reader, other: CourseFolder) -> Iterator[Contributor]:
    """Someone who takes the course again may reuse their own work, or their group's."""
    assignment = everyone.assignment
    enrolment, folders = read_enrolment(other, assignment), other.submitters(assignment)
    people = {student: Person(student) for student in folders} | enrolment.people
    classes = {"now": everyone.identities, "then": identities(other, assignment, enrolment, people.values())}
    known = across({
        when: [replace(one, ids={when: student}) for student, one in members.items()]
        for when, members in classes.items()
    })  # fmt: skip
    again = {one.ids["then"]: one.ids["now"] for one in known if len(one.ids) == 2}
    for student in folders:
        reading = reader.folder(other.path("submitted", assignment, student))
        own = {again[one] for one in enrolment.sharing(student) if one in again}
        yield _author(f"{other.root.name}/{student}", people[student].name, own, reading)


def given_passages(everyone: ClassList, reader: works.Reader) -> list[Passage]:
    """The hand-out with its modules, the lessons, and the other assignments' hand-outs."""
    course, plan = everyone.course, everyone.plan
    passages = [works.cell_passage(cell.cell_type, cell.released) for cell in plan.cells]
    modules = (data for name, data in plan.files.items() if name.endswith(".py"))
    passages += [Passage("code", data.decode("utf-8", "replace")) for data in modules]
    lessons = {*works.scripts_and_notebooks(course.root / "notebooks").values()}
    lessons |= {
        path for name in course.assignments() for path in course.path("release", name).glob("*.ipynb")
    }
    lessons |= {course.root / one.lesson for one in course.settings.assignments.values() if one.lesson}
    return passages + [one for path in sorted(lessons) for one in reader.file(path, "").passages]


def foreseen_passages(everyone: ClassList) -> list[Passage]:
    """The answer bank: what staff expect students to come up with."""
    bank = read_bank(everyone.course, everyone.plan)
    cells = (cell for cell in everyone.plan.cells if cell.role is Role.ANSWER)
    return [works.cell_passage(c.cell_type, one.source) for c in cells for one in bank[str(c.question)]]
