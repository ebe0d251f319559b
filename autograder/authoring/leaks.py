"""Searching all that students receive for a solution, a hidden test or a mark scheme.

A cell's *secret* is the lines of its source that its released text lacks. It has leaked if most of it stands
in any one text that students can read, such as another cell, the lesson or a helper module. Spaces and the
style of quotes are ignored, so reformatting hides nothing. `leaked_numbers` and `short_answers` search for
final answers.

A *place* says where a text is, in words for staff: "quiz.py, line 12", or a file's name.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from autograder.analysis.parsing import parse
from autograder.course import CourseFolder
from autograder.course.stray_delimiters import DelimiterFinder
from autograder.model import Plan, PlanCell, Role
from autograder.text import decode_python

# In characters other than spaces. Anything shorter turns up by chance.
_MIN_LINE_LENGTH = 12
_MIN_SECRET_LENGTH = 20
_SHARE_THAT_LEAKS = 0.7

# Questions and examples quote signatures, and anyone may import the same things.
_QUOTABLE_LINE_STARTS = ("#", "import ", "from ", "def ")
_BEFORE_EXPRESSION = re.compile(r"^(?:return|\w+=(?!=))")  # in a normalised line
_NAME_OF_SECRET = {Role.TEST: "hidden tests", Role.TASK: "mark scheme"}
_READS_AS_SENTENCE = re.compile(r"[.?!]\s*$|[^\W\d]{2} [^\W\d]{2}")
_MESSAGE_PARAMETERS = ("hint", "mistakes")  # of nbchecks' functions


class Leak(NamedTuple):
    """A place that gives away the value of a variable which a question asks for."""

    question: str  # its key
    name: str
    text: str  # the message for staff


# What students can read


def student_texts(plan: Plan, files: Mapping[str, bytes]) -> dict[str, str]:
    """Collect the released text of each cell, and the text of each of `files`, by place."""
    texts = {place: cell.released for place, cell in cells_by_place(plan).items()}
    for name, data in files.items():
        texts[name] = "\n".join(_decodings(name, data))
        if ".ipynb" in name:
            with contextlib.suppress(ValueError, LookupError, TypeError):
                texts[name] = "\n".join(_text_of_cell(cell) for cell in json.loads(data)["cells"])
    return texts


def _decodings(name: str, data: bytes) -> list[str]:
    """Decode a file in each way that could show a secret.

    Any file is read as UTF-8 without its bad bytes, which finds text even in a binary file, or in a module
    that Python refuses. A module is also read as Python reads it, which honours a BOM or a coding line.
    """
    texts = [data.decode("utf-8", "replace")]
    if name.endswith(".py"):
        source = decode_python(data)
        if source and source not in texts:
            texts.append(source)
    return texts


def cells_by_place(plan: Plan) -> dict[str, PlanCell]:
    """All of a plan's cells, each under its place."""
    cells = {}
    for notebook in plan.notebooks:
        for index, cell in enumerate(notebook.cells):
            cells[notebook.place_of(index)] = cell
    return cells


def _text_of_cell(cell: dict[str, Any]) -> str:
    """Return the source of a cell in a notebook's JSON, and the text of its saved outputs."""
    texts = [cell["source"]]
    for output in cell.get("outputs", []):
        texts.append(output.get("text") or output.get("data", {}).get("text/plain", ""))
    return "\n".join("".join(lines) for lines in texts)


def hint_texts(plan: Plan) -> dict[str | None, str]:
    """Collect the fixed text that may reach a student as feedback, by test's id or staff module's name."""
    sources = {cell.grade_id: [cell.source] for cell in plan.cells if cell.role is Role.TEST}
    for name, data in plan.staff_files.items():
        if name.endswith(".py"):
            sources[name] = _decodings(name, data)

    hints = {}
    for origin, versions in sources.items():
        strings: list[str] = []
        for tree in filter(None, map(parse, versions)):
            strings.extend(_message_strings(tree))
        hints[origin] = "\n".join(strings)
    return hints


