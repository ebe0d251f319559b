"""The faults for which an assignment must not go to students. Each is a sentence for staff.

`release` refuses on them, and `check` reports them as gaps.
"""

import re
from collections.abc import Iterator

from autograder.analysis.parsing import parse, parse_python
from autograder.authoring.guides import helper_pages
from autograder.authoring.handout import lesson_files, side_files
from autograder.authoring.leaked_numbers import computed_numbers, stated_numbers
from autograder.authoring.leaks import (
    cells_by_place,
    copied_secrets,
    public_solutions,
    stray_delimiters,
    student_texts,
)
from autograder.authoring.proof import shortfalls
from autograder.authoring.short_answers import computed_short_answers, stated_short_answers
from autograder.checker.job import Outcome
from autograder.course import CourseFolder
from autograder.course.folder import SETTINGS_FILE
from autograder.grading.trials import Trials
from autograder.model import Plan, Role, TextLine
from autograder.notes import listed

_LINE_IN_CELL = re.compile(r" on line \d+(?=, `)")  # as an error's message gives it


def unprotected_staff_files(course: CourseFolder) -> list[str]:
    """Describe `staff_files` under a name that is no assignment's. They may be meant for any assignment."""
    faults = []
    for name in course.orphaned_tables():
        if files := course.settings.of(name).staff_files:
            faults.append(
                f"{SETTINGS_FILE} has `staff_files` under [assignments.{name}], which is no assignment, so "
                f"students could be handed {listed(files)}. Give that table its assignment's name, or "
                "delete it."
            )
    return faults


def _all_student_texts(course: CourseFolder, plan: Plan) -> dict[str, str]:
    files = lesson_files(course, plan.assignment) | side_files(course, plan)
    return student_texts(plan, files)


def delimiters_left(course: CourseFolder, plan: Plan) -> list[str]:
    """Describe each place in which students would get a line that looks like a delimiter."""
    return list(stray_delimiters(course, plan, _all_student_texts(course, plan)))


def release_faults(course: CourseFolder, trials: Trials) -> list[str]:
    """Describe each way in which the reference fails, or the hand-out seems to give something away."""
    plan = trials.plan
    reference = trials.baseline.reference
    texts = _all_student_texts(course, plan)

    faults = []
    if trials.unsolved:
        faults.append(trials.without_solution())
    # A cell that fails comes first, since it is the likely cause of any failed test.
    if plan.policies.expects_complete_reference:
        faults += _failing_cells(plan, reference)
    faults += _broken_tests(plan)
    faults += [f"The reference {fault}" for fault in shortfalls(reference.result, trials.unsolved, plan)]
    if all(cell.line for cell in plan.cells):  # Beside a line of the text, one of the cell would mislead.
        faults = [_LINE_IN_CELL.sub("", fault) for fault in faults]
    faults += copied_secrets(course, plan, texts)
    if plan.policies.checks_leaked_numbers:
        faults += _leaked_answers(course, trials, texts)
    for part in trials.baseline.free_points:
        cause = "Is a solution outside its markers, or can the test not fail?"
        faults.append(f"The blank hand-out earns {part.score:g} on {part.grade_id}. {cause}")
    return faults


def _leaked_answers(course: CourseFolder, trials: Trials, texts: dict[str, str]) -> list[str]:
    """Describe, for each of the reference's numbers and short answers, the first place that gives it away."""
    baseline = trials.baseline
    # A data file may hold any number by chance.
    pages = helper_pages(course)
    cells = cells_by_place(trials.plan)
    prose = {place: text for place, text in texts.items() if ".ipynb" in place or place in (*pages, *cells)}
    leaks = [
        *stated_numbers(trials.plan, prose, baseline.numbers),
        *stated_short_answers(trials.plan, baseline.numbers, baseline.words),
        *computed_numbers(trials),
        *computed_short_answers(trials),
    ]
    public = public_solutions(course, trials.plan)
    first_leaks: dict[tuple[str, str], str] = {}
    for leak in leaks:
        if leak.question not in public:
            first_leaks.setdefault((leak.question, leak.name), leak.text)
    return list(first_leaks.values())


def _failing_cells(plan: Plan, reference: Outcome) -> Iterator[str]:
    """Describe each cell that raises with the reference answers, unless it is a test or is meant to."""
    for notebook in plan.notebooks:
        for index, cell in enumerate(notebook.cells):
            outputs = reference.outputs[notebook.name][index]
            errors = [output["traceback"][0] for output in outputs if output["output_type"] == "error"]
            may_fail = cell.role is Role.TEST or "raises-exception" in cell.metadata.get("tags", ())
            if errors and not may_fail:
                place = f"Cell {index + 1} of {notebook.name}.ipynb"
                if cell.line:
                    place = str(_line_of_error(cell.line, cell.source, errors[0]))
                yield f"{place} fails with the reference answers: {errors[0]}"


def _line_of_error(start: TextLine, source: str, message: str) -> TextLine:
    """Find the line of a cell that an error's message quotes, or else its first."""
    quoted = [line.strip() for line in source.split("\n") if line.strip() and line.strip() in message]
    return start.of_words(source, max(quoted, key=len, default=""))


def _broken_tests(plan: Plan) -> Iterator[str]:
    """Name the line of each test in a text that is no valid Python. Students are never told a test's line."""
    for cell in plan.cells:
        if cell.role is Role.TEST and cell.line and not parse(cell.source):
            try:
                parse_python(cell.source)
            except SyntaxError as error:
                yield f"{cell.line.plus((error.lineno or 1) - 1)} is no valid Python: {error.msg}."
