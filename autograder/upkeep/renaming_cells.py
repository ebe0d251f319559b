"""Renaming a cell or a notebook: in the source, the settings, the answer bank and the gradebook."""

import json
import re
from collections.abc import Collection
from datetime import UTC, datetime

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import list_files, write_atomically
from autograder.grading.class_list import ClassList
from autograder.grading.following import PlannedBox, follow_source, planned_boxes
from autograder.listener import Listener
from autograder.model import RubricItem
from autograder.store import moving
from autograder.store.hand_marks import bring_back
from autograder.store.records import AuditEntry, CellKey, StudentState
from autograder.store.renaming import Renaming
from autograder.store.rescaling import follow_box, follow_rubric
from autograder.text import read_typed_text
from autograder.upkeep.settings_file import rename_question_settings

_NOTEBOOK = ".ipynb"


def rename_part(
    course: CourseFolder, assignment: str, old: str, new: str, by: str, listener: Listener
) -> None:
    """`old` is CELL, NOTEBOOK/CELL or NOTEBOOK.ipynb. The caller holds the course's lock.

    The source may have the new name already, also if the class has been graded since.
    """
    with ClassList(course, assignment, listener, None) as students:
        in_source, stored = _cells_in_source(students), _stored_cells(students)
        students.back_up()
        if old.endswith(_NOTEBOOK):
            cells = _rename_notebook(students, in_source, stored, old, new)
        else:
            cells = _rename_cell(students, in_source, stored, old, new)
        renaming = Renaming(cells, has_several_notebooks=len(students.source.notebooks) > 1)
    for old_key, new_key in renaming.keys.items():
        if new_key not in course.settings.of(assignment).questions:
            rename_question_settings(course, assignment, old_key, new_key)
        _rename_in_bank(course, assignment, old_key, new_key)
    if stored:
        with ClassList(CourseFolder.open(course.home, course), assignment, listener, None) as students:
            _rename_stored(
                students, renaming, AuditEntry(datetime.now(UTC), by, "rename", "", old, f"to {new}", "")
            )


def renamed_notebook(students: ClassList) -> tuple[str, str] | None:
    """The file names, if just one notebook has left the source since the last grading and one has come."""
    stored = {notebook for notebook, _ in students.book.cells()}
    in_source = {notebook for notebook, _ in _cells_in_source(students)}
    gone, new = stored - in_source, in_source - stored
    return (gone.pop() + _NOTEBOOK, new.pop() + _NOTEBOOK) if len(gone) == len(new) == 1 else None


def _grade_id(cell: dict) -> str | None:
    return (cell["metadata"].get("nbgrader") or {}).get("grade_id")


def _cells_in_source(students: ClassList) -> set[CellKey]:
    source = students.source
    return {
        (name, grade_id)
        for name, notebook in source.notebooks.items()
        for cell in (*notebook["cells"], *source.frames)
        if (grade_id := _grade_id(cell))
    }


def _stored_cells(students: ClassList) -> set[CellKey]:
    cells = set(students.book.cells())
    for state in students.states.values():
        cells.update(box.cell for box in state.grading.boxes)
        cells.update(item.cell for item in state.grading.set_aside)
    return cells


def _rename_notebook(
    students: ClassList, in_source: set[CellKey], stored: set[CellKey], old: str, new: str
) -> dict[CellKey, CellKey]:
    """Where both notebooks are in the source, it is about the cells that have moved from one to the other."""
    old, new = old.removesuffix(_NOTEBOOK), new.removesuffix(_NOTEBOOK)
    notebooks = students.source.notebooks
    if old in notebooks and new not in notebooks:
        if not re.fullmatch(r"\w[\w .-]{0,99}", new):
            raise UserError(f"{new!r} cannot name a notebook. Use letters, digits, spaces, - and _.")
        folder = students.course.path("source", students.assignment)
        (folder / f"{old}{_NOTEBOOK}").rename(folder / f"{new}{_NOTEBOOK}")
        return {cell: (new, cell[1]) for cell in in_source | stored if cell[0] == old}
    cells = {cell: (new, cell[1]) for cell in stored - in_source if cell[0] == old}
    if not (cells and new in notebooks):
        names = ", ".join(name + _NOTEBOOK for name in notebooks)
        raise UserError(f"{old}{_NOTEBOOK} cannot become {new}{_NOTEBOOK}. The source has {names}.")
    return cells


def _rename_cell(
    students: ClassList, in_source: set[CellKey], stored: set[CellKey], old: str, new: str
) -> dict[CellKey, CellKey]:
    if cell := _named(old, in_source):
        if not re.fullmatch(r"[A-Za-z0-9_-]+", new):
            raise UserError(f"{new!r} cannot be a cell's id. nbgrader takes letters, digits, - and _.")
        if (cell[0], new) in in_source:
            raise UserError(f"{cell[0]}{_NOTEBOOK} has a cell {new} already. Rename that one first.")
        if (cell[0], new) in stored:
            _free_id(students, (cell[0], new), cell)
        _write_id(students, cell, new)
        return {cell: (cell[0], new)}
    if not (cell := _named(old, stored)):
        ids = ", ".join(sorted({grade_id for _, grade_id in in_source}))
        raise UserError(f"{students.assignment} has no cell {old!r}, and never had. Its cells are: {ids}.")
    successor = (cell[0], new) if (cell[0], new) in in_source else _named(new, in_source)
    if not successor:
        raise UserError(f"Neither {old} nor {new} is in the source. Give the id that the cell has now.")
    return {cell: successor}


