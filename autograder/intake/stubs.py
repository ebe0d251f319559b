"""What runs of each cell, so that nothing left over from a stub overwrites or blocks an answer."""

import ast
import builtins
import sys

from autograder.analysis.statements import Statement, joined, needed_for
from autograder.intake.outline import Slot
from autograder.intake.pieces import Piece
from autograder.notes import Notes

_KEEP_NAMES = """\
_kept = {{name: value for name, value in globals().items() if name in {names!r}}}
{star_import}
globals().update(globals().pop("_kept"))"""


def code_to_run(pieces: list[Piece], notes: Notes) -> dict[Piece, str]:
    """The code of the cells that do not simply run their own text."""
    runs = {}
    theirs: set[str] = set()  # what the student has defined so far; "*" stands for names unknown
    lost_tests = [p.slot for p in pieces if p.slot and p.slot.is_test and p.position < 0]
    for index, piece in enumerate(pieces):
        if not piece.is_code:
            continue
        if piece.stub_of:
            answer = [] if piece.slot else [p for p in pieces[index:] if p.slot is piece.stub_of]
            runs[piece] = _given_part(piece, piece.stub_of, theirs.union(*(p.binds for p in answer)))
        elif piece.is_students:
            part = _without_leftovers(piece, theirs, lost_tests)
            if part != piece.statements:
                text = "What was left of a stub or a test among the student's code was not run."
                notes.note("stub_left", text)
            if part != piece.code.statements and (piece.part is None or joined(part) != piece.source):
                runs[piece] = joined(part)
            elif piece.code.runnable != piece.code.source:
                text = "Non-breaking or invisible spaces in the code were read as plain ones."
                notes.note("odd_spaces", text)
                runs[piece] = piece.code.runnable
            theirs.update(name for s in part if not _is_known_star(s) for name in s.binds)
    return runs


def _without_leftovers(piece: Piece, theirs: set[str], lost_tests: list[Slot]) -> list[Statement]:
    statements = piece.statements
    stale = {s for s in statements if piece.outline.is_placeholder(s)}
    # A test that was merged into the cell would stop it half-way if it failed.
    tests = {s for s in statements if any(test.holds(s) for test in lost_tests)}
    if not stale and not tests:
        return statements
    work = [statement for statement in statements if statement not in stale and statement not in tests]
    if any(statement.is_check for statement in tests) and piece.defines:
        needed = set(needed_for(statements, {name for s in work for name in s.uses | s.binds}))
        statements = [s for s in statements if s not in tests or s.is_import or s in needed]

    last_use = {name: index for index, s in enumerate(statements) if s not in stale for name in s.touches}
    kept, defined = [], set(theirs)
    for index, statement in enumerate(statements):
        if statement not in stale:
            defined |= statement.binds
        elif statement.binds:
            goes_on = any(last_use.get(name, -1) > index for name in statement.binds)
            if statement.binds <= defined and not goes_on:
                continue
        elif statement.is_unwritten and index < len(statements) - 1:
            continue
        kept.append(statement)
    return kept


def _given_part(piece: Piece, slot: Slot, theirs: set[str]) -> str:
    """The imports, helpers and constants of a stub, on which later cells may lean."""
    lines, unanswered = [], set(slot.names | slot.binds) - piece.binds
    for statement in piece.statements:
        if statement.binds == {"*"}:
            names = sorted(theirs - {"*"})
            lines.append(
                _KEEP_NAMES.format(names=names, star_import=statement.text) if names else statement.text
            )
        elif not _is_harmless(statement, unanswered):
            unanswered |= statement.binds
        elif statement.touches.isdisjoint(theirs):
            lines.append(_unless_defined(statement) if "*" in theirs and statement.binds else statement.text)
    # Or a built-in, an import or a worked example of the same name would answer the question.
    given = {*piece.outline.setup_names, *dir(builtins)}
    examples = set() if "*" in theirs else (slot.names if "*" in given else slot.names & given) - theirs
    lines += [s.text for s in slot.code.statements if s.binds & examples and piece.outline.is_placeholder(s)]
    return "\n".join(lines)


def _is_harmless(statement: Statement, unanswered: set[str]) -> bool:
    if statement.is_definition or statement.is_import:
        return True
    stops = any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(statement.node))
    return bool(statement.touches) and not stops and statement.uses.isdisjoint(unanswered)


def _unless_defined(statement: Statement) -> str:
    """Only the run can tell which names a star import of the student's brought in."""
    test = ast.parse(f"globals().keys().isdisjoint({sorted(statement.binds)!r})", mode="eval").body
    return ast.unparse(ast.If(test, [statement.node], []))


def _is_known_star(statement: Statement) -> bool:
    """A star import from the standard library holds no work of the student's."""
    node = statement.node
    return (
        "*" in statement.binds and isinstance(node, ast.ImportFrom) and node.module in sys.stdlib_module_names
    )
