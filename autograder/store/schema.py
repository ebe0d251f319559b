"""What the gradebook needs nbgrader's own code for: making its tables, and its late policies."""

from pathlib import Path
from typing import Any

import nbgrader
from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import create_mock_engine, make_url

from autograder.store.database import Database


def create_tables(database: Database, own_tables: dict[str, str]) -> set[str]:
    """Create whichever of nbgrader's tables and ours are missing, and return the names of all.

    It happens in the caller's transaction. nbgrader's own way needs `alembic` on the PATH, and can be cut
    short half-way.
    """
    present = database.tables()
    url = make_url(database.url)
    dialect = url.get_dialect()()
    # `nbgrader db upgrade` leaves some to be made on first use.
    missing = [table for name, table in api.Base.metadata.tables.items() if name not in present]
    # SQLAlchemy writes the statements, and our own connection runs them.
    engine = create_mock_engine(url, lambda sql, *_: database.run(str(sql.compile(dialect=dialect))))
    if missing:
        api.Base.metadata.create_all(engine, missing, checkfirst=False)
    if not present:
        migrations = Path(nbgrader.__file__).with_name("alembic")
        version = ScriptDirectory(str(migrations)).get_current_head()
        database.run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.insert("alembic_version", version_num=version)
    for table, columns in own_tables.items():
        database.run(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
    return database.tables()


def ask_late_plugin(config: Any, student: str, score: float, seconds_late: float) -> float:
    """The penalty that the plugin of nbgrader_config.py gives."""
    step = AssignLatePenalties(config=config)
    step.init_plugin()
    return step.plugin_inst.late_submission_penalty(student, score, seconds_late) or 0.0
