"""What a statement may use, now or when its functions run. Where in doubt, it does.

The checker asks these questions of a test, to learn which names and files the test may need. A string can
name something, so strings count. Text that is only for people to read does not:

>>> from autograder.analysis.statements import Code
>>> [statement] = Code("assert globals()['total'] == 3, 'Check your sum.'").statements
>>> sorted(mentioned(statement)), list(strings_in(statement))
(['globals', 'total'], ['total'])
"""

import ast
import functools
import re
from collections.abc import Collection, Iterable, Iterator

from autograder.analysis.names import (
    DEFINITIONS,
    FUNCTIONS,
    bound_names,
    global_mentions,
    identifiers,
    last_name,
)
from autograder.analysis.parsing import parse
from autograder.analysis.statements import Statement, names_bound_by

_DOTTED_NAME = re.compile(r"[\w.]+")
_MESSAGE_KEYWORDS = ("err_msg", "hint", "message", "mistakes", "msg")
_MESSAGE_FUNCTIONS = ("fail", "print")


@functools.lru_cache(maxsize=4096)
def global_mentions_in(statement: Statement) -> frozenset[ast.Name]:
    """Return a statement's `global_mentions`. They are cached, since every test asks for its helpers'."""
    return frozenset(global_mentions(statement.node))


@functools.lru_cache(maxsize=4096)
def mentioned(statement: Statement) -> frozenset[str]:
    """Return the global names that a statement binds or may use, also by way of a string."""
    names = {name.id for name in global_mentions_in(statement)}
    if "eval" in names or "exec" in names:  # any word of a string may then be code
        return statement.binds | names | words_in([statement])
    return statement.binds | names | _quoted_names(statement.node)


@functools.lru_cache(maxsize=4096)
def rebindable(statement: Statement) -> frozenset[str]:
    """Return the global names that a statement or its functions may bind, delete or patch."""
    stored = {name.id for name in global_mentions_in(statement) if not isinstance(name.ctx, ast.Load)}
    return statement.binds | stored | _quoted_names(statement.node)


def words_in(statements: Iterable[Statement]) -> set[str]:
    """Return every name and attribute, and the words of strings that may be code or name something.

    Comments, docstrings and messages are left out, since they are only for people to read.
    """
    return set().union(*map(_words_in_one, statements))


@functools.lru_cache(maxsize=4096)
def _words_in_one(statement: Statement) -> frozenset[str]:
    words = names_spelt_in(statement)
    for string in strings_in(statement):
        words |= identifiers(string)
    return frozenset(words)


def names_spelt_in(statement: Statement) -> set[str]:
    """Return the names of a statement's variables, attributes, parameters and modules."""
    names: set[str] = set()
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Constant):
            continue
        for _, value in ast.iter_fields(node):
            if isinstance(value, str):
                names.update(value.split("."))
    return names


def strings_in(statement: Statement) -> Iterator[str]:
    """Yield the strings of a statement that are no docstring or message.

    The tree does not hold the text of a magic, so a statement with one counts as a string itself.
    """
    pending: list[tuple[ast.AST, bool]] = [(statement.node, False)]
    while pending:
        node, is_message = pending.pop()
        match node:
            case ast.Constant(value=str(text)) if not is_message:
                yield text
            case ast.Name(id="get_ipython"):
                yield statement.text
        # A message can show what a call gives, as in f"It is not {open('expected.txt').read()}."
        if isinstance(node, ast.Call | ast.Lambda | ast.Subscript) and not _is_format_call(node):
            is_message = False
        messages = _messages_of(node)
        for child in ast.iter_child_nodes(node):
            pending.append((child, is_message or child in messages))


def _is_format_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "format"


def _messages_of(node: ast.AST) -> list[ast.expr]:
    """Return the children of `node` that are text for people."""
    match node:
        case ast.Assert(msg=ast.expr() as message) | ast.Expr(value=ast.Constant() as message):
            return [message]
        case ast.keyword(arg=name, value=message) if name in _MESSAGE_KEYWORDS:
            return [message]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments):
            if name in _MESSAGE_FUNCTIONS or name.endswith(("Error", "Exception")):
                return arguments
            if name == "require":  # its first argument is the condition
                return arguments[1:]
    return []


def _quoted_names(tree: ast.AST) -> set[str]:
    """Return the names that strings may stand for, as in `patch("__main__.deal")`."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if _DOTTED_NAME.fullmatch(text):
                names.add(text.rpartition(".")[2])
    return names


@functools.lru_cache(maxsize=512)
def read_by_functions(source: str) -> frozenset[str]:
    """Return the global names in a cell's functions, which are what can run during a test."""
    tree = parse(source)
    if tree is None:
        return frozenset()
    names: set[str] = set()
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, (*FUNCTIONS, ast.Lambda)):
            names |= _global_names(node) | _quoted_names(node)
        else:
            pending.extend(ast.iter_child_nodes(node))
    return frozenset(names)


