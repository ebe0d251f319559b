"""Finding, in the trial, which files elsewhere on the machine the staff's code reads.

A confined cell would fail at its first such file, and never show its second. So a *survey* runs the reference
with leave to read anything, though not to write, and records what is opened:

    DATA = Path("/srv/data")                   # a setup cell, which students were given
    sales = pd.read_csv(DATA / "sales.csv")    # so their code may read this file, and no other there

    assert total == int(open("/srv/keys/total.txt").read())    # a test, so only tests may read this one

A third kind of survey has no such leave. It records which files in the folders of `shared_data` the reference
and the tests use, so that a change to one regrades the class. No student's code ever runs in a survey.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.analysis.paths import written_paths
from autograder.checker.file_access import FileAccess, is_graders_doing, paths_in_staff_code
from autograder.checker.job import Job, Outcome
from autograder.checker.session import Session
from autograder.kernel.error_report import Author
from autograder.model import PlanCell, PlanNotebook, Result, Role
from autograder.sandbox.audit.rules import PathSet
from autograder.sandbox.control import OpenedFiles, WatchFiles
from autograder.sandbox.host import HostMonitor, RetryableError, first_of
from autograder.sandbox.inotify import OpenWatch
from autograder.sandbox.opened_files import recording
from autograder.sandbox.process import Budget, ProcessSetup, Stopped
from autograder.sandbox.shared_data import Hidden, rules_for_opened


def paths_in_setup(cell: PlanCell) -> list[str]:
    """The absolute paths that are written in a cell as students get it, if it is a setup cell that runs."""
    is_setup = cell.role is Role.GIVEN and cell.cell_type == "code" and not cell.is_skipped
    return written_paths(cell.released) if is_setup else []


def survey_setup(job: Job, access: FileAccess) -> Outcome:
    """Run the reference, and return an outcome that has only what its setup cells opened.

    Hidden tests are left out, so that a file which one loads through a setup cell's function stays private.
    """
    environment = access.environment
    limits = job.plan.limits
    host = HostMonitor()
    files = dict(environment.handout)
    opened: set[str] = set()
    for notebook in job.plan.notebooks:
        setup = ProcessSetup(files, environment.warm, limits, job.seed, environment.sandbox)
        budget = Budget(limits.submission_seconds, "took too long")
        with contextlib.closing(Session(access.launcher, setup, budget, host)) as session:
            opened.update(_opened_by_setup(notebook, session))
        files = files | session.process.written_files
    if host.problems and not job.is_last_try:
        raise RetryableError(first_of(host.problems).value)

    is_open_anyway = _test_for_readable(access)
    shareable = [path for path in opened if any(rules_for_opened([path], access.hidden))]
    paths = sorted(path for path in shareable if not is_open_anyway(path))
    return Outcome(Result(job.plan.max_score), {}, opened_paths=tuple(paths))


def _opened_by_setup(notebook: PlanNotebook, session: Session) -> Iterator[str]:
    def watch(roots: list[str]) -> list[str]:
        return session.request(WatchFiles(roots=roots), [OpenedFiles], [session.new_budget()]).paths

    with contextlib.suppress(Stopped):  # The trial itself will tell of a reference that runs out of time.
        for cell in notebook.cells:
            if cell.cell_type == "code" and not cell.is_skipped:
                yield from watch(paths_in_setup(cell))
                source = cell.source if cell.role is Role.ANSWER else cell.released
                session.run(source, session.new_budget(), Author.SETUP, show=False)
        yield from watch([])


def survey_folders(job: Job, access: FileAccess, run: Callable[[], Outcome]) -> Outcome:
    """Run the reference, and add to its outcome what any process opened in the folders of `shared_data`."""
    with contextlib.closing(OpenWatch(job.plan.shared.folders)) as watch:
        outcome = run()
        opened = watch.take()
    paths = [path for path in opened if not access.hidden.covers(Path(path).resolve())]
    return replace(outcome, opened_paths=tuple(sorted(paths)))


def record_tests(job: Job, access: FileAccess, run: Callable[[], Outcome]) -> Outcome:
    """Run a job of the trial, and add to its outcome what its tests opened or tried to."""
    roots = paths_in_staff_code(job.plan, access.environment.staff_files) if job.surveys else []
    search_path = {os.path.abspath(folder) for folder in sys.path}  # which every import lists
    with recording(roots, is_exempt=is_graders_doing) as opened:
        outcome = run()

    is_open_anyway = _test_for_readable(access)
    machinery = Hidden((), access.launcher.root.parent)
    paths = []
    for path in opened - search_path:
        exists = os.path.isfile(path) or os.path.isdir(path)
        if exists and not is_open_anyway(path) and not machinery.covers(Path(path).resolve()):
            paths.append(path)
    return replace(outcome, opened_paths=tuple(sorted(paths)))


def _test_for_readable(access: FileAccess) -> Callable[[str], bool]:
    """A function that tells whether a path is among those that Python itself needs."""
    readable = PathSet(access.needed_by_python)
    return lambda path: readable.allows(os.path.realpath(path), os.path.isdir(path))
