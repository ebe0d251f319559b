"""What there is to compare: the students' own passages, files from outside, and what everyone was given."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.errors import Unreadable
from autograder.files import CLUTTER, list_files
from autograder.intake.decoding import as_utf8
from autograder.intake.notebook import RawCell, read_notebook
from autograder.intake.side_files import read_bounded
from autograder.intake.submission import read_submission
from autograder.model import Plan, Role, Submission
from autograder.notes import Notes
from autograder.similarity.traits import Passage

MOST_CHARACTERS = 100_000  # of one work
_MOST_FILES = 20  # of one student
_NOT_WORK = (*CLUTTER, ".*", "venv", "site-packages", "node_modules")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_FIELD = re.compile(
    rf'"(cell_type|source|text|text/plain)"\s*+:\s*+({_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+)', re.DOTALL
)


def scripts_and_notebooks(folder: Path) -> dict[str, Path]:
    files = list_files(folder, _NOT_WORK)
    return {name: path for name, path in files.items() if path.suffix.lower() in (".py", ".ipynb")}


def read_work(plan: Plan, folder: Path) -> tuple[list[Passage], bool]:
    """A student's own passages, and whether their files had to be taken as text."""
    try:
        found = {} if folder.is_symlink() else scripts_and_notebooks(folder)
    except OSError:
        found = {}
    paths = [(name, path) for name, path in found.items() if not _is_handed_out(plan, name)]
    paths = sorted(paths, key=lambda entry: entry[1].suffix == ".py")[:_MOST_FILES]
    try:
        submission = read_submission(plan, folder)
    except Unreadable:
        return [one for name, path in paths for one in read_file(plan, path, name)], True
    passages = list(_own_passages(plan, submission))
    for name, path in paths:
        if path.suffix == ".py":
            passages += read_file(plan, path, name)
        else:
            data = _contents(plan, path)
            # A cell of an earlier hand-out is not in today's plan, and would pass for the student's own.
            staffs = {cell.source for cell in _cells(data) if cell.as_released}
            passages = [one for one in passages if one.text not in staffs] + _saved_output(data)
    return passages, False


def _is_handed_out(plan: Plan, name: str) -> bool:
    return name in plan.files and name not in plan.editable


def _own_passages(plan: Plan, submission: Submission) -> Iterator[Passage]:
    """A cell of the student's own goes with the answer above it, or else with the first."""
    for notebook in plan.notebooks:
        question = notebook.questions[0].key if notebook.questions else ""
        for cell in submission.notebooks[notebook.name]:
            if cell.plan_index is not None and cell.role in (Role.ANSWER, Role.TASK):
                question = notebook.cells[cell.plan_index].question or question
            if notebook.is_by_student(cell) and not cell.blank:
                yield cell_passage(cell.cell_type, cell.source, question)


def cell_passage(cell_type: str, source: str, question: str = "", file: str = "") -> Passage:
    return Passage("code" if cell_type == "code" else "prose", source, question, file)


def read_file(plan: Plan, path: Path, name: str) -> list[Passage]:
    """A notebook or a script in any state, without the cells of the hand-out."""
    data, released = _contents(plan, path), {cell.released for cell in plan.cells}
    is_script = path.suffix.lower() == ".py"
    cells = [RawCell("code", _text(data))] if is_script else _cells(data)
    own = [cell for cell in cells if not (cell.as_released or cell.source in released)]
    passages = [cell_passage(cell.cell_type, cell.source, file=name) for cell in own]
    return passages if is_script else passages + _saved_output(data)


def _contents(plan: Plan, path: Path) -> bytes:
    """Of a file over the course's limit, the start."""
    with suppress(Unreadable):
        return as_utf8(read_bounded(path, 0, first=int(plan.limits.notebook_mb * 2**20)), Notes())
    return b""


def _text(data: bytes) -> str:
    return "" if b"\0" in data[:1000] else data.decode("utf-8", "replace").replace("\r\n", "\n")


def _cells(data: bytes) -> Iterable[RawCell]:
    """Where the file does not parse, what still looks like cells, or else all its text."""
    with suppress(Unreadable):
        return read_notebook(data)[0].cells
    cells, cell_type = [], "code"
    for field, value in _fields(data):
        if field == "cell_type":
            cell_type = value
        elif field == "source":
            cells.append(RawCell(cell_type, value))
    # An exported page or a PDF has the same boilerplate whoever made it.
    return cells or ([] if data.startswith((b"<", b"%PDF", b"{", b"PK")) else [RawCell("code", _text(data))])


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
    return [
        Passage(one.form, one.text[:most], one.question, one.file) for one in passages if one.text.strip()
    ]