def used_at_once(statement: Statement) -> set[str]:
    """Return the global names that a statement reads as it runs, which the body of its function does not."""
    names: set[str] = set()
    pending: list[ast.AST] = [statement.node]
    while pending:
        node = pending.pop()
        if isinstance(node, FUNCTIONS):
            pending.extend(child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt))
        elif isinstance(node, ast.ClassDef):
            pending.extend(ast.iter_child_nodes(node))
        else:
            names.update(name.id for name in global_mentions(node) if isinstance(name.ctx, ast.Load))
    if isinstance(statement.node, ast.For):
        names -= set(bound_names(statement.node.target))
    if isinstance(statement.node, ast.AugAssign):
        names |= statement.binds
    return names


@functools.lru_cache(maxsize=4096)
def holds_code(statement: Statement) -> bool:
    """Whether a statement holds a function, a class or a lambda, whose code may run later."""
    return any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(statement.node))


def attributes_in_messages(statements: Iterable[Statement]) -> set[str]:
    """Return the attributes that are read in an assertion's message, a `raise` or an f-string."""
    messages: list[ast.AST] = []
    for node in _all_nodes(statements):
        if isinstance(node, ast.Assert) and node.msg:
            messages.append(node.msg)
        elif isinstance(node, ast.Raise | ast.JoinedStr):
            messages.append(node)
    attributes: set[str] = set()
    for message in messages:
        attributes.update(node.attr for node in ast.walk(message) if isinstance(node, ast.Attribute))
    return attributes


def names_checked_alone(statements: list[Statement], known: Collection[str]) -> list[set[str]]:
    """Return the `known` names of each check that uses no others, as `len(table) == 3`, or asks `a is b`.

    Such a check is about the state of those names themselves. A variable that the statements make from
    nothing but known names is known too. Each operand of `and` and `or` is a check by itself.
    """
    nodes = list(_all_nodes(statements))
    rebound = names_bound_by(statement for statement in statements if not statement.is_import)
    untouched = set(known) - rebound
    derived = {name for name, inputs in _inputs_of_assignments(nodes).items() if inputs <= untouched}
    known_names = untouched | derived

    calls = [node for node in nodes if _is_assertion_call(node)]
    conditions = [node.test for node in nodes if isinstance(node, ast.Assert)]
    pending = [*calls, *conditions]
    found = []
    while pending:
        check = pending.pop()
        if isinstance(check, ast.BoolOp):
            pending.extend(check.values)
            continue
        names = _global_names(check)
        if names <= known_names or _compares_identity(check):
            found.append(names & known_names)
    return found


@functools.lru_cache(maxsize=4096)
def asserts(statement: Statement) -> bool:
    """Whether a statement has an `assert`, or calls a function such as `assert_equal`."""
    return any(isinstance(node, ast.Assert) or _is_assertion_call(node) for node in ast.walk(statement.node))


@functools.lru_cache(maxsize=1024)
def asks_for_identity(statement: Statement) -> bool:
    """Whether a statement uses `id`, or `is` on anything but None, a boolean or a type."""
    for node in ast.walk(statement.node):
        match node:
            case ast.Call(func=ast.Name(id="id")):
                return True
            case ast.Compare(left, [ast.Is() | ast.IsNot(), *_], [right, *_]):
                if not (_is_unique(left) or _is_unique(right)):
                    return True
    return False


def _is_unique(node: ast.expr) -> bool:
    """Whether an expression gives one of those values of which each process has only one."""
    match node:
        case ast.Constant(value=None | True | False) | ast.Call(func=ast.Name(id="type")):
            return True
    return False


def passed_to(statements: Iterable[Statement], functions: Collection[str]) -> set[str]:
    """Return the names that the statements pass, as they are, to any of these functions."""
    names: set[str] = set()
    for node in _all_nodes(statements):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions:
            names.update(argument.id for argument in node.args if isinstance(argument, ast.Name))
    return names


def _all_nodes(statements: Iterable[Statement]) -> Iterator[ast.AST]:
    for statement in statements:
        yield from ast.walk(statement.node)


def _inputs_of_assignments(nodes: Iterable[ast.AST]) -> dict[str, set[str]]:
    """Map each assigned name to the names in all the values that it is given."""
    inputs: dict[str, set[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            for name in bound_names(node):
                inputs.setdefault(name, set()).update(_global_names(node.value))
    return inputs


def _is_assertion_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and "assert" in last_name(node.func)


def _global_names(node: ast.AST) -> set[str]:
    return {name.id for name in global_mentions(node)}


def _compares_identity(node: ast.AST) -> bool:
    """Whether `node` is `a is b` or `a is not b`, with a `b` that is no constant such as None."""
    if not (isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot)):
        return False
    return not isinstance(node.comparators[0], ast.Constant)
