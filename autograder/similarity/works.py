"""What there is to compare: the passages of notebooks and scripts, in whatever state they are.

A *work* is all that one student or one outside file has to offer. A `Reader` cuts it into `Passage`s: one for
each cell that is not the hand-out's, one for each script, and one for the numbers that a notebook printed.
A notebook that does not parse is searched as text, for what still looks like cells.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.additions import with_original_addresses, without_added_code
from autograder.errors import Unreadable
from autograder.files import CLUTTER, list_files
from autograder.intake.decoding import PADDING
from autograder.intake.notebook import RawCell, read_notebook
from autograder.intake.submitted_file import display_name, read_start
from autograder.model import Plan, Question
from autograder.sandbox.limits import MB
from autograder.similarity.traits import Passage
from autograder.text import decode_text

MAX_CHARACTERS = 100_000  # of one work
_MAX_SCRIPT_CHARACTERS = 5 * MAX_CHARACTERS  # more, so that a longer file is still known to be cut
_MAX_FILES = 20  # of one student
_MAX_OUTPUT_LINES = 100
_MAX_OUTPUT_LINE_LENGTH = 200

_NOT_WORK = (*CLUTTER, ".*", "venv", "site-packages", "node_modules")
_DEFINED_NAME = re.compile(r"^(?:def|class) +(\w+)|^(\w+) *=", re.MULTILINE)
_PRECISE_NUMBER = re.compile(r"\.\d{3}")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
# A field of a notebook's JSON, with its string, or its list of strings without the closing bracket.
_FIELD = re.compile(
    rf'"(cell_type|source|text|text/plain)"\s*+:\s*+({_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+)', re.DOTALL
)


def scripts_and_notebooks(folder: Path) -> dict[str, Path]:
    """Return the .py and .ipynb files below a folder, but for those of tools and libraries."""
    files = list_files(folder, _NOT_WORK)
    return {name: path for name, path in files.items() if path.suffix.lower() in (".py", ".ipynb")}


def cell_passage(cell_type: str, source: str, question: str = "", file: str = "") -> Passage:
    """Return the passage for a cell: code, or else prose."""
    return Passage("code" if cell_type == "code" else "prose", source, question, file)


@dataclass(frozen=True)
class Extract:
    """The passages of one file or folder."""

    passages: list[Passage]
    as_text: bool = False  # a notebook did not parse
    fits_assignment: bool = True  # it is no notebook of another assignment


class Reader:
    """Takes the hand-out out of a work, and names the question of each other cell.

    Grading aligns a notebook with more care, but takes far longer, and here only a label is at stake.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._released_texts = {cell.released.strip() for cell in plan.cells}
        questions = plan.questions
        self._first_question = questions[0].key if questions else ""
        self._question_by_name: dict[str, str] = {}  # the first to test each name
        for question in questions:
            for name in question.tested_names:
                self._question_by_name.setdefault(name, question.key)
        self._question_by_landmark = _questions_by_landmark(plan, questions)

    def folder(self, folder: Path) -> Extract:
        """Read a student's notebooks and modules, or any files where they have none. No link is followed."""
        files = _files_to_read(folder)
        names = [name for name in files if name not in self._plan.files or name in self._plan.editable]
        names.sort(key=lambda name: (name.endswith(".py"), name.count("/")))
        extracts = [self.file(files[name], display_name(name)) for name in names[:_MAX_FILES]]
        extracts = [extract for extract in extracts if extract.fits_assignment] or extracts

        unique_passages = {}
        for extract in extracts:
            for passage in extract.passages:
                unique_passages[passage.form, passage.text] = passage
        return Extract(list(unique_passages.values()), any(extract.as_text for extract in extracts))

    def file(self, path: Path, name: str) -> Extract:
        """Read one script or notebook, up to the course's limit of size. `name` labels its passages."""
        try:
            data = read_start(path, int(self._plan.limits.notebook_mb * MB))
        except Unreadable:
            data = b""
        # A script is read as text too: it is to be compared even if Python would refuse it.
        text = _text_of(data)
        if path.suffix.lower() == ".py":
            script, _ = without_added_code(text[:_MAX_SCRIPT_CHARACTERS])
            return Extract([Passage("code", script, file=name)])

        try:
            cells = read_notebook(data)[0].cells
            as_text = False
        except Unreadable:
            cells = _salvaged_cells(text)
            as_text = True
        passages = self._passages(cells, name) + _saved_output(text)
        fits_assignment = as_text or any(self._landmark_question(cell) for cell in cells)
        return Extract(passages, as_text, fits_assignment)

    def _passages(self, cells: Sequence[RawCell], file: str) -> list[Passage]:
        """Return the student's cells, each with the question that it answers or stands under."""
        passages = []
        current_question = self._first_question
        for cell in cells:
            text = cell.source.strip()
            current_question = self._landmark_question(cell) or current_question
            # The checksum also knows a cell of an earlier hand-out.
            if not (cell.as_released or text in self._released_texts):
                question = self._question_answered_by(text) or current_question
                passages.append(cell_passage(cell.cell_type, cell.source, question, file))
        return passages

    def _landmark_question(self, cell: RawCell) -> str | None:
        """Return the question to which a cell's grade id or text points, if either is the hand-out's."""
        by_grade_id = self._question_by_landmark.get(cell.grade_id or "")
        return by_grade_id or self._question_by_landmark.get(cell.source.strip())

    def _question_answered_by(self, text: str) -> str | None:
        """Return the question of the first tested name that a cell defines."""
        for defined, assigned in _DEFINED_NAME.findall(text):
            if question := self._question_by_name.get(defined or assigned):
                return question
        return None