def _message_strings(node: ast.AST, is_in_message: bool = False) -> Iterator[str]:
    """Yield the strings in some code that a student may be shown.

    That is any string in the message of an `assert`, a `raise` or a hint. Elsewhere it is any that reads as a
    sentence, unless it is a docstring or is being compared.
    """
    match node:
        case ast.Constant(value=str(text)) if is_in_message or _READS_AS_SENTENCE.search(text):
            yield text
        case ast.Assert(msg=message):
            if message:
                yield from _message_strings(message, is_in_message=True)
        case ast.FormattedValue(value=value):  # Its format, such as ".2f", is not shown.
            yield from _message_strings(value, is_in_message)
        case ast.Compare() | ast.Expr(value=ast.Constant()):
            pass
        case _:
            if isinstance(node, ast.Raise) or getattr(node, "arg", None) in _MESSAGE_PARAMETERS:
                is_in_message = True
            for child in ast.iter_child_nodes(node):
                yield from _message_strings(child, is_in_message)


# The searches


def stray_delimiters(course: CourseFolder, plan: Plan, texts: Mapping[str, str]) -> Iterator[str]:
    """Describe each of `texts` that holds a line which looks like a delimiter."""
    finder = DelimiterFinder(course)
    cells = cells_by_place(plan)
    for place, text in texts.items():
        if cell := cells.get(place):
            # A cell is judged by its source, since the course's stub may hold what looks like a delimiter.
            line = finder.stray_in_cell(cell.source)
            if line and cell.line:
                place = str(cell.line.of_words(cell.source, line))
        else:
            line = finder.stray_in(text.splitlines())
        if line:
            yield f"{place} has the marker `{line}`, which hides nothing there. Is it misspelt or misplaced?"


def copied_secrets(course: CourseFolder, plan: Plan, texts: Mapping[str, str]) -> Iterator[str]:
    """Describe each of `texts`, and each hint, that holds most of some cell's secret."""
    finder = DelimiterFinder(course)
    cells = cells_by_place(plan)
    public = public_solutions(course, plan)

    everywhere = {place: _normalised(text) for place, text in texts.items()}
    # Visible tests and hints rightly share their scaffolding with hidden tests.
    test_places = {place for place, cell in cells.items() if cell.role is Role.TEST}
    outside_tests = {place: text for place, text in everywhere.items() if place not in test_places}
    tests_and_scratch = [
        place
        for place, cell in cells.items()
        if cell.role is Role.TEST
        or (cell.role is Role.GIVEN and cell.cell_type == "code" and not cell.locked)
    ]
    for origin, text in hint_texts(plan).items():
        everywhere[f"A hint of {origin}"] = _normalised(text)

    for cell in cells.values():
        if cell.role is Role.ANSWER and cell.question in public:
            continue
        secret = _secret_lines(cell, finder)
        places = _places_with(secret, outside_tests if cell.role is Role.TEST else everywhere)
        if cell.role is Role.ANSWER and cell.cell_type == "code":
            # A test that lost its markers, or a scratch cell, has the expression without the solution's name.
            expressions = {_BEFORE_EXPRESSION.sub("", line) for line in secret}
            places += _places_with(expressions, {place: everywhere[place] for place in tests_and_scratch})
        for place in dict.fromkeys(places):
            what = _NAME_OF_SECRET.get(cell.role, "solution")
            yield f"{place} would show students the {what} of {cell.grade_id}. Take that text out of it."


def _places_with(secret: set[str], texts: Mapping[str, str]) -> list[str]:
    """List the places whose normalised text holds most of a secret's lines."""
    length = sum(map(len, secret))
    if length < _MIN_SECRET_LENGTH:
        return []
    found = {place: sum(len(line) for line in secret if line in text) for place, text in texts.items()}
    return [place for place in texts if found[place] >= _SHARE_THAT_LEAKS * length]


def public_solutions(course: CourseFolder, plan: Plan) -> set[str]:
    """Find the keys of the questions whose solutions, as course.toml says, are no secret."""
    question_settings = course.settings.of(plan.assignment).questions
    return {key for key, settings in question_settings.items() if settings.solution_is_public}


def _normalised(text: str) -> str:
    """Drop all white space, and use one style of quotes."""
    return "".join(text.split()).replace("'", '"')


def _secret_lines(cell: PlanCell, finder: DelimiterFinder) -> set[str]:
    """Find the lines of a cell that students do not get and that are worth searching for, normalised."""
    released = _normalised(cell.released)
    secret = set()
    for line in cell.source.splitlines():
        if finder.looks_like_delimiter(line):
            continue
        line = line.strip()
        if cell.cell_type == "code":
            if line.startswith(_QUOTABLE_LINE_STARTS):
                continue
            line = line.partition("  #")[0]
        line = _normalised(line)
        if len(line) >= _MIN_LINE_LENGTH and line not in released:
            secret.add(line)
    return secret