def _free_id(students: ClassList, deleted: CellKey, heir: CellKey) -> None:
    """Move what is stored of a deleted cell out of the way of the cell that is to get its id.

    That is not needed where `heir` may be that very cell, and is only getting its old id back.
    """
    follow_source(students, students.plan, tell=False)
    set_aside = [item for state in students.states.values() for item in state.grading.set_aside]
    if not any(item.cell == deleted and heir in item.successors for item in set_aside):
        retired = deleted[0], f"{deleted[1]} (deleted)"
        _rename_stored(students, Renaming({deleted: retired}, len(students.source.notebooks) > 1))


def _named(name: str, cells: Collection[CellKey]) -> CellKey | None:
    found = sorted(cell for cell in cells if name in (cell[1], "/".join(cell)))
    if len(found) > 1:
        raise UserError(f"{name!r} is in several notebooks. Name one of: {', '.join(map('/'.join, found))}.")
    return found[0] if found else None


def _write_id(students: ClassList, cell: CellKey, new: str) -> None:
    notebook = students.source.notebooks[cell[0]]
    found = [one for one in notebook["cells"] if _grade_id(one) == cell[1]]
    if not found:
        raise UserError(f"{cell[1]} is in the header or the footer. Rename it there, and run this again.")
    for one in found:
        one["metadata"]["nbgrader"]["grade_id"] = new
    path = students.course.path("source", students.assignment) / f"{cell[0]}{_NOTEBOOK}"
    write_atomically(path.resolve(), json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")


def _rename_in_bank(course: CourseFolder, assignment: str, old_key: str, new_key: str) -> None:
    """A question's file is named after it, and other files may name it after `also loses`."""
    folder = course.root / "answers" / assignment
    name = re.compile(rf"(?<![\w/-]){re.escape(old_key)}(?![\w/-])")
    for file, path in list_files(folder, follow_links=True).items():
        if path.suffix not in (".py", ".md"):
            continue
        text = read_typed_text(path)
        changed = re.sub(r"(?i)(?<=also loses)\s*:[^:\n]*", lambda keys: name.sub(new_key, keys[0]), text)
        if changed != text:
            write_atomically(path.resolve(), changed)
        renamed = folder / f"{new_key}{path.suffix}"
        if file == f"{old_key}{path.suffix}" and not renamed.exists():
            renamed.parent.mkdir(exist_ok=True)
            path.rename(renamed)


def _rename_stored(students: ClassList, renaming: Renaming, act: AuditEntry | None = None) -> None:
    """Following the source sets the old cells' marks aside. They then come back under the new names."""
    book, planned = students.book, planned_boxes(students.course, students.plan)
    submitters = [student for student in students.states if student in students.submitters]
    for student in submitters:
        students.deadline(student)  # which reads other assignments, and so must not wait for this transaction
    with book.writing():
        follow_source(students, students.plan, tell=False)
        states = book.read()
        rubrics = _move_rubrics(students, renaming, planned, states.values())
        for student, state in states.items():
            for old, new in renaming.cells.items():
                if (box := state.grading.box(old)) and new in planned:
                    follow_box(state, box, planned[new].box, rubrics[new])
            work = students.handed_in(student).work if student in submitters else ""
            state.grading = renaming.of_record(state.grading, work)
            book.write_marks(student, state)
            if stored_work := book.work(student):
                book.write_work(student, renaming.of_work(stored_work))
            if student in submitters and state.grading.result:
                with students.editing(student) as current:
                    bring_back(current, {*renaming.cells.values()} & book.cells().keys())
        moving.rewrite_log(book, renaming.of_act)
        if act:
            book.log(act)


def _move_rubrics(
    students: ClassList,
    renaming: Renaming,
    planned: dict[CellKey, PlannedBox],
    states: Collection[StudentState],
) -> dict[CellKey, list[RubricItem]]:
    """Returns the rubric of each new cell."""
    teamwork, rubrics = students.book.teamwork(), {}
    for old, new in renaming.cells.items():
        if not (now := planned.get(new)):
            teamwork.move_rubric(renaming.key_of(old), renaming.key_of(new))
            continue
        box = next(filter(None, (state.grading.box(old) for state in states)), None)
        # The old key has the other form if a notebook came or went meanwhile.
        for old_key in (renaming.key_of(old), "/".join(old), old[1]):
            is_in_use = any(other.key == old_key for other in planned.values())
            if not is_in_use and teamwork.move_rubric(old_key, now.key) and box:
                follow_rubric(teamwork, now.key, now.scheme, box, now.box)
        rubrics[new] = teamwork.rubric(now.key, now.scheme)
    students.book.write_teamwork(teamwork)
    return rubrics
