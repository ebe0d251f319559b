"""What the tests give each of a student's last attempts. It is cached, so a rerun runs none again."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from autograder.backends.backend import Backend, CheckerDied
from autograder.checker.job import Job, job_for
from autograder.errors import Unreadable, UserError
from autograder.files import has_any_changed, write_atomically
from autograder.formats import read_json, to_json
from autograder.grading.class_list import ClassList
from autograder.grading.rivals import Rival
from autograder.lms.choices import ATTEMPTS_COMPARED
from autograder.model import Part, Plan, QuestionResult, Result, Verdict

_CACHE_FORMAT = 1


@dataclass
class _Cache:
    """What the tests gave each attempt under one `setup_digest`. None stands for work that cannot be read."""

    setup: str = ""
    results: dict[str, Result | None] = field(default_factory=dict)  # by the digest of the work
    shared_files: dict[str, str] = field(default_factory=dict)  # from `digests_of_files`


class RivalResults:
    """The results of the attempts that one run of `grade` compares."""

    def __init__(
        self,
        class_list: ClassList,
        setup: str,
        timeout: float | None,
        force: bool,
        open_backend: Callable[[], Backend],
    ) -> None:
        """`setup` is the run's `setup_digest`, and `timeout` and `force` are its options."""
        self.failures: dict[str, CheckerDied] = {}  # by the digest of the work
        self._class_list = class_list
        self._course = class_list.course
        self._assignment = class_list.assignment
        self._limits = self._course.limits(timeout)
        self._open_backend = open_backend
        self._cache_path = self._course.cache_path / "attempts" / f"{self._assignment}.json"
        self._cache = _Cache(setup)
        self._tests_are_sound = True
        with contextlib.suppress(OSError, UserError):
            stored = read_json(_Cache, self._cache_path, _CACHE_FORMAT, advice="")
            if stored.setup == setup and not force and not has_any_changed(stored.shared_files):
                self._cache = stored

    def of(self, rival: Rival) -> Result | None:
        """Return an attempt's points for each question, if it has been run and could be read."""
        return self._cache.results.get(rival.work)

    def run_tests(self, rivals: list[list[Rival]]) -> None:
        """Get the results of those that are `compared` in each list of attempts."""
        works = (rival.work for attempts in rivals for rival in self.compared(attempts))
        if all(work in self._cache.results for work in works):
            return
        from autograder.grading.shared_data import digests_of_files  # A rerun is spared the import.

        try:
            with self._open_backend() as backend:
                plan = self._working_plan(backend)
                self._cache.shared_files = digests_of_files(plan)
                for work, _, outcome in backend.outcomes(self._jobs(plan, rivals)):
                    if isinstance(outcome, CheckerDied):
                        self.failures[work] = outcome
                    else:
                        self._cache.results[work] = _points_alone(outcome.result)
        finally:
            if self._tests_are_sound:
                self._course.make_cache()
                write_atomically(self._cache_path, to_json(self._cache, format=_CACHE_FORMAT), private=True)

    def _working_plan(self, backend: Backend) -> Plan:
        """The cached plan if the reference still passes on it, or else that of a new trial."""
        from autograder.grading.trials import reference_passes, try_and_cache

        if cached_plan := self._class_list.tried_plan:
            plan = replace(cached_plan, limits=self._limits)
            if reference_passes(backend, plan):
                return plan
        trials = try_and_cache(backend, self._class_list, self._limits)
        self._tests_are_sound = not trials.broken_tests()  # The machine may be at fault, and be mended.
        return trials.plan

    def _jobs(self, plan: Plan, rivals: list[list[Rival]]) -> Iterator[tuple[str, Job]]:
        from autograder.intake.submission import read_submission

        label = f"Comparing attempts at {self._assignment}"
        started: set[str] = set()
        for done, attempts in enumerate(rivals):
            self._class_list.listener.progress(label, done, len(rivals))
            for rival in self.compared(attempts):
                if rival.work in self._cache.results or rival.work in started:
                    continue
                try:
                    submission = read_submission(plan, rival.folder)
                except Unreadable:
                    self._cache.results[rival.work] = None
                except Exception as error:
                    self.failures[rival.work] = CheckerDied(repr(error))
                else:
                    started.add(rival.work)
                    yield rival.work, job_for(plan, submission)
        self._class_list.listener.progress(label, len(rivals), len(rivals))

    def compared(self, attempts: list[Rival]) -> Iterator[Rival]:
        """Yield the latest attempts, until enough have come that are not known to be unreadable."""
        counted: set[str] = set()
        for rival in attempts:
            if len(counted) == ATTEMPTS_COMPARED:
                return
            yield rival
            is_unreadable = rival.work in self._cache.results and self._cache.results[rival.work] is None
            if not is_unreadable:
                counted.add(rival.key)


def _points_alone(result: Result) -> Result:
    """Cut a result down to each question's points. It then holds nothing of the student's."""
    questions = []
    for question in result.questions:
        part = Part(question.grade_id, "", question.points, question.earned, Verdict.PASSED)
        questions.append(QuestionResult(question.key, question.notebook, question.grade_id, (part,)))
    return Result(result.max_score, tuple(questions))
