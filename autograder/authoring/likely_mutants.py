"""The mutants that stand in for an answer bank, with those first that are likeliest to give a wrong value.

Beside the `slips` of any program, there are kinds that suit short answers and work with tables:

>>> from autograder.model import Role
>>> solution = PlanCell(Role.ANSWER, "code", source="age = ages.dropna().mean()", released="")
>>> for mutant in likely_mutants(solution):
...     print(mutant.source)
age = ages.dropna().median()
age = ages.mean()
age = ages.dropna().mean() + 1
age = ages.dropna().mean()[:-1]
age = ages.dropna()
pass
"""

import ast
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

from autograder.analysis.names import assigned_names
from autograder.authoring.mutants import Mutant, Site, copy_with, mutate, slips
from autograder.model import PlanCell


def _both_ways(pairs: str) -> dict[str, str]:
    """Make a table from "a/b c/d" in which each word gives the other of its pair."""
    table = dict(pair.split("/") for pair in pairs.split())
    return {second: first for first, second in table.items()} | table


# Functions that are easily mixed up. pandas also takes some of these names as strings.
_CONFUSED = _both_ways(
    "mean/median std/var sum/count idxmax/idxmin argmax/argmin nlargest/nsmallest head/tail first/last "
    "isna/notna isnull/notnull cumsum/cumprod floor/ceil sin/cos log/log10 upper/lower corr/cov bar/barh "
    "scatter/plot xlabel/ylabel set_xlabel/set_ylabel startswith/endswith keys/values"
) | {"sum": "mean", "nunique": "count", "size": "nunique"}
_OPPOSITE_WORDS = _both_ways("yes/no true/false left/right inner/outer min/max") | _CONFUSED
# Steps that give the kind of value that they take, so that the code still runs without one.
_OPTIONAL_METHODS = {
    "abs", "astype", "clip", "drop", "drop_duplicates", "dropna", "fillna", "head", "lower", "query",
    "rename", "replace", "reset_index", "round", "sort_index", "sort_values", "strip", "tail", "unique",
    "upper",
}  # fmt: skip
_OPTIONAL_FUNCTIONS = {"abs", "exp", "log", "reversed", "round", "set", "sort", "sorted", "sqrt", "unique"}
_MODULES = {"math", "np", "numpy", "pd", "pandas"}
_LETTERS = "abcdefgh"  # of a multiple-choice question


class _Promise(IntEnum):
    """What a mutant will probably do. The lowest are tried first."""

    WRONG_VALUE = 0
    WRONG_OR_CRASH = 1
    CRASH_OR_HANG = 2
    NO_VALUE = 3


def likely_mutants(cell: PlanCell) -> list[Mutant]:
    """Make every kind of mutant of a solution, in the order in which they are best tried."""
    found = mutate(cell, slips, _mix_ups)
    lines_in_loops: set[int] = set()
    for mutant in found:
        if isinstance(loop := mutant.site.node, ast.While):
            lines_in_loops.update(range(loop.lineno, (loop.end_lineno or loop.lineno) + 1))

    places = {}
    earlier: Counter[tuple[_Promise, int]] = Counter()
    for mutant in found:
        line = getattr(mutant.site.node, "lineno", 0)
        promise = _promise_of(mutant)
        if line in lines_in_loops:
            promise = max(promise, _Promise.WRONG_OR_CRASH)
        # Each line gets a turn before any gets a second, since different tests look at different lines.
        places[mutant.label] = (promise, earlier[promise, line])
        earlier[promise, line] += 1
    return sorted(found, key=lambda mutant: places[mutant.label])


def leaves_no_value(mutant: Mutant) -> bool:
    """Whether a mutant drops the last step of an answer, and so is much like the blank."""
    site = mutant.site
    if not isinstance(mutant.replacement, ast.Pass):
        return False
    if isinstance(site.parent, ast.FunctionDef):
        return site.node is site.parent.body[-1] and isinstance(site.node, ast.Return)
    if isinstance(site.parent, ast.Module) and isinstance(site.node, ast.Assign):
        others = [statement for statement in site.parent.body if statement is not site.node]
        assigned_elsewhere = {name for statement in others for name in assigned_names(statement)}
        return not assigned_elsewhere.issuperset(assigned_names(site.node))
    return False


