"""Which lost points may be owed to where the notebook ran, or to a cell that ran out of time.

    table = pd.read_csv("C:/Users/ada/sales.csv")   # fails here, and worked at home
    total = table["price"].sum()                    # so `total` is missing too
    assert total == 120                             # and this test fails

Such a fault *spoils* the names that its statement should have bound, and all that is made from them. A failed
test that uses a spoilt name may be no fault of the answer, so a person looks.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from autograder.analysis.dependencies import reachable
from autograder.analysis.statements import Code, Statement
from autograder.checker.cell_run import CellRun
from autograder.kernel.environment_faults import BINDS_ANYTHING, EnvironmentFault
from autograder.kernel.error_report import Author
from autograder.model import Verdict
from autograder.notes import Audience, Notes
from autograder.rpc.failure import Failure

UNDEFINED = ("NameError", "Undefined")  # the kinds of failure for a name that is not defined
FULL_DISK = "full_disk"  # the code of a note
MAX_ADVICE = 1200  # characters of a failure's message that a note quotes for staff
_ANY_NAME = "*"  # which `import *` and `%run` may bind
_HOME_PATH = re.compile(r"\b[A-Za-z]:[\\/]|~[\\/]|/(Users|home|content|mnt|kaggle|Volumes)/")
_TEMPORARY_FOLDER = re.compile(r"^tmp\w{8}[\\/]")
_MODULE_NAME = re.compile(r"[\w.]{1,60}")


class Blame:
    """Follows each fault in the cells that have run to the names that it left missing or wrong."""

    def __init__(self, runs: Iterable[CellRun]) -> None:
        self._runs = [(run, Code(run.source)) for run in runs if run.author is not Author.TEST]

    def causes_of(self, failure: Failure, names: Collection[str]) -> Iterator[Failure]:
        """The faults and hangs that may be behind the failure of a test that uses these names."""
        for cause, spoilt in self._spoilt_names:
            if not cause.fault and failure.verdict is not Verdict.ERROR:  # a hang makes no value wrong
                continue
            if not spoilt.isdisjoint(names) or (_ANY_NAME in spoilt and failure.kind in UNDEFINED):
                yield cause

    @cached_property
    def _spoilt_names(self) -> list[tuple[Failure, set[str]]]:
        """Each possible cause, with all the names that it has spoilt."""
        return [
            (cause, reachable(self._changed_by(statements), self._made_from.__getitem__))
            for cause, statements in self._possible_causes()
        ]

    def _possible_causes(self) -> Iterator[tuple[Failure, list[Statement]]]:
        """Each fault and hang, with the statements that it may have kept from doing their work."""
        for run, code in self._runs:
            for failure in run.skipped_errors:
                yield failure, Code(failure.statement).statements or code.statements
            if run.failure and (run.failure.fault or run.failure.verdict is Verdict.TIMEOUT):
                yield run.failure, code.statements
            if run.author is Author.STUDENT and _HOME_PATH.search(run.source):  # it may catch its own error
                for statement in code.statements:
                    if path := _home_path_in(statement):
                        message = f"The code names the path {path[:100]}, which is not on this machine."
                        yield Failure(Verdict.ERROR, message, fault=EnvironmentFault.FILE), [statement]

    def _changed_by(self, statements: Collection[Statement]) -> set[str]:
        """The names that statements bind or change.

        `os.chdir(...)` looks like a change to `os`, but is none.
        """
        changed: set[str] = set()
        for statement in statements:
            changed |= statement.binds
            changed |= statement.touches - self._imported_names
            if BINDS_ANYTHING.search(statement.text):
                changed.add(_ANY_NAME)
        return changed

    @cached_property
    def _imported_names(self) -> set[str]:
        statements = (statement for _, code in self._runs for statement in code.statements)
        return {name for statement in statements if statement.is_import for name in statement.binds}

    @cached_property
    def _made_from(self) -> dict[str, set[str]]:
        """For each name, those that are made directly from it."""
        made_from: dict[str, set[str]] = defaultdict(set)
        for run, code in self._runs:
            effects = [(statement, [statement]) for statement in code.statements]
            if run.failure:  # a statement that failed has also kept the rest of its cell from running
                effects += [(failed, code.statements) for failed in Code(run.failure.statement).statements]
            for statement, affected in effects:
                changed = self._changed_by(affected)
                for name in statement.uses:
                    made_from[name] |= changed
        return made_from


def _home_path_in(statement: Statement) -> str:
    """A string in a statement that is a path on the student's own machine, if there is one."""
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and _HOME_PATH.match(node.value):
            return node.value
    return ""


def is_fault_in_test(failure: Failure, test_source: str, handout: Collection[str]) -> bool:
    """Whether the environment may be to blame for an error during a test.

    It is not if the test names a missing file on purpose, nor for `input`: a test gives what it means to.
    """
    if failure.fault is not EnvironmentFault.FILE:
        return failure.fault not in (None, EnvironmentFault.KEYBOARD)
    name = _TEMPORARY_FOLDER.sub("", failure.missing)
    return not name or name not in test_source or name in handout


def note_fault(notes: Notes, cause: Failure, question: str, may_name_module: bool) -> None:
    """Ask for a review of a fault. A missing module is named to staff alone, unless `may_name_module`."""
    lost = "Points may have been lost"
    if cause.fault is EnvironmentFault.MODULE and _MODULE_NAME.fullmatch(cause.missing):
        if not notes.has("missing_module", cause.missing):
            notes.flag_for_review(
                "missing_module",
                f"{lost} because `{cause.missing}` could not be imported where this was graded.",
                audience=Audience.STUDENT if may_name_module else Audience.STAFF,
                advice="If it is allowed, staff can install it and grade again with --force.",
                subject=cause.missing,
            )
    elif cause.fault is EnvironmentFault.DISK:
        advice = "Free space, and grade again with --force."
        notes.flag_for_review(FULL_DISK, f"{lost} to a full disk.", advice=advice)
    elif not notes.has("environment", question):
        text = f"{lost} on {question} because the code needs something that it lacked where it was graded."
        advice = cause.with_function_named().message[:MAX_ADVICE]
        notes.flag_for_review("environment", text, advice=advice, subject=question)
