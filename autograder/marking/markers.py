"""Who may use the marking pages. Each marker has a token, which stays the same until it is revoked."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.marking.validation import name_in_log

_FORMAT = 1


@dataclass
class _MarkersFile:
    """What `.pokergrade-markers.json` holds."""

    tokens: dict[str, str] = field(default_factory=dict)  # by name
    address: str = ""  # where the pages were last served


class Markers:
    """A course's markers. The file is read for each request, so a change to it holds at once."""

    def __init__(self, root: Path) -> None:
        self._path = root / ".pokergrade-markers.json"
        self._lock = FileLock(root / ".pokergrade-markers.lock")

    def name_for(self, token: str) -> str | None:
        """The marker who has this token, if any."""
        offered = token.encode("utf-8", "replace")
        for name, stored_token in self._read().tokens.items():
            if secrets.compare_digest(stored_token.encode(), offered):
                return name
        return None

    def invite(self, name: str, address: str = "") -> str:
        """Return that marker's link. It leads to `address`, or to where the pages were last served."""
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
            token = stored.tokens.setdefault(name, secrets.token_urlsafe(24))
            self._write(stored)
        return f"{stored.address}/?token={token}"

    def revoke(self, name: str) -> None:
        """End that marker's link. Their marks stay."""
        with self._lock:
            stored = self._read()
            token = stored.tokens.pop(_single_spaced(name), None)
            if not token:
                raise UserError(f"{name!r} has no link. These do: {', '.join(stored.tokens) or 'nobody'}.")
            self._write(stored)

    def _read(self) -> _MarkersFile:
        return read_json(_MarkersFile, self._path, _FORMAT, "Delete it, and invite the markers again.")

    def _write(self, stored: _MarkersFile) -> None:
        write_atomically(self._path, to_json(stored, format=_FORMAT), private=True)


def _single_spaced(name: str) -> str:
    return " ".join(name.split())
