"""Renaming a cell or a notebook: in the source, the settings, the answer bank and the gradebook.

To the gradebook, a renaming first looks like any other edit: one cell has gone, and another is new. So
`rename hw/why reason` takes these steps, whether or not the source was edited by hand already:

1. The source gets the new id, if it lacks it. So do course.toml and the answer bank.
2. `follow_source` sets the marks of `why` aside, and gives nbgrader rows for `reason`.
3. Each record is renamed, so that those marks are now set aside for `reason`.
4. `bring_back` lets them count again, wherever the answer is the one that was marked.

Steps 2 to 4 are one transaction.
"""

import re
from collections.abc import Collection
from typing import Any

from autograder.course import CourseFolder
from autograder.course.notebook_files import nbgrader_metadata, notebook_bytes, read_notebook
from autograder.course.texts.syncing import rename_notebook, sync_texts
from autograder.errors import UserError
from autograder.files import list_files, write_atomically
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.listener import Listener
from autograder.model import RubricItem
from autograder.store import moving
from autograder.store.hand_marks import bring_back
from autograder.store.log import AuditEntry, audit_entry
from autograder.store.planned_scales import planned_scales
from autograder.store.records import CellKey, PlannedScale, StudentState, is_name_of
from autograder.store.renaming import Renaming
from autograder.store.rescaling import rescale_marks, rescale_rubric
from autograder.text import read_typed_text
from autograder.upkeep.settings_file import rename_question_settings

_SUFFIX = ".ipynb"
_ALSO_LOSES = re.compile(r"(?i)(?<=also loses)\s*:[^:\n]*")  # the questions that a bank's wrong answer lists


def rename_part(
    course: CourseFolder, assignment: str, old: str, new: str, by: str, listener: Listener
) -> None:
    """Rename a cell or a notebook. `old` is CELL, NOTEBOOK/CELL or NOTEBOOK.ipynb.

    The caller holds the course's lock. The source may have the new name already, also if the class has been
    graded since.
    """
    with ClassList(course, assignment, listener, None) as class_list:
        in_source = _cells_in_source(class_list)
        stored = _stored_cells(class_list)
        class_list.back_up()
        if old.endswith(_SUFFIX):
            cells = _rename_notebook(class_list, in_source, stored, old, new)
        else:
            cells = _rename_cell(class_list, in_source, stored, old, new)
        renaming = _renaming(class_list, cells)

    for old_key, new_key in renaming.question_keys.items():
        if new_key not in course.settings.of(assignment).questions:
            rename_question_settings(course, assignment, old_key, new_key)
        _rename_in_bank(course, assignment, old_key, new_key)

    if stored:
        edited_course = CourseFolder.open(course.home, course)
        with ClassList(edited_course, assignment, listener, None) as class_list:
            _rename_stored(class_list, renaming, audit_entry(by, "rename", subject=old, change=f"to {new}"))


def renamed_notebook(class_list: ClassList) -> tuple[str, str] | None:
    """The old and the new file name, if one notebook has left the source since grading and one has come."""
    stored = {notebook for notebook, _ in class_list.book.cells()}
    in_source = {notebook for notebook, _ in _cells_in_source(class_list)}
    gone = stored - in_source
    new = in_source - stored
    if len(gone) != 1 or len(new) != 1:
        return None
    return gone.pop() + _SUFFIX, new.pop() + _SUFFIX


def _renaming(class_list: ClassList, cells: dict[CellKey, CellKey]) -> Renaming:
    return Renaming(cells, has_several_notebooks=len(class_list.source.notebooks) > 1)


def _grade_id(cell: dict[str, Any]) -> str | None:
    return nbgrader_metadata(cell).get("grade_id")


def _cells_in_source(class_list: ClassList) -> set[CellKey]:
    source = class_list.source
    cells = set()
    for name, notebook in source.notebooks.items():
        for cell in (*notebook["cells"], *source.frames):
            if grade_id := _grade_id(cell):
                cells.add((name, grade_id))
    return cells


def _stored_cells(class_list: ClassList) -> set[CellKey]:
    """Every cell of which the gradebook has anything, also those that have left the source."""
    cells = set(class_list.book.cells())
    for state in class_list.states.values():
        cells.update(scale.cell for scale in state.grading.scales)
        cells.update(item.cell for item in state.grading.set_aside)
    return cells


