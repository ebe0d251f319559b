"""The tables that we add to nbgrader's gradebook. Each row is JSON, under an assignment and a student."""

from autograder.store.database import Database

RECORDS = "pokergrade_record"  # a `LastGrading` for each submission
WORK = "pokergrade_work"  # a compressed `Work` for each submission
OVERRIDES = "pokergrade_ruling"  # an `Override` for each student who has one
RUBRICS_AND_LOCKS = "pokergrade_teamwork"  # one `RubricsAndLocks`, under an empty student
LOG = "pokergrade_log"  # any number of `AuditEntry`

_COLUMNS = "assignment VARCHAR(128) NOT NULL, student VARCHAR(128) NOT NULL, format INTEGER, data TEXT"
_ONE_FOR_EACH_STUDENT = f"{_COLUMNS}, PRIMARY KEY (assignment, student)"
# Each table's name, with the SQL that defines its columns.
TABLES = {
    RUBRICS_AND_LOCKS: _ONE_FOR_EACH_STUDENT,
    OVERRIDES: _ONE_FOR_EACH_STUDENT,
    LOG: _COLUMNS,
    RECORDS: _ONE_FOR_EACH_STUDENT,
    WORK: _ONE_FOR_EACH_STUDENT,
}


def removed_students(database: Database) -> set[str]:
    """The students whom `nbgrader db student remove` has taken out, and whose rows of ours it has left.

    We write nbgrader's row for a student with each record, so a record without one has been left behind.
    """
    sql = f"SELECT DISTINCT student FROM {RECORDS} WHERE student NOT IN (SELECT id FROM student)"
    return {student for (student,) in database.run(sql)}
