"""All the runs that one notebook needs for its scores, and which of their results count.

Most notebooks run once. Three things can lead to another run, and only the first can add points:

    carrying        a wrong answer relies on an earlier wrong one
    second_opinion  an isolated test was not plainly exact
    edited_setup    the student has changed a value in an unlocked setup cell
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from autograder.checker.carrying import Carrying
from autograder.checker.edited_setup import without_edits
from autograder.checker.job import Job
from autograder.checker.notebook_run import NotebookRun
from autograder.checker.notebook_runner import NotebookRunner
from autograder.checker.repeated_hints import with_each_hint_once
from autograder.checker.second_opinion import Opinion, inexact_tests
from autograder.model import Part, PlanNotebook, QuestionResult
from autograder.notes import SECOND_OPINION, Audience, Notes


@dataclass
class GradedNotebook:
    """A notebook's results, and the runs behind them."""

    first: NotebookRun  # whose outputs show
    results: dict[str, QuestionResult]  # that count, by question
    notes: Notes
    carried: NotebookRun | None = None
    tested_again: set[str] = field(default_factory=set)  # the ids of the tests that `carried` is about
    from_carried: set[str] = field(default_factory=set)  # those of them whose results there count

    @property
    def parts(self) -> dict[str, Part]:
        """The parts that count, by their ids."""
        return {part.grade_id: part for result in self.results.values() for part in result.parts}


class NotebookGrader:
    """Grades a submission's notebooks. Each kind of run has time of its own, for all of them together."""

    def __init__(self, new_runner: Callable[[], NotebookRunner]) -> None:
        self.second_opinions: list[str] = []  # the tests that have needed one
        self.first_runner = new_runner()
        self._carrying_runner = new_runner()
        self._unedited_runner = new_runner()

    @property
    def drew_random(self) -> bool:
        """Whether any run that gives points has used random numbers, or may have."""
        return self.first_runner.drew_random or self._carrying_runner.drew_random

    def grade(self, job: Job, notebook: PlanNotebook, files: dict[str, bytes]) -> GradedNotebook:
        """Grade a notebook in a folder with these files."""
        first = self.first_runner.run(job, notebook, files)
        graded = _with_carrying(first, files, self._carrying_runner)
        if job.is_recording:
            self._try_in_one_process(first, files)
        elif not (job.is_public or job.is_interim):
            self._ask_second_opinions(graded, files)
            self._try_without_edits(graded, files)
        for key, result in graded.results.items():
            graded.results[key] = with_each_hint_once(result, first.wording)
        return graded

    def _try_in_one_process(self, run: NotebookRun, files: dict[str, bytes]) -> None:
        """In a trial, find the tests that the reference passes only when isolated."""
        passed = [index for index, test_run in run.test_runs.items() if not test_run.failure]
        for opinion in self.first_runner.second_opinions(run, passed, files):
            if opinion.score != run.part(opinion.grade_id).score:
                profile = run.profiles[opinion.grade_id]
                run.profiles[opinion.grade_id] = replace(profile, fails_in_one_process=True)

    def _ask_second_opinions(self, graded: GradedNotebook, files: dict[str, bytes]) -> None:
        """Ask for a review of each test that one process scores otherwise."""
        parts = graded.parts
        # Each run, with the tests whose results there count, and those for which the other run's do.
        runs = [(self.first_runner, graded.first, set(parts) - graded.from_carried, graded.from_carried)]
        if graded.carried:
            no_better = graded.tested_again - graded.from_carried
            runs.append((self._carrying_runner, graded.carried, graded.from_carried, no_better))
        for runner, run, counted, uncounted in runs:
            # A result that does not count matters only if one process raises it above the one that does.
            may_rise = {test for test in uncounted if parts[test].score != parts[test].points}
            for opinion in runner.second_opinions(run, inexact_tests(run, counted | may_rise), files):
                self.second_opinions.append(opinion.grade_id)
                part = parts[opinion.grade_id]
                if opinion.grade_id in counted or _may_be_higher(opinion, part):
                    _add_review(graded.notes, opinion, part)

    def _try_without_edits(self, graded: GradedNotebook, files: dict[str, bytes]) -> None:
        """Ask for a review of each test that earns its points only through an edit to a setup cell."""
        job = graded.first.job
        notebook = graded.first.notebook
        cells = without_edits(graded.first.cells, notebook)
        if cells == graded.first.cells or not any(result.earned for result in graded.results.values()):
            return
        job = replace(job, submission=replace(job.submission, notebooks={notebook.name: cells}))
        first = self._unedited_runner.run(job, notebook, files, wants_outputs=False)
        unedited = _with_carrying(first, files, self._unedited_runner).parts
        for grade_id, part in graded.parts.items():
            score = unedited[grade_id].score
            if part.score is None or score is None or score >= part.score:
                continue
            graded.notes.flag_for_review(
                "edited_setup",
                f"{grade_id} earned {part.score:g} only through the student's edit to a setup cell.",
                audience=Audience.STAFF,
                advice=f"With that cell's values as they were handed out, it earns {score:g}.",
                subject=grade_id,
                other_score=score,
            )


def _with_carrying(first: NotebookRun, files: dict[str, bytes], runner: NotebookRunner) -> GradedNotebook:
    """A first run's results, and the better ones of a run that carries forward, if one is called for."""
    graded = GradedNotebook(first, {result.key: result for result in first.questions()}, Notes(first.notes))
    if first.job.is_recording or not first.job.plan.carry_forward:
        return graded
    carrying = Carrying(first)
    if not carrying.dependencies:
        return graded
    job, carrier = carrying.job_and_carrier()
    graded.carried = runner.run(job, carrier.notebook, files, carrier, wants_outputs=False)
    better = carrying.better_results(graded.carried, carrier, graded.notes)
    graded.results |= better
    graded.tested_again = carrying.tests
    graded.from_carried = carrying.tests & {
        part.grade_id for result in better.values() for part in result.parts
    }
    return graded


def _may_be_higher(opinion: Opinion, part: Part) -> bool:
    return opinion.score is None or opinion.score > (part.score or 0.0)


def _add_review(notes: Notes, opinion: Opinion, part: Part) -> None:
    note = opinion.note_against(part.score or 0.0, part.points)
    if note and not notes.has(SECOND_OPINION, part.grade_id):
        notes.append(note)
