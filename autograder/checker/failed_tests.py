"""The failed tests of one run: what may have caused each failure, and how much of its message shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.analysis.imports import imports
from autograder.analysis.names import cached_identifiers
from autograder.checker.allowance import Hint, within_allowance
from autograder.checker.blame import UNDEFINED, Blame, is_fault_in_test, note_fault
from autograder.checker.cell_run import CellRun
from autograder.checker.session import Session
from autograder.checker.wording import Wording
from autograder.model import PlanCell, PlanNotebook, Verdict
from autograder.rpc.failure import Failure

_SLOW_ADVICE = "Look for a loop that never ends, or for work inside a loop that could be done once before it."
_EARLIER_LINE = "That may be because of an earlier line. "

Runs = Mapping[int, CellRun]  # by the indexes of the submission's cells


@dataclass
class FailedTest:
    """What is known of why a test failed."""

    test: PlanCell
    hint: Hint
    faults: Sequence[Failure]  # of the environment, which the test may have caught
    needs_blame: bool  # whether its causes have yet to be looked for
    timed_out: bool = False  # for a hang, perhaps of an earlier cell


class FailedTests(dict[int, FailedTest]):
    """The failed tests of one run, by the indexes of their cells in the submission."""

    def __init__(self, notebook: PlanNotebook, code: str, wording: Wording) -> None:
        """`code` is the student's whole notebook."""
        super().__init__()
        self._questions = {question.key: question for question in notebook.questions}
        self._code = code
        self._wording = wording

    def blame(self, runs: Runs, session: Session) -> None:
        """Look for the causes of each new failure. An answer may be right at home, and fail here."""
        blame = Blame(runs.values())
        for index, failed in self.items():
            if failed.needs_blame:
                self._blame_test(index, blame, runs, session)
                failed.needs_blame = False

    def messages(self, sent_texts: Iterable[str]) -> dict[int, str]:
        """What the student reads of each. The tests of one question share an allowance."""
        messages: dict[int, str] = {}
        for question in self._questions:
            indexes = [index for index in sorted(self) if self[index].test.question == question]
            hints = [self[index].hint for index in indexes]
            messages |= zip(
                indexes, within_allowance(hints, self._code, self._wording, sent_texts), strict=True
            )
        return messages

    def _blame_test(self, index: int, blame: Blame, runs: Runs, session: Session) -> None:
        """Ask for a review where the environment may be at fault, and add likely causes to the hint."""
        failed = self[index]
        test = failed.test
        failure = failed.hint.failure
        names = {*cached_identifiers(test.source), *self._questions[str(test.question)].names}
        in_test = (failure, *failed.faults)
        causes = [cause for cause in in_test if is_fault_in_test(cause, test.source, session.files)]
        causes += blame.causes_of(failure, names)
        if test.points:
            self._note_faults([cause for cause in causes if cause.fault], str(test.question), runs, session)

        explained = failure
        earlier = [cause for cause in causes if _index_of(cause, runs, default=index) <= index]
        if failure.kind in UNDEFINED and earlier and earlier[0].message not in failure.message:
            explained = explained.followed_by(earlier[0].with_function_named().prefixed(_EARLIER_LINE))
        if any(cause.verdict is Verdict.TIMEOUT for cause in (failure, *causes)):
            explained = explained.suffixed(f"\n{_SLOW_ADVICE}")
            failed.timed_out = True
        failed.hint = replace(failed.hint, failure=explained)

    def _note_faults(self, causes: Sequence[Failure], question: str, runs: Runs, session: Session) -> None:
        """Ask for reviews. Exposed code can make up modules' names, so the student reads one at most."""
        for cause in causes:
            run = runs.get(_index_of(cause, runs, default=-1))
            is_exposed = run.is_exposed if run else session.is_exposed
            is_imported = cause.missing in self._code and imports(self._code, cause.missing)
            may_name_module = not is_exposed or (is_imported and cause is causes[0])
            note_fault(session.notes, cause, question, may_name_module)


def _index_of(cause: Failure, runs: Runs, default: int) -> int:
    """The index of the cell in which a failure happened."""
    for index, run in runs.items():
        if any(cause is failure for failure in (*run.skipped_errors, run.failure)):
            return index
    return default
