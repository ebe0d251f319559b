"""One notebook of a submission: the student's cells in order, and each test where it stands."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from autograder.analysis.imports import imports
from autograder.analysis.names import has_code, identifiers
from autograder.checker.allowance import Hint, within_allowance
from autograder.checker.blame import MAX_ADVICE, UNDEFINED, Blame, is_mishap_in_test, note_mishap
from autograder.checker.failure import Failure, sounds_like_failure
from autograder.checker.isolated.test_runner import Checker
from autograder.checker.job import CHATTER, SHOWN, Job
from autograder.checker.session import CellRun, Session
from autograder.checker.wording import Wording
from autograder.files import digest
from autograder.model import (
    Needs,
    Output,
    Part,
    PlanCell,
    PlanNotebook,
    QuestionResult,
    Role,
    Verdict,
    code_in,
)
from autograder.notes import Audience
from autograder.sandbox.channel import Author

OnCell = Callable[[int, list[Any] | None], None]  # takes how far the plan has come, and a random state
_identifiers = functools.cache(identifiers)
_SLOW_ADVICE = "Look for a loop that never ends, or for work inside a loop that could be done once before it."
_EARLIER_LINE = "That may be because of an earlier line. "
_NOT_SHOWN = "[Left out: what this test printed could tell of a hidden test.]\n"


class NotebookRun:
    """Once the student's process has been given hidden input, all that comes from it is *exposed*.

    Exposed text leaves this class only through `questions`, which holds messages to the allowance.
    Exposed outputs are replaced by those of a second run, without the hidden tests.
    """

    def __init__(
        self, job: Job, notebook: PlanNotebook, session: Session, wording: Wording, on_cell: OnCell | None
    ) -> None:
        self.notebook, self._session, self._on_cell = notebook, session, on_cell
        self._wording, self._is_learning, self._sent_back = wording, job.learning, session.sent_back
        self.notes, self.protection = session.notes, session.protection
        self.needs: dict[str, Needs] = {}  # by test
        self._cells = job.submission.notebooks[notebook.name]
        self._code = code_in(self._cells)
        self._planned = [None if c.plan_index is None else notebook.cells[c.plan_index] for c in self._cells]
        self._failures: dict[int, list[Failure]] = {}  # of tests: the failure, and then any mishaps in it
        self._hints: dict[int, Hint] = {}  # of failed tests
        self._timed_out: set[int] = set()  # the tests that failed for a hang, perhaps of an earlier cell
        self._runs: dict[int, CellRun] = {}
        self._parts: dict[int, Part] = {}
        self._questions = {question.key: question for question in notebook.questions}
        self._answers = {p.question: at for at, p in enumerate(self._planned) if p and p.role is Role.ANSWER}
        self._scored = max((at + 1 for at, c in enumerate(self._cells) if c.role is Role.TEST), default=0)

    def score(self, checker: Checker | None) -> None:
        """Up to the last test. Without a checker, the tests run in the student's process."""
        for index in range(self._scored):
            if self._cells[index].role is not Role.TEST:
                self._run_cell(index, checker)
            elif checker:
                self._test_apart(index, checker)
            else:
                self._test_alongside(index)
        self._blame()
        if self._is_learning:
            self._learn_what_tests_print()

    def _learn_what_tests_print(self) -> None:
        for index, run in self._runs.items():
            if self._cells[index].role is Role.TEST and run.pieces:
                self.needs.setdefault(str(self._test(index).grade_id), {})[SHOWN] = (digest(run.pieces),)

    def finish(self, passes_files_on: bool) -> None:
        """The rest of the cells, for their outputs."""
        scored, scored_notes = self._scored, len(self.notes)
        if self._session.is_exposed and (passes_files_on or self._may_tell_of_hidden_input()):
            self._session.rerun_unobserved()
        for index in range(scored, len(self._cells)):
            self._run_cell(index, None)
        del self.notes[scored_notes:]  # time that ran out after the last test cost nothing
        self._note_stopped_cells()

    def run_beside(self, session: Session, on_cell: OnCell | None) -> None:
        """Score the tests that cannot run apart. Nothing else of this run shows."""
        shown, self._runs = self._runs, {}
        session.carry_on_from(self._session)
        self._session, self._on_cell = session, on_cell
        last = max(
            index for index, planned in enumerate(self._planned) if planned and planned.in_process_reason
        )
        for index, planned in enumerate(self._planned[: last + 1]):
            if not planned or planned.role is not Role.TEST:
                self._run_cell(index, None)
            elif planned.in_process_reason:
                self._test_alongside(index)
            else:
                self._run_test_cell(index, "\n".join(planned.needs.get("statement", [planned.released])))
        self._blame()
        self._runs = shown

    def _blame(self) -> None:
        """An answer may be right on the student's machine, and fail here."""
        blame, failures, self._failures = Blame(self._runs.values()), self._failures, {}
        for index, (failure, *raised) in failures.items():
            test, part = self._test(index), self._parts[index]
            if 0 < part.points == part.score or self._is_blank(test.question):
                continue
            names = {*_identifiers(test.source), *self._questions[str(test.question)].names}
            causes = [f for f in (failure, *raised) if is_mishap_in_test(f, test.source, self._session.files)]
            causes += blame.behind(names, failure)
            if part.points:
                self._note_mishaps([cause for cause in causes if cause.mishap], str(test.question))
            earlier = [cause for cause in causes if self._place_of(cause, default=index) <= index]
            told = failure
            if failure.kind in UNDEFINED and earlier and earlier[0].message not in failure.message:
                told = told.followed_by(earlier[0].placed().prefixed(_EARLIER_LINE))
            if any(one.verdict is Verdict.TIMEOUT for one in (failure, *causes)):
                told = told.suffixed(f"\n{_SLOW_ADVICE}")
                self._timed_out.add(index)
            self._hints[index] = replace(self._hints[index], failure=told)

    def _place_of(self, cause: Failure, default: int) -> int:
        """The index of the cell in which this happened."""
        for index, run in self._runs.items():
            if any(cause is failure for failure in (*run.passed_over, run.failure)):
                return index
        return default

    def _note_mishaps(self, causes: Sequence[Failure], question: str) -> None:
        """Exposed code can make up the names of modules, so the student reads one of them at most."""
        for cause in causes:
            run = self._runs.get(self._place_of(cause, default=-1))
            is_exposed = run.is_exposed if run else self._session.is_exposed
            is_imported = cause.missing in self._code and imports(self._code, cause.missing)
            note_mishap(self.notes, cause, question, not is_exposed or (is_imported and cause is causes[0]))

    def lost_to_the_clock(self, question: QuestionResult) -> bool:
        """And in no other way. The question may be from a run that carried a slip forward."""
        lost = [part for part in question.failed if part.points]
        timed_out = [self._told[index] for index in self._timed_out]
        return bool(lost) and all(part.verdict is Verdict.TIMEOUT or part in timed_out for part in lost)

    def _note_stopped_cells(self) -> None:
        for index, run in self._runs.items():
            if run.failure and run.failure.stop_reason and self._cells[index].role is not Role.TEST:
                first_line = run.source.strip().partition("\n")[0][:60]
                cause = f"The cell that starts `{first_line}` {run.failure.stop_reason}."
                self.notes.note("cell_stopped", f"{cause} Grading went on with what it had done by then.")

    def _may_tell_of_hidden_input(self) -> bool:
        """An answer can remember its arguments, and show them when any later cell runs."""
        to_come = self._cells[self._scored :]
        if any(cell.cell_type == "code" and has_code(cell.to_run) for cell in to_come):
            return True
        runs = (
            at for at, run in self._runs.items() if run.is_exposed and self._cells[at].role is not Role.TEST
        )
        return not all(map(self._shows_nothing_new, runs))

    def _shows_nothing_new(self, index: int) -> bool:
        """Whether a cell shows what it did for the reference, or nothing that its code could choose."""
        run, planned = self._runs[index], self._planned[index]
        if planned and SHOWN in planned.needs:
            return digest(run.outputs()) in planned.needs[SHOWN]
        if run.pieces or run.passed_over:
            return False
        if not run.failure or run.failure.stop_reason:
            return True
        return self._cells[index].blank and run.failure.is_stub_of(run.source)

    def _run_cell(self, index: int, checker: Checker | None) -> None:
        cell, planned = self._cells[index], self._planned[index]
        if cell.cell_type == "code":
            source = cell.to_run
            if planned and planned.is_skipped:
                source, checker = "", None
            random = checker.enter(cell) if checker else None
            if self._on_cell:
                self._on_cell(max(above.plan_index or 0 for above in self._cells[: index + 1]), random)
            author = Author.STUDENT if self.notebook.is_by_student(cell) else Author.SETUP
            self._session.record(source)
            self._runs[index] = self._session.run(source, self._session.budget(), author, random=random)
        if planned and planned.points is not None:
            score, verdict = (0.0, Verdict.BLANK) if cell.blank else (None, Verdict.MANUAL)
            self._parts[index] = Part(str(planned.grade_id), planned.title, planned.points, score, verdict)

    def _test(self, index: int) -> PlanCell:
        test = self._planned[index]
        assert test
        return test

    def _run_test_cell(self, index: int, source: str) -> CellRun:
        test, session = self._test(index), self._session
        mentioned = [
            name for q in self.notebook.questions for name in q.tested_names if name in _identifiers(source)
        ]
        budget = session.allowance(*mentioned) or session.budget()
        session.record(test.released)
        run = self._runs[index] = session.run_test(source, test.released, budget)
        if run.failure and run.failure.verdict is Verdict.TIMEOUT:
            session.note_hang(set(mentioned).intersection(self._questions[str(test.question)].tested_names))
        return run

    def _test_apart(self, index: int, checker: Checker) -> None:
        test, place = self._test(index), self._cells[index].plan_index or 0
        self._session.record(test.released)
        if test.in_process_reason:
            checker.pass_by(place, test)
            return
        run = checker.run(place, test)
        self._runs[index], self.needs[str(test.grade_id)], failure = run.shown, run.needs, run.failure
        own = self._questions[str(test.question)].tested_names
        if failure and (not run.called or set(run.absent) & set(own)):
            failure = self._answer_failure(test) or failure
        if failure and failure.is_doubtful and test.points and not self._is_blank(test.question):
            text = f"The test {test.grade_id} could not check this answer in the usual way."
            self.notes.flag_for_review(
                "not_checked", text, advice=failure.message[:MAX_ADVICE], subject=str(test.grade_id)
            )
        self._score(index, failure or self._complaint(test, run.shown), run.value, run.mishaps)

    def _test_alongside(self, index: int) -> None:
        test = self._test(index)
        run = self._run_test_cell(index, test.source)
        failure, caught = run.failure, []
        if failure and failure.verdict is Verdict.FAILED:
            failure, caught = replace(failure, mishap=None), [failure]
        if failure and failure.builtin == "NameError":
            failure = self._answer_failure(test) or failure
        self._score(index, failure.placed() if failure else self._complaint(test, run), run.value, caught)

    def _complaint(self, test: PlanCell, run: CellRun) -> Failure | None:
        """A test fails by writing to standard error, unless it always does and this is such chatter."""
        is_chatter = not sounds_like_failure(run.complaint)
        if not run.complaint or (is_chatter and CHATTER in test.needs):
            return None
        if is_chatter:
            self.needs.setdefault(str(test.grade_id), {})[CHATTER] = ()
        return Failure.reported(run.complaint)

    def _answer_failure(self, test: PlanCell) -> Failure | None:
        """Why the answer cell did not finish, which says more than "not defined" does."""
        run = self._runs.get(self._answers.get(test.question, -1))
        if not run or not run.failure:
            return None
        failure = run.failure
        if failure.stop_reason:
            message = f"Your answer's cell {failure.stop_reason}."
            return replace(failure, message=message, own_words=(message,))
        how = "because" if failure.function else "with"
        return failure.placed().prefixed(f"Your answer's cell stopped {how} ")

    def _score(
        self, index: int, failure: Failure | None, value: float | bool | None, mishaps: Sequence[Failure] = ()
    ) -> None:
        """As stock nbgrader scores it, except that False, or a score out of range, is not full marks."""
        test = self._test(index)
        points, grade_id = test.points or 0.0, str(test.grade_id)
        score = 0.0 if failure else points
        if not (failure or value is None or value is True):
            if not 0 <= value <= points and points > 0:
                text = f"The test {grade_id} gave the score {value:g}, outside 0 to {points:g}."
                self.notes.flag_for_review(
                    "score_out_of_range", text, audience=Audience.STAFF, subject=grade_id
                )
            score = min(float(value), points) if value > 0 else 0.0
            if score < points or (value is False and points):
                failure = Failure.plain(Verdict.FAILED, f"This test gave {score:g} of its {points:g} points.")
        self._parts[index] = part = Part(grade_id, test.title, points, score, Verdict.PASSED)
        if failure:
            self._failures[index] = [failure, *mishaps]
            self._hints[index] = Hint(failure, self._session.is_exposed)
            cause = "" if failure.verdict is Verdict.FAILED else failure.stop_reason or failure.kind
            self._parts[index] = replace(part, verdict=failure.verdict, cause=cause)

    def _is_blank(self, question: str | None) -> bool:
        return question in self._answers and self._cells[self._answers[question]].blank

    @functools.cached_property
    def _told(self) -> dict[int, Part]:
        """The parts with their messages, once all tests have run."""
        parts = dict(self._parts)
        for question in self._questions:
            hints = {
                at: hint for at, hint in sorted(self._hints.items()) if self._test(at).question == question
            }
            messages = within_allowance(list(hints.values()), self._code, self._wording, self._sent_back)
            for index, message in zip(hints, messages, strict=True):
                parts[index] = replace(parts[index], message=message)
        return parts

    def questions(self) -> Iterator[QuestionResult]:
        for question in self.notebook.questions:
            parts = tuple(
                part for at, part in sorted(self._told.items()) if self._test(at).question == question.key
            )
            yield QuestionResult(
                question.key, self.notebook.name, question.grade_id, parts, self._is_blank(question.key)
            )

    @property
    def cell_runs(self) -> list[CellRun]:
        """Of the cells that are no tests."""
        return [run for at, run in self._runs.items() if self._cells[at].role is not Role.TEST]

    def outputs(self) -> list[list[Output]]:
        runs = {
            at: self._as_shown(at, run) if self._cells[at].role is Role.TEST else run
            for at, run in self._runs.items()
        }
        return [runs[at].outputs() if at in runs else [] for at in range(len(self._cells))]

    def _as_shown(self, index: int, run: CellRun) -> CellRun:
        """A test cell has its part's message. If exposed, it prints only what it did for the reference."""
        part, pieces, failure = self._told[index], run.pieces, None
        if run.failure and part.message:
            failure = Failure(part.verdict, part.message, "Error" if run.is_exposed else run.failure.kind)
        is_known = self._is_learning or digest(pieces) in self._test(index).needs.get(SHOWN, ())
        if run.is_exposed and pieces and not is_known:
            pieces = [("stdout", _NOT_SHOWN)]
        return replace(run, pieces=pieces, failure=failure)
