"""Tells a student whether the saved notebook is ready to hand in, by running the `readiness` package.

A second process needs that package too, so its modules are written to a temporary folder.
"""

import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from IPython import get_ipython

_PACKAGE = "pokergrade_readiness"


def main(modules: dict[str, str], handout_json: str) -> None:
    """`modules` has the text of each file of the package, and `handout_json` describes this notebook."""
    shell = get_ipython()
    # The second process sets this variable too, so the cell never starts itself.
    if os.getenv("NBGRADER_EXECUTION") or not shell:
        return
    folder = Path(tempfile.mkdtemp(prefix="ready-")).resolve()
    sys.path.insert(0, str(folder))
    try:
        (folder / _PACKAGE).mkdir()
        for name, text in modules.items():
            (folder / _PACKAGE / name).write_text(text, encoding="utf-8")
        check = importlib.import_module(f"{_PACKAGE}.check")
        check.check_saved_notebook(handout_json, shell.user_ns, folder)
    except KeyboardInterrupt:
        print("The check was stopped before it finished. Run this cell again when you want the result.")
    finally:
        _forget_package(folder)


def _forget_package(folder: Path) -> None:
    """Leave no trace in the student's kernel, or on their disk."""
    sys.path.remove(str(folder))
    for name in list(sys.modules):
        if name.partition(".")[0] == _PACKAGE:
            del sys.modules[name]
    shutil.rmtree(folder, ignore_errors=True)
