"""The program of a student process, or of the warm server that forks one for each submission."""

import contextlib
import functools
import gc
import importlib
import sys
from pathlib import Path

from autograder.kernel.error_report import Author
from autograder.kernel.shell import StudentShell
from autograder.rpc.student_startup import work
from autograder.rpc.values import register_imported_libraries
from autograder.sandbox.forkserver import serve_forks, set_up_interpreter
from autograder.sandbox.pool_workers import watch_pools


def main() -> None:
    """Make the shell and import the course's libraries, then serve as the launcher has asked."""
    interpreter = set_up_interpreter()
    watch_pools(Path.home())
    shell = StudentShell.create()
    preload = functools.partial(_preload, shell, interpreter.root / "handout")
    run_student = functools.partial(work, shell, interpreter)
    preload(interpreter.preload)
    if interpreter.is_fork_server:
        serve_forks(interpreter, functools.partial(_warm_up, shell), preload, run_student)
    else:
        run_student()


def _preload(shell: StudentShell, handout: Path, modules: list[str]) -> None:
    """Import modules ahead, with `get_ipython` at hand: by that, pandas tells a notebook from a terminal."""
    wanted = [module for module in modules if module not in sys.modules]
    sys.path.insert(0, str(handout))
    for module in wanted:
        # If it fails, the student's own import will say what is wrong.
        with contextlib.suppress(Exception), shell.builtin_trap:
            importlib.import_module(module)
    sys.path.remove(str(handout))
    register_imported_libraries()


def _warm_up(shell: StudentShell) -> None:
    """IPython imports and compiles much on first use. Do that once, rather than in every fork."""
    gc.freeze()  # `reset` collects
    special_names = {name: value for name, value in shell.user_ns.items() if name.endswith("__")}
    for cell in ("import sys\n[1.5, get_ipython().db]", "raise ValueError"):
        shell.run(cell, None, Author.TEST)
    shell.describe(ValueError())
    shell.reset(new_session=False)
    shell.user_ns.update(special_names)
