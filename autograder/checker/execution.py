"""Running one job in the checker: its notebooks in turn, and again if they can be aligned in two ways."""

import functools
import json
import sys
from dataclasses import replace

from autograder.analysis.names import identifiers
from autograder.checker.blame import FULL_DISK
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Environment, Job, Outcome
from autograder.checker.notebook_grader import NotebookGrader
from autograder.checker.notebook_run import NotebookRun
from autograder.checker.notebook_runner import NotebookRunner
from autograder.model import PlanNotebook, QuestionResult, Result, Submission, code_in, has_lost
from autograder.notes import SLOW, Audience, Note, Notes, listed
from autograder.sandbox.host import HostMonitor, HostProblem, RetryableError, first_of
from autograder.sandbox.launch import Launcher, SetupLauncher
from autograder.sandbox.limits import MB

_FULL_DISK_BYTES = MB  # a disk with no more than this free counts as full
_MAX_KEPT_FILES_BYTES = 10 * MB
_MIN_FILE_BYTES = 4096  # what even an empty file counts as
_POOLS = {"multiprocessing", "ProcessPoolExecutor"}
_SENDS_SIGNALS = {"kill", "killpg", "pthread_kill", "raise_signal", "pkill"}


def execute(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Grade a job. Raises RetryableError if points were lost while the machine was in trouble.

    Of two alignments the better counts, and a person is told, so that hedging gains nothing unseen.
    """
    first = _run_on_healthy_host(job, workspace, launcher)
    other_alignment = job.submission.other_alignment
    only_moves_tests = job.submission.only_moves_withheld_tests
    if other_alignment is None or (only_moves_tests and not has_lost(first.result.questions)):
        return first

    second = _run_on_healthy_host(replace(job, submission=other_alignment), workspace, launcher)
    second = replace(second, other_alignment=other_alignment)
    better, worse = (second, first) if second.result.earned > first.result.earned else (first, second)
    pairs = list(zip(better.result.questions, worse.result.questions, strict=True))
    differing = [question.key for question, rival in pairs if question.earned != rival.earned]
    if not differing:
        return first
    if only_moves_tests and all(question.earned >= rival.earned for question, rival in pairs):
        return better  # nobody hedges against a test that they cannot see
    text = (
        f"This notebook can be read in two ways, which differ on {listed(differing)}. Their tests come to "
        f"{better.result.earned:g} and {worse.result.earned:g} points, and the better reading counts."
    )
    notes = (Note("two_readings", text, needs_person=True), *better.result.notes)
    return replace(better, result=replace(better.result, notes=notes))


def share_setup(job: Job, workspace: Workspace, launcher: SetupLauncher) -> None:
    """Run a job's leading setup cells for the rest of its class. See `shared_setup`."""
    runner = NotebookRunner(workspace, launcher, HostMonitor(), job.plan.limits)
    runner.share_setup(job, _starting_files(job, workspace.environment))


def _run_on_healthy_host(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Run one alignment. Raises RetryableError if the machine may be to blame for lost points."""
    host = HostMonitor()
    outcome = _run_notebooks(job, workspace, launcher, host)
    problems = host.problems
    # Code that met a full disk may have filled it itself, but only if it had less room than its limit.
    met_full_disk = any(note.code == FULL_DISK for note in outcome.result.notes)
    room_needed = job.plan.limits.disk_mb * MB if met_full_disk else _FULL_DISK_BYTES
    if host.least_free_bytes <= room_needed:
        problems.add(HostProblem.FULL_DISK)
    if job.is_last_try:
        problems.discard(HostProblem.PAUSE)  # which was not charged
        if _identifiers_in(job) & _SENDS_SIGNALS:
            problems.discard(HostProblem.SIGNAL)  # it comes each time, so the code sends it
    if problems and has_lost(outcome.result.questions):
        raise RetryableError(first_of(problems).value)
    return outcome


def _run_notebooks(job: Job, workspace: Workspace, launcher: Launcher, host: HostMonitor) -> Outcome:
    """Run the notebooks in turn. Each finds the files that the earlier ones wrote."""
    plan = job.plan
    starting_files = _starting_files(job, workspace.environment)
    grader = NotebookGrader(functools.partial(NotebookRunner, workspace, launcher, host, plan.limits))
    notes = Notes(job.submission.notes)
    runs: list[NotebookRun] = []
    questions: list[QuestionResult] = []
    slow_questions: list[str] = []
    written_files: dict[str, bytes] = {}
    for notebook in plan.notebooks:
        graded = grader.grade(job, notebook, starting_files | written_files)
        runs.append(graded.first)
        written_files |= grader.first_runner.written_files
        notes += graded.notes
        questions += graded.results.values()
        slow_questions += [
            key for key, result in graded.results.items() if graded.first.lost_only_to_time(result)
        ]

    if slow_questions:
        notes.append(_slow_note(slow_questions))
    if any(question.lost_points for question in questions):  # even a blank one, which may have been misread
        notes += job.submission.notes_if_points_lost
    if sys.platform != "linux" and has_lost(questions) and _identifiers_in(job) & _POOLS:
        text = "This work uses a process pool, which on this system cannot run a notebook's functions."
        notes.flag_for_review("no_pools", text, advice="Grade it on Linux.")
    protection = runs[0].protection if runs else ()
    return Outcome(
        Result(plan.max_score, tuple(questions), tuple(dict.fromkeys(notes)), protection),
        outputs={run.notebook.name: run.outputs() for run in runs},
        profiles={(run.notebook.name, test): found for run in runs for test, found in run.profiles.items()},
        files=_smallest_files(written_files),
        drew_random=grader.drew_random,
        second_opinions=tuple(grader.second_opinions),
        advice=_fixed_advice(runs) if job.is_interim else {},
    )


def _fixed_advice(runs: list[NotebookRun]) -> dict[tuple[str, str], str]:
    return {(run.notebook.name, test): text for run in runs for test, text in run.fixed_advice().items()}


def _identifiers_in(job: Job) -> set[str]:
    return identifiers(code_in(job.submission.cells))


def _slow_note(questions: list[str]) -> Note:
    text = f"Only the time limit cost points on {listed(questions)}. The code may be right, but slow."
    advice = "To allow more, raise `seconds` under [limits], or mark it."
    return Note(SLOW, text, Audience.STAFF, advice=advice)


def _smallest_files(files: dict[str, bytes]) -> dict[str, bytes]:
    """As many of the files as are worth keeping for markers, the smallest first."""
    kept = {}
    room = _MAX_KEPT_FILES_BYTES
    for name in sorted(files, key=lambda name: len(files[name])):
        room -= max(len(files[name]), _MIN_FILE_BYTES)
        if room >= 0:
            kept[name] = files[name]
    return kept


def _starting_files(job: Job, environment: Environment) -> dict[str, bytes]:
    """What the student's scratch folder holds at first: their own files, under the hand-out's."""
    edited = {name: data for name, data in job.submission.files.items() if name in job.plan.editable}
    files = {**job.submission.files, **environment.handout, **edited}
    # These two searches go by text, since a name may stand in a string, a magic or code that does not parse.
    if "ipynb" in code_in([*job.submission.cells, *job.plan.cells]):
        for notebook in job.plan.notebooks:
            files[f"{notebook.name}.ipynb"] = _notebook_file(notebook, job.submission)
    package_folders = tuple(f"{package}/" for package in environment.packages)
    if any(name.endswith(".py") and not name.startswith(package_folders) for name in files):
        return files  # another module may import the packages
    sources = [cell.source for cell in job.submission.cells] + [cell.source for cell in job.plan.cells]
    unused = [package for package in environment.packages if not any(package in source for source in sources)]
    unused_folders = tuple(f"{package}/" for package in unused)
    return {name: data for name, data in files.items() if not name.startswith(unused_folders)}


def _notebook_file(notebook: PlanNotebook, submission: Submission) -> bytes:
    """The student's notebook, for a test that reads it or a notebook that runs it. It has no hidden test."""
    cells = []
    for cell in submission.notebooks[notebook.name]:
        metadata = {} if cell.plan_index is None else notebook.cells[cell.plan_index].metadata
        entry: dict[str, object] = {"cell_type": cell.cell_type, "source": cell.to_run, "metadata": metadata}
        if cell.cell_type == "code":
            entry |= {"outputs": [], "execution_count": None}
        cells.append(entry)
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": notebook.metadata, "cells": cells}
    return json.dumps(document).encode()
