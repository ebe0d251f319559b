"""Whether what students receive gives away a solution, a hidden test or a final answer."""

import ast
import contextlib
import json
import math
import re
from collections.abc import Iterator, Mapping

from autograder.analysis.names import parse
from autograder.authoring.markers import Markers
from autograder.course import CourseFolder
from autograder.model import Plan, PlanCell, Role

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e-?\d+)?(?![\w])")
_SHORTEST_LINE, _SHORTEST_SECRET = 12, 20  # characters; anything less turns up by chance
_SHARE_THAT_LEAKS = 0.7


def student_texts(plan: Plan, files: Mapping[str, bytes]) -> dict[str, str]:
    """All that a student can read, by where it is."""
    texts = {place: cell.released for place, cell in _places(plan).items()}
    for name, data in files.items():
        texts[name] = data.decode("utf-8", "replace")
        if ".ipynb" in name:
            with contextlib.suppress(ValueError, LookupError, TypeError):
                texts[name] = "\n".join(_notebook_text(cell) for cell in json.loads(data)["cells"])
    return texts


def _places(plan: Plan) -> dict[str, PlanCell]:
    return {
        f"{notebook.name}.ipynb, cell {number}" + (f" ({cell.grade_id})" if cell.grade_id else ""): cell
        for notebook in plan.notebooks
        for number, cell in enumerate(notebook.cells, start=1)
    }


def _notebook_text(cell: dict) -> str:
    shown = [one.get("text") or one.get("data", {}).get("text/plain", "") for one in cell.get("outputs", [])]
    return "\n".join("".join(text) for text in (cell["source"], *shown))


def stray_markers(course: CourseFolder, plan: Plan, texts: Mapping[str, str]) -> Iterator[str]:
    """A cell is judged by its source, since the course's stub may hold what looks like a marker."""
    markers, cells = Markers(course), _places(plan)
    for place, text in texts.items():
        line = (
            markers.stray_in_cell(cells[place].source)
            if place in cells
            else markers.stray_in(text.splitlines())
        )
        if line:
            yield f"{place} has the marker `{line}`, which hides nothing there. Is it misspelt or misplaced?"


def copied_secrets(course: CourseFolder, plan: Plan, texts: Mapping[str, str]) -> Iterator[str]:
    markers = Markers(course)
    squeezed = {place: _squeeze(text) for place, text in texts.items()}
    cells, rules = _places(plan), course.settings.of(plan.assignment).questions
    # Visible tests rightly share their scaffolding with hidden ones.
    outside_tests = {p: t for p, t in squeezed.items() if p not in cells or cells[p].role is not Role.TEST}
    public = {key for key, rule in rules.items() if rule.solution_is_public}
    for cell in cells.values():
        secret = _secret_lines(cell, markers)
        size = sum(map(len, secret))
        if size < _SHORTEST_SECRET or (cell.role is Role.ANSWER and cell.question in public):
            continue
        for place, text in (outside_tests if cell.role is Role.TEST else squeezed).items():
            if sum(len(line) for line in secret if line in text) >= _SHARE_THAT_LEAKS * size:
                what = {Role.TEST: "hidden tests", Role.TASK: "mark scheme"}.get(cell.role, "solution")
                yield f"{place} would show students the {what} of {cell.grade_id}. Take that text out of it."


def _squeeze(text: str) -> str:
    return "".join(text.split()).replace("'", '"')


def _secret_lines(cell: PlanCell, markers: Markers) -> set[str]:
    released = _squeeze(cell.released)
    lines = [line.strip() for line in cell.source.splitlines() if not markers.resembles(line)]
    if cell.cell_type == "code":
        # Questions and examples quote signatures, and anyone may import the same things.
        quotable = ("#", "import ", "from ", "def ")
        lines = [line.partition("  #")[0] for line in lines if not line.startswith(quotable)]
    return {line for line in map(_squeeze, lines) if len(line) >= _SHORTEST_LINE and line not in released}


def stated_numbers(
    plan: Plan, texts: Mapping[str, str], answers: Mapping[str, Mapping[str, float]]
) -> Iterator[str]:
    """`answers` holds the reference's numbers, by question and name.

    A number of under three digits is sought only in its own question's tests, and one digit not at all.
    """
    prose = {place: text for place, text in texts.items() if ".ipynb" in place}
    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    for key, values in answers.items():
        own = {f"The test {t.grade_id}": f"{t.released}\n{_hints(t)}" for t in tests if t.question == key}
        for name, value in values.items():
            digits = len(f"{abs(value):.12g}".replace(".", "").partition("e")[0].lstrip("0"))
            places = {} if digits < 2 else own | (prose if digits > 2 else {})
            for place, text in places.items():
                if any(_states(token, value) for token in _NUMBER.findall(text)):
                    yield f"{place} states the value of `{name}`, which is the answer. Take the number out."
                    break


def _hints(test: PlanCell) -> str:
    """The fixed text of a test's assertion messages."""
    nodes = ast.walk(parse(test.source) or ast.Pass())
    messages = [node.msg for node in nodes if isinstance(node, ast.Assert) and node.msg]
    pieces = [n.value for message in messages for n in ast.walk(message) if isinstance(n, ast.Constant)]
    return " ".join(one for one in pieces if isinstance(one, str) and not re.fullmatch(r"[,.]*\d+\w?", one))


def _states(token: str, value: float) -> bool:
    number = float(token.replace(",", ""))
    precise = len(token.partition("e")[0].replace(".", "").lstrip("0")) >= 4
    return number == value or (
        precise and value != round(value) and math.isclose(number, value, rel_tol=2e-4)
    )
