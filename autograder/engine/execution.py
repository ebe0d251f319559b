"""Running a job in the checker: the student's cells in order, and each test where it stands."""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.analysis.imports import imports
from autograder.analysis.names import identifiers
from autograder.engine.checker import TestRun
from autograder.engine.job import Environment, Job, Outcome, protection_gap
from autograder.engine.session import CellRun, Failure, Session, has_code
from autograder.errors import UserError
from autograder.model import Part, PlanCell, PlanNotebook, QuestionResult, Result, Role, Verdict, code_in
from autograder.notes import Audience
from autograder.runtime.launch import Launcher
from autograder.runtime.process import Budget, Setup
from autograder.runtime.seeding import seed_random


def execute(job: Job, environment: Environment, launcher: Launcher) -> Outcome:
    limits, submission = job.plan.limits, job.submission
    reason = f"was not run to its end: the notebook had used up its {limits.submission_seconds:g} s"
    overall = Budget(limits.submission_seconds, reason, doubtful=True)
    files = _starting_files(job, environment)
    runs = []
    for notebook in job.plan.notebooks:
        cells = submission.notebooks[notebook.name]
        preload = [module for module in environment.preload if imports(code_in(cells), module)]
        setup = Setup(dict(files), preload, limits, job.seed, environment.sandbox)
        runs.append(_NotebookRun(job, notebook, session := Session(launcher, setup, overall)))
        try:
            if environment.require_sandbox and (gap := protection_gap(session.protection)):
                raise UserError(f"{gap} Grade on Linux 6.12 or later, or leave out --require-sandbox.")
            runs[-1].run()
        finally:
            shares_folder = not job.plan.separate and notebook is not job.plan.notebooks[-1]
            session.close(files if shares_folder else None)

    questions = tuple(question for run in runs for question in run.questions())
    notes = dict.fromkeys([*submission.notes, *(note for run in runs for note in run.notes)])
    result = Result(job.plan.max_score, questions, tuple(notes), runs[0].session.protection if runs else ())
    return Outcome(result, {run.notebook.name: run.outputs() for run in runs})


def _starting_files(job: Job, environment: Environment) -> dict[str, bytes]:
    files = {**job.submission.files, **environment.handout}
    texts = [cell.source for cell in job.submission.cells] + [cell.source for cell in job.plan.cells]
    inside = tuple(f"{package}/" for package in environment.packages)
    if any(name.endswith(".py") and not name.startswith(inside) for name in files):
        return files  # another module may import them
    unused = tuple(prefix for prefix in inside if not any(prefix[:-1] in text for text in texts))
    return {name: data for name, data in files.items() if not name.startswith(unused)}


_identifiers = functools.cache(identifiers)


