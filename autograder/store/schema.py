"""What the gradebook needs nbgrader's own code for: making its tables, and its late policies."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import nbgrader
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import create_mock_engine, make_url

from autograder.model import Standing
from autograder.store.database import Database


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
