"""Which tests must run in a process with the student's code, and what that process is then given.

A test that subclasses the student's class, say, cannot be isolated: the reference fails it that way, and
passes it in one process. So it *falls back* into a second student process. The code there could read whatever
is sent, so it gets only that test, the visible ones, and the hidden definitions and staff files that those
use.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from autograder.analysis.dependencies import walk
from autograder.analysis.imports import module_of
from autograder.analysis.mentions import strings_in, words_in
from autograder.analysis.statements import Code, Statement
from autograder.checker.cutting import needed_by
from autograder.model import Part, Plan, PlanCell, PlanNotebook, Role, Verdict
from autograder.notes import listed
from autograder.store.records import CellKey
from autograder.text import decode_python

_MAX_QUOTED_LENGTH = 200  # of the reference's message, in a reason


class TrialScore(NamedTuple):
    """How one test treated the reference and the blank hand-out."""

    reference: Part
    blank: Part

    @property
    def is_right(self) -> bool:
        return self.reference.verdict is Verdict.PASSED and not self.blank.score


Scores = dict[CellKey, TrialScore]


def reasons_from(
    isolated: Scores, in_process: Scores, expects_complete_reference: bool, known: Collection[CellKey] = ()
) -> dict[CellKey, str]:
    """Why each test must fall back, going by its scores both ways. The `known` ones are left out."""
    reasons: dict[CellKey, str] = {}
    for key, score in isolated.items():
        notebook, _ = key
        follows_fallback = any(other_notebook == notebook for other_notebook, _ in reasons)
        # It may lack only what an earlier test would have defined, had that not failed.
        may_recover = follows_fallback and score.reference.cause == "NameError"
        if key in known or may_recover:
            continue
        if reason := _reason(score, in_process[key], expects_complete_reference):
            reasons[key] = reason
    return reasons


def _reason(isolated: TrialScore, in_process: TrialScore, expects_complete_reference: bool) -> str:
    """Why one test must fall back, or nothing. A timeout or a crash shows nothing about isolation."""
    if any(map(_was_stopped, (isolated.reference, in_process.reference, in_process.blank))):
        return ""
    isolated_rank = _rank(isolated.reference)
    in_process_rank = _rank(in_process.reference)
    if in_process_rank > isolated_rank:
        first_line, _, _ = isolated.reference.message.strip().partition("\n")
        return f'apart from it, the reference gets "{first_line[:_MAX_QUOTED_LENGTH]}"'
    if in_process_rank < isolated_rank:
        return ""
    if (in_process.blank.score or 0) < (isolated.blank.score or 0):
        return "apart from it, a blank hand-out earns points"
    if isolated_rank == (0, False) and not expects_complete_reference:
        return "the reference fails it both ways, so nothing shows that it works apart"
    return ""


def _rank(part: Part) -> tuple[float, bool]:
    """A key that orders results. The verdict decides for a test without points."""
    return part.score or 0, part.verdict is Verdict.PASSED


def _was_stopped(part: Part) -> bool:
    """Whether a limit or the machine ended a test, rather than an exception."""
    return part.verdict is Verdict.TIMEOUT or bool(part.cause and not part.raised_exception)


def with_fallbacks(plan: Plan, reasons: Mapping[CellKey, str], whole: bool) -> Plan:
    """A plan in which these tests fall back, and which says what their process gets of each earlier test.

    With `whole` it gets those tests in full, for where their definitions alone will not do.
    """

    def with_reason(notebook: PlanNotebook, test: PlanCell) -> PlanCell:
        return replace(test, in_process_reason=reasons.get((notebook.name, str(test.grade_id)), ""))

    plan = plan.with_tests(with_reason)
    notebooks = (_with_in_process_sources(notebook, plan.staff_files, whole) for notebook in plan.notebooks)
    return replace(plan, notebooks=tuple(notebooks))


def _with_in_process_sources(
    notebook: PlanNotebook, staff_files: Mapping[str, bytes], whole: bool
) -> PlanNotebook:
    cells = list(notebook.cells)
    fallbacks = [index for index, cell in enumerate(cells) if cell.in_process_reason]
    if not fallbacks:
        return notebook
    needed_sources = needed_by(notebook, fallbacks, with_visible=True)
    for index, cell in enumerate(cells[: fallbacks[-1] + 1]):
        if cell.role is Role.TEST:
            source = cell.source if whole or cell.in_process_reason else needed_sources[index]
            files = _files_used_by(source, staff_files)
            cells[index] = replace(cell, in_process_source=source, in_process_files=files)
    return replace(notebook, cells=tuple(cells))


def _files_used_by(source: str, staff_files: Mapping[str, bytes]) -> tuple[str, ...]:
    """The staff files that some code names, with those that the modules among them name in turn."""

    def named_by_file(name: str) -> list[str]:
        return _files_named_in(decode_python(staff_files[name]), staff_files) if name.endswith(".py") else []

    return tuple(walk(_files_named_in(source, staff_files), named_by_file))


def _files_named_in(source: str, files: Collection[str]) -> list[str]:
    """The modules that code has as a word, and the other files in its strings.

    A comment or a hint has none.
    """
    statements = Code(source).statements
    words = words_in(statements)
    strings = [string for statement in statements for string in strings_in(statement)]

    def is_named(file: str) -> bool:
        if file.endswith(".py"):
            return module_of(file) in words
        return any(_names_file(string, file) for string in strings)

    return list(filter(is_named, files))


def _names_file(string: str, path: str) -> bool:
    """Whether a string names a file, or else its folder without picking out another file there."""
    folder, _, file = path.rpartition("/")
    patterns = [rf"{re.escape(file)}(?![\w-])"]
    if folder:
        patterns.append(rf"{re.escape(folder)}(/[*{{]|/?$|/?[\"'])")
    return any(re.search(rf"(?<![\w.-]){pattern}", string) for pattern in patterns)


def described(plan: Plan) -> Iterator[str]:
    """A line for staff on each test that falls back: why, and what it exposes."""
    for notebook in plan.notebooks:
        for index, test in enumerate(notebook.cells):
            if test.in_process_reason:
                exposed = listed(_exposed_by(notebook, index), most=20) or "nothing hidden"
                yield (
                    f"{test.grade_id} runs in the same process as students' code, which could fake a pass: "
                    f"{test.in_process_reason}. It exposes {exposed}."
                )


def _exposed_by(notebook: PlanNotebook, test_index: int) -> Iterator[str]:
    """Phrases for all that is hidden, and that a test's falling back sends to the student's process."""
    test = notebook.cells[test_index]
    if _hidden_statements(test, test.source):
        yield "its own hidden part"
    needed_sources = needed_by(notebook, [test_index], with_visible=False)
    for index, cell in enumerate(notebook.cells[:test_index]):
        if cell.role is not Role.TEST:
            continue
        needed_source = needed_sources.get(index, "")
        is_sent_whole = cell.in_process_source == cell.source != needed_source and not cell.in_process_reason
        if is_sent_whole and _hidden_statements(cell, cell.source):
            yield f"all of {cell.grade_id}"
            continue
        names = {name for statement in _hidden_statements(cell, needed_source) for name in statement.touches}
        if names:
            yield f"`{'`, `'.join(sorted(names))}` from {cell.grade_id}"
    for cell in notebook.cells[: test_index + 1]:
        for name in cell.in_process_files:
            yield f"the file {name}"


def _hidden_statements(test: PlanCell, source: str) -> list[Statement]:
    """The statements of `source`, which is all or part of a test, that the hand-out does not have."""
    visible = {statement.key for statement in Code(test.released).statements}
    return [statement for statement in Code(source).statements if statement.key not in visible]
