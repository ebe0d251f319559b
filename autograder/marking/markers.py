"""Who may use the pages. Each person has a token, which stays the same until it is revoked.

An instructor's token is never a marker's, even under the same name. So no link that `mark` prints, and no
invitation, carries an instructor's powers.
"""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.marking.validation import name_in_log

_FORMAT = 1


class Holder(NamedTuple):
    """Whose a token is."""

    name: str
    is_instructor: bool


@dataclass
class _MarkersFile:
    """What `.pokergrade-markers.json` holds."""

    tokens: dict[str, str] = field(default_factory=dict)  # the markers', by name
    address: str = ""  # where the pages were last served
    instructors: dict[str, str] = field(default_factory=dict)  # their tokens, by name

    def tokens_of(self, instructors: bool) -> dict[str, str]:
        return self.instructors if instructors else self.tokens

    def link_with(self, token: str) -> str:
        return f"{self.address}/?token={token}"


class Markers:
    """A course's staff. The file is read for each request, so a change to it holds at once."""

    def __init__(self, root: Path) -> None:
        self._path = root / ".pokergrade-markers.json"
        self._lock = FileLock(root / ".pokergrade-markers.lock")

    def holder_of(self, token: str) -> Holder | None:
        """The person who has this token, if any."""
        offered = token.encode("utf-8", "replace")
        stored = self._read()
        for is_instructor in (False, True):
            for name, stored_token in stored.tokens_of(is_instructor).items():
                if secrets.compare_digest(stored_token.encode(), offered):
                    return Holder(name, is_instructor)
        return None

    @property
    def address(self) -> str:
        """Where the pages were last served. It is empty if they never were."""
        return self._read().address

    def links(self) -> dict[str, str]:
        """Each marker's link, by name."""
        stored = self._read()
        return {name: stored.link_with(token) for name, token in stored.tokens.items()}

    def invite(self, name: str, address: str = "", as_instructor: bool = False) -> str:
        """Return that person's link. It leads to `address`, or to where the pages were last served."""
        name = _single_spaced(name_in_log(name.strip()))
        if not name.isprintable():
            raise UserError(f"{name!r} cannot be a marker's name, since it cannot be printed.")
        with self._lock:
            stored = self._read()
            stored.address = address or stored.address
            if not stored.address:
                raise UserError(
                    "Start `pokergrade mark` first, so that the link can say where the pages are."
                )
            token = stored.tokens_of(as_instructor).setdefault(name, secrets.token_urlsafe(24))
            self._write(stored)
        return stored.link_with(token)

    def revoke(self, name: str, as_instructor: bool = False) -> None:
        """End that marker's link and, with `as_instructor`, any that they have as one. Their marks stay."""
        with self._lock:
            stored = self._read()
            tables = [stored.tokens, stored.instructors] if as_instructor else [stored.tokens]
            names = ", ".join(dict.fromkeys(holder for table in tables for holder in table))
            ended = [table.pop(_single_spaced(name), None) for table in tables]
            if not any(ended):
                raise UserError(f"{name!r} has no link. These do: {names or 'nobody'}.")
            self._write(stored)

    def _read(self) -> _MarkersFile:
        return read_json(_MarkersFile, self._path, _FORMAT, "Delete it, and invite the markers again.")

    def _write(self, stored: _MarkersFile) -> None:
        write_atomically(self._path, to_json(stored, format=_FORMAT), private=True)


def _single_spaced(name: str) -> str:
    return " ".join(name.split())
