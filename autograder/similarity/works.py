"""What there is to compare: the passages of notebooks and scripts, in whatever state they are."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.additions import with_first_addresses, without_added_code
from autograder.errors import Unreadable
from autograder.files import CLUTTER, list_files
from autograder.intake.decoding import as_utf8
from autograder.intake.notebook import RawCell, read_notebook
from autograder.intake.side_files import read_bounded, shown
from autograder.model import Plan
from autograder.notes import Notes
from autograder.similarity.traits import Passage

MOST_CHARACTERS = 100_000  # of one work
_MOST_BYTES = 5 * MOST_CHARACTERS  # of plain text, so that a longer file is still known to be cut
_MOST_FILES = 20  # of one student
_NOT_WORK = (*CLUTTER, ".*", "venv", "site-packages", "node_modules")
_DEFINES = re.compile(r"^(?:def|class) +(\w+)|^(\w+) *=", re.MULTILINE)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_FIELD = re.compile(
    rf'"(cell_type|source|text|text/plain)"\s*+:\s*+({_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+)', re.DOTALL
)


def scripts_and_notebooks(folder: Path) -> dict[str, Path]:
    files = list_files(folder, _NOT_WORK)
    return {name: path for name, path in files.items() if path.suffix.lower() in (".py", ".ipynb")}


def cell_passage(cell_type: str, source: str, question: str = "", file: str = "") -> Passage:
    return Passage("code" if cell_type == "code" else "prose", source, question, file)


@dataclass(frozen=True)
class Extract:
    passages: list[Passage]
    as_text: bool = False  # a notebook did not parse
    fits: bool = True  # it is no notebook of another assignment


class Reader:
    """Takes out the hand-out, and names the question of each other cell.

    Grading aligns a notebook with more care, but takes far longer, and here only a label is at stake.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan, self._released = plan, {cell.released.strip() for cell in plan.cells}
        questions = [question for notebook in plan.notebooks for question in notebook.questions]
        self._first = questions[0].key if questions else ""
        self._by_name = {name: one.key for one in reversed(questions) for name in one.tested_names}
        # By the id or the text of a cell: its own question, or else the one that it leads up to.
        leads_to, question = defaultdict(set), questions[-1].key if questions else ""
        for cell in reversed(plan.cells):
            question = cell.question or question
            for sign in filter(None, (cell.grade_id, cell.released.strip())):
                leads_to[sign].add(question)
        self._signs = {sign: keys.pop() for sign, keys in leads_to.items() if len(keys) == 1}

    def folder(self, folder: Path) -> Extract:
        """A student's notebooks and modules, or any files where they have none. No link is followed."""
        try:
            files = (
                {} if folder.is_symlink() else scripts_and_notebooks(folder) or list_files(folder, _NOT_WORK)
            )
        except OSError:
            files = {}
        own = [name for name in files if name not in self._plan.files or name in self._plan.editable]
        own = sorted(own, key=lambda name: (name.endswith(".py"), name.count("/")))[:_MOST_FILES]
        readings = [self.file(files[name], shown(name)) for name in own]
        readings = [one for one in readings if one.fits] or readings
        passages = {(one.form, one.text): one for reading in readings for one in reading.passages}
        return Extract(list(passages.values()), any(one.as_text for one in readings))

    def file(self, path: Path, name: str) -> Extract:
        data = _contents(self._plan, path)
        if path.suffix.lower() == ".py":
            return Extract([Passage("code", without_added_code(_text(data[:_MOST_BYTES]))[0], file=name)])
        try:
            cells, as_text = read_notebook(data)[0].cells, False
        except Unreadable:
            cells, as_text = _salvaged(data), True
        passages, question = [], ""
        for cell in cells:
            text = cell.source.strip()
            question = self._signs.get(cell.grade_id or "") or self._signs.get(text) or question
            # The checksum also knows a cell of an earlier hand-out.
            if not (cell.as_released or text in self._released):
                defines = (self._by_name.get(a or b) for a, b in _DEFINES.findall(text))
                own = next(filter(None, defines), question or self._first)
                passages.append(cell_passage(cell.cell_type, cell.source, own, name))
        return Extract(passages + _saved_output(data), as_text, as_text or bool(question))


def _contents(plan: Plan, path: Path) -> bytes:
    """Of a file over the course's limit, the start."""
    with suppress(Unreadable):
        return as_utf8(read_bounded(path, 0, first=int(plan.limits.notebook_mb * 2**20)), Notes())
    return b""


def _text(data: bytes) -> str:
    return "" if b"\0" in data[:1000] else data.decode("utf-8", "replace").replace("\r\n", "\n")


def _salvaged(data: bytes) -> tuple[RawCell, ...]:
    """What still looks like cells, or else all the text."""
    cells, cell_type = [], "code"
    for field, value in _fields(data):
        if field == "cell_type":
            cell_type = value
        elif field == "source":
            cells.append(RawCell(cell_type, with_first_addresses(without_added_code(value)[0])[0]))
    # An exported page or a PDF has the same boilerplate whoever made it.
    is_text = not (cells or data.startswith((b"<", b"%PDF", b"{", b"PK")))
    return (RawCell("code", _text(data[:_MOST_BYTES])),) if is_text else tuple(cells)


def _saved_output(data: bytes) -> list[Passage]:
    """The lines with numbers that the student's own run printed. Grading would give everyone one seed."""
    printed = (value for field, value in _fields(data) if field.startswith("text"))
    lines = [line[:200] for value in printed for line in value.splitlines() if re.search(r"\.\d{3}", line)]
    return [Passage("output", "\n".join(lines[:100]))] if lines else []


def _fields(data: bytes) -> Iterator[tuple[str, str]]:
    for field, value in _FIELD.findall(_text(data)):
        with suppress(ValueError):
            yield field, "".join(json.loads(f"[{value.removeprefix('[').rstrip(',')}]", strict=False))


def within_limit(passages: list[Passage]) -> list[Passage]:
    """The longest passages are cut, so that padding cannot push an answer out."""
    room, most = MOST_CHARACTERS, MOST_CHARACTERS
    for done, size in enumerate(sorted(len(passage.text) for passage in passages)):
        if size > (share := room // (len(passages) - done)):
            most = share
            break
        room -= size
    return [replace(one, text=one.text[:most]) for one in passages if one.text.strip()]
