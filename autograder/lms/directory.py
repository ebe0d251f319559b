"""Which student a row means, in a list that staff typed."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.model import Person
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import Field, Row
from autograder.roster.spelling import id_key, spellings, squashed


class Directory:
    def __init__(self) -> None:
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._participants: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)

    def add(self, person: Person, sender: Sender, row: Row | None) -> None:
        for key in filter(None, (person.id, person.email, *(key for _, key in (row.ids if row else ())))):
            self._ids[id_key(key)].add(person.id)
        for key in {sender.key} if sender.source == "moodle" else row.keys(Field.PARTICIPANT) if row else ():
            self._participants[key].add(person.id)
        for spelling in spellings(person.name or sender.name):
            self._names[spelling].add(person.id)

    def find(self, row: Row) -> list[str]:
        """Everyone whom it could be. People also write ids under the title Student."""
        by_id = self._ids.get(id_key(row.person.name), set()).union(
            *(self._index(field).get(key, ()) for field, key in row.ids)
        )
        by_name = set[str]().union(*(self._names.get(one, ()) for one in spellings(row.person.name)))
        by_name = by_name or self._names.get(squashed(row.person.id), set())
        return sorted(by_id & by_name or by_id | by_name)

    def _index(self, field: Field) -> Mapping[str, set[str]]:
        return self._participants if field is Field.PARTICIPANT else self._ids


def called(row: Row) -> str:
    return str(row) if row.ids else row.person.name