def _questions_by_landmark(plan: Plan, questions: list[Question]) -> dict[str, str]:
    """Map the grade id and the text of each cell to its question, or else to the one that it leads up to.

    A text that stands in several questions, as a stub may, is left out.
    """
    keys_by_landmark = defaultdict(set)
    key = questions[-1].key if questions else ""
    for cell in reversed(plan.cells):
        key = cell.question or key
        for landmark in (cell.grade_id, cell.released.strip()):
            if landmark:
                keys_by_landmark[landmark].add(key)
    return {landmark: keys.pop() for landmark, keys in keys_by_landmark.items() if len(keys) == 1}


def _files_to_read(folder: Path) -> dict[str, Path]:
    try:
        if folder.is_symlink():
            return {}
        return scripts_and_notebooks(folder) or list_files(folder, _NOT_WORK)
    except OSError:
        return {}


def _text_of(data: bytes) -> str:
    """Return the text of a file, or none for a binary one."""
    text = decode_text(data).strip(PADDING.decode())
    return "" if "\0" in text[:1000] else text


def _salvaged_cells(text: str) -> tuple[RawCell, ...]:
    """Return what still looks like cells in a broken notebook, or else all the text as one cell."""
    cells = []
    cell_type = "code"
    for field, value in _json_fields(text):
        if field == "cell_type":
            cell_type = value
        elif field == "source":
            source, _ = without_added_code(value)
            source, _ = with_original_addresses(source)
            cells.append(RawCell(cell_type, source))
    # An exported page or a PDF has the same boilerplate whoever made it.
    if cells or text.startswith(("<", "%PDF", "{", "PK")):
        return tuple(cells)
    return (RawCell("code", text[:_MAX_SCRIPT_CHARACTERS]),)


def _saved_output(text: str) -> list[Passage]:
    """Return the lines with numbers that the student's own run printed. Grading gives everyone one seed."""
    lines = []
    for field, value in _json_fields(text):
        if field in ("text", "text/plain"):
            lines += [
                line[:_MAX_OUTPUT_LINE_LENGTH] for line in value.splitlines() if _PRECISE_NUMBER.search(line)
            ]
    if not lines:
        return []
    return [Passage("output", "\n".join(lines[:_MAX_OUTPUT_LINES]))]


def _json_fields(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each `_FIELD`, even where the JSON around it is broken."""
    for field, value in _FIELD.findall(text):
        strings = value.removeprefix("[").rstrip(",")
        try:
            lines = json.loads(f"[{strings}]", strict=False)
        except ValueError:
            continue
        yield field, "".join(lines)


def within_limit(passages: list[Passage]) -> list[Passage]:
    """Cut passages so that they fit `MAX_CHARACTERS` together, and drop the empty ones.

    The longest are cut, all to one length, so that padding cannot push an answer out.
    """
    max_length = MAX_CHARACTERS
    room = MAX_CHARACTERS
    sizes = sorted(len(passage.text) for passage in passages)
    for done, size in enumerate(sizes):
        fair_share = room // (len(sizes) - done)
        if size > fair_share:
            max_length = fair_share
            break
        room -= size
    return [replace(passage, text=passage.text[:max_length]) for passage in passages if passage.text.strip()]
