"""Making the gradebook, and keeping its list of an assignment's cells in step with the plan."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import nbgrader
from nbformat import from_dict
from nbgrader import api
from nbgrader.utils import compute_checksum
from sqlalchemy import Column, Integer, MetaData, String, Table, Text, create_engine, text

from autograder.model import Plan, PlanCell, PlanNotebook, Role
from autograder.store.records import RECORD_TABLE

records = Table(
    RECORD_TABLE,
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("format", Integer, nullable=False),
    Column("data", Text, nullable=False),
)


def create_gradebook(path: Path) -> None:
    """All at once or not at all. nbgrader's own way also needs `alembic` on the PATH."""
    from alembic.script import ScriptDirectory

    version = ScriptDirectory(str(Path(nbgrader.__file__).with_name("alembic"))).get_current_head()
    partial = path.with_name(f"{path.name}.partial")
    for leftover in path.parent.glob(f"{partial.name}*"):
        leftover.unlink()
    engine = create_engine(f"sqlite:///{partial}")
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN")
        api.Base.metadata.create_all(connection)
        records.create(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:version)"), {"version": version})
    engine.dispose()
    os.replace(partial, path)


def sync_assignment(db: Any, course_id: str, plan: Plan, before_removing: Callable[[Any], None]) -> Any:
    """Unlike nbgrader's own step, this adds and removes cells after grading too. The caller commits."""
    assignment = db.query(api.Assignment).filter_by(name=plan.assignment).one_or_none()
    if assignment is None:
        assignment = api.Assignment(plan.assignment, course_id=course_id)
        db.add(assignment)
    known = {notebook.name: notebook for notebook in assignment.notebooks}
    for planned in plan.notebooks:
        if (notebook := known.pop(planned.name, None)) is None:
            notebook = api.Notebook(name=planned.name, assignment=assignment)
            db.add(notebook)
        notebook.kernelspec = json.dumps(planned.metadata.get("kernelspec", {}))
        _sync_cells(db, notebook, planned, before_removing)
    for notebook in known.values():
        _sync_cells(db, notebook, PlanNotebook(notebook.name, (), ()), before_removing)
        for row in (*notebook.submissions, notebook):
            db.delete(row)
    db.flush()
    db.expire_all()
    return assignment


def _sync_cells(
    db: Any, notebook: Any, planned: PlanNotebook, before_removing: Callable[[Any], None]
) -> None:
    rows = (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells, *notebook.source_cells)
    known = {(type(row), row.name): row for row in rows}
    for cell in planned.cells:
        for kind, columns in _rows_for(cell):
            row = known.pop((kind, cell.grade_id), None) or kind(name=cell.grade_id, notebook=notebook)
            for column, value in columns.items():
                setattr(row, column, value)
            db.add(row)
    for row in known.values():
        if not isinstance(row, api.SourceCell):
            before_removing(row)
            for given in (*row.grades, *row.comments):
                db.delete(given)
        db.delete(row)


def _rows_for(cell: PlanCell) -> Iterator[tuple[Any, dict[str, Any]]]:
    if cell.points is not None:
        kind = api.TaskCell if cell.role is Role.TASK else api.GradeCell
        yield kind, {"max_score": cell.points, "cell_type": cell.cell_type}
    if cell.role is Role.ANSWER:
        yield api.SolutionCell, {}
    if (cell.role is not Role.GIVEN or cell.locked) and cell.cell_type != "raw":
        # `nbgrader autograde` puts the hidden tests back from here.
        source = cell.released if cell.role is Role.ANSWER else cell.source
        node = from_dict({"cell_type": cell.cell_type, "source": source, "metadata": cell.metadata})
        columns = {"source": source, "checksum": compute_checksum(node), "locked": cell.locked}
        yield api.SourceCell, {"cell_type": cell.cell_type, **columns}
