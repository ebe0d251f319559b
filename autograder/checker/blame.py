"""Which lost points may be owed to where the notebook ran, or to a cell that ran out of time."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from autograder.analysis.statements import Code, Statement
from autograder.checker.failure import Failure
from autograder.checker.session import CellRun
from autograder.kernel.environment_faults import BINDS_ANYTHING, EnvironmentFault
from autograder.model import Verdict
from autograder.notes import Audience, Notes
from autograder.sandbox.channel import Author

_OWN_PATH = re.compile(r"\b[A-Za-z]:[\\/]|~[\\/]|/(Users|home|content|mnt|kaggle|Volumes)/")
UNDEFINED = ("NameError", "Undefined")  # kinds of failure
FULL_DISK = "full_disk"  # the code of a note
MAX_ADVICE = 1200  # characters of a failure's message that a note quotes for staff


class Blame:
    """Follows each mishap in the cells that have run to the names that it left missing or wrong."""

    def __init__(self, runs: Iterable[CellRun]) -> None:
        self._runs = [(run, Code(run.source)) for run in runs if run.author is not Author.TEST]

    def behind(self, names: Collection[str], failure: Failure) -> Iterator[Failure]:
        """Those that may have caused the failure of a test that uses these names."""
        is_undefined = failure.kind in UNDEFINED
        for cause, spoilt in self._spoilt:
            is_possible = cause.mishap or failure.verdict is Verdict.ERROR
            if is_possible and (not spoilt.isdisjoint(names) or ("*" in spoilt and is_undefined)):
                yield cause

    @cached_property
    def _spoilt(self) -> list[tuple[Failure, set[str]]]:
        return [(cause, self._spread(self._changed_by(statements))) for cause, statements in self._causes()]

    def _causes(self) -> Iterator[tuple[Failure, list[Statement]]]:
        for run, code in self._runs:
            for failure in run.passed_over:
                yield failure, Code(failure.statement).statements or code.statements
            if run.failure and (run.failure.mishap or run.failure.verdict is Verdict.TIMEOUT):
                yield run.failure, code.statements
            if run.author is Author.STUDENT and _OWN_PATH.search(run.source):  # it may catch its own error
                for statement in code.statements:
                    if path := next(_own_paths(statement), ""):
                        message = f"The code names the path {path[:100]}, which is not on this machine."
                        yield Failure(Verdict.ERROR, message, mishap=EnvironmentFault.FILE), [statement]

    def _changed_by(self, statements: Collection[Statement]) -> set[str]:
        """`os.chdir(...)` looks like a change to `os`, but spoils nothing of it."""
        changed = {name for s in statements for name in s.binds | (s.touches - self._imported)}
        return changed | {"*" for s in statements if BINDS_ANYTHING.search(s.text)}

    def _spread(self, spoilt: set[str]) -> set[str]:
        pending = list(spoilt)
        while pending:
            more = self._made_from[pending.pop()] - spoilt
            spoilt |= more
            pending += more
        return spoilt

    @cached_property
    def _imported(self) -> set[str]:
        return {name for _, code in self._runs for s in code.statements if s.is_import for name in s.binds}

    @cached_property
    def _made_from(self) -> dict[str, set[str]]:
        """A statement that failed has also kept the rest of its cell from running."""
        made: dict[str, set[str]] = defaultdict(set)
        for run, code in self._runs:
            effects = [(statement, [statement]) for statement in code.statements]
            if run.failure:
                effects += [(failed, code.statements) for failed in Code(run.failure.statement).statements]
            for statement, affected in effects:
                changed = self._changed_by(affected)
                for name in statement.uses:
                    made[name] |= changed
        return made


def _own_paths(statement: Statement) -> Iterator[str]:
    texts = (node.value for node in ast.walk(statement.node) if isinstance(node, ast.Constant))
    return (text for text in texts if isinstance(text, str) and _OWN_PATH.match(text))


def is_mishap_in_test(failure: Failure, test: str, handout: Collection[str]) -> bool:
    """A test may name a file that is not there on purpose, and it gives whatever input it means to."""
    if failure.mishap is not EnvironmentFault.FILE:
        return failure.mishap not in (None, EnvironmentFault.KEYBOARD)
    name = re.sub(r"^tmp\w{8}[\\/]", "", failure.missing)
    return not name or name not in test or name in handout


def note_mishap(notes: Notes, cause: Failure, question: str, may_name_module: bool) -> None:
    """A missing module is named to staff alone, unless `may_name_module`."""
    lost = "Points may have been lost"
    if cause.mishap is EnvironmentFault.MODULE and re.fullmatch(r"[\w.]{1,60}", cause.missing):
        text = f"{lost} because `{cause.missing}` could not be imported where this was graded."
        advice = "If it is allowed, staff can install it and grade again with --force."
        audience = Audience.STUDENT if may_name_module else Audience.STAFF
        if not any((note.code, note.subject) == ("missing_module", cause.missing) for note in notes):
            notes.flag_for_review(
                "missing_module", text, audience=audience, advice=advice, subject=cause.missing
            )
    elif cause.mishap is EnvironmentFault.DISK:
        notes.flag_for_review(
            FULL_DISK, f"{lost} to a full disk.", advice="Free space, and grade again with --force."
        )
    elif not any((note.code, note.subject) == ("environment", question) for note in notes):
        text = f"{lost} on {question} because the code needs something that it lacked where it was graded."
        notes.flag_for_review(
            "environment", text, advice=cause.placed().message[:MAX_ADVICE], subject=question
        )
