"""Rows of nbgrader's tables, written with plain SQL because its ORM classes load slowly."""

from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import text

from autograder.store.records import Entry, Mark


class Tables:
    """Table and column names come from our own code; values are always bound."""

    def __init__(self, session: Any) -> None:
        self._db = session

    def run(self, sql: str, values: Any = None) -> Any:
        connection = self._db.connection()
        if connection.dialect.name == "sqlite":  # its driver takes :names as they are, which is quicker
            return connection.exec_driver_sql(sql, values)
        return connection.execute(text(sql), values)

    def put(self, table: str, key: dict[str, Any], values: dict[str, Any], **if_new: Any) -> None:
        changes, match = _equalities(values, ", "), _equalities(key, " AND ")
        if not self.run(f"UPDATE {table} SET {changes} WHERE {match}", key | values).rowcount:
            self.insert(table, [key | values | if_new])

    def insert(self, table: str, rows: list[dict[str, Any]]) -> None:
        columns, slots = ", ".join(rows[0]), ", ".join(f":{column}" for column in rows[0])
        self.run(f"INSERT INTO {table} ({columns}) VALUES ({slots})", rows)

    def row_id(self, table: str, key: dict[str, Any], **if_new: Any) -> str:
        match = _equalities(key, " AND ")
        if (row_id := self.run(f"SELECT id FROM {table} WHERE {match}", key).scalar()) is None:
            row_id = if_new.pop("id", None) or api.new_uuid()
            self.insert(table, [{**key, **if_new, "id": row_id}])
        return row_id


@dataclass(frozen=True)
class NotebookIds:
    """Database ids, with the cells by grade_id."""

    id: str
    graded: dict[str, str]
    commented: dict[str, str]


class CellRows:
    """The grade and comment rows of one submitted notebook."""

    def __init__(self, tables: Tables, name: str, ids: NotebookIds, submitted_id: str) -> None:
        self._tables, self._name, self._ids, self._id = tables, name, ids, submitted_id
        self._grades = self._select("grade", "auto_score, manual_score, extra_credit", ids.graded)
        self._comments = self._select("comment", "manual_comment", ids.commented)

    def _select(self, table: str, columns: str, cells: dict[str, str]) -> dict[str, Any]:
        """Naming the cells lets the database use its index, which keeps large classes fast."""
        values = {f"cell{number}": cell_id for number, cell_id in enumerate(cells.values())}
        slots = ", ".join(f":{slot}" for slot in values) or "NULL"
        sql = f"SELECT cell_id, id, {columns} FROM {table} WHERE notebook_id = :id AND cell_id IN ({slots})"
        found = {cell_id: rest for cell_id, *rest in self._tables.run(sql, {"id": self._id, **values})}
        return {grade_id: found[cell_id] for grade_id, cell_id in cells.items() if cell_id in found}

    def read_into(self, entry: Entry) -> None:
        entry.marks.update({(self._name, cell): Mark(*row[1:]) for cell, row in self._grades.items()})
        entry.comments.update({(self._name, cell): row[1] for cell, row in self._comments.items() if row[1]})

    def write(self, entry: Entry, blank: set[tuple[str, str]], penalty: float | None) -> None:
        grades, comments = {}, {}
        for cell in self._ids.graded:
            mark = entry.marks[self._name, cell]
            grades[cell] = {
                "auto_score": mark.auto,
                "manual_score": mark.manual,
                "extra_credit": mark.extra_credit,
            }
            grades[cell]["needs_manual_grade"] = mark.auto is None and mark.manual is None
        earlier = {
            (item.notebook, item.grade_id): item.comment for item in entry.record.set_aside if item.comment
        }
        for cell in self._ids.commented:
            key, automatic = (self._name, cell), None
            if key in earlier:
                automatic = f"On an earlier answer: {earlier[key]}"
            elif key in blank:
                automatic = "No response."
            comments[cell] = {"auto_comment": automatic, "manual_comment": entry.comments.get(key)}
        self._store("grade", grades, self._grades, self._ids.graded)
        self._store("comment", comments, self._comments, self._ids.commented)
        self._tables.put("submitted_notebook", {"id": self._id}, {"late_submission_penalty": penalty or None})

    def _store(
        self, table: str, rows: dict[str, Any], existing: dict[str, Any], cell_ids: dict[str, str]
    ) -> None:
        """Rows keep their ids, since an open formgrader page refers to them."""
        if updates := [{"id": existing[cell][0], **rows[cell]} for cell in rows if cell in existing]:
            changes = _equalities(next(iter(rows.values())), ", ")
            self._tables.run(f"UPDATE {table} SET {changes} WHERE id = :id", updates)
        fresh = [cell for cell in rows if cell not in existing]
        if fresh:
            new_rows = [
                {"id": api.new_uuid(), "notebook_id": self._id, "cell_id": cell_ids[c], **rows[c]}
                for c in fresh
            ]
            self._tables.insert(table, new_rows)

    def delete(self) -> None:
        for table in ("grade", "comment"):
            self._tables.run(f"DELETE FROM {table} WHERE notebook_id = :id", {"id": self._id})
        self._tables.run("DELETE FROM submitted_notebook WHERE id = :id", {"id": self._id})


def _equalities(row: dict[str, Any], separator: str) -> str:
    return separator.join(f"{column} = :{column}" for column in row)
