"""What makes a test inexact although the protocol has seen nothing of it. `rpc.exactness` has the rest."""

import re
from collections.abc import Collection

from autograder.analysis.mentions import asks_for_identity
from autograder.analysis.statements import cached_code, free_names, names_bound_by
from autograder.checker.isolated.script import TestScript
from autograder.rpc.exactness import Exactness

_READS_A_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|timeit|repeat|default_timer|now)(_ns)?\(")
_MAY_ASK_FOR_IDENTITY = re.compile(r"\bis\b|\bid\(")
_CHANGES_A_SETTING = re.compile(
    r"\b([gs]etcontext|set_printoptions|set_option|seterr|setlocale)\(|pd\.options"
)
_IDENTITY = "code that tells equal values apart by `is` or `id`"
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
            makes_data = not (statement.is_import or statement.is_definition)
            if makes_data and exactness.reasons:
                self._reasons |= dict.fromkeys(statement.changes, exactness.reasons)
            else:
                for name in statement.binds:
                    self._reasons.pop(name, None)


def reasons_in_notebook(sources: Collection[str]) -> list[str]:
    """What the code in the student's process does that a copy cannot follow, in any test."""
    reasons = []
    suspects = filter(_MAY_ASK_FOR_IDENTITY.search, sources)
    if any(
        asks_for_identity(statement) for source in suspects for statement in cached_code(source).statements
    ):
        reasons.append(_IDENTITY)
    if any(map(_CHANGES_A_SETTING.search, sources)):
        reasons.append("a setting that the notebook changes for its whole process")
    return reasons


def reasons_in_test(test: TestScript) -> list[str]:
    """What a test's own code does that a copy cannot follow."""
    reasons = [f"`{word}`, which a copy does not keep" for word in sorted(test.words & _NOT_COPIED)]
    return [*reasons, _IDENTITY] if test.asks_for_identity else reasons


def note_unseen_names(unseen_names: Collection[str], exactness: Exactness) -> None:
    """Note names that tests have bound, and that the student's functions read but were not given."""
    if unseen_names:
        exactness.note(f"`{min(unseen_names)}`, which the code reads and only a hidden test has set")
        exactness.note_refusal(f"The code reads `{min(unseen_names)}`, which only a hidden test has set.")


def note_clock(test: TestScript, exactness: Exactness) -> None:
    """Note if a test that has failed reads a clock."""
    if _READS_A_CLOCK.search(test.text):
        exactness.note("a clock that also counts the time for crossing")
