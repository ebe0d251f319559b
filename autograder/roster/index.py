"""The one index through which students are found, by id or by name.

The index only stores and looks up, and compares text exactly. Its user decides what a student is (a roster's
row, a folder id, an identity), how ids and names are spelt, and which kinds of id may match. A search
returns everyone who fits, so that the user can refuse to guess between namesakes.

>>> index = StudentIndex[str]()
>>> index.add("7301", ids=[("email", "sam@example.edu")], names=["samlee"])
>>> index.add("7302", ids=[("username", "slee")], names=["samlee"])
>>> index.with_name("samlee")
['7301', '7302']
>>> index.with_id("slee"), index.with_id("slee", "email")
(['7302'], [])
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

Student = TypeVar("Student")
Id = tuple[str, str]  # the kind of id, such as "email", and its text, which is called the key


class StudentIndex(Generic[Student]):
    """Students by their ids and names. A search lists those who fit in the order in which they were added."""

    def __init__(self) -> None:
        self._students: list[Student] = []
        # These hold positions in that list, so a student need not be hashable.
        self._by_key: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)

    def add(self, student: Student, ids: Iterable[Id] = (), names: Iterable[str] = ()) -> None:
        """Make one entry, which a search lists once however many of its ids or names fit."""
        position = len(self._students)
        self._students.append(student)
        for kind, key in ids:
            self._by_key[key].append((kind, position))
        for name in names:
            self._by_name[name].append(position)

    def with_id(self, key: str, *kinds: str) -> list[Student]:
        """Find those who have `key` as an id of one of these kinds, or of any kind if none is given."""
        entries = self._by_key.get(key, [])
        return self._at(position for kind, position in entries if not kinds or kind in kinds)

    def with_any_id(self, ids: Iterable[Id]) -> list[Student]:
        """Find those who have at least one of these ids, kind and key alike."""
        positions = []
        for wanted_kind, key in ids:
            for kind, position in self._by_key.get(key, []):
                if kind == wanted_kind:
                    positions.append(position)
        return self._at(positions)

    def with_name(self, *names: str) -> list[Student]:
        """Find those who have at least one of these names."""
        positions = []
        for name in names:
            positions += self._by_name.get(name, [])
        return self._at(positions)

    def _at(self, positions: Iterable[int]) -> list[Student]:
        return [self._students[position] for position in sorted(set(positions))]
