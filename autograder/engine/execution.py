"""Running a job in the checker: each notebook, and then again for the tests that must run beside its code."""

import contextlib
import json
from collections.abc import Iterable
from dataclasses import replace

from autograder.analysis.imports import imports, module_of
from autograder.analysis.names import identifiers
from autograder.engine.apart.workspace import Workspace
from autograder.engine.blame import FULL_DISK
from autograder.engine.job import Environment, Job, Outcome, protection_gap
from autograder.engine.notebook_run import NotebookRun
from autograder.engine.session import Session
from autograder.errors import UserError
from autograder.model import PlanNotebook, Result, Submission, code_in
from autograder.notes import SLOW, Audience, Note, listed
from autograder.runtime.launch import Launcher
from autograder.runtime.limits import MB
from autograder.runtime.machine import Disturbed, Machine, Trouble
from autograder.runtime.process import Budget, Setup

_NO_ROOM = MB  # free, or less
_KEPT_FILES_BYTES = 10 * MB
_SENDS_SIGNALS = {"kill", "killpg", "pthread_kill", "raise_signal", "pkill", "terminate"}


def execute(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Of two readings the better counts, and a person is told, so that hedging gains nothing unseen."""
    first, other = _undisturbed(job, workspace, launcher), job.submission.other_reading
    if other is None:
        return first
    second = replace(_undisturbed(replace(job, submission=other), workspace, launcher), reading=other)
    kept, dropped = sorted((first, second), key=lambda outcome: -outcome.result.earned)
    pairs = zip(kept.result.questions, dropped.result.questions, strict=True)
    if not (differing := [one.key for one, rival in pairs if one.earned != rival.earned]):
        return first
    text = (
        f"This notebook can be read in two ways, which differ on {listed(differing)}. Their tests come to "
        f"{kept.result.earned:g} and {dropped.result.earned:g} points, and the better reading counts."
    )
    notes = (Note("two_readings", text, needs_person=True), *kept.result.notes)
    return replace(kept, result=replace(kept.result, notes=notes))


def _undisturbed(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Raises Disturbed if points were lost while the machine was in trouble."""
    outcome = _run_notebooks(job, workspace, launcher, machine := Machine())
    result, troubles = outcome.result, machine.troubles
    met_full_disk = any(note.code == FULL_DISK for note in result.notes)
    if machine.least_free_bytes <= (job.plan.limits.disk_mb * MB if met_full_disk else _NO_ROOM):
        troubles.add(Trouble.FULL_DISK)
    if job.is_last_try:
        troubles.discard(Trouble.PAUSE)  # which was not charged
        if identifiers(code_in(job.submission.cells)) & _SENDS_SIGNALS:
            troubles.discard(Trouble.SIGNAL)  # it comes each time, so the code sends it
    if troubles and any(question.failed and not question.blank for question in result.questions):
        raise Disturbed(next(trouble for trouble in Trouble if trouble in troubles).value)
    return outcome


def _run_notebooks(job: Job, workspace: Workspace, launcher: Launcher, machine: Machine) -> Outcome:
    environment, plan, limits = workspace.environment, job.plan, job.plan.limits
    reason = f"was not run to its end: the notebook had used up its {limits.submission_seconds:g} s"
    overall = Budget(limits.submission_seconds, reason, doubtful=True)
    second_overall, starting, runs = replace(overall), _starting_files(job, environment), []
    modules = (name for name in (*environment.handout, *environment.staff_files) if name.endswith(".py"))
    helpers = [name for name in modules if name not in plan.editable]
    written: dict[str, bytes] = {}

    def start(
        notebook: PlanNotebook, files: dict[str, bytes], secrets: Iterable[str], budget: Budget
    ) -> Session:
        code, edited = code_in(job.submission.notebooks[notebook.name]), {*map(module_of, plan.editable)}
        preload = [module for module in environment.preload if imports(code, module) and module not in edited]
        files = files | {name: environment.staff_files[name] for name in secrets}
        setup = Setup(files, preload, limits, job.seed, environment.sandbox, helpers)
        session = Session(launcher, setup, budget, machine)
        if environment.require_sandbox and (gap := protection_gap(session.protection)):
            session.close()
            raise UserError(f"{gap} Grade on Linux 6.12 or later, or leave out --require-sandbox.")
        return session

    for notebook in plan.notebooks:
        files = starting | written
        session = start(notebook, files, () if plan.separate else environment.staff_files, overall)
        runs.append(run := NotebookRun(job, notebook, session))
        with contextlib.closing(session):
            checker = workspace.checker(job, notebook, session) if plan.separate else None
            run.run(checker, passes_files_on=notebook is not plan.notebooks[-1])
        written |= session.process.left
        if plan.separate and any(cell.beside for cell in notebook.cells):
            session = start(notebook, files, notebook.needed("staff file"), second_overall)
            with contextlib.closing(session):
                run.run_beside(session)

    questions = tuple(question for run in runs for question in run.questions())
    notes = dict.fromkeys([*job.submission.notes, *(note for run in runs for note in run.notes)])
    slow = [key for run in runs for key in run.lost_to_the_clock()]
    notes |= {_slow_note(slow): None} if slow else {}
    result = Result(plan.max_score, questions, tuple(notes), runs[0].protection if runs else ())
    needs = {(run.notebook.name, test): needs for run in runs for test, needs in run.needs.items()}
    outputs = {run.notebook.name: run.outputs() for run in runs}
    return Outcome(result, outputs, needs if job.learning else {}, files=_smallest(written))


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
