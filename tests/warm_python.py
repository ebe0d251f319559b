"""Running `python -m MODULE` in a fork of an interpreter that has already imported nbgrader.

That import takes a second, and hundreds of commands need it. Each command still has a process of its own,
with the caller's folder and variables, and imports all of this project itself. Several interpreters take
turns, so that two commands in a row differ in their hash seeds and addresses, as real ones do.

Run as a script, this file is such an interpreter. It reads one request a line, and prints each exit status.
"""

import atexit
import gc
import json
import os
import queue
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_INTERPRETERS = 3
# Variables that start like this are read while Python starts, or by the imports.
_READ_EARLY = ("PYTHON", "LANG", "LC_", "TZ", "TMP", "HOME", "JUPYTER", "IPYTHON", "LD_")


def _read_early(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_EARLY)}


class _Interpreter:
    """Starts on first use, and ends with this process."""

    environment = dict(os.environ)
    process = None

    def run(self, request):
        if self.process is None:
            self.process = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self.environment,
                text=True,
            )
            atexit.register(self.process.communicate)
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())


_idle = queue.SimpleQueue()
for _ in range(_INTERPRETERS):
    _idle.put(_Interpreter())


def run_module(module, arguments, env, cwd=None):
    """Like `subprocess.run`, with the output captured as text. Where a fork would differ, none is used."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    if sys.platform != "linux" or _read_early(env) != _read_early(_Interpreter.environment):
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, cwd=cwd)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        request = {
            "argv": command[2:],
            "env": env,
            "cwd": os.path.abspath(cwd or "."),
            "streams": [os.devnull, *map(str, outputs)],
        }
        interpreter = _idle.get()
        try:
            status = interpreter.run(request)
        except BaseException:
            interpreter = _Interpreter()  # or the next command would be given this one's status
            raise
        finally:
            _idle.put(interpreter)
        return subprocess.CompletedProcess(command, status, *(path.read_text("utf-8") for path in outputs))


def _serve():
    gc.disable()
    import alembic.script  # noqa: F401
    import nbgrader.apps  # noqa: F401
    import pydantic
    import typer  # noqa: F401

    pydantic.TypeAdapter(int)  # The first one imports the rest of pydantic, and searches for plugins.
    gc.freeze()  # a collection in a fork would copy every page that it touches
    gc.enable()
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return _become(**json.loads(line))
        _, status = os.waitpid(child, 0)
        print(os.waitstatus_to_exitcode(status), flush=True)


def _become(argv, env, cwd, streams):
    """Do as `python -m` would."""
    for number, path in enumerate(streams):
        with open(path, "wb" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, os.getcwd())
    sys.argv[:] = argv
    runpy.run_module(argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _serve()