class _NotebookRun:
    def __init__(self, job: Job, notebook: PlanNotebook, session: Session) -> None:
        self.job, self.notebook, self.session = job, notebook, session
        self.cells = job.submission.notebooks[notebook.name]
        self.notes = session.notes
        self._failures: list[Failure] = []  # of tests
        self._runs: dict[int, CellRun] = {}
        self._parts: dict[str | None, list[Part]] = {question.key: [] for question in notebook.questions}
        self._questions = {question.key: question for question in notebook.questions}
        self._answers: dict[str | None, int] = {}
        self._names: dict[str, None] = {}  # defined by the reference answers so far
        self._exposed_from: int | None = None  # the first cell to run after the student saw hidden input

    def run(self) -> None:
        tests = [index for index, cell in enumerate(self.cells) if cell.role is Role.TEST]
        scored = tests[-1] + 1 if tests else 0
        for index in range(scored):
            self._step(index)
        self._note_missing_modules()
        scored_notes = len(self.notes)
        if self._may_tell_of_hidden_input(scored):
            self.session.rerun_unobserved()
        for index in range(scored, len(self.cells)):
            self._step(index)
        del self.notes[scored_notes:]  # time that ran out after the last test cost nothing
        self._note_stopped_cells()

    def _note_missing_modules(self) -> None:
        """An answer may be right on the student's machine, and fail here for want of a library."""
        failures = self._failures
        if any(failure.kind == "NameError" for failure in failures):
            failures = failures + [run.failure for run in self._runs.values() if run.failure]
        advice = "If it is allowed, staff can install it and grade again with --force."
        for module in sorted({f.missing for f in failures if re.fullmatch(r"[\w.]{1,60}", f.missing)}):
            text = (
                f"Points may have been lost because `{module}` could not be imported where this was graded."
            )
            self.notes.doubt("missing_module", text, advice=advice, subject=module)

    def _note_stopped_cells(self) -> None:
        for index, run in self._runs.items():
            if run.failure and run.failure.stop_reason and self.cells[index].role is not Role.TEST:
                first_line = run.source.strip().partition("\n")[0][:60]
                cause = f"The cell that starts `{first_line}` {run.failure.stop_reason}."
                self.notes.note("cell_stopped", f"{cause} Grading went on with what it had done by then.")

    def _may_tell_of_hidden_input(self, scored: int) -> bool:
        """An answer can remember its arguments, for a later cell to print."""
        if self._exposed_from is None:
            return False
        return any(
            has_code(cell.source) if index >= scored else self._runs[index].pieces
            for index, cell in enumerate(self.cells)
            if index > self._exposed_from and cell.cell_type == "code" and self.notebook.is_by_student(cell)
        )

    def _step(self, index: int) -> None:
        cell = self.cells[index]
        planned = None if cell.plan_index is None else self.notebook.cells[cell.plan_index]
        if planned and planned.role is Role.TEST:
            test = self._test_apart if self.job.plan.separate else self._test_alongside
            self._parts[planned.question].append(test(index, planned))
            return
        if cell.cell_type == "code":
            source = cell.source if cell.runs is None else cell.runs
            self._runs[index] = self.session.run(source, self.session.budget(), students=True)
        if planned and planned.question:
            self._answers[planned.question] = index
            self._names.update(dict.fromkeys(self._questions[planned.question].tested_names))
            if planned.points is not None:
                score, verdict = (0.0, Verdict.BLANK) if cell.blank else (None, Verdict.MANUAL)
                part = Part(str(planned.grade_id), planned.title, planned.points, score, verdict)
                self._parts[planned.question].append(part)

    def _run_in_student_process(self, index: int, source: str, test: PlanCell) -> CellRun:
        mentioned = [name for name in self._names if name in _identifiers(source)]
        budget = self.session.allowance(mentioned) or self.session.budget()
        run = self._runs[index] = self.session.run(source, budget, False, show=source == test.released)
        if run.failure and run.failure.verdict is Verdict.TIMEOUT:
            own = self._questions[str(test.question)].tested_names
            self.session.note_hang(name for name in mentioned if name in own)
        return run

    def _test_apart(self, index: int, test: PlanCell) -> Part:
        self._run_in_student_process(index, test.released, test)  # later cells may lean on it
        seed_random(self.job.seed ^ 0x5EED)
        check = TestRun(self.session, self.job.plan.limits)
        failure = check.run(test.source, [name for name in self._names if name in _identifiers(test.source)])
        if check.called and test.source != test.released and self._exposed_from is None:
            self._exposed_from = index
        own = self._questions[str(test.question)].tested_names
        if failure and (not check.called or set(check.absent) & set(own)):
            failure = self._answer_failure(test) or failure
        return self._part(test, failure)

    def _test_alongside(self, index: int, test: PlanCell) -> Part:
        """As stock nbgrader scores it, except that False, or a score out of range, is not full marks."""
        run, points = self._run_in_student_process(index, test.source, test), test.points or 0.0
        failure, value = run.failure, run.value
        if failure and failure.builtin == "AssertionError" and not failure.in_student_code:
            failure = Failure(Verdict.FAILED, failure.detail or "A check failed.")
        elif failure and failure.builtin == "NameError":
            failure = self._answer_failure(test) or failure
        if failure or value is None or value is True or value == points:
            return self._part(test, failure)
        if not 0 <= value <= points and points > 0:
            text = f"The test {test.grade_id} gave the score {value:g}, outside 0 to {points:g}."
            self.notes.doubt("score_out_of_range", text, audience=Audience.STAFF, subject=test.grade_id)
        score = min(float(value), points) if value > 0 else 0.0
        if score == points and value is not False:
            return self._part(test, None)
        message = f"This test gave {score:g} of its {points:g} points."
        return replace(self._part(test, Failure(Verdict.FAILED, message)), score=score)

    def _answer_failure(self, test: PlanCell) -> Failure | None:
        """Why the answer cell did not finish, which says more than "not defined" does."""
        run = self._runs.get(self._answers.get(test.question, -1))
        if not run or not run.failure:
            return None
        stopped = run.failure.stop_reason
        what = f"{stopped}." if stopped else f"stopped with {run.failure.message}"
        return replace(run.failure, message=f"Your answer's cell {what}")

    def _part(self, test: PlanCell, failure: Failure | None) -> Part:
        points, grade_id = test.points or 0.0, str(test.grade_id)
        if not failure:
            return Part(grade_id, test.title, points, points, Verdict.PASSED)
        self._failures.append(failure)
        cause = "" if failure.verdict is Verdict.FAILED else failure.stop_reason or failure.kind
        return Part(grade_id, test.title, points, 0.0, failure.verdict, failure.message, cause)

    def questions(self) -> Iterator[QuestionResult]:
        for question in self.notebook.questions:
            blank = question.key in self._answers and self.cells[self._answers[question.key]].blank
            parts = tuple(self._parts[question.key])
            yield QuestionResult(question.key, self.notebook.name, question.grade_id, parts, blank)

    def outputs(self) -> list[list[dict]]:
        return [self._runs[at].outputs() if at in self._runs else [] for at in range(len(self.cells))]
