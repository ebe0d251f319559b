"""What a statement may use, now or when its functions run. Where in doubt, it does."""

import ast
import functools
import re
from collections.abc import Collection, Iterable, Iterator

from autograder.analysis.names import DEFINITIONS, FUNCTIONS, bound_names, global_mentions, identifiers, parse
from autograder.analysis.statements import Statement

_DOTTED = re.compile(r"[\w.]+")
_MESSAGE_KEYWORDS = ("err_msg", "hint", "message", "mistakes", "msg")
_MESSAGE_FUNCTIONS = ("fail", "print")


@functools.lru_cache(maxsize=4096)
def globals_in(statement: Statement) -> frozenset[ast.Name]:
    """Its `global_mentions`, kept because every test that reaches a helper asks for the helper's again."""
    return frozenset(global_mentions(statement.node))


@functools.lru_cache(maxsize=4096)
def mentioned(statement: Statement) -> frozenset[str]:
    names = {name.id for name in globals_in(statement)}
    return statement.binds.union(
        names, words_in([statement]) if names & {"eval", "exec"} else _quoted(statement.node)
    )


def words_in(statements: Iterable[Statement]) -> set[str]:
    """Every name and attribute, and the words of strings that may be code or name something.

    Comments, docstrings and messages are left out, since they are only for people to read.
    """
    words: set[str] = set()
    for statement in statements:
        words |= names_spelt_in(statement)
        words.update(*map(identifiers, strings_in(statement)))
    return words


def names_spelt_in(statement: Statement) -> set[str]:
    """Its variables, attributes, parameters and modules."""
    nodes = (node for node in ast.walk(statement.node) if not isinstance(node, ast.Constant))
    fields = (value for node in nodes for _, value in ast.iter_fields(node) if isinstance(value, str))
    return {name for dotted in fields for name in dotted.split(".")}


def strings_in(statement: Statement) -> Iterator[str]:
    """Those that are no docstring or message. The tree does not hold a magic, so that counts as a string."""
    pending: list[tuple[ast.AST, bool]] = [(statement.node, False)]
    while pending:
        node, is_message = pending.pop()
        match node:
            case ast.Constant(value=str(text)) if not is_message:
                yield text
            case ast.Name(id="get_ipython"):
                yield statement.text
        # A message can show what a call gives, as in f"It is not {open('expected.txt').read()}."
        if isinstance(node, ast.Call | ast.Lambda | ast.Subscript) and not _is_formatting(node):
            is_message = False
        messages = _messages_of(node)
        pending += [(child, is_message or child in messages) for child in ast.iter_child_nodes(node)]


def _is_formatting(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "format"


def _messages_of(node: ast.AST) -> list[ast.expr]:
    """The parts of `node` that are text for people."""
    match node:
        case ast.Assert(msg=ast.expr() as message) | ast.Expr(value=ast.Constant() as message):
            return [message]
        case ast.keyword(arg=name, value=message) if name in _MESSAGE_KEYWORDS:
            return [message]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments):
            if name in _MESSAGE_FUNCTIONS or name.endswith(("Error", "Exception")):
                return arguments
            return arguments[1:] if name == "require" else []
    return []


def rebindable(statement: Statement) -> frozenset[str]:
    stored = (name.id for name in globals_in(statement) if not isinstance(name.ctx, ast.Load))
    return statement.binds.union(stored, _quoted(statement.node))


def _quoted(node: ast.AST) -> set[str]:
    """The names that strings may stand for, as in `patch("__main__.deal")`."""
    texts = (n.value for n in ast.walk(node) if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return {text.rpartition(".")[2] for text in texts if _DOTTED.fullmatch(text)}


def read_by_functions(source: str) -> set[str]:
    """The global names in a cell's functions, which are what can run during a test."""
    pending: list[ast.AST] = [parse(source) or ast.Pass()]
    names: set[str] = set()
    while pending:
        if isinstance(node := pending.pop(), (*FUNCTIONS, ast.Lambda)):
            names |= _names_in(node) | _quoted(node)
        else:
            pending += ast.iter_child_nodes(node)
    return names


def used_at_once(statement: Statement) -> set[str]:
    """A function's body does not run when it is defined."""
    pending: list[ast.AST] = [statement.node]
    names: set[str] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, FUNCTIONS):
            pending += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt))
        elif isinstance(node, ast.ClassDef):
            pending += ast.iter_child_nodes(node)
        else:
            names |= {name.id for name in global_mentions(node) if isinstance(name.ctx, ast.Load)}
    if isinstance(statement.node, ast.For):
        names -= set(bound_names(statement.node.target))
    return names | statement.binds if isinstance(statement.node, ast.AugAssign) else names


@functools.lru_cache(maxsize=4096)
def holds_code(statement: Statement) -> bool:
    return any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(statement.node))


def attributes_in_messages(statements: Iterable[Statement]) -> set[str]:
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    messages: list[ast.AST] = [node.msg for node in nodes if isinstance(node, ast.Assert) and node.msg]
    messages += (node for node in nodes if isinstance(node, ast.Raise | ast.JoinedStr))
    return {
        node.attr for message in messages for node in ast.walk(message) if isinstance(node, ast.Attribute)
    }


def compared_among(statements: list[Statement], known: Collection[str]) -> list[set[str]]:
    """The `known` names of each check that uses no others, as `len(table) == 3`, or that asks `a is b`."""
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    values: dict[str, list[str]] = {}
    for node in (node for node in nodes if isinstance(node, ast.Assign)):
        for name in bound_names(node):
            values.setdefault(name, []).extend(_names_in(node.value))
    bound = {name for statement in statements if not statement.is_import for name in statement.binds}
    clean = {*known} - bound | {name for name, used in values.items() if {*used} <= {*known} - bound}
    asserted = [node.test for node in nodes if isinstance(node, ast.Assert)]
    checks = [node for node in nodes if isinstance(node, ast.Call) and _is_assertion(node)]
    found = []
    while asserted or checks:
        check = (asserted or checks).pop()
        if isinstance(check, ast.BoolOp):
            asserted += check.values
        elif _names_in(check) <= clean or _asks_identity(check):
            found.append(_names_in(check) & clean)
    return found


def asserts(statement: Statement) -> bool:
    """Whether it has an `assert`, or calls a function such as `assert_equal`."""
    nodes = ast.walk(statement.node)
    return any(isinstance(n, ast.Assert) or (isinstance(n, ast.Call) and _is_assertion(n)) for n in nodes)


def _is_assertion(call: ast.Call) -> bool:
    return "assert" in getattr(call.func, "id", getattr(call.func, "attr", ""))


def _names_in(node: ast.AST) -> set[str]:
    return {name.id for name in global_mentions(node)}


def _asks_identity(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot)):
        return False
    return not isinstance(node.comparators[0], ast.Constant)


def passed_to(statements: Iterable[Statement], functions: Collection[str]) -> set[str]:
    """The names that are arguments of these, as they are."""
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    calls = (
        node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions
    )
    return {argument.id for call in calls for argument in call.args if isinstance(argument, ast.Name)}