def _promise_of(mutant: Mutant) -> _Promise:
    site = mutant.site
    if leaves_no_value(mutant):
        return _Promise.NO_VALUE
    match site.node, mutant.replacement:
        case (ast.Assign() | ast.AugAssign(), ast.Pass()):
            return _Promise.CRASH_OR_HANG
        case (ast.Constant(value=str(text)), ast.Constant(value=str(other))):
            if other != (text[1:] or "?"):  # It is another letter or word.
                return _Promise.WRONG_VALUE
            # A damaged text is a wrong value if it is the answer, but as a column's name it crashes.
            return _Promise.WRONG_OR_CRASH if _is_result(site) else _Promise.CRASH_OR_HANG
        case (ast.Constant(value=float(share)), ast.Constant(value=float(new_share))) if 0 < share < 1:
            return _Promise.WRONG_VALUE if 0 < new_share < 1 else _Promise.WRONG_OR_CRASH
        case (ast.Call() as call, ast.Call() as changed) if call.func is changed.func:
            swaps_arguments = call.args != changed.args and set(call.args) == set(changed.args)
            return _Promise.CRASH_OR_HANG if swaps_arguments else _Promise.WRONG_OR_CRASH
        case (node, ast.BinOp(left=inner) | ast.Subscript(value=inner)) if inner is node:
            return _Promise.WRONG_OR_CRASH  # The result's type is not known.
        case (ast.Call() as call, _):
            return _Promise.WRONG_VALUE if _is_optional(call) else _Promise.CRASH_OR_HANG
        case (ast.BinOp(left=left, right=right), operand) if operand in (left, right):
            return _Promise.WRONG_OR_CRASH
        case (ast.stmt(), ast.Pass()):
            return _Promise.WRONG_OR_CRASH
    return _Promise.WRONG_VALUE


def _mix_ups(site: Site) -> Iterator[ast.AST]:
    """Yield each node that a wrong choice, a wrong function or a forgotten step might have put at a site."""
    match site.node:
        case ast.Constant(value=str(text)) if other := other_choice(text):
            yield ast.Constant(other)
        case ast.Constant(value=float(share)) if 0 < share < 1:
            yield ast.Constant(share / 2)  # One more or less would be no share at all.
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _CONFUSED and site.field == "func":
            yield copy_with(site.node, attr=_CONFUSED[name])
        case ast.Call(func=ast.Attribute(value=receiver)) if not _is_module(receiver):
            if _is_optional(site.node) or isinstance(receiver, ast.Call):
                yield receiver
        case ast.Call(args=[first, *_]) if _is_optional(site.node) and not isinstance(first, ast.Starred):
            yield first
        case ast.Subscript(value=table, slice=ast.Compare() | ast.BinOp(op=ast.BitAnd() | ast.BitOr())):
            yield table  # without its filter
        case ast.List(elts=items) | ast.Set(elts=items) | ast.Tuple(elts=items):
            if len(items) > 1 and _is_result(site):
                yield copy_with(site.node, elts=items[:-1])

    if isinstance(site.node, ast.Call) and _takes_only_data(site.node):
        # Half of the rows, as in `model.fit(X[::2], y[::2])`.
        halves = [ast.Subscript(argument, ast.Slice(step=ast.Constant(2))) for argument in site.node.args]
        yield copy_with(site.node, args=halves)
    if _is_result(site) and isinstance(site.node, ast.Call | ast.Attribute | ast.Subscript | ast.ListComp):
        yield ast.BinOp(site.node, ast.Add(), ast.Constant(1))
        yield ast.Subscript(site.node, ast.Slice(upper=ast.Constant(-1)))


def other_choice(text: str) -> str:
    """Give another option of the kind that `text` is, such as "a" for "b", or "" if none is known."""
    word = text.lower()
    if len(word) == 1 and word in _LETTERS:
        other = _LETTERS[abs(_LETTERS.index(word) - 1)]  # An earlier letter is sure to be an option.
    else:
        other = _OPPOSITE_WORDS.get(word, "")
    if text.isupper():
        return other.upper()
    return other.capitalize() if text.istitle() else other


def _is_result(site: Site) -> bool:
    """Whether a site holds all that a function returns, or that a top-level variable gets."""
    if isinstance(site.parent, ast.Assign):
        return site.field == "value" and site.parent.col_offset == 0
    return isinstance(site.parent, ast.Return)


def _takes_only_data(call: ast.Call) -> bool:
    """Whether a method gets several variables or columns by position, and nothing else."""
    are_data = all(isinstance(argument, ast.Name | ast.Attribute | ast.Subscript) for argument in call.args)
    return isinstance(call.func, ast.Attribute) and len(call.args) > 1 and are_data


def _is_module(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id in _MODULES


def _is_optional(call: ast.Call) -> bool:
    """Whether a call is a step without which the code would probably still run."""
    match call.func:
        case ast.Attribute(value=receiver, attr=name):
            return name in (_OPTIONAL_FUNCTIONS if _is_module(receiver) else _OPTIONAL_METHODS)
        case ast.Name(id=name):
            return name in _OPTIONAL_FUNCTIONS
    return False
