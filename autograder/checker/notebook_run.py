"""One notebook of a submission: the student's cells in order, and each test where it stands.

    run = NotebookRun(job, notebook, session, wording, carrier=None)
    run.score(test_runner)                  # up to the last test
    run.finish(passes_files_on=False)       # the rest, for their outputs
    run.questions(), run.outputs()

All indexes here are those of the submission's cells, which include any that the student has added.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.analysis.names import has_code
from autograder.analysis.statements import Code, keys_of
from autograder.checker.allowance import Hint
from autograder.checker.blame import MAX_ADVICE
from autograder.checker.carrier import Carrier
from autograder.checker.cell_run import CellRun
from autograder.checker.expected_values import without_expected_value
from autograder.checker.exposure import as_student_sees, shows_nothing_new
from autograder.checker.failed_tests import FailedTest, FailedTests
from autograder.checker.in_process import run_in_process, staff_files_read_unheard, staff_files_touched
from autograder.checker.isolated.executor import TestRun
from autograder.checker.isolated.runner import TestRunner
from autograder.checker.job import Job
from autograder.checker.scoring import failure_on_stderr, score_test
from autograder.checker.session import Session
from autograder.checker.wording import Wording
from autograder.files import digest
from autograder.kernel.cell_options import CellOptions
from autograder.kernel.error_report import Author
from autograder.kernel.seeding import RandomState
from autograder.model import (
    Output,
    Part,
    PlanCell,
    PlanNotebook,
    QuestionResult,
    Role,
    TestProfile,
    Verdict,
    code_in,
)
from autograder.notes import Audience
from autograder.rpc.failure import Failure, sounds_like_failure


class NotebookRun:
    """Runs and scores one notebook.

    Exposed text (see `exposure`) leaves this class only through `questions`, which holds messages to the
    allowance. Exposed outputs are replaced by those of a second run, without the hidden tests.
    """

    def __init__(
        self, job: Job, notebook: PlanNotebook, session: Session, wording: Wording, carrier: Carrier | None
    ) -> None:
        """`carrier` is for a run that carries forward."""
        self.job = job
        self.notebook = notebook
        self.carrier = carrier
        self.cells = job.submission.notebooks[notebook.name]
        self.planned: dict[int, PlanCell] = {}  # for each cell that is not the student's own
        self.wording = wording
        self.notes = session.notes
        self.protection = session.protection
        self.test_runs: dict[int, TestRun] = {}  # of the isolated tests
        self.random_states: dict[int, RandomState | None] = {}  # that the other cells started from
        self.profiles: dict[str, TestProfile] = {}  # as recorded in a trial, by test

        self._session = session
        self._sent_texts = session.sent_texts
        self._given_texts = session.given_texts
        self._is_recording = job.is_recording
        self._questions = {question.key: question for question in notebook.questions}
        self._answer_indexes: dict[str | None, int] = {}  # by question
        self._indexes: dict[str, int] = {}  # of the cells that have score boxes, by their ids
        self._end_of_tests = 0
        for index, cell in enumerate(self.cells):
            if cell.role is Role.TEST:
                self._end_of_tests = index + 1
            if cell.plan_index is not None:
                planned = self.planned[index] = notebook.cells[cell.plan_index]
                if planned.points is not None or planned.role is Role.TEST:
                    self._indexes[str(planned.grade_id)] = index
                if planned.role is Role.ANSWER:
                    self._answer_indexes[planned.question] = index

        self._runs: dict[int, CellRun] = {}
        self._parts: dict[str, Part] = {}  # by their ids, and as yet without messages
        self._failed_tests = FailedTests(notebook, code_in(self.cells), wording)

    # Running

    def score(self, test_runner: TestRunner | None) -> None:
        """Run the cells up to the last test. Without a runner, the tests run in the student's process."""
        feed = self.carrier.feed(self._session, self._parts) if self.carrier else None
        for index in range(self._end_of_tests):
            if not self._is_test(index):
                self._run_cell(index, test_runner)
            elif test_runner:
                self._test_isolated(index, test_runner)
            else:
                self._test_in_process(index)
            if feed:
                feed.after_cell(self.cells[index])
        self._failed_tests.blame(self._runs, self._session)
        self._note_staff_files()
        if self._is_recording:
            for index, run in self._runs.items():
                if self._is_test(index) and run.pieces:
                    self._record(index, TestProfile(output_digests=(digest(run.pieces),)))

    def finish(self, passes_files_on: bool) -> None:
        """Run the rest of the cells, for their outputs.

        `passes_files_on` says that a later notebook gets this one's files.
        """
        note_count = len(self.notes)
        if self._session.is_exposed and (passes_files_on or self._may_show_hidden_input()):
            self._session.rerun_without_hidden_input()
        for index in range(self._end_of_tests, len(self.cells)):
            self._run_cell(index, None)
        del self.notes[note_count:]  # time that ran out after the last test cost nothing
        self._note_stopped_cells()

    def score_fallbacks(self, session: Session) -> None:
        """Score the tests that cannot be isolated, in a second session. Nothing else of that run shows."""
        shown_runs, self._runs = self._runs, {}
        session.continue_from(self._session)
        self._session = session
        feed = self.carrier.feed(session, self._parts) if self.carrier else None
        last = max(index for index, planned in self.planned.items() if planned.in_process_reason)
        for index in range(last + 1):
            planned = self.planned.get(index)
            if not planned or planned.role is not Role.TEST:
                self._run_cell(index, None)
            elif planned.in_process_reason:
                self._test_in_process(index)
            else:
                self._run_test_cell(index, _sent_part_of(planned))
            if feed:
                feed.after_cell(self.cells[index])
        self._failed_tests.blame(self._runs, self._session)
        self._note_staff_files()
        self._runs = shown_runs

    def _run_cell(self, index: int, test_runner: TestRunner | None) -> None:
        """Run a cell that is no test. If it is marked by hand, give it a part."""
        cell = self.cells[index]
        planned = self.planned.get(index)
        if cell.cell_type == "code":
            is_skipped = planned and planned.is_skipped
            source = "" if is_skipped else cell.to_run
            random_state = test_runner.enter(cell) if test_runner and not is_skipped else None
            self.random_states.setdefault(index, random_state)
            author = Author.STUDENT if cell.is_by_student(self.notebook) else Author.SETUP
            options = None
            if self.carrier and cell.role is Role.GIVEN:  # the reference shares its classes and draws
                options = CellOptions(given_names=["*"], setup_index=cell.plan_index)
            session = self._session
            session.add_to_history(source)
            self._runs[index] = session.run(
                source, session.new_budget(), author, random_state=random_state, options=options
            )
        if planned and planned.points is not None:
            score = 0.0 if cell.blank else None
            verdict = Verdict.BLANK if cell.blank else Verdict.MANUAL
            grade_id = str(planned.grade_id)
            self._parts[grade_id] = Part(grade_id, planned.title, planned.points, score, verdict)

    def _test_isolated(self, index: int, test_runner: TestRunner) -> None:
        test = self.planned[index]
        plan_index = self.cells[index].plan_index or 0
        self._session.add_to_history(test.released)
        if test.in_process_reason:
            test_runner.skip(plan_index, test)
            return
        run = self.test_runs[index] = test_runner.run(plan_index, test)
        self._runs[index] = run.visible_run
        self._record(index, run.profile)
        failure = run.failure
        lacks_answer = not set(run.undefined_names).isdisjoint(self._tested_names(test))
        if failure and (lacks_answer or not run.made_calls):
            failure = self._failure_of_answer(test) or failure
        if run.failure and run.failure.needs_review and test.points and not self._is_blank(test.question):
            text = f"The test {test.grade_id} could not check this answer in the usual way."
            advice = run.failure.message[:MAX_ADVICE]
            self.notes.flag_for_review("not_checked", text, advice=advice, subject=str(test.grade_id))
        self._score(index, failure or self._failure_on_stderr(index, run.visible_run), run.value, run.faults)

    def _test_in_process(self, index: int) -> None:
        test = self.planned[index]
        run = self._run_test_cell(index, test.source)
        failure = run.failure
        if not failure:
            self._score(index, self._failure_on_stderr(index, run), run.value)
            return
        faults = []
        if failure.verdict is Verdict.FAILED:  # a check, which may have caught a fault of the environment
            faults.append(failure)
            failure = replace(failure, fault=None)
        if failure.builtin == "NameError":
            failure = self._failure_of_answer(test) or failure
        self._score(index, failure.with_function_named(), run.value, faults)

    def _run_test_cell(self, index: int, source: str) -> CellRun:
        """Run a test, or a part of one, in the student's process."""
        run = self._runs[index] = run_in_process(self._session, self.notebook, self.planned[index], source)
        opened = tuple(self._session.opened_staff_files)
        unheard = tuple(self._session.unheard_staff_files)
        self._record(index, TestProfile(files=opened, unheard_files=unheard))
        return run

    def _record(self, index: int, profile: TestProfile) -> None:
        """In a trial, add to a test's profile."""
        if self._is_recording:
            grade_id = str(self.planned[index].grade_id)
            self.profiles[grade_id] = self.profiles.get(grade_id, TestProfile()).union(profile)

    # Scores and notes

    def _score(
        self, index: int, failure: Failure | None, value: float | bool | None, faults: Sequence[Failure] = ()
    ) -> None:
        test = self.planned[index]
        part, failure = score_test(test, failure, value, self.notes)
        self._parts[part.grade_id] = part
        if reason := self._runs[index].reason_for_review:
            text = f"The test {part.grade_id} has passed, but asks a person to look."
            self.notes.flag_for_review(
                "asked_by_test",
                text,
                audience=Audience.STAFF,
                advice=reason[:MAX_ADVICE],
                subject=part.grade_id,
            )
        if failure:
            if not self._is_recording:  # Only staff read of the trial.
                ran_in_process = index not in self.test_runs
                failure = without_expected_value(failure, self.job.plan, self.notebook, test, ran_in_process)
            hint = Hint(failure, self._session.is_exposed, self._session.holds_hidden)
            has_full_marks = 0 < part.points == part.score
            needs_blame = not (has_full_marks or self._is_blank(test.question))
            self._failed_tests[index] = FailedTest(test, hint, faults, needs_blame)

    def _failure_on_stderr(self, index: int, run: CellRun) -> Failure | None:
        """How a test has failed by writing to standard error. A trial notes one that always writes there."""
        failure = failure_on_stderr(self.planned[index], run.test_stderr)
        if failure and not sounds_like_failure(run.test_stderr):
            self._record(index, TestProfile(writes_to_stderr=True))
        return failure

    def _failure_of_answer(self, test: PlanCell) -> Failure | None:
        """Why a test's answer cell did not finish, which says more than "not defined" does."""
        run = self._runs.get(self._answer_indexes.get(test.question, -1))
        if not run or not run.failure:
            return None
        failure = run.failure
        if failure.stop_reason:
            message = f"Your answer's cell {failure.stop_reason}."
            return replace(failure, message=message, own_words=(message,))
        how = "because" if failure.function else "with"
        return failure.with_function_named().prefixed(f"Your answer's cell stopped {how} ")

    def _note_staff_files(self) -> None:
        if self._is_recording:
            return
        touched = staff_files_touched(self._session, self.job, self.notebook)
        unheard = staff_files_read_unheard(self._session, self.notebook)
        for name in sorted(unheard.union(touched)):
            text = f"The code opens or names the staff's {name}, which a test that runs beside it needs."
            advice = "It may have taken its answers from there."
            self.notes.flag_for_review(
                "staff_file", text, audience=Audience.STAFF, advice=advice, subject=name
            )

    def _note_stopped_cells(self) -> None:
        for run in self.cell_runs:
            if run.failure and run.failure.stop_reason:
                first_line = run.source.strip().partition("\n")[0][:60]
                cause = f"The cell that starts `{first_line}` {run.failure.stop_reason}."
                self.notes.note("cell_stopped", f"{cause} Grading went on with what it had done by then.")

    def _may_show_hidden_input(self) -> bool:
        """Whether any exposed cell, or any that is still to run, could show what an answer has saved."""
        still_to_run = self.cells[self._end_of_tests :]
        if any(cell.cell_type == "code" and has_code(cell.to_run) for cell in still_to_run):
            return True
        for index, run in self._runs.items():
            if self._is_test(index) or not run.is_exposed:
                continue
            if not shows_nothing_new(run, self.cells[index], self.planned.get(index)):
                return True
        return False

    # Results

    def questions(self) -> Iterator[QuestionResult]:
        """The result of each question. Call this once all the tests have run."""
        parts: dict[str | None, list[Part]] = defaultdict(list)
        for index, part in sorted(self._worded_parts.items()):
            parts[self.planned[index].question].append(part)
        for question in self.notebook.questions:
            key = question.key
            yield QuestionResult(
                key,
                self.notebook.name,
                question.grade_id,
                tuple(parts[key]),
                self._is_blank(key),
                heading=question.heading,
            )

    def part(self, grade_id: str) -> Part:
        """The result of one test, with its message."""
        return self._worded_parts[self._indexes[grade_id]]

    def closing_hint(self, grade_id: str) -> str:
        """The staff's own sentences that end a test's message, if any."""
        wording = self.wording.without_secrets
        return wording.closing_sentences(self.part(grade_id).message, self._sent_texts)

    def fixed_advice(self) -> dict[str, str]:
        """The staff's own advice for each failed test that has any, by the test's id. It holds no case."""
        crossed = [*self._sent_texts, *self._given_texts]
        wording = self.wording.without_secrets
        advice = {}
        for index, failed in self._failed_tests.items():
            failure = failed.hint.failure
            message = failure.by_test or failure.message
            if index in self.test_runs:
                cases = [*crossed, *failure.case_words]
                text = wording.advice_ending(message, cases, is_from_toolkit=bool(failure.case_words))
            else:
                text = wording.ending_of_check(message)
            if text:
                advice[str(failed.test.grade_id)] = text
        return advice

    def whole_message(self, grade_id: str) -> str:
        """A test's message before any cut, to compare with another run's. It is not for showing."""
        failed = self._failed_tests.get(self._indexes[grade_id])
        return failed.hint.failure.message if failed else ""

    def was_stopped(self, index: int) -> bool:
        """Whether the process hung or crashed in a cell that is no test."""
        return index in self._runs and self._runs[index].was_stopped

    def lost_only_to_time(self, question: QuestionResult) -> bool:
        """Whether a question lost points to the time limit alone.

        It may be from a run that carried forward.
        """
        lost = [part for part in question.failed if part.points]
        timed_out = [
            self._worded_parts[index] for index, test in self._failed_tests.items() if test.timed_out
        ]
        return bool(lost) and all(part.verdict is Verdict.TIMEOUT or part in timed_out for part in lost)

    def outputs(self) -> list[list[Output]]:
        """What the student may see under each cell."""
        outputs = []
        for index in range(len(self.cells)):
            run = self._runs.get(index)
            if run and self._is_test(index):
                run = as_student_sees(run, self.planned[index], self._worded_parts[index], self._is_recording)
            outputs.append(run.outputs() if run else [])
        return outputs

    @property
    def cell_runs(self) -> list[CellRun]:
        """The runs of the cells that are no tests."""
        return [run for index, run in self._runs.items() if not self._is_test(index)]

    @functools.cached_property
    def _worded_parts(self) -> dict[int, Part]:
        """The parts with their messages."""
        parts = {self._indexes[grade_id]: part for grade_id, part in self._parts.items()}
        for index, message in self._failed_tests.messages(self._sent_texts).items():
            parts[index] = replace(parts[index], message=message)
        return parts

    def _is_test(self, index: int) -> bool:
        return self.cells[index].role is Role.TEST

    def _is_blank(self, question: str | None) -> bool:
        return question in self._answer_indexes and self.cells[self._answer_indexes[question]].blank

    def _tested_names(self, test: PlanCell) -> tuple[str, ...]:
        return self._questions[str(test.question)].tested_names


def _sent_part_of(test: PlanCell) -> str:
    """What the process of the tests that fall back gets of another test: its visible part, or more."""
    source = test.in_process_source or ""
    is_all_visible = keys_of(Code(source).statements) <= keys_of(Code(test.released).statements)
    return test.released if is_all_visible else source
