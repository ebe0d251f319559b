"""The checker's own copy of the hand-out and the staff's files, which each notebook finds as new.

Setup cells can be slow, and are the same for the whole class. So where the checker forks for each job, the
parent runs those above the first test once, in `prepare`, and each fork starts from there.
"""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from autograder.analysis.imports import imports, module_of
from autograder.checker.edited_setup import is_edited_setup
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.runner import TestRunner
from autograder.checker.isolated.script import Script, script_of
from autograder.checker.job import Environment, Job
from autograder.checker.session import Session
from autograder.checker.shared_setup import SharedSetup
from autograder.files import read_tree
from autograder.kernel.seeding import RandomState
from autograder.model import PlanNotebook, code_in
from autograder.rpc.folder import Folder
from autograder.rpc.inspecting import forward_inspection
from autograder.rpc.values import register_imported_libraries
from autograder.sandbox.scratch import remove_tree, write_tree

# In the checker's folder: where the tests run, and where libraries keep their temporary files.
WORKING_FOLDER = "checker"
TEMPORARY_FOLDER = "temporary"

_RECURSION_LIMIT = 5000  # calls back and forth take many frames each


class Workspace:
    """Makes this process fit to run tests. There is one for each checker."""

    _folder: Folder  # which tells whether anything has changed since the files were written
    _written_files: dict[str, bytes]

    def __init__(self, root: Path, environment: Environment) -> None:
        """`root` is the checker's folder."""
        self.environment = environment
        self.shared_setup = SharedSetup()
        self._path = path = root / WORKING_FOLDER
        self._temporary_folder = root / TEMPORARY_FOLDER
        self._course_files = environment.handout | environment.staff_files
        self._has_run_tests = False
        # What `prepare` has run ahead, and the files and the working folder that it left.
        self._prepared: Namespace | None = None
        self._prepared_files = self._course_files
        self._prepared_cwd = path

        self._write_files(self._course_files)
        sys.path.insert(0, str(path))
        sys.setrecursionlimit(_RECURSION_LIMIT)
        tempfile.tempdir = str(path)  # so that a test's temporary files can cross
        forward_inspection()
        # Figures are drawn in the student's process.
        _import_all(module for module in environment.warm if "matplotlib" not in module)

    def prepare(self, job: Job) -> None:
        """Do ahead what is the same for the whole class. Each job must then run in a fork."""
        if job.plan.separate and job.plan.notebooks:
            script = self._script(job, job.plan.notebooks[0], edited=())
            if not (self._prepared and self._prepared.script is script):
                self._prepared = self._new_namespace(job, script)
                self._prepared_files = self._written_files = read_tree(self._path)
                self._prepared_cwd = Path.cwd()
                self._folder = Folder(self._path)
        _import_all(module for cell in job.plan.cells for module in cell.profile.imported_modules)
        # An answer may return NumPy's numbers where the reference does not.
        if "numpy" not in sys.modules and imports(code_in(job.submission.cells), "numpy"):
            _import_all({"numpy"}.intersection(self.environment.preload))
        self._reset_files(self._prepared_files)
        # The last job may have made the folder anew.
        os.chdir(self._prepared_cwd if self._prepared_cwd.is_dir() else self._path)
        self._has_run_tests = False

    def starting_state(self, index: int) -> RandomState | None:
        """The random state from which a student's process runs a setup cell that `prepare` has run."""
        return self._prepared.starting_state(index) if self._prepared else None

    def test_runner(self, job: Job, notebook: PlanNotebook, session: Session) -> TestRunner:
        """A runner for a notebook's tests, on the prepared namespace if that fits, or else on a new one."""
        cells = job.submission.notebooks[notebook.name]
        edited = [cell.plan_index for cell in cells if is_edited_setup(cell, notebook)]
        script = self._script(job, notebook, edited)
        namespace, self._prepared = self._prepared, None
        if job.surveys or not (namespace and namespace.script is script):  # a survey must see setup run
            namespace = self._new_namespace(job, script)
        self._has_run_tests = True
        remove_tree(self._temporary_folder)  # A student's SQL may have left something there.
        self._temporary_folder.mkdir(exist_ok=True)
        return TestRunner(job, self.environment, notebook, session, namespace, self._path)

    def _script(self, job: Job, notebook: PlanNotebook, edited: Iterable[int | None]) -> Script:
        editable_modules = [
            name.removesuffix(".py").replace("/", ".") for name in job.plan.editable if name.endswith(".py")
        ]
        return script_of(notebook, edited, editable_modules, map(module_of, self.environment.handout))

    def _new_namespace(self, job: Job, script: Script) -> Namespace:
        files = {name: data for name, data in self._course_files.items() if name not in job.plan.editable}
        self._reset_files(files)
        os.chdir(self._path)
        if self._has_run_tests:
            self._forget_course_modules()
        return Namespace(script, job.plan.limits.seconds)

    def _forget_course_modules(self) -> None:
        """Have them imported anew, since a test may have changed their state."""
        packages = {module_of(name) for name in self._course_files if name.endswith(".py")}
        for module in list(sys.modules):
            if module.partition(".")[0] in packages:
                del sys.modules[module]

    def _reset_files(self, files: dict[str, bytes]) -> None:
        """Make the folder hold just these files, unless it does."""
        if self._folder.ever_changed() or files != self._written_files:
            os.chdir(self._path.parent)
            remove_tree(self._path)
            self._write_files(files)

    def _write_files(self, files: dict[str, bytes]) -> None:
        write_tree(self._path, files)
        os.chdir(self._path)
        importlib.invalidate_caches()
        self._folder = Folder(self._path)
        self._written_files = files


def _import_all(modules: Iterable[str]) -> None:
    """Import those that can be. A test that needs any other will say what is wrong."""
    for module in sorted(set(modules) - sys.modules.keys()):
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    register_imported_libraries()
