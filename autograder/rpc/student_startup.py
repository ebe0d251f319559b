"""How a student process gets ready: it moves into its scratch folder, confines itself and starts a `Worker`.

A process that is to run a class's setup cells does that first, and then forks for each student. Each fork
confines itself again.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from autograder.kernel.error_report import Author
from autograder.kernel.seeding import random_state, seed_random, set_random_state
from autograder.kernel.shell import StudentShell
from autograder.rpc.worker import Worker
from autograder.sandbox.audit import hook
from autograder.sandbox.audit.rules import Rules, rules_for
from autograder.sandbox.channel import Channel
from autograder.sandbox.confine import confine, outlive_parent, reopen
from autograder.sandbox.control import Confine, Confined, ServeForks, Serving
from autograder.sandbox.forkserver import Interpreter, fork_on_request
from autograder.sandbox.leftovers import files_to_reopen, open_descriptors
from autograder.sandbox.limits import FULL_PROTECTION, OUT_OF_MEMORY, Limits
from autograder.sandbox.message import from_frame
from autograder.sandbox.signal_gate import send_listener


def work(shell: StudentShell, interpreter: Interpreter) -> NoReturn:
    """Confine this process as the first message says, then serve until the connection closes."""
    try:
        channel = Channel(interpreter.connection)
        setup = from_frame(channel.receive(), [Confine])
        limits = Limits(**setup.limits)
        channel.max_attached_bytes = limits.value_bytes
        _move_into(Path(setup.scratch), shell)
        _limit_cores(limits)
        protection = _confine(setup, shell, interpreter)
        seed_random(setup.seed)
        with open(os.devnull, "r+b") as nothing:
            for descriptor in range(3):
                os.dup2(nothing.fileno(), descriptor)
        worker = Worker(shell, channel, limits, setup.helpers)
        channel.send(Confined(protection=protection).to_frame())
        if setup.may_serve_forks:
            _run_setup_and_fork(worker, channel, setup, shell, interpreter)
        worker.serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _confine(setup: Confine, shell: StudentShell, interpreter: Interpreter) -> list[str]:
    """Confine this process, and return the protections that took hold."""
    writable = _writable_folders(setup, interpreter)
    readable = [*interpreter.readable, *setup.shared]
    limits = Limits(**setup.limits)
    protection, listener = confine(writable, readable, limits, setup.sandbox, setup.may_serve_forks)
    send_listener(interpreter.connection, listener)
    lacking = [name for name in FULL_PROTECTION if name not in protection]
    if setup.sandbox and lacking:
        _stand_in(shell, rules_for(interpreter.root, lacking, readable, writable))
    return protection


def _writable_folders(setup: Confine, interpreter: Interpreter) -> list[Path]:
    return [Path(setup.scratch), interpreter.root / "home"]


def _run_setup_and_fork(
    worker: Worker, channel: Channel, setup: Confine, shell: StudentShell, interpreter: Interpreter
) -> None:
    """Run the staff's setup cells, and then be a fork server. This returns in each fork, confined anew."""
    descriptors = open_descriptors()
    worker.serve(until=ServeForks)
    open_files = files_to_reopen(descriptors, _writable_folders(setup, interpreter))
    channel.send(Serving(is_serving=open_files is not None).to_frame())
    if open_files is None:
        os._exit(0)  # Each student's process will run the cells for itself.
    working_folder = os.getcwd()
    state = random_state()  # which a fork would change
    outlive_parent()  # to end the last fork's children
    fork_on_request(interpreter.connection, preload=lambda modules: None, tidy_up=lambda: None)

    os.chdir(working_folder)  # which has been made anew
    for file in open_files:
        reopen(file)
    protection = _confine(from_frame(channel.receive(), [Confine]), shell, interpreter)
    set_random_state(state)
    worker.begin_in_fork()
    channel.send(Confined(protection=protection).to_frame())


def _stand_in(shell: StudentShell, rules: Rules) -> None:
    """Have the audit hook refuse what the system does not."""
    authors = shell.authors
    staff = (Author.SETUP, Author.TEST)
    judge = hook.install(is_by_staff=lambda frame: authors.get(frame.f_code.co_filename) in staff)
    judge.enforce(rules)


def _move_into(scratch: Path, shell: StudentShell) -> None:
    """Make the scratch folder look like the folder of a notebook in a kernel."""
    os.chdir(scratch)
    for variable in ("TMPDIR", "TEMP", "TMP"):
        os.environ[variable] = str(scratch)
    tempfile.tempdir = str(scratch)
    sys.path[:0] = ["", str(scratch)]
    sys.dont_write_bytecode = True
    sys.argv = ["ipykernel_launcher.py"]
    os.environ["IPYTHONDIR"] = str(Path.home())  # where numba caches a cell's functions
    shell.db = type(shell.db)(Path.home())  # for %cd, %store and %bookmark
    shell.user_ns["_dh"][:] = [scratch]


def _limit_cores(limits: Limits) -> None:
    """Report fewer cores.

    A pool starts a process for each, which on a large machine would break the limit.
    """
    cores = max(1, min(os.cpu_count() or 1, limits.processes // 4))
    for name in ("cpu_count", "process_cpu_count"):
        if name in vars(os):
            setattr(os, name, lambda: cores)
