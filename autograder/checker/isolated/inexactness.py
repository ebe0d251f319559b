"""What makes a test inexact although the protocol has seen nothing of it. `rpc.exactness` has the rest."""

import re
from collections.abc import Collection

from autograder.analysis.statements import free_names, names_bound_by
from autograder.checker.isolated.script import TestScript
from autograder.rpc.exactness import Exactness

_READS_A_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|timeit|repeat|default_timer|now)(_ns)?\(")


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


def note_causes_of_failure(test: TestScript, exactness: Exactness, unseen_names: Collection[str]) -> None:
    """Note what may have failed a test that would pass in one process.

    `unseen_names` are those that tests have bound, and that the student's functions read but were not given.
    """
    if _READS_A_CLOCK.search(test.text):
        exactness.note("a clock that also counts the time for crossing")
    if unseen_names:
        exactness.note_refusal(f"The code reads `{min(unseen_names)}`, which only a hidden test has set.")
