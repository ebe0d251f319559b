"""A student's side of a hand-out: their Python, and a real kernel to run cells in."""

import os
import re
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from jupyter_client import KernelManager
from packaging.requirements import Requirement


def students_python(folder):
    """A venv with links to what the how-to installs and what that requires, which costs no download."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    pending, seen = [Requirement(name) for name in ("jupyterlab", "numpy", "pandas", "matplotlib")], set()
    while pending:
        if str(wanted := pending.pop()) in seen:
            continue
        seen.add(str(wanted))
        found = metadata.distribution(wanted.name)
        for needed in map(Requirement, found.requires or ()):
            if not needed.marker or any(needed.marker.evaluate({"extra": x}) for x in ("", *wanted.extras)):
                pending.append(needed)
        for top in {line.split(",")[0].split("/")[0] for line in found.read_text("RECORD").splitlines()}:
            if top != "__pycache__" and not (link := Path(paths["purelib"], top)).exists():
                try:
                    link.symlink_to(found.locate_file(top))
                except OSError:
                    pytest.skip("needs symbolic links")
    return Path(paths["scripts"], "python")


class Kernel:
    """Started beside a notebook, as JupyterLab does."""

    def __init__(self, python, notebook):
        self.errors = []
        self._manager = KernelManager()
        self._manager.kernel_spec.argv = [str(python), "-E", "-m", "ipykernel", "-f", "{connection_file}"]
        self._manager.start_kernel(cwd=notebook.parent, env=os.environ | {"JPY_SESSION_NAME": str(notebook)})
        self._client = self._manager.client()

    def __enter__(self):
        self._client.start_channels()
        self._client.wait_for_ready(120)
        return self

    def __exit__(self, *_):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def run(self, cell):
        """What a cell, or some code, prints or raises."""
        return self.wait_for(self.start(cell))

    def start(self, cell):
        """Returns the request's id."""
        source = cell if isinstance(cell, str) else "".join(cell["source"])
        return self._client.execute(source, stop_on_error=False)

    def interrupt(self):
        self._manager.interrupt_kernel()

    def wait_for(self, request_id):
        said = ""
        while True:
            message = self._client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request_id:
                continue
            if content.get("execution_state") == "idle":
                return said
            if "ename" in content:
                self.errors.append(f"{content['ename']}: {content['evalue']}")
            said += self.errors[-1] if "ename" in content else content.get("text", "")

    def run_all(self, notebook):
        """Returns the errors, at which it does not stop."""
        self.errors = []
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                self.run(cell)
        return self.errors

    def says_it_runs(self, path):
        self.run(f"__import__('os').environ['JPY_SESSION_NAME'] = {str(path)!r}")

    def start_afresh(self, path):
        """Far quicker than a restart."""
        self.run(f"__import__('os').chdir({str(path.parent)!r})")
        self.says_it_runs(path)
        self.run("get_ipython().reset()")


def cell_of(notebook, cell_id):
    return next(cell for cell in notebook["cells"] if cell.get("id") == cell_id)


def filled(notebook, answers):
    for cell_id, text in answers.items():
        cell_of(notebook, cell_id)["source"] = text
    return notebook


def states(printed):
    """What the last cell says of each question."""
    return {name: state.strip() for state, name in re.findall(r"(?m)^  (\w.{11}).*\[(.*)\]$", printed)}


def verdict(printed):
    """The first words of the last cell's verdict."""
    (words,) = re.findall(r"(?m)^(Ready|Nearly ready|Not ready|Not checked)\b", printed)
    return words


def unwrapped(printed):
    return " ".join(printed.split())
