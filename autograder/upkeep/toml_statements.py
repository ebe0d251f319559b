"""Cutting course.toml into statements, so that tomlkit can edit one at a time.

On the whole file, tomlkit takes the comment above a table for the end of the table before. A new key would
then land below that comment, and a deleted table would leave its own behind.

>>> [(one.comments, one.keys) for one in statements_in("a = 1\\n# Limits.\\n[limits]\\nseconds = 5\\n")]
[('', ('a',)), ('# Limits.\\n', ('limits',)), ('', ('limits', 'seconds')), ('', ())]
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

Keys = tuple[str, ...]  # those that lead from the top of the file to a table or a value


@dataclass(frozen=True)
class Statement:
    """A table's header, or a key with its value. The last one of a file has only comments."""

    comments: str  # the comments and blank lines since the statement before
    text: str
    table: Keys  # the one that it stands in, or for a header none
    keys: Keys  # from the top of the file

    @property
    def is_header(self) -> bool:
        return self.text.lstrip().startswith("[")

    def parsed(self) -> tuple[tomlkit.TOMLDocument, Any, str]:
        """Parse it for editing. Returns the document, the table that holds the value, and its key there.

        For `limits.seconds = 5`, the table is `limits` and the key is "seconds".
        """
        document = tomlkit.parse(self.text)
        *parents, last = self.keys[len(self.table) :]
        table: Any = document
        for key in parents:
            table = table[key]
        return document, table, last


def statements_in(text: str) -> Iterator[Statement]:
    """Cut a valid file into statements. Each ends at the first line with which it parses by itself."""
    table: Keys = ()
    comments = ""
    pending = ""
    for line in re.findall(r".*\n|.+", text):
        pending += line
        try:
            is_comment = not tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        if is_comment:
            comments += pending
        else:
            keys = _own_keys(pending)
            if pending.lstrip().startswith("["):
                table = keys
                yield Statement(comments, pending, (), keys)
            else:
                yield Statement(comments, pending, table, table + keys)
            comments = ""
        pending = ""
    yield Statement(comments, "", (), ())


def _own_keys(statement: str) -> Keys:
    """The parts of a header's name, or of a dotted key."""
    keys = []
    item: Any = tomlkit.parse(statement)
    while isinstance(item, Mapping) and item and not isinstance(item, InlineTable):
        [(key, item)] = item.items()
        keys.append(key)
    return tuple(keys)


def inline_text(value: Any) -> str:
    """Write a value on one line, with each date, number and string spelt as it was."""
    if not isinstance(value, Mapping):
        return tomlkit.item(value).as_string()
    pairs = [f"{tomlkit.key(key).as_string()} = {inline_text(item)}" for key, item in value.items()]
    return "{" + ", ".join(pairs) + "}"
