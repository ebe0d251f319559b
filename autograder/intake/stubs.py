"""What runs of each cell, so that nothing left over from a stub overwrites or blocks an answer."""

import ast
import builtins
import sys

from autograder.analysis.leftovers import forgotten_raises, without
from autograder.analysis.names import plain_tree
from autograder.analysis.statements import Statement, code_of, free_names, joined, needed_for
from autograder.intake.outline import Slot
from autograder.intake.pieces import Piece
from autograder.notes import Notes

_KEEP_NAMES = """\
_kept = {{name: value for name, value in globals().items() if name in {names!r}}}
{star_import}
globals().update(globals().pop("_kept"))"""
_IS_NO_IMPORT = "getattr(globals().get({name!r}), '__module__', 'builtins') in (__name__, 'builtins')"


def code_to_run(pieces: list[Piece], as_it_stands: bool, notes: Notes) -> dict[Piece, str]:
    """The code of the cells that do not simply run their own text."""
    runs = {}
    theirs: set[str] = set()  # what the student has defined so far; "*" stands for names unknown
    given = set(dir(builtins))  # and what anyone has
    asked: set[str] = set()  # names that hold the answer to an earlier question, and so to no later one
    lost_tests = [p.slot for p in pieces if p.slot and p.slot.is_test and p.position < 0]
    lost_tests = [test for test in lost_tests if not test.cell.is_withheld]  # which no student has seen
    for index, piece in enumerate(pieces):
        if not piece.is_code:
            continue
        if stub := piece.stub_of:
            answer = [] if piece.slot else [p for p in pieces[index:] if p.slot is stub]
            spared = theirs.union(*(p.binds for p in answer))
            if as_it_stands and piece.slot and piece.in_order:
                spared &= {"*", *piece.outline.names}
            lines = _given_part(piece, stub, spared)
            if piece.slot:
                lines += _unanswered_part(piece, stub, given, theirs - asked)
            runs[piece] = "\n".join(lines)
        elif piece.is_students:
            part = _without_leftovers(piece, theirs, lost_tests)
            if (text := _text_to_run(piece, part, notes)) != piece.source:
                runs[piece] = text
            slot = piece.slot or piece.label
            own = (s for s in part if not (slot and not slot.is_answer and slot.holds(s)))
            bound = {name for s in own if not _is_known_star(s) for name in s.binds}
            theirs |= bound
            asked -= bound
        elif piece.part is not None:
            runs[piece] = joined(piece.part)
        asked |= piece.slot.names if piece.slot else set()
        given |= piece.binds
    return runs


def _text_to_run(piece: Piece, part: list[Statement], notes: Notes) -> str:
    """Lines keep their numbers, for error messages, unless the cell is an excerpt."""
    code = piece.code if piece.part is None else code_of(joined(part))
    kept = set(part)
    dropped = [s for s in piece.statements if s not in kept]
    stubs = (statement for slot in piece.outline.answers for statement in slot.code.statements)
    raises = list(forgotten_raises(code, stubs))
    if dropped or raises:
        notes.note("stub_left", "What was left of a stub or a test among the student's code was not run.")
    if piece.part is None:
        gone = [s.node for s in dropped if not s.is_import]
        lines = [range(node.lineno, (node.end_lineno or 0) + 1) for node in gone]
        raises = gone + [node for node in raises if not any(node.lineno in span for span in lines)]
    if code.runnable != code.source:
        notes.note("odd_spaces", "Non-breaking or invisible spaces in the code were read as plain ones.")
    return without(code, raises) if raises else code.runnable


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
    kept: list[Statement] = []
    defined = set(theirs)
    for index, statement in enumerate(statements):
        if statement not in stale:
            defined |= statement.binds
        elif statement.binds:
            goes_on = any(last_use.get(name, -1) > index for name in statement.binds)
            if statement.binds <= defined and not goes_on:
                continue
        elif statement.is_unwritten and index < len(statements) - 1:
            if not _ends_the_answer(piece, kept, statements[index + 1 :]):
                continue
            return [*kept, *statements[index:]]
        kept.append(statement)
    return kept


def _ends_the_answer(piece: Piece, above: list[Statement], below: list[Statement]) -> bool:
    """Whether a `raise` stands between a whole answer and a second go at it, which Jupyter never ran."""
    names = piece.slot.names if piece.slot else piece.defines
    work = set(piece.work)
    # A first value, such as `total = 0` or `best = None`, is no whole answer.
    done = {name for s in above if s in work and not s.is_first_value for name in s.binds}
    again = {name for s in below if s in work for name in s.binds}
    return names <= done and bool(names & again) and names.isdisjoint(free_names(below))


def _given_part(piece: Piece, slot: Slot, theirs: set[str]) -> list[str]:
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
            # Only the run can tell which names a star import of the student's brought in.
            is_new = f"globals().keys().isdisjoint({sorted(statement.binds)!r})"
            lines.append(_only_if(is_new, statement) if "*" in theirs and statement.binds else statement.text)
    return lines


def _unanswered_part(piece: Piece, slot: Slot, given: set[str], theirs: set[str]) -> list[str]:
    """The stub's own `def`, where a worked example, an import or a built-in would otherwise answer."""
    examples = (slot.names if "*" in given else slot.names & given) - theirs
    return [
        _only_if(_IS_NO_IMPORT.format(name=min(names)), statement) if "*" in theirs else statement.text
        for statement in slot.code.statements
        if (names := statement.binds & examples) and piece.outline.is_placeholder(statement)
    ]


def _is_harmless(statement: Statement, unanswered: set[str]) -> bool:
    if statement.is_definition or statement.is_import:
        return True
    stops = any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(statement.node))
    return bool(statement.touches) and not stops and statement.uses.isdisjoint(unanswered)


def _only_if(condition: str, statement: Statement) -> str:
    return ast.unparse(ast.If(plain_tree(condition, "eval").body, [statement.node], []))


def _is_known_star(statement: Statement) -> bool:
    """A star import from the standard library holds no work of the student's."""
    node = statement.node
    return (
        "*" in statement.binds and isinstance(node, ast.ImportFrom) and node.module in sys.stdlib_module_names
    )
