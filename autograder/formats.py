"""Our own JSON: dataclasses, checked by pydantic, under a format number."""

import functools
import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from autograder.errors import UserError

T = TypeVar("T")

_adapter: Any = functools.cache(TypeAdapter)


def to_json(value: object, **header: int) -> str:
    """A dataclass as a JSON object, after the fields in `header`, such as its format number.

    `json` writes it, since pydantic's own writer refuses the lone surrogates in students' text.
    """
    fields = _adapter(type(value)).dump_python(value)
    return json.dumps({**header, **fields}, default=str)


def from_json(kind: type[T], data: Any) -> T:
    """Make a dataclass of what `json.loads` gave. Raises ValueError if it does not fit."""
    return _adapter(kind).validate_python(data)


def read_json(kind: type[T], path: Path, newest: int, advice: str) -> T:
    """Read a file of ours, whose format may be up to `newest`. If there is none, give an empty `kind`.

    A damaged file raises UserError, which ends with `advice`.
    """
    if not path.exists():
        return kind()
    try:
        stored = json.loads(path.read_bytes())
        require_format(path, stored["format"], newest)
        return from_json(kind, stored)
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged. {advice}") from None


def require_format(what: object, written_as: object, newest: int) -> None:
    """Refuse what a later release has written, rather than misread it."""
    if isinstance(written_as, int) and written_as > newest:
        raise UserError(f"{what} has format {written_as}, and this pokergrade reads {newest}. Upgrade it.")
