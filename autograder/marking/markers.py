"""Who may use the marking pages. Each marker has a token, which stays the same until it is revoked."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.marking.decisions import name_in_log

_FORMAT = 1


@dataclass
class _Stored:
    tokens: dict[str, str] = field(default_factory=dict)  # by name
    address: str = ""  # where the pages were last served


class Team:
    """The file is read for each request, so an invitation or a revocation holds at once."""

    def __init__(self, root: Path) -> None:
        self._path = root / ".pokergrade-markers.json"
        self._lock = FileLock(root / ".pokergrade-markers.lock")

    def _read(self) -> _Stored:
        return read_json(_Stored, self._path, _FORMAT, "Delete it, and invite the markers again.")

    def _write(self, stored: _Stored) -> None:
        write_atomically(self._path, to_json(stored, format=_FORMAT), private=True)

    def name_for(self, token: str) -> str | None:
        given = token.encode("utf-8", "replace")
        tokens = self._read().tokens.items()
        return next((name for name, own in tokens if secrets.compare_digest(own.encode(), given)), None)

    def invite(self, name: str, address: str = "") -> str:
        """That marker's link. It leads to `address`, or to where the pages were last served."""
        if not (name := " ".join(name_in_log(name.strip()).split())).isprintable():
            raise UserError(f"{name!r} cannot be a marker's name, since it cannot be printed.")
        with self._lock:
            stored = self._read()
            if not (address or stored.address):
                raise UserError(
                    "Start `pokergrade mark` first, so that the link can say where the pages are."
                )
            stored.address = address or stored.address
            token = stored.tokens.setdefault(name, secrets.token_urlsafe(24))
            self._write(stored)
        return f"{stored.address}/?token={token}"

    def revoke(self, name: str) -> None:
        with self._lock:
            if not (stored := self._read()).tokens.pop(" ".join(name.split()), None):
                raise UserError(f"{name!r} has no link. These do: {', '.join(stored.tokens) or 'nobody'}.")
            self._write(stored)
