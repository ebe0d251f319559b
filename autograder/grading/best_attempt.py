"""`counts = "best"`: before grading, putting each student's best attempt into submitted/.

The last five attempts that can be read are run through the tests. The one with the most automatic points
after its own late penalty wins, and a tie goes to the latest. Their points are cached, so a rerun only adds
up again. The winner is then graded like any other work.

Once work is marked by hand, or staff have accepted an attempt, the choice stays. If another attempt would
then earn more, a review says so.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.backends.backend import Backend, CheckerDied, Postponed
from autograder.checker.job import Job, job_for
from autograder.errors import Unreadable, UserError
from autograder.files import list_files, write_atomically
from autograder.formats import read_json, to_json
from autograder.grading.class_list import ClassList
from autograder.grading.rivals import Rival, rivals_of
from autograder.lms.attempts import AttemptStore
from autograder.lms.choices import ATTEMPTS_COMPARED, Chosen, write_choices
from autograder.lms.unpacking import has_notebook
from autograder.model import HandedIn, Part, Plan, QuestionResult, Result, Verdict
from autograder.store.records import StudentState
from autograder.store.standing import combine

_CACHE_FORMAT = 1


@dataclass
class _Cache:
    """What the tests gave each attempt under one `setup_digest`. None stands for work that cannot be read."""

    setup: str = ""
    results: dict[str, Result | None] = field(default_factory=dict)  # by the digest of the work


class AttemptChooser:
    """Chooses the attempts of one run of `grade`. The caller holds the course's lock."""

    def __init__(
        self,
        class_list: ClassList,
        setup: str,
        timeout: float | None,
        force: bool,
        open_backend: Callable[[], Backend],
    ) -> None:
        """`setup` is the run's `setup_digest`, and `timeout` and `force` are its options."""
        self.postponed: list[
            str
        ] = []  # the submitters whom trouble with the machine has left without a choice
        self._class_list = class_list
        self._course = class_list.course
        self._assignment = class_list.assignment
        self._limits = self._course.limits(timeout)
        self._open_backend = open_backend
        self._counts_best = self._course.settings.of(self._assignment).counts == "best"
        self._cache_path = self._course.cache_path / "attempts" / f"{self._assignment}.json"
        self._cache = _Cache(setup)
        self._failures: dict[str, CheckerDied] = {}  # by the digest of the work
        self._tests_are_sound = True
        with contextlib.suppress(OSError, UserError):
            stored = read_json(_Cache, self._cache_path, _CACHE_FORMAT, advice="")
            if stored.setup == setup and not force:
                self._cache = stored

    def choose(self, submitters: Sequence[str]) -> None:
        """Put the attempt that is to count into submitted/, for each of these folders or its group."""
        rivals = {submitter: self._eligible(submitter) for submitter in submitters}
        if self._counts_best:
            self._run_tests([attempts for attempts in rivals.values() if len(attempts) > 1])
        choices = dict(self._class_list.choices)
        for submitter, attempts in rivals.items():
            if attempts:
                self._choose_for(submitter, attempts, choices)
        if choices != self._class_list.choices:
            write_choices(self._course, self._assignment, choices)
        self._class_list.forget_folders()

    def _eligible(self, submitter: str) -> list[Rival]:
        """List the attempts to choose from, the latest first. If it can, it leaves out hopeless ones."""
        authors = self._class_list.class_record.sharing(submitter)
        rivals = rivals_of(self._course, self._assignment, authors)
        deadline = self._class_list.deadline(submitter)
        rivals = [rival for rival in rivals if has_notebook(list_files(rival.folder))] or rivals
        rivals = [rival for rival in rivals if not deadline.is_closed(rival.arrival.when)] or rivals
        return [
            rival for rival in rivals if rival.owner not in self._class_list.class_record.drafts
        ] or rivals

    # Running the tests.

    def _run_tests(self, rivals: list[list[Rival]]) -> None:
        """Fill the cache with the results of each list's last few attempts that can be read."""
        if all(
            rival.work in self._cache.results for attempts in rivals for rival in self._compared(attempts)
        ):
            return
        try:
            with self._open_backend() as backend:
                plan = self._working_plan(backend)
                for work, _, outcome in backend.outcomes(self._jobs(plan, rivals)):
                    if isinstance(outcome, CheckerDied):
                        self._failures[work] = outcome
                    else:
                        self._cache.results[work] = _points_alone(outcome.result)
        finally:
            if self._tests_are_sound:
                self._course.make_cache()
                write_atomically(self._cache_path, to_json(self._cache, format=_CACHE_FORMAT), private=True)

    def _working_plan(self, backend: Backend) -> Plan:
        from autograder.grading.trials import Trials, reference_passes

        cached = self._class_list.tried_plan
        if cached and reference_passes(backend, replace(cached, limits=self._limits)):
            return replace(cached, limits=self._limits)
        trials = Trials(backend, replace(self._class_list.new_plan(), limits=self._limits))
        trials.remember(self._course, self._class_list.source)
        self._tests_are_sound = not trials.broken_tests()  # The machine may be at fault, and be mended.
        return trials.plan

    def _jobs(self, plan: Plan, rivals: list[list[Rival]]) -> Iterator[tuple[str, Job]]:
        from autograder.intake.submission import read_submission

        label = f"Comparing attempts at {self._assignment}"
        started = set()
        for done, attempts in enumerate(rivals):
            self._class_list.listener.progress(label, done, len(rivals))
            for rival in self._compared(attempts):
                if rival.work in self._cache.results or rival.work in started:
                    continue
                try:
                    submission = read_submission(plan, rival.folder)
                except Unreadable:
                    self._cache.results[rival.work] = None
                except Exception as error:
                    self._failures[rival.work] = CheckerDied(repr(error))
                else:
                    started.add(rival.work)
                    yield rival.work, job_for(plan, submission)
        self._class_list.listener.progress(label, len(rivals), len(rivals))

    def _compared(self, attempts: list[Rival]) -> Iterator[Rival]:
        """Yield the latest attempts, until enough have come that are not known to be unreadable."""
        counted: set[str] = set()
        for rival in attempts:
            if len(counted) == ATTEMPTS_COMPARED:
                return
            yield rival
            if self._cache.results.get(rival.work, True):
                counted.add(rival.key)

    # Choosing.

    def _choose_for(self, submitter: str, attempts: list[Rival], choices: dict[str, Chosen]) -> None:
        """Move the right one of these attempts into submitted/, and enter it in `choices`."""
        authors = self._class_list.class_record.sharing(submitter)
        earlier_choice = choices.get(submitter)
        if not self._counts_best:
            if earlier_choice:  # The setting has gone back to "latest".
                self._store.promote(attempts[0].owner, attempts[0].folder)
                del choices[submitter]
            return
        if any(isinstance(self._failures.get(rival.work), Postponed) for rival in attempts):
            self.postponed.append(submitter)
            return

        points = {rival: self._points(submitter, rival) for rival in self._compared(attempts)}
        best = max(points, key=lambda rival: points[rival])  # Of equals, that is the first.
        winner = self._settled_on(submitter, earlier_choice) or best
        is_accepted = bool(
            earlier_choice and earlier_choice.is_accepted and earlier_choice.attempt == winner.key
        )
        chosen = Chosen(winner.key, is_accepted=is_accepted)
        failed = [rival for rival in points if rival.work in self._failures and rival != winner]
        # A marked attempt may have dropped out of the last five, and so have no points here.
        is_outdone = points[best] > self._points(submitter, winner)
        was_declined = is_accepted and best.receipt.rank <= winner.receipt.rank
        if failed:
            cause = self._failures[failed[0].work]
            doubt = f"The grader itself failed on another attempt, which may be better: {cause}."
            chosen = replace(chosen, passed_over=failed[0].key, doubt=doubt)
        elif is_outdone and not was_declined:
            doubt = f"Another attempt would earn more, {points[best]:g} automatic points, but this one stays."
            chosen = replace(chosen, passed_over=best.key, doubt=doubt)

        self._store.promote(winner.owner, winner.folder)
        for author in authors:
            choices.pop(author, None)
        choices[winner.owner] = replace(chosen, basis=self._class_list.basis_of_choice(submitter))

    def _settled_on(self, submitter: str, chosen: Chosen | None) -> Rival | None:
        """Find the attempt that must stay: one that staff have marked, accepted, or put there by hand."""
        rivals = rivals_of(self._course, self._assignment, [submitter])
        present = next(rival for rival in rivals if rival.folder == self._store.current(submitter))
        if not present.receipt.source:
            return present
        if not (self._class_list.states[submitter].has_marks_by_hand or (chosen and chosen.is_accepted)):
            return None
        return next(
            (rival for rival in (present, *rivals) if chosen and rival.key == chosen.attempt), present
        )

    def _points(self, submitter: str, rival: Rival) -> float:
        """Work out an attempt's automatic points after its late penalty. Without a result they are -1."""
        result = self._cache.results.get(rival.work)
        if not result:
            return -1.0
        handed_in = HandedIn(
            self._class_list.people[submitter], self._assignment, rival.arrival, "", rival.work
        )
        deadline = self._class_list.deadline_at(submitter, rival.arrival.when)
        return combine(self._course, handed_in, result, StudentState(), deadline, rubrics={}).score or 0.0

    @cached_property
    def _store(self) -> AttemptStore:
        return AttemptStore(self._course, self._assignment)


def _points_alone(result: Result) -> Result:
    """Cut a result down to each question's points. It then holds nothing of the student's."""
    questions = []
    for question in result.questions:
        part = Part(question.grade_id, "", question.points, question.earned, Verdict.PASSED)
        questions.append(QuestionResult(question.key, question.notebook, question.grade_id, (part,)))
    return Result(result.max_score, tuple(questions))
