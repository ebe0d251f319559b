"""Which tests must run beside the student's code, and what that process is then given."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from autograder.analysis.imports import module_of
from autograder.analysis.mentions import strings_in, words_in
from autograder.analysis.statements import Code, Statement
from autograder.checker.cutting import needed_by
from autograder.model import Part, Plan, PlanCell, PlanNotebook, Role, Verdict
from autograder.notes import listed
from autograder.store.records import CellKey

Scores = dict[CellKey, tuple[Part, Part]]  # of the reference and of the blank, on each test


def is_right_apart(reference: Part, blank: Part) -> bool:
    return reference.verdict is Verdict.PASSED and not blank.score


def reasons_from(
    apart: Scores, beside: Scores, expects_complete_reference: bool, known: Collection[CellKey] = ()
) -> dict[CellKey, str]:
    """Why each test must fall back, but for the `known` ones."""
    reasons: dict[CellKey, str] = {}
    for test, pair in apart.items():
        # It may lack only what an earlier test would have defined, had that not failed.
        may_recover = pair[0].cause == "NameError" and any(other[0] == test[0] for other in reasons)
        if (
            test not in known
            and not may_recover
            and (reason := _reason(pair, beside[test], expects_complete_reference))
        ):
            reasons[test] = reason
    return reasons


def _reason(apart: tuple[Part, Part], beside: tuple[Part, Part], expects_complete_reference: bool) -> str:
    (reference, blank), (reference_beside, blank_beside) = apart, beside
    if any(map(_was_stopped, (reference, reference_beside, blank_beside))):
        return ""
    if _rank(reference_beside) > _rank(reference):
        return f'apart from it, the reference gets "{reference.message.strip().partition(chr(10))[0][:200]}"'
    if _rank(reference_beside) == _rank(reference) and (blank_beside.score or 0) < (blank.score or 0):
        return "apart from it, a blank hand-out earns points"
    if not expects_complete_reference and _rank(reference_beside) == _rank(reference) == (0, False):
        return "the reference fails it both ways, so nothing shows that it works apart"
    return ""


def _rank(part: Part) -> tuple[float, bool]:
    return part.score or 0, part.verdict is Verdict.PASSED


def _was_stopped(part: Part) -> bool:
    """By a limit or by the machine. The cause is otherwise the type of an exception."""
    return part.verdict is Verdict.TIMEOUT or not (part.cause or "none").isidentifier()


def with_fallbacks(plan: Plan, reasons: Mapping[CellKey, str], whole: bool) -> Plan:
    """`whole` gives the second process all of the earlier tests, where their definitions will not do."""
    plan = plan.with_tests(
        lambda nb, test: replace(test, in_process_reason=reasons.get((nb.name, str(test.grade_id)), ""))
    )
    return replace(
        plan, notebooks=tuple(_exposing(notebook, plan.staff_files, whole) for notebook in plan.notebooks)
    )


def _exposing(notebook: PlanNotebook, staff_files: Mapping[str, bytes], whole: bool) -> PlanNotebook:
    beside, cells = (
        [index for index, cell in enumerate(notebook.cells) if cell.in_process_reason],
        list(notebook.cells),
    )
    lent = needed_by(notebook, beside, with_visible=True) if beside else {}
    for index, cell in enumerate(cells[: max(beside, default=-1) + 1]):
        if cell.role is Role.TEST:
            text = cell.source if whole or cell.in_process_reason else lent[index]
            exposed = {"statement": (text,), "staff file": tuple(_files_named(text, staff_files))}
            cells[index] = replace(cell, needs=cell.needs | exposed)
    return replace(notebook, cells=tuple(cells))


def _files_named(text: str, staff_files: Mapping[str, bytes]) -> Iterator[str]:
    """With those that the staff's modules among them name in turn. A comment or a hint names none."""
    texts, rest = [text], dict(staff_files)
    for text in texts:
        statements = Code(text).statements
        words = words_in(statements)
        strings = [string for statement in statements for string in strings_in(statement)]
        for name in list(rest):
            is_module = name.endswith(".py")
            if module_of(name) in words if is_module else any(_is_named(name, one) for one in strings):
                yield name
                texts += [rest[name].decode("utf-8-sig", "replace")] if is_module else []
                del rest[name]


def _is_named(name: str, string: str) -> bool:
    """A folder's files are named by it, unless the string picks one."""
    folder, _, file = name.rpartition("/")
    patterns = [rf"{re.escape(file)}(?![\w-])"]
    patterns += [rf"{re.escape(folder)}(/[*{{]|/?$|/?[\"'])"] if folder else []
    return any(re.search(rf"(?<![\w.-]){pattern}", string) for pattern in patterns)


def described(plan: Plan) -> Iterator[str]:
    """For staff: each test that runs beside the code, why, and what it exposes."""
    for notebook in plan.notebooks:
        for index, test in enumerate(notebook.cells):
            if test.in_process_reason:
                exposed = listed(_exposed(notebook, index), most=20) or "nothing hidden"
                yield (
                    f"{test.grade_id} runs in the same process as students' code, which could fake a pass: "
                    f"{test.in_process_reason}. It exposes {exposed}."
                )


def _exposed(notebook: PlanNotebook, index: int) -> Iterator[str]:
    test, own = notebook.cells[index], needed_by(notebook, [index], with_visible=False)
    yield from ["its own hidden part"] if _hidden(test, test.source) else []
    for at, cell in enumerate(notebook.cells[:index]):
        text = "\n".join(cell.needs.get("statement", ()))
        if (
            cell.role is Role.TEST
            and text == cell.source != own[at]
            and _hidden(cell, text)
            and not cell.in_process_reason
        ):
            yield f"all of {cell.grade_id}"
        elif names := sorted(
            {name for statement in _hidden(cell, own.get(at, "")) for name in statement.touches}
        ):
            yield f"`{'`, `'.join(names)}` from {cell.grade_id}"
    yield from (
        f"the file {name}"
        for cell in notebook.cells[: index + 1]
        for name in cell.needs.get("staff file", ())
    )


def _hidden(test: PlanCell, text: str) -> list[Statement]:
    visible = {statement.key for statement in Code(test.released).statements}
    return [statement for statement in Code(text).statements if statement.key not in visible]
