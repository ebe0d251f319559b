"""nbgrader's rows for the notebooks and cells of an assignment's source.

A cell has a row in `base_cell` for each kind that it is of, and one with the same id in that kind's table.
An answer that is marked by hand is of two kinds: a GradeCell, which has the points, and a SolutionCell.
"""

import json
from collections.abc import Iterator
from typing import Any

from autograder.course.checksum import checksum
from autograder.model import PlanCell, PlanNotebook, Role
from autograder.store.database import Database
from autograder.store.records import CellKey

_TABLE_BY_KIND = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}
_FROM_CELLS = """FROM assignment a
    JOIN notebook n ON n.assignment_id = a.id JOIN base_cell c ON c.notebook_id = n.id
    LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id WHERE a.name = :assignment"""
_CELLS = f"SELECT n.name, c.name, coalesce(g.max_score, t.max_score) {_FROM_CELLS}"
_CELL_ROWS = f"""SELECT n.name, n.kernelspec, c.name, c.type, coalesce(g.max_score, t.max_score),
    g.cell_type, t.cell_type {_FROM_CELLS}"""


def stored_cells(database: Database, assignment: str) -> dict[CellKey, float | None]:
    """The answers, tests and tasks that nbgrader knows, each with its points if it is scored."""
    cells: dict[CellKey, float | None] = {}
    for notebook, grade_id, points in database.run(_CELLS, assignment=assignment):
        if cells.get((notebook, grade_id)) is None:  # of a cell's two rows, only one has the points
            cells[notebook, grade_id] = points
    return cells


def copy_cells(old: Database, new: Database, assignment: str, new_assignment_id: str) -> None:
    """Copy the rows of an assignment's answers, tests and tasks to a gradebook that has none of them."""
    for row in old.run(_CELL_ROWS, assignment=assignment):
        notebook, kernelspec, grade_id, kind, points, type_if_graded, type_if_task = row
        key = {"assignment_id": new_assignment_id, "name": notebook}
        notebook_id = new.put("notebook", key, {"kernelspec": kernelspec})
        cell_id = new.put("base_cell", {"notebook_id": notebook_id, "name": grade_id, "type": kind}, {})
        columns = {} if points is None else {"max_score": points, "cell_type": type_if_graded or type_if_task}
        new.put(_TABLE_BY_KIND[kind], {"id": cell_id}, columns)


def sync_notebooks(database: Database, assignment_id: str, notebooks: tuple[PlanNotebook, ...]) -> None:
    """Make the assignment's rows match these notebooks. The marks of a cell that is gone are deleted.

    Unlike nbgrader's own step, this adds and removes cells after grading too.
    """
    planned = {notebook.name: notebook for notebook in notebooks}
    stored = [name for (name,) in database.select("notebook", "name", assignment_id=assignment_id)]
    for name in dict.fromkeys([*planned, *stored]):
        notebook = planned.get(name) or PlanNotebook(name, (), ())
        kernel = {"kernelspec": json.dumps(notebook.metadata.get("kernelspec", {}))}
        notebook_id = database.put("notebook", {"assignment_id": assignment_id, "name": name}, kernel)
        _sync_cells(database, notebook_id, notebook.cells)
        if name not in planned:
            database.delete("submitted_notebook", notebook_id=notebook_id)
            database.delete("notebook", id=notebook_id)


def _sync_cells(database: Database, notebook_id: str, cells: tuple[PlanCell, ...]) -> None:
    kept_ids = set()
    database.delete("source_cell", notebook_id=notebook_id)
    for cell in cells:
        key = {"notebook_id": notebook_id, "name": cell.grade_id}
        for kind, columns in _kinds(cell):
            cell_id = database.put("base_cell", key | {"type": kind}, {})
            database.put(_TABLE_BY_KIND[kind], {"id": cell_id}, columns)
            kept_ids.add(cell_id)
        if (cell.role is not Role.GIVEN or cell.locked) and cell.cell_type != "raw":
            _put_source_cell(database, key, cell)

    for cell_id, kind in database.select("base_cell", "id, type", notebook_id=notebook_id):
        if cell_id not in kept_ids:
            database.delete("grade", cell_id=cell_id)
            database.delete("comment", cell_id=cell_id)
            database.delete(_TABLE_BY_KIND[kind], id=cell_id)
            database.delete("base_cell", id=cell_id)


def _put_source_cell(database: Database, key: dict[str, Any], cell: PlanCell) -> None:
    """Store the cell's text. `nbgrader autograde` puts the hidden tests back from here."""
    source = cell.released if cell.role is Role.ANSWER else cell.source
    row = {"cell_type": cell.cell_type, "source": source, "locked": cell.locked}
    database.put(
        "source_cell", key, row, checksum=checksum(source, cell.cell_type, cell.metadata["nbgrader"])
    )


def _kinds(cell: PlanCell) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each of nbgrader's kinds that the cell is of, with its columns in that kind's table."""
    if cell.points is not None:
        kind = "TaskCell" if cell.role is Role.TASK else "GradeCell"
        yield kind, {"max_score": cell.points, "cell_type": cell.cell_type}
    if cell.role is Role.ANSWER:
        yield "SolutionCell", {}
