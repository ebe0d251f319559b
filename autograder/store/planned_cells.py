"""nbgrader's rows for the notebooks and cells of an assignment."""

import json
from collections.abc import Iterator
from typing import Any

from autograder.course.checksum import checksum
from autograder.model import PlanCell, PlanNotebook, Role
from autograder.store.database import Database
from autograder.store.records import CellKey

_TABLE_OF = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}
_CELLS = """SELECT n.name, c.name, coalesce(g.max_score, t.max_score) FROM assignment a
    JOIN notebook n ON n.assignment_id = a.id JOIN base_cell c ON c.notebook_id = n.id
    LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id WHERE a.name = :assignment"""


def stored_cells(database: Database, assignment: str) -> dict[CellKey, float | None]:
    """The answers, tests and tasks that nbgrader knows, each with its points if it has a score box."""
    cells: dict[CellKey, float | None] = {}
    for notebook, grade_id, points in database.run(_CELLS, assignment=assignment):
        # An answer that is marked by hand has two rows, of which one has the points.
        if cells.get((notebook, grade_id)) is None:
            cells[notebook, grade_id] = points
    return cells


def sync_notebooks(database: Database, assignment_id: str, notebooks: tuple[PlanNotebook, ...]) -> None:
    """Unlike nbgrader's own step, this adds and removes cells after grading too."""
    planned = {notebook.name: notebook for notebook in notebooks}
    known = database.select("notebook", "name", assignment_id=assignment_id)
    for name in dict.fromkeys([*planned, *(name for (name,) in known)]):
        notebook = planned.get(name) or PlanNotebook(name, (), ())
        kernel = {"kernelspec": json.dumps(notebook.metadata.get("kernelspec", {}))}
        notebook_id = database.put("notebook", {"assignment_id": assignment_id, "name": name}, kernel)
        _sync_cells(database, notebook_id, notebook.cells)
        if name not in planned:
            database.delete("submitted_notebook", notebook_id=notebook_id)
            database.delete("notebook", id=notebook_id)


def _sync_cells(database: Database, notebook_id: str, cells: tuple[PlanCell, ...]) -> None:
    kept = set()
    database.delete("source_cell", notebook_id=notebook_id)
    for cell in cells:
        key = {"notebook_id": notebook_id, "name": cell.grade_id}
        for kind, columns in _kinds(cell):
            kept.add(cell_id := database.put("base_cell", key | {"type": kind}, {}))
            database.put(_TABLE_OF[kind], {"id": cell_id}, columns)
        if (cell.role is not Role.GIVEN or cell.locked) and cell.cell_type != "raw":
            # `nbgrader autograde` puts the hidden tests back from here.
            source = cell.released if cell.role is Role.ANSWER else cell.source
            row = {"cell_type": cell.cell_type, "source": source, "locked": cell.locked}
            summed = checksum(source, cell.cell_type, cell.metadata["nbgrader"])
            database.put("source_cell", key, row, checksum=summed)
    for cell_id, kind in database.select("base_cell", "id, type", notebook_id=notebook_id):
        if cell_id not in kept:
            for table in ("grade", "comment"):
                database.delete(table, cell_id=cell_id)
            for table in (_TABLE_OF[kind], "base_cell"):
                database.delete(table, id=cell_id)


def _kinds(cell: PlanCell) -> Iterator[tuple[str, dict[str, Any]]]:
    if cell.points is not None:
        kind = "TaskCell" if cell.role is Role.TASK else "GradeCell"
        yield kind, {"max_score": cell.points, "cell_type": cell.cell_type}
    if cell.role is Role.ANSWER:
        yield "SolutionCell", {}
