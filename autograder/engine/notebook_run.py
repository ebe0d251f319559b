"""One notebook of a submission: the student's cells in order, and each test where it stands."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from autograder.analysis.names import has_code, identifiers
from autograder.engine.apart.checker import Checker
from autograder.engine.blame import UNDEFINED, Blame, is_mishap_in_test, note_mishap
from autograder.engine.failure import Failure, sounds_like_failure
from autograder.engine.job import CHATTER, SHOWN, Job
from autograder.engine.session import CellRun, Session
from autograder.files import digest
from autograder.model import Needs, Part, PlanCell, PlanNotebook, QuestionResult, Role, Verdict
from autograder.notes import Audience
from autograder.runtime.channel import Author

OnCell = Callable[[int, list[Any] | None], None]  # takes how far the plan has come, and a random state
_identifiers = functools.cache(identifiers)
_SLOW_ADVICE = "Look for a loop that never ends, or for work inside a loop that could be done once before it."


class NotebookRun:
    def __init__(self, job: Job, notebook: PlanNotebook, session: Session, on_cell: OnCell | None) -> None:
        self.notebook, self._session, self._on_cell = notebook, session, on_cell
        self.notes, self.protection = session.notes, session.protection
        self.needs: dict[str, Needs] = {}  # by test
        self._cells = job.submission.notebooks[notebook.name]
        self._planned = [None if c.plan_index is None else notebook.cells[c.plan_index] for c in self._cells]
        self._failures: dict[int, list[Failure]] = {}  # of tests: the failure, and then any mishaps in it
        self._timed_out: list[Part] = []
        self._runs: dict[int, CellRun] = {}
        self._parts: dict[int, Part] = {}
        self._questions = {question.key: question for question in notebook.questions}
        self._answers = {p.question: at for at, p in enumerate(self._planned) if p and p.role is Role.ANSWER}
        self._exposed_from: int | None = None  # the test in which the student first saw hidden input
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

    def finish(self, passes_files_on: bool) -> None:
        """The rest of the cells, for their outputs."""
        scored, scored_notes = self._scored, len(self.notes)
        if self._exposed_from is not None and (passes_files_on or self._may_tell_of_hidden_input(scored)):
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
        last = max(index for index, planned in enumerate(self._planned) if planned and planned.beside)
        for index, planned in enumerate(self._planned[: last + 1]):
            if not planned or planned.role is not Role.TEST:
                self._run_cell(index, None)
            elif planned.beside:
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
            for cause in (cause for cause in causes if cause.mishap and part.points):
                note_mishap(self.notes, cause, str(test.question))
            hints = [part.message]
            if failure.kind in UNDEFINED and causes and causes[0].message not in part.message:
                hints.append(f"That may be because of an earlier line. {causes[0].placed().message}")
            is_slow = any(one.verdict is Verdict.TIMEOUT for one in (failure, *causes))
            self._parts[index] = replace(
                part, message="\n".join([*hints, _SLOW_ADVICE] if is_slow else hints)
            )
            self._timed_out += [self._parts[index]] if is_slow else []

    def lost_to_the_clock(self, question: QuestionResult) -> bool:
        """And in no other way. The question may be from a run that carried a slip forward."""
        lost = [part for part in question.failed if part.points]
        return bool(lost) and all(part.verdict is Verdict.TIMEOUT or part in self._timed_out for part in lost)

    def _note_stopped_cells(self) -> None:
        for index, run in self._runs.items():
            if run.failure and run.failure.stop_reason and self._cells[index].role is not Role.TEST:
                first_line = run.source.strip().partition("\n")[0][:60]
                cause = f"The cell that starts `{first_line}` {run.failure.stop_reason}."
                self.notes.note("cell_stopped", f"{cause} Grading went on with what it had done by then.")

    def _may_tell_of_hidden_input(self, scored: int) -> bool:
        """An answer can remember its arguments, and print them when any later cell runs."""
        return any(
            has_code(cell.source) if index >= scored else self._shows_news(index)
            for index, cell in enumerate(self._cells)
            if index > (self._exposed_from or 0) and cell.cell_type == "code" and cell.role is not Role.TEST
        )

    def _shows_news(self, index: int) -> bool:
        """What a setup cell showed in the trial cannot tell of this student's tests."""
        run, planned = self._runs[index], self._planned[index]
        known = planned.needs.get(SHOWN, ()) if planned else ()
        return bool(run.pieces or run.passed_over) and digest(run.outputs()) not in known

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
        run = self._runs[index] = session.run(source, budget, Author.TEST, show=source == test.released)
        if run.failure and run.failure.verdict is Verdict.TIMEOUT:
            session.note_hang(set(mentioned).intersection(self._questions[str(test.question)].tested_names))
        return run

    def _test_apart(self, index: int, checker: Checker) -> None:
        test, place = self._test(index), self._cells[index].plan_index or 0
        self._session.record(test.released)
        if test.beside:
            checker.pass_by(place, test)
            return
        run = checker.run(place, test)
        self._runs[index], self.needs[str(test.grade_id)], failure = run.shown, run.needs, run.failure
        if checker.is_exposed and self._exposed_from is None:
            self._exposed_from = index
        own = self._questions[str(test.question)].tested_names
        if failure and (not run.called or set(run.absent) & set(own)):
            failure = self._answer_failure(test) or failure
        if failure and failure.is_doubtful and test.points and not self._is_blank(test.question):
            text = f"The test {test.grade_id} could not check this answer in the usual way."
            self.notes.doubt("not_checked", text, advice=failure.message, subject=str(test.grade_id))
        self._score(index, failure or self._complaint(test, run.shown), run.value, run.mishaps)

    def _test_alongside(self, index: int) -> None:
        test = self._test(index)
        run = self._run_test_cell(index, test.source)
        failure, caught = run.failure, []
        if failure and not failure.in_student_code and not failure.stop_reason:
            is_check = failure.builtin == "AssertionError"
            caught = [failure] if is_check else []
            failure = replace(
                Failure.of_test(failure.kind, is_check, failure.detail, "", failure.mishap, failure.missing),
                builtin=failure.builtin,
            )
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
        stopped = run.failure.stop_reason
        what = f"{stopped}." if stopped else f"stopped with {run.failure.message}"
        if run.failure.function:
            what = f"stopped because {run.failure.placed().message}"
        return replace(run.failure, message=f"Your answer's cell {what}", function="")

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
                self.notes.doubt("score_out_of_range", text, audience=Audience.STAFF, subject=grade_id)
            score = min(float(value), points) if value > 0 else 0.0
            if score < points or (value is False and points):
                failure = Failure(Verdict.FAILED, f"This test gave {score:g} of its {points:g} points.")
        self._parts[index] = part = Part(grade_id, test.title, points, score, Verdict.PASSED)
        if failure:
            self._failures[index] = [failure, *mishaps]
            cause = "" if failure.verdict is Verdict.FAILED else failure.stop_reason or failure.kind
            self._parts[index] = replace(part, verdict=failure.verdict, message=failure.message, cause=cause)

    def _is_blank(self, question: str | None) -> bool:
        return question in self._answers and self._cells[self._answers[question]].blank

    def questions(self) -> Iterator[QuestionResult]:
        for question in self.notebook.questions:
            parts = tuple(
                part for at, part in sorted(self._parts.items()) if self._test(at).question == question.key
            )
            yield QuestionResult(
                question.key, self.notebook.name, question.grade_id, parts, self._is_blank(question.key)
            )

    def outputs(self) -> list[list[dict]]:
        return [self._runs[at].outputs() if at in self._runs else [] for at in range(len(self._cells))]
