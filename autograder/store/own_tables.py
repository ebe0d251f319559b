"""The tables that we add to nbgrader's gradebook. Each row is JSON, under an assignment and a student."""

from autograder.store.database import Database
from autograder.store.records import FORMAT

RECORD = "pokergrade_record"
WORK = "pokergrade_work"
RULING = "pokergrade_ruling"
TEAMWORK = "pokergrade_teamwork"
LOG = "pokergrade_log"

_COLUMNS = "assignment VARCHAR(128) NOT NULL, student VARCHAR(128) NOT NULL, format INTEGER, data TEXT"
_ONE_EACH = f"{_COLUMNS}, PRIMARY KEY (assignment, student)"
TABLES = {TEAMWORK: _ONE_EACH, RULING: _ONE_EACH, LOG: _COLUMNS, RECORD: _ONE_EACH, WORK: _ONE_EACH}


def has_older_format(database: Database, present: set[str]) -> bool:
    """Whether a gradebook with the tables `present` lacks one of ours, or has only rows of older formats."""
    if TABLES.keys() - present:
        return True

    def has_row(condition: str) -> bool:
        queries = (f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1" for table in TABLES)
        return any(database.run(query, format=FORMAT) for query in queries)

    return not has_row("format = :format") and has_row("format < :format")


def removed_students(database: Database) -> set[str]:
    """Those whom `nbgrader db student remove` has taken out, since it knows nothing of our rows.

    We write nbgrader's row for a student with each record, so a record without one has been left behind.
    """
    sql = f"SELECT DISTINCT student FROM {RECORD} WHERE student NOT IN (SELECT id FROM student)"
    return {student for (student,) in database.run(sql)}
