"""Finds the hand-out's files, and keeps a list of the cells that run, for the last cell to read."""

import numbers
import os
import sys
from pathlib import Path
from typing import Any

from IPython import get_ipython


def main(needed: list[str], words: str) -> None:
    if os.getenv("NBGRADER_EXECUTION") == "autograde":
        return
    shell = get_ipython()
    if shell and not hasattr(shell, "pokergrade_runs"):
        shell.pokergrade_runs = []
        shell.events.register("post_run_cell", _keep)
    # A kernel stays in the folder where it first started, even if the notebook moves and it is restarted.
    notebook = os.getenv("JPY_SESSION_NAME") or (shell and shell.user_ns.get("__vsc_ipynb_file__"))
    for folder in [Path(), *([Path(notebook).parent] if notebook else [])]:
        if not (missing := [name for name in needed if not os.path.exists(folder / name)]):
            break
    if missing:
        text = (
            f"This notebook needs {', '.join(missing)} beside it. Unzip the whole hand-out, and move the\n"
            "notebook into that folder. Then restart the kernel (Kernel > Restart Kernel), and run this cell."
        )
        error: Any = FileNotFoundError(text)
        error._render_traceback_ = lambda: [text]
        raise error
    if folder != Path():
        sys.path.insert(0, str(folder.resolve()))
        os.chdir(folder)
    print(words, end="")


def _keep(result: Any) -> None:
    if result and result.info:
        error, value = result.error_before_exec or result.error_in_exec, result.result
        if value is not None and not isinstance(value, numbers.Real):
            value = ...  # holding it would keep its memory
        said = error and (type(error).__name__, " ".join([str(error), *getattr(error, "__notes__", ())]))
        run = (result.info.raw_cell, getattr(result.info, "cell_id", None), said, value)
        get_ipython().pokergrade_runs.append(run)
