"""Running a job in the checker: its notebooks in turn, in each reading of them."""

import functools
import json
import sys
from dataclasses import replace

from autograder.analysis.names import identifiers
from autograder.checker.blame import FULL_DISK
from autograder.checker.carrying import carry_forward
from autograder.checker.isolated.workspace import Workspace
from autograder.checker.job import Environment, Job, Outcome
from autograder.checker.runner import Runner
from autograder.model import PlanNotebook, Result, Submission, code_in, has_lost
from autograder.notes import SLOW, Audience, Note, Notes, listed
from autograder.sandbox.host import HostMonitor, HostProblem, RetryableError
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import MB

_NO_ROOM = MB  # free, or less
_KEPT_FILES_BYTES = 10 * MB
_POOLS = {"multiprocessing", "ProcessPoolExecutor"}
_SENDS_SIGNALS = {"kill", "killpg", "pthread_kill", "raise_signal", "pkill", "terminate"}


def execute(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Of two readings the better counts, and a person is told, so that hedging gains nothing unseen."""
    first, other = _undisturbed(job, workspace, launcher), job.submission.other_alignment
    only_moves_tests = job.submission.only_moves_withheld_tests
    if other is None or (only_moves_tests and not has_lost(first.result.questions)):
        return first
    second = replace(_undisturbed(replace(job, submission=other), workspace, launcher), reading=other)
    kept, dropped = sorted((first, second), key=lambda outcome: -outcome.result.earned)
    pairs = list(zip(kept.result.questions, dropped.result.questions, strict=True))
    if not (differing := [one.key for one, rival in pairs if one.earned != rival.earned]):
        return first
    if only_moves_tests and all(one.earned >= rival.earned for one, rival in pairs):
        return kept  # nobody hedges against a test that they cannot see
    text = (
        f"This notebook can be read in two ways, which differ on {listed(differing)}. Their tests come to "
        f"{kept.result.earned:g} and {dropped.result.earned:g} points, and the better reading counts."
    )
    notes = (Note("two_readings", text, needs_person=True), *kept.result.notes)
    return replace(kept, result=replace(kept.result, notes=notes))


def _undisturbed(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Raises Disturbed if points were lost while the machine was in trouble."""
    outcome = _run_notebooks(job, workspace, launcher, machine := HostMonitor())
    result, troubles = outcome.result, machine.troubles
    met_full_disk = any(note.code == FULL_DISK for note in result.notes)
    if machine.least_free_bytes <= (job.plan.limits.disk_mb * MB if met_full_disk else _NO_ROOM):
        troubles.add(HostProblem.FULL_DISK)
    if job.is_last_try:
        troubles.discard(HostProblem.PAUSE)  # which was not charged
        if _names_in(job) & _SENDS_SIGNALS:
            troubles.discard(HostProblem.SIGNAL)  # it comes each time, so the code sends it
    if troubles and has_lost(result.questions):
        raise RetryableError(next(trouble for trouble in HostProblem if trouble in troubles).value)
    return outcome


def _names_in(job: Job) -> set[str]:
    return identifiers(code_in(job.submission.cells))


def _run_notebooks(job: Job, workspace: Workspace, launcher: Launcher, machine: HostMonitor) -> Outcome:
    plan, starting = job.plan, _starting_files(job, workspace.environment)
    runner, rerunner = (Runner(workspace, launcher, machine, plan.limits) for _ in range(2))
    notes, runs, questions, slow = Notes(job.submission.notes), [], [], []
    written: dict[str, bytes] = {}
    for notebook in plan.notebooks:
        files = starting | written
        runs.append(run := runner.run(job, notebook, files))
        written |= runner.left
        notes += run.notes
        results = list(run.questions())
        if plan.carry_forward and not job.learning:
            results = carry_forward(job, run, functools.partial(rerunner.rerun, files), notes)
        questions += results
        slow += [question.key for question in results if run.lost_to_the_clock(question)]

    notes += [_slow_note(slow)] if slow else []
    if has_lost(questions):
        notes += job.submission.notes_if_points_lost
    if sys.platform != "linux" and has_lost(questions) and _names_in(job) & _POOLS:
        text = "This work uses a process pool, which on this system cannot run a notebook's functions."
        notes.flag_for_review("no_pools", text, advice="Grade it on Linux.")
    protection = runs[0].protection if runs else ()
    result = Result(plan.max_score, tuple(questions), tuple(dict.fromkeys(notes)), protection)
    needs = {(run.notebook.name, test): needs for run in runs for test, needs in run.needs.items()}
    outputs = {run.notebook.name: run.outputs() for run in runs}
    drew_random = runner.drew_random or rerunner.drew_random
    return Outcome(result, outputs, needs if job.learning else {}, None, _smallest(written), drew_random)


def _slow_note(questions: list[str]) -> Note:
    text = f"Only the time limit cost points on {listed(questions)}. The code may be right, but slow."
    return Note(
        SLOW, text, Audience.STAFF, advice="To allow more, raise `seconds` under [limits], or mark it."
    )


def _smallest(files: dict[str, bytes]) -> dict[str, bytes]:
    kept, room = {}, _KEPT_FILES_BYTES
    for name, data in sorted(files.items(), key=lambda file: len(file[1])):
        room -= max(len(data), 4096)
        if room >= 0:
            kept[name] = data
    return kept


def _starting_files(job: Job, environment: Environment) -> dict[str, bytes]:
    edited = {name: data for name, data in job.submission.files.items() if name in job.plan.editable}
    files = {**job.submission.files, **environment.handout, **edited}
    texts = [cell.source for cell in job.submission.cells] + [cell.source for cell in job.plan.cells]
    if "ipynb" in code_in([*job.submission.cells, *job.plan.cells]):
        files |= {f"{nb.name}.ipynb": _as_file(nb, job.submission) for nb in job.plan.notebooks}
    inside = tuple(f"{package}/" for package in environment.packages)
    if any(name.endswith(".py") and not name.startswith(inside) for name in files):
        return files  # another module may import them
    unused = tuple(prefix for prefix in inside if not any(prefix[:-1] in text for text in texts))
    return {name: data for name, data in files.items() if not name.startswith(unused)}


def _as_file(notebook: PlanNotebook, submission: Submission) -> bytes:
    """For a test that reads the notebook, or a notebook that runs another. It holds no hidden test."""
    cells: list[dict[str, object]] = [
        {
            "cell_type": cell.cell_type,
            "source": cell.to_run,
            "metadata": {} if cell.plan_index is None else notebook.cells[cell.plan_index].metadata,
            **({"outputs": [], "execution_count": None} if cell.cell_type == "code" else {}),
        }
        for cell in submission.notebooks[notebook.name]
    ]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 4, "metadata": notebook.metadata, "cells": cells}
    ).encode()
