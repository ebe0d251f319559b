"""Gathering what `similar` compares: each student's work, work from outside, and what everyone was given."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.bank import read_bank
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.intake.submitted_file import display_name
from autograder.lms import systems
from autograder.lms.records import read_class_record
from autograder.model import Role, Verdict
from autograder.roster.identities import Identity, identify_class, join_identities
from autograder.similarity import works
from autograder.similarity.traits import Passage
from autograder.text import decode_python, valid_unicode


@dataclass(frozen=True)
class Contributor:
    """A student, a group or a file from outside, with what they wrote."""

    id: str  # one from outside starts with the name of its folder and a slash
    name: str
    students: frozenset[str]  # those of this class whose own work this is, and who may therefore match it
    passages: list[Passage]
    as_text: bool = False  # their notebook could not be read as one
    is_cut: bool = False  # they wrote more than is compared
    place: Path | None = None  # where the whole work can be read

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


def classmates(everyone: ClassList, reader: works.Reader) -> Iterator[Contributor]:
    """Read the class's work. A group comes once, with the folder that counts for it."""
    for student in sorted(everyone.submitters):
        if student != everyone.submitter(student):
            continue
        folder = everyone.course.path("submitted", everyone.assignment, student)
        extract = reader.folder(folder)
        extract.passages.extend(_failure_messages(everyone, student))
        members = [member for member in everyone.class_record.sharing(student) if member in everyone.people]
        names = [everyone.people[member].name for member in members]
        contributor = _contributor(student, ", ".join(filter(None, names)), set(members), extract)
        page = everyone.course.feedback_page(everyone.assignment, student)
        yield replace(contributor, place=page if page.exists() and everyone.is_current(student) else folder)


def outsiders(everyone: ClassList, reader: works.Reader, folder: Path) -> list[Contributor]:
    """Read the work that `--against` names: another course's, or each notebook and script below a folder."""
    root = folder.resolve()
    if not root.is_dir():
        raise UserError(f"--against needs a folder, and there is no folder {folder}.")
    if everyone.course.path("submitted", everyone.assignment, "student").resolve().is_relative_to(root):
        raise UserError(f"{folder} holds this class's own work. Name another folder for --against.")

    # It is taken to be laid out like this course. Opening it would run its configuration, which is code.
    other_course = replace(everyone.course, home=root, root=root)
    if other_course.submitters(everyone.assignment):
        return list(_earlier_class(everyone, reader, other_course))

    files = works.scripts_and_notebooks(root)
    if not files:
        raise UserError(f"{folder} has no .ipynb or .py file to compare with.")
    contributors = []
    for name, path in files.items():
        # A file below a folder that is named after a student is theirs, as in a copy of submitted/.
        folder_names = name.split("/")[:-1]
        authors = everyone.people.keys() & folder_names
        extract = reader.file(path, display_name(path.name))
        contributors.append(replace(_contributor(f"{root.name}/{name}", "", authors, extract), place=path))
    return contributors


def given_passages(everyone: ClassList, reader: works.Reader) -> list[Passage]:
    """Read what all students were given: the hand-out with its modules, the lessons, and other hand-outs."""
    plan = everyone.plan
    passages = [works.cell_passage(cell.cell_type, cell.released) for cell in plan.cells]
    for name, data in plan.files.items():
        if name.endswith(".py"):
            passages.append(Passage("code", decode_python(data)))
    for path in _lessons_and_handouts(everyone.course):
        passages += reader.file(path, "").passages
    return passages


def foreseen_passages(everyone: ClassList) -> list[Passage]:
    """Read the answer bank, which has what staff expect students to come up with."""
    bank = read_bank(everyone.course, everyone.plan)
    passages = []
    for cell in everyone.plan.cells:
        if cell.role is Role.ANSWER:
            passages += [
                works.cell_passage(cell.cell_type, answer.source) for answer in bank[str(cell.question)]
            ]
    return passages


def _contributor(contributor_id: str, name: str, students: set[str], extract: works.Extract) -> Contributor:
    length = sum(len(passage.text) for passage in extract.passages)
    return Contributor(
        id=valid_unicode(contributor_id),  # It is made of the names of files.
        name=name,
        students=frozenset(students),
        passages=works.within_limit(extract.passages),
        as_text=extract.as_text,
        is_cut=length > works.MAX_CHARACTERS,
    )


def _failure_messages(everyone: ClassList, student: str) -> Iterator[Passage]:
    """Yield what each question's failed tests said, if these files have been graded."""
    result = everyone.states[student].grading.result
    if not (result and everyone.is_current(student)):
        return
    for question in result.questions:
        messages = [part.message for part in question.parts if part.verdict is Verdict.FAILED]
        if messages and not question.blank:
            yield Passage("result", "\n".join(dict.fromkeys(messages)), question.key)


def _earlier_class(everyone: ClassList, reader: works.Reader, course: CourseFolder) -> Iterator[Contributor]:
    """Read another course's work. Someone who takes it again may reuse their own work, or their group's."""
    assignment = everyone.assignment
    record = read_class_record(course, assignment)
    folders = course.submitters(assignment)
    people = record.people_with(folders)
    identities_now = everyone.identities
    identities_then = identify_class(course, assignment, record, people.values(), systems.all_sources())
    present_ids = _returning_students(identities_now, identities_then)

    for student in folders:
        extract = reader.folder(course.path("submitted", assignment, student))
        authors = {present_ids[member] for member in record.sharing(student) if member in present_ids}
        yield _contributor(f"{course.root.name}/{student}", people[student].name, authors, extract)


def _returning_students(now: dict[str, Identity], then: dict[str, Identity]) -> dict[str, str]:
    """Find those who are in both classes, and return their id now by their id then."""
    # Both assignments have the same name, so they are given other names here.
    classes = {
        "now": [replace(identity, ids={"now": student}) for student, identity in now.items()],
        "then": [replace(identity, ids={"then": student}) for student, identity in then.items()],
    }
    in_both = [identity.ids for identity in join_identities(classes) if len(identity.ids) == 2]
    return {ids["then"]: ids["now"] for ids in in_both}


def _lessons_and_handouts(course: CourseFolder) -> list[Path]:
    paths = set(works.scripts_and_notebooks(course.root / "notebooks").values())
    for assignment in course.assignments():
        paths.update(course.path("release", assignment).glob("*.ipynb"))
    for settings in course.settings.assignments.values():
        if settings.lesson:
            paths.add(course.root / settings.lesson)
    return sorted(paths)
