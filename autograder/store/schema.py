"""nbgrader's tables as we fill them. All that leans on its private parts is here, but for SQL."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import nbgrader
from alembic.script import ScriptDirectory
from nbformat import from_dict
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import compute_checksum
from sqlalchemy import create_mock_engine, make_url

from autograder.model import PlanCell, PlanNotebook, Role, Standing
from autograder.store.database import Database

_TABLE_OF = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}


def create_tables(database: Database, ours: dict[str, str]) -> set[str]:
    """Returns all tables. nbgrader's own way needs `alembic` on the PATH, and can be cut short half-way."""
    present, dialect = database.tables(), (url := make_url(database.url)).get_dialect()()
    # `nbgrader db upgrade` leaves some to be made on first use.
    missing = [table for name, table in api.Base.metadata.tables.items() if name not in present]
    engine = create_mock_engine(url, lambda sql, *_: database.run(str(sql.compile(dialect=dialect))))
    if missing:
        api.Base.metadata.create_all(engine, missing, checkfirst=False)
    if not present:
        version = ScriptDirectory(str(Path(nbgrader.__file__).with_name("alembic"))).get_current_head()
        database.run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.insert("alembic_version", version_num=version)
    for table, columns in ours.items():
        database.run(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
    return database.tables()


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
            checksum = compute_checksum(from_dict({"metadata": cell.metadata, **row}))
            database.put("source_cell", key, row, checksum=checksum)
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


def plugin_penalty(config: Any, standing: Standing, notebook: str, due: Any, extension: Any) -> float:
    """By the late policy of nbgrader_config.py. SQLite gives times as text, and an interval as a time."""
    if not (due and standing.submitted_at):
        return 0.0
    if isinstance(extension, str):
        extension = datetime.fromisoformat(extension) - datetime(1970, 1, 1)
    due = datetime.fromisoformat(str(due)).replace(tzinfo=UTC) + (extension or timedelta())
    if (seconds := (standing.submitted_at - due).total_seconds()) <= 0:
        return 0.0
    (step := AssignLatePenalties(config=config)).init_plugin()
    score = sum(question.earned for question in standing.questions if question.notebook == notebook)
    penalty = step.plugin_inst.late_submission_penalty(standing.student, score, seconds)
    return min(max(penalty or 0.0, 0.0), score)
