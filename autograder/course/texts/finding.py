"""Which files of an assignment's folder are text sources, and the patterns that keep those from students.

>>> is_text_source('# %% answer="spread"', ".py"), is_text_source("# %%\\nanswer = 42", ".py")
(True, False)
>>> without_text_patterns(["feedback", *patterns_for("hw.py")])
['feedback']
"""

import glob
import re
from collections.abc import Collection
from pathlib import Path

from autograder.text import decode_text

SUFFIXES = (".py", ".md")

_KIND = r"""\b(?:answer|test|task)(?:\s*=|["']\s*:)"""  # as a plain option, or in JSON
# By suffix: a line that starts a cell of a question.
_QUESTION_CELL = {
    ".py": re.compile(rf"(?m)^[^\S\n]*#[^\S\n]*(?:%%|\+).*{_KIND}"),
    ".md": re.compile(rf"(?m)^(?:```|<!--\s*#|\+\+\+).*{_KIND}"),
}
_MYST_QUESTION_CELL = re.compile(r"(?m)^`{3,}\{code-cell\}.*\n(?:---\n)?(?::?[\w-]+:.*\n)*:?(?:answer|test):")
# A notebook without questions says in its YAML header that it is ours.
_OUR_HEADER = re.compile(r"(?m)\A(?:# )?---\s*\n(?:.+\n)*?(?:# )? *pokergrade:\s*\n(?:# )? +format:")


def is_text_source(text: str, suffix: str) -> bool:
    """Whether a file with this text is a source: it has an answer, a test or a task, or else our header."""
    patterns = (_QUESTION_CELL[suffix], _MYST_QUESTION_CELL, _OUR_HEADER)
    return any(pattern.search(text) for pattern in patterns)


def possible_texts(folder: Path) -> list[Path]:
    """List the files in an assignment's folder that are named as a text source would be."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix in SUFFIXES and path.is_file())


def text_sources(folder: Path) -> list[Path]:
    """List the text sources in an assignment's folder, in order of their names."""
    paths = possible_texts(folder)
    return [path for path in paths if is_text_source(decode_text(path.read_bytes()), path.suffix)]


def patterns_for(name: str) -> list[str]:
    """Make the patterns for a text source, and for the copies that editors and git leave beside it."""
    escaped = glob.escape(name)
    return [escaped, f"{escaped}[~.]*", f".{escaped}.*", f"#{escaped}#"]


def without_text_patterns(patterns: Collection[str]) -> list[str]:
    """Take each whole set of `patterns_for` out of `CourseDirectory.ignore`.

    They are for stock nbgrader, which cannot tell folders apart. We still take a student's file of that name.
    """
    ours: set[str] = set()
    for pattern in patterns:
        group = patterns_for(pattern.replace("[[]", "["))
        if set(group) <= set(patterns):
            ours.update(group)
    return [pattern for pattern in patterns if pattern not in ours]
