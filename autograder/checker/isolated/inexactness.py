"""What makes a test inexact although the protocol has seen nothing of it. `rpc.exactness` has the rest."""

import ast
import functools
import re
from collections.abc import Collection

from autograder.analysis.statements import cached_code, free_names, names_bound_by
from autograder.checker.isolated.script import TestScript
from autograder.rpc.exactness import Exactness

_READS_A_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|timeit|repeat|default_timer|now)(_ns)?\(")
_MAY_ASK_FOR_IDENTITY = re.compile(r"\bis\b|\bid\(")
_CHANGES_A_SETTING = re.compile(
    r"\b([gs]etcontext|set_printoptions|set_option|seterr|setlocale)\(|pd\.options"
)
_NOT_COPIED = {"flags", "strides", "getsizeof", "memory_usage", "__cause__", "__context__", "__traceback__"}


class InexactNames:
    """The names that inexact tests have left to later ones, which are then inexact too:

    first = list(squares(3))        # one test, in which `squares` gives a generator
    assert first == [0, 1, 4]       # the next, in which nothing crosses
    """

    def __init__(self) -> None:
        self._reasons: dict[str, list[str]] = {}  # by name

    def pass_on(self, test: TestScript, exactness: Exactness) -> None:
        """Add to a test's reasons those of the names that it reads, and note the names that it leaves."""
        if self._reasons:
            rebound = names_bound_by(test.own_statements) - free_names(test.own_statements)
            for name in sorted((test.reaches - rebound) & self._reasons.keys()):
                for reason in self._reasons[name]:
                    exactness.note(reason)
        for statement in test.own_statements:
            holds_no_value = statement.is_import or statement.is_definition
            for name in statement.binds if holds_no_value or not exactness.reasons else ():
                self._reasons.pop(name, None)
            if exactness.reasons and not holds_no_value:
                self._reasons |= dict.fromkeys(statement.changes, exactness.reasons)


def note_from_source(test: TestScript, student_code: Collection[str], exactness: Exactness) -> None:
    """Note what the code of a test, or of the student's notebook, does that a copy cannot follow."""
    if _asks_for_identity(test.text) or any(map(_asks_for_identity, student_code)):
        exactness.note("code that tells equal values apart by `is` or `id`")
    if any(_CHANGES_A_SETTING.search(source) for source in student_code):
        exactness.note("a setting that the notebook changes for its whole process")
    if hidden_parts := test.words & _NOT_COPIED:
        exactness.note(f"`{min(hidden_parts)}`, which a copy does not keep")


def note_unseen_names(unseen_names: Collection[str], exactness: Exactness) -> None:
    """Note names that tests have bound, and that the student's functions read but were not given."""
    if unseen_names:
        exactness.note(f"`{min(unseen_names)}`, which the code reads and only a hidden test has set")
        exactness.note_refusal(f"The code reads `{min(unseen_names)}`, which only a hidden test has set.")


def note_clock(test: TestScript, exactness: Exactness) -> None:
    """Note if a test that has failed reads a clock."""
    if _READS_A_CLOCK.search(test.text):
        exactness.note("a clock that also counts the time for crossing")


@functools.lru_cache(maxsize=1024)
def _asks_for_identity(source: str) -> bool:
    """Whether code uses `id`, or `is` on anything but None, a boolean or a type."""
    if not _MAY_ASK_FOR_IDENTITY.search(source):
        return False
    for statement in cached_code(source).statements:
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
