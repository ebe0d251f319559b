"""Running a job in the checker: each notebook, and then again for the tests that must run beside its code."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.analysis.imports import imports, module_of
from autograder.engine.apart.workspace import Workspace
from autograder.engine.job import Environment, Job, Outcome, protection_gap
from autograder.engine.notebook_run import NotebookRun
from autograder.engine.session import Session
from autograder.errors import UserError
from autograder.model import PlanNotebook, Result, code_in
from autograder.notes import Note, listed
from autograder.runtime.launch import Launcher
from autograder.runtime.process import Budget, Setup


def execute(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    """Of two readings the better counts, and a person is told, so that hedging gains nothing unseen."""
    first, other = _execute(job, workspace, launcher), job.submission.other_reading
    if other is None:
        return first
    second = replace(_execute(replace(job, submission=other), workspace, launcher), reading=other)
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


def _execute(job: Job, workspace: Workspace, launcher: Launcher) -> Outcome:
    environment, plan, limits = workspace.environment, job.plan, job.plan.limits
    reason = f"was not run to its end: the notebook had used up its {limits.submission_seconds:g} s"
    overall = Budget(limits.submission_seconds, reason, doubtful=True)
    second_overall, files, runs = replace(overall), _starting_files(job, environment), []

    def start(
        notebook: PlanNotebook, files: dict[str, bytes], secrets: Iterable[str], budget: Budget
    ) -> Session:
        code, edited = code_in(job.submission.notebooks[notebook.name]), {*map(module_of, plan.editable)}
        preload = [module for module in environment.preload if imports(code, module) and module not in edited]
        files = files | {name: environment.staff_files[name] for name in secrets}
        session = Session(launcher, Setup(files, preload, limits, job.seed, environment.sandbox), budget)
        if environment.require_sandbox and (gap := protection_gap(session.protection)):
            session.close()
            raise UserError(f"{gap} Grade on Linux 6.12 or later, or leave out --require-sandbox.")
        return session

    for notebook in plan.notebooks:
        before, carry_over = dict(files), files if notebook is not plan.notebooks[-1] else None
        session = start(notebook, before, () if plan.separate else environment.staff_files, overall)
        runs.append(run := NotebookRun(job, notebook, session))
        try:
            run.run(
                workspace.checker(job, notebook, session) if plan.separate else None, carry_over is not None
            )
        finally:
            session.close(carry_over)
        if plan.separate and any(cell.beside for cell in notebook.cells):
            session = start(notebook, before, notebook.needed("staff file"), second_overall)
            try:
                run.run_beside(session)
            finally:
                session.close()

    questions = tuple(question for run in runs for question in run.questions())
    notes = dict.fromkeys([*job.submission.notes, *(note for run in runs for note in run.notes)])
    result = Result(plan.max_score, questions, tuple(notes), runs[0].protection if runs else ())
    needs = {(run.notebook.name, test): needs for run in runs for test, needs in run.needs.items()}
    return Outcome(result, {run.notebook.name: run.outputs() for run in runs}, needs if job.learning else {})


def _starting_files(job: Job, environment: Environment) -> dict[str, bytes]:
    edited = {name: data for name, data in job.submission.files.items() if name in job.plan.editable}
    files = {**job.submission.files, **environment.handout, **edited}
    texts = [cell.source for cell in job.submission.cells] + [cell.source for cell in job.plan.cells]
    inside = tuple(f"{package}/" for package in environment.packages)
    if any(name.endswith(".py") and not name.startswith(inside) for name in files):
        return files  # another module may import them
    unused = tuple(prefix for prefix in inside if not any(prefix[:-1] in text for text in texts))
    return {name: data for name, data in files.items() if not name.startswith(unused)}
