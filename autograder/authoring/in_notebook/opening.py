"""Finds the hand-out's files, or says which are missing."""

import os
import sys
from pathlib import Path
from typing import Any

from IPython import get_ipython


def main(needed: list[str], words: str) -> None:
    if os.getenv("NBGRADER_EXECUTION") == "autograde":
        return
    shell = get_ipython()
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
