"""nbgrader's tables as we fill them. All that leans on its private parts is here, but for SQL."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbgrader
from alembic.script import ScriptDirectory
from nbformat import from_dict
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import compute_checksum
from sqlalchemy import create_mock_engine, make_url

from autograder.model import PlanCell, PlanNotebook, Role
from autograder.store.database import Database

_TABLE_OF = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}


def create_tables(database: Database) -> None:
    """nbgrader's own way needs `alembic` on the PATH, and can be cut short half-way."""

    def run(statement: Any, *_: object, **__: object) -> None:
        database.run(str(statement.compile(dialect=engine.dialect)))

    engine = create_mock_engine(make_url(database.url), run)
    api.Base.metadata.create_all(engine, checkfirst=False)
    version = ScriptDirectory(str(Path(nbgrader.__file__).with_name("alembic"))).get_current_head()
    database.run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
    database.insert("alembic_version", version_num=version)


def sync_notebooks(database: Database, assignment_id: str, notebooks: tuple[PlanNotebook, ...]) -> None:
    """Unlike nbgrader's own step, this adds and removes cells after grading too."""
    planned = {notebook.name: notebook for notebook in notebooks}
    known = database.run("SELECT name FROM notebook WHERE assignment_id = :id", id=assignment_id)
    for name in dict.fromkeys([*planned, *(name for (name,) in known)]):
        notebook = planned.get(name) or PlanNotebook(name, (), ())
        kernel = json.dumps(notebook.metadata.get("kernelspec", {}))
        notebook_id = database.put(
            "notebook", {"assignment_id": assignment_id, "name": name}, kernelspec=kernel
        )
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
            kept.add(cell_id := database.put("base_cell", key | {"type": kind}))
            database.put(_TABLE_OF[kind], {"id": cell_id}, **columns)
        if (cell.role is not Role.GIVEN or cell.locked) and cell.cell_type != "raw":
            # `nbgrader autograde` puts the hidden tests back from here.
            text: Any = {"cell_type": cell.cell_type, "source": cell.source}
            text["source"] = cell.released if cell.role is Role.ANSWER else cell.source
            checksum = compute_checksum(from_dict(text | {"metadata": cell.metadata}))
            database.put("source_cell", key, checksum=checksum, locked=cell.locked, **text)
    for cell_id, kind in database.run(
        "SELECT id, type FROM base_cell WHERE notebook_id = :id", id=notebook_id
    ):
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


def plugin_penalty(config: Any, student: str, score: float, seconds_late: float) -> float:
    """For one notebook, by the late policy of nbgrader_config.py."""
    step = AssignLatePenalties(config=config)
    step.init_plugin()
    return min(max(step.plugin_inst.late_submission_penalty(student, score, seconds_late) or 0.0, 0.0), score)