# The source and the answer bank.


def _rename_notebook(
    class_list: ClassList, in_source: set[CellKey], stored: set[CellKey], old: str, new: str
) -> dict[CellKey, CellKey]:
    """Rename the notebook's file if that is still to do, and return its cells, from old to new.

    Where both notebooks are in the source, it is about the cells that have moved from one to the other.
    """
    old = old.removesuffix(_SUFFIX)
    new = new.removesuffix(_SUFFIX)

    def moved(cells: set[CellKey]) -> dict[CellKey, CellKey]:
        return {(old, grade_id): (new, grade_id) for notebook, grade_id in cells if notebook == old}

    notebooks = class_list.source.notebooks
    if old in notebooks and new not in notebooks:
        if not re.fullmatch(r"\w[\w .-]{0,99}", new):
            raise UserError(f"{new!r} cannot name a notebook. Use letters, digits, spaces, - and _.")
        rename_notebook(class_list.course, class_list.assignment, old, new)
        return moved(in_source | stored)
    cells = moved(stored - in_source)
    if not (cells and new in notebooks):
        names = ", ".join(name + _SUFFIX for name in notebooks)
        raise UserError(f"{old}{_SUFFIX} cannot become {new}{_SUFFIX}. The source has {names}.")
    return cells


def _rename_cell(
    class_list: ClassList, in_source: set[CellKey], stored: set[CellKey], old: str, new: str
) -> dict[CellKey, CellKey]:
    """Give the cell its new id in the source if that is still to do, and return it, from old to new."""
    cell = _find_cell(old, in_source)
    if not cell:
        return _renamed_by_hand(class_list, in_source, stored, old, new)
    notebook, _ = cell
    renamed = notebook, new
    if not re.fullmatch(r"[A-Za-z0-9_-]+", new):
        raise UserError(f"{new!r} cannot be a cell's id. nbgrader takes letters, digits, - and _.")
    if renamed in in_source:
        raise UserError(f"{notebook}{_SUFFIX} has a cell {new} already. Rename that one first.")
    if renamed in stored:
        _free_id(class_list, renamed, cell)
    _write_id(class_list, cell, new)
    return {cell: renamed}


def _renamed_by_hand(
    class_list: ClassList, in_source: set[CellKey], stored: set[CellKey], old: str, new: str
) -> dict[CellKey, CellKey]:
    """The stored cell `old`, and the source's cell `new`, which is looked for in the same notebook first."""
    cell = _find_cell(old, stored)
    if not cell:
        ids = ", ".join(sorted({grade_id for _, grade_id in in_source}))
        raise UserError(f"{class_list.assignment} has no cell {old!r}, and never had. Its cells are: {ids}.")
    notebook, _ = cell
    successor = (notebook, new) if (notebook, new) in in_source else _find_cell(new, in_source)
    if not successor:
        raise UserError(f"Neither {old} nor {new} is in the source. Give the id that the cell has now.")
    return {cell: successor}


def _find_cell(name: str, cells: Collection[CellKey]) -> CellKey | None:
    """The cell that CELL or NOTEBOOK/CELL names. Raises UserError if that could be several."""
    found = sorted(cell for cell in cells if is_name_of(name, cell))
    if len(found) > 1:
        choices = ", ".join(f"{notebook}/{grade_id}" for notebook, grade_id in found)
        raise UserError(f"{name!r} is in several notebooks. Name one of: {choices}.")
    return found[0] if found else None


def _write_id(class_list: ClassList, cell: CellKey, new_id: str) -> None:
    """Change the cell's id in its source notebook, and so in any text."""
    name, old_id = cell
    path = class_list.course.path("source", class_list.assignment) / f"{name}{_SUFFIX}"
    notebook = read_notebook(path)
    found = [source_cell for source_cell in notebook["cells"] if _grade_id(source_cell) == old_id]
    if not found:
        raise UserError(f"{old_id} is in the header or the footer. Rename it there, and run this again.")
    for source_cell in found:
        source_cell["metadata"]["nbgrader"]["grade_id"] = new_id
    write_atomically(path.resolve(), notebook_bytes(notebook))
    sync_texts(class_list.course, class_list.assignment)


