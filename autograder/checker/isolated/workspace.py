"""The checker's own copy of the hand-out and the staff's files, which each notebook finds as new."""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from autograder.analysis.imports import module_of
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import Script, script_of
from autograder.checker.isolated.test_runner import Checker
from autograder.checker.job import Environment, Job
from autograder.checker.session import Session
from autograder.files import read_tree
from autograder.model import PlanNotebook, Role
from autograder.rpc.folder import Folder
from autograder.rpc.inspecting import forward_inspection
from autograder.rpc.values import load_imported_rows
from autograder.sandbox.scratch import remove_tree, write_tree

_RECURSION_LIMIT = 5000  # calls back and forth take many frames each


class Workspace:
    _folder: Folder

    def __init__(self, folder: Path, environment: Environment) -> None:
        self.environment, self._path = environment, folder
        self._files = self._written = environment.handout | environment.staff_files
        self._ready: Namespace | None = None
        self._left = self._files  # by the setup that is ready
        self._cwd = folder  # likewise
        self._is_used = False
        self._fill(self._files)
        sys.path.insert(0, str(folder))
        sys.setrecursionlimit(_RECURSION_LIMIT)
        tempfile.tempdir = str(folder)  # so that a test's temporary files can cross
        forward_inspection()
        _import_all(module for module in environment.warm if "matplotlib" not in module)  # figures are theirs

    def prepare(self, job: Job) -> None:
        """Do ahead what is the same for the whole class. Each job must then run in a fork."""
        for notebook in job.plan.notebooks[:1] if job.plan.separate else ():
            if not (self._ready and self._ready.script is self._script(job, notebook, ())):
                self._ready = self._namespace(job, notebook, self._script(job, notebook, ()))
                self._left = self._written = read_tree(self._path)
                self._folder, self._cwd = Folder(self._path), Path.cwd()
        _import_all(module for notebook in job.plan.notebooks for module in notebook.needed("module"))
        self._reset(self._left)
        # The last job may have made the folder anew.
        os.chdir(self._cwd if self._cwd.is_dir() else self._path)
        self._is_used = False

    def checker(self, job: Job, notebook: PlanNotebook, session: Session) -> Checker:
        cells = job.submission.notebooks[notebook.name]
        edited = [
            c.plan_index
            for c in cells
            if c.role is Role.GIVEN and c.cell_type == "code" and notebook.is_by_student(c)
        ]
        script, space, self._ready = self._script(job, notebook, edited), self._ready, None
        if not (space and space.script is script):
            space = self._namespace(job, notebook, script)
        self._is_used = True
        return Checker(job, self.environment, notebook, session, space, self._path)

    def _script(self, job: Job, notebook: PlanNotebook, edited: Iterable[int | None]) -> Script:
        modules = [
            name.removesuffix(".py").replace("/", ".") for name in job.plan.editable if name.endswith(".py")
        ]
        return script_of(notebook, edited, modules, map(module_of, self.environment.handout))

    def _namespace(self, job: Job, notebook: PlanNotebook, script: Script) -> Namespace:
        self._reset({name: data for name, data in self._files.items() if name not in job.plan.editable})
        os.chdir(self._path)
        if self._is_used:  # a test may have changed the state of the hand-out's modules
            own = {module_of(name) for name in self._files if name.endswith(".py")}
            for name in [name for name in sys.modules if name.partition(".")[0] in own]:
                del sys.modules[name]
        return Namespace(script, job.plan.limits.seconds)

    def _reset(self, files: dict[str, bytes]) -> None:
        if self._folder.touched() or files != self._written:
            os.chdir(self._path.parent)
            remove_tree(self._path)
            self._fill(files)

    def _fill(self, files: dict[str, bytes]) -> None:
        write_tree(self._path, files)
        os.chdir(self._path)
        importlib.invalidate_caches()
        self._folder, self._written = Folder(self._path), files


def _import_all(modules: Iterable[str]) -> None:
    for module in sorted({*modules} - sys.modules.keys()):
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    load_imported_rows()
