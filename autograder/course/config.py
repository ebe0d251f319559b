"""Running nbgrader_config.py, without importing nbgrader and without a trace in this process."""

import ast
import contextlib
import os
import pickle
import subprocess
import sys
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder.errors import UserError
from autograder.runtime.readable import library_folders

CONFIG_FILE = "nbgrader_config.py"


def read_config(root: Path) -> Config:
    """A file that computes may print, import, or expect to run in the course folder, so it gets a process."""
    files = _config_files(root)
    if all(map(_only_sets_options, files)):
        return _run(files)
    from autograder.runtime.launch import python_command

    done = subprocess.run(python_command(__name__), cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode or not done.stdout:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(cause or f"{root / CONFIG_FILE} ends Python before it has finished. Mend it.")
    return pickle.loads(done.stdout)


def _config_files(root: Path) -> list[Path]:
    """In nbgrader's own order: the system's, the user's, then the course's."""
    paths = [Path(folder, CONFIG_FILE) for folder in (*reversed(jupyter_config_path()), str(root))]
    return [path for path in paths if path.is_file()]


def _only_sets_options(file: Path) -> bool:
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            imports = isinstance(node, ast.alias) or getattr(node, "attr", "") == "plugin_class"
            if imports or (isinstance(node, ast.Name) and node.id not in ("c", "get_config")):
                return False
    return True


def _run(files: list[Path]) -> Config:
    config = Config()
    for file in files:
        try:
            config.merge(PyFileConfigLoader(file.name, str(file.parent)).load_config())
        except (Exception, SystemExit) as error:
            raise UserError(f"{file} cannot be run: {error!r}. Mend it.") from None
    return config


def main() -> None:
    """Pickles the course's own classes, such as a late policy, by value: the parent cannot import them."""
    import cloudpickle

    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.append(os.getcwd())
    try:
        config = _run(_config_files(Path.cwd()))
    except UserError as error:
        sys.exit(str(error))
    if isinstance(plugin := config.get("AssignLatePenalties", {}).get("plugin_class"), str):
        config.AssignLatePenalties.plugin_class = import_item(plugin)
    libraries = library_folders()
    for module in list(sys.modules.values()):
        if (file := getattr(module, "__file__", None)) and not {*libraries} & {*Path(file).resolve().parents}:
            cloudpickle.register_pickle_by_value(module)
    with reply:
        cloudpickle.dump(config, reply)