def _rename_in_bank(course: CourseFolder, assignment: str, old_key: str, new_key: str) -> None:
    """Rename the question's file in the answer bank, and its key where other files list it."""
    folder = course.bank_folder(assignment)
    whole_key = re.compile(rf"(?<![\w/-]){re.escape(old_key)}(?![\w/-])")
    for name, path in list_files(folder, follow_links=True).items():
        if path.suffix not in (".py", ".md"):
            continue
        text = read_typed_text(path)
        changed = _ALSO_LOSES.sub(lambda keys: whole_key.sub(new_key, keys[0]), text)
        if changed != text:
            write_atomically(path.resolve(), changed)
        renamed = folder / f"{new_key}{path.suffix}"
        if name == f"{old_key}{path.suffix}" and not renamed.exists():
            renamed.parent.mkdir(exist_ok=True)
            path.rename(renamed)


# The gradebook.


def _free_id(class_list: ClassList, deleted: CellKey, claimant: CellKey) -> None:
    """Move what is stored of a deleted cell out of the way of `claimant`, which is to get its id.

    That is not needed where `claimant` may be that very cell, and is only getting its old id back.
    """
    follow_source(class_list, class_list.plan, tell=False)
    for state in class_list.states.values():
        if any(item.cell == deleted and claimant in item.successors for item in state.grading.set_aside):
            return
    notebook, grade_id = deleted
    _rename_stored(class_list, _renaming(class_list, {deleted: (notebook, f"{grade_id} (deleted)")}))


def _rename_stored(class_list: ClassList, renaming: Renaming, entry: AuditEntry | None = None) -> None:
    """Bring all that the gradebook has of the old cells to the new ones, and log `entry`."""
    book = class_list.book
    planned = planned_scales(class_list.course, class_list.plan)
    submitters = [student for student in class_list.states if student in class_list.submitters]
    for student in submitters:
        class_list.deadline(student)  # which reads other assignments, so must not wait for this transaction

    with book.writing():
        follow_source(class_list, class_list.plan, tell=False)
        states = book.read()
        rubrics = _move_rubrics(class_list, renaming, planned, states.values())
        for student, state in states.items():
            for old, new in renaming.cells.items():
                old_scale = state.grading.scale_of(old)
                if old_scale and new in planned:  # the points may have changed with the name
                    rescale_marks(state, old_scale, planned[new].scale, rubrics[new])
            _rename_for_student(class_list, renaming, student, state, has_folder=student in submitters)
        moving.rewrite_log(book, renaming.rename_audit_entry)
        if entry:
            book.log(entry)


def _rename_for_student(
    class_list: ClassList, renaming: Renaming, student: str, state: StudentState, has_folder: bool
) -> None:
    """Save the student's record and cells under the new names, and let their marks count again."""
    book = class_list.book
    work_digest = class_list.handed_in(student).work if has_folder else ""
    state.grading = renaming.rename_record(state.grading, work_digest)
    book.write_marks(student, state)
    if work := book.work(student):
        book.write_work(student, renaming.rename_work(work).packed())
    if has_folder and state.grading.result:
        with class_list.editing(student) as current:
            bring_back(current, book.cells().keys() & renaming.cells.values())


def _move_rubrics(
    class_list: ClassList,
    renaming: Renaming,
    planned: dict[CellKey, PlannedScale],
    states: Collection[StudentState],
) -> dict[CellKey, list[RubricItem]]:
    """Store the old cells' rubrics under the new keys. Returns the rubric of each new cell with points."""
    shared = class_list.book.rubrics_and_locks()
    keys_in_use = {cell.question_key for cell in planned.values()}
    rubrics = {}
    for old, new in renaming.cells.items():
        if new not in planned:
            shared.move_rubric(renaming.question_key(old), renaming.question_key(new))
            continue
        target = planned[new]
        old_scale = next(filter(None, (state.grading.scale_of(old) for state in states)), None)
        notebook, grade_id = old
        # The old key has the other form if a notebook came or went meanwhile.
        for old_key in (renaming.question_key(old), f"{notebook}/{grade_id}", grade_id):
            if old_key in keys_in_use:
                continue
            has_moved = shared.move_rubric(old_key, target.question_key)
            if has_moved and old_scale:
                rescale_rubric(shared, target.question_key, target.scheme_items, old_scale, target.scale)
        rubrics[new] = shared.rubric(target.question_key, target.scheme_items)
    class_list.book.write_rubrics_and_locks(shared)
    return rubrics
