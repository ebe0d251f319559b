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
from autograder.grading.trials import Trials
from autograder.model import Plan, PlanCell, Role

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e-?\d+)?(?![\w])")
_SENTENCE = re.compile(r"[.?!]\s*$|[^\W\d]{2} [^\W\d]{2}")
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
    hints = {f"A hint of {place}": _squeeze(text) for place, text in _hints(plan).items()}
    cells, rules = _places(plan), course.settings.of(plan.assignment).questions
    # Visible tests rightly share their scaffolding with hidden ones.
    outside_tests = {p: t for p, t in squeezed.items() if p not in cells or cells[p].role is not Role.TEST}
    public = {key for key, rule in rules.items() if rule.solution_is_public}
    for cell in cells.values():
        secret = _secret_lines(cell, markers)
        size = sum(map(len, secret))
        if size < _SHORTEST_SECRET or (cell.role is Role.ANSWER and cell.question in public):
            continue
        for place, text in (outside_tests if cell.role is Role.TEST else squeezed | hints).items():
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
    hints, tests = _hints(plan), [cell for cell in plan.cells if cell.role is Role.TEST]
    prose = dict(texts) | {f"A hint of {place}": text for place, text in hints.items()}
    for key, values in answers.items():
        own = {
            f"The test {t.grade_id}": f"{t.released}\n{hints[t.grade_id]}" for t in tests if t.question == key
        }
        for name, value in values.items():
            places = own | (prose if _digits(value) > 2 else {})
            for place in [place for place, text in places.items() if told_numbers(text, {name: value})][:1]:
                yield f"{place} states the value of `{name}`, which is the answer. Take the number out."


def computed_numbers(trials: Trials) -> Iterator[str]:
    """A hint can work a number out, so see what the reference is told when one of its own is a little off."""
    numbers, answers, jobs = trials.baseline.numbers, trials.plan.reference_answers, {}
    for key, name in [(one, name) for one in numbers for name in numbers[one]]:
        if _digits(value := numbers[key][name]) > 1:
            off = "+ 1" if value.is_integer() else "* 21 / 20"
            jobs[key, name] = trials.job({key: f"{answers[key]}\n{name} = {name} {off}"}, only=[key])
    for (key, name), outcome in trials.run(jobs).items():
        for part in outcome.result.question(key).failed:
            if told_numbers(part.message, {name: numbers[key][name]}):
                yield f"{part.grade_id} tells a wrong answer the value of `{name}`: {part.message}"


def told_numbers(text: str, numbers: Mapping[str, float]) -> list[str]:
    """The names of those that `text` states."""
    sought = {name: value for name, value in numbers.items() if _digits(value) > 1}
    tokens = _NUMBER.findall(text) if sought else []
    return [name for name, value in sought.items() if any(_states(token, abs(value)) for token in tokens)]


def _digits(value: float) -> int:
    return len(f"{abs(value):.12g}".replace(".", "").partition("e")[0].lstrip("0"))


def _hints(plan: Plan) -> dict[str | None, str]:
    """The fixed text that each test, and each module that only tests see, may show a student."""
    code = {cell.grade_id: cell.source for cell in plan.cells if cell.role is Role.TEST}
    code |= {n: data.decode("utf-8", "replace") for n, data in plan.staff_files.items() if n.endswith(".py")}
    return {place: "\n".join(_remarks(parse(source) or ast.Pass())) for place, source in code.items()}


def _remarks(node: ast.AST, is_message: bool = False) -> Iterator[str]:
    """Any string in a message, and elsewhere any that reads as a sentence and is not what gets compared."""
    match node:
        case ast.Constant(value=str(text)) if is_message or _SENTENCE.search(text):
            yield text
        case ast.Assert(msg=message):
            yield from _remarks(message, True) if message else ()
        case ast.FormattedValue(value=value):
            yield from _remarks(value, is_message)
        case ast.Compare() | ast.Expr(value=ast.Constant()):
            pass
        case _:
            is_message |= isinstance(node, ast.Raise) or getattr(node, "arg", None) in ("hint", "mistakes")
            yield from (text for child in ast.iter_child_nodes(node) for text in _remarks(child, is_message))


def _states(token: str, value: float) -> bool:
    number = float(token.replace(",", ""))
    precise = len(token.partition("e")[0].replace(".", "").lstrip("0")) >= 4
    return number == value or (
        precise and value != round(value) and math.isclose(number, value, rel_tol=2e-4)
    )
