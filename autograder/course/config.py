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
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder.analysis.names import plain_tree
from autograder.course.options import PARTS, modernise, options_of, unheeded
from autograder.errors import UserError
from autograder.sandbox.readable import library_folders

CONFIG_FILE = "nbgrader_config.py"


def read_config(files: list[Path], home: Path) -> Config:
    """A file that computes may print, import, or expect to run in the course folder, so it gets a process."""
    if all(map(_only_sets_options, files)):
        return _run(files)
    from autograder.sandbox.launch import python_command

    done = subprocess.run(python_command(__name__), cwd=home, input=pickle.dumps(files), capture_output=True)
    if done.returncode or not done.stdout:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(cause or f"{home / CONFIG_FILE} ends Python before it has finished. Mend it.")
    return pickle.loads(done.stdout)


def files_in(folder: Path, name: str = "nbgrader_config") -> list[Path]:
    return [path for path in (folder / f"{name}.py", folder / f"{name}.json") if path.is_file()]


def config_files(*folders: Path) -> list[Path]:
    """In nbgrader's own order: the system's, the user's, then the course's."""
    shared = [Path(folder).absolute() for folder in reversed(jupyter_config_path())]
    for_all_of_jupyter = [path for folder in shared for path in files_in(folder, "jupyter_config")]
    return [
        *for_all_of_jupyter,
        *(path for one in dict.fromkeys([*shared, *folders]) for path in files_in(one)),
    ]


def _only_sets_options(file: Path) -> bool:
    if b"plugin_class" in (text := file.read_bytes()) and file.suffix == ".json":
        return False
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(plain_tree(text)) if file.suffix == ".py" else ():
            imports = isinstance(node, ast.alias) or getattr(node, "attr", "") == "plugin_class"
            if imports or (isinstance(node, ast.Name) and node.id not in ("c", "get_config", "__file__")):
                return False
    return True


def _run(files: list[Path]) -> Config:
    config = Config()
    for file in files:
        loader = PyFileConfigLoader if file.suffix == ".py" else JSONFileConfigLoader
        try:
            config.merge(modernise(loader(file.name, str(file.parent)).load_config()))
        except (Exception, SystemExit) as error:
            raise UserError(f"{file} cannot be run: {error!r}. Mend it.") from None
    return config


def main() -> None:
    """Pickles the course's own classes, such as a late policy, by value: the parent cannot import them."""
    import cloudpickle

    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # as the command does
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.append(os.getcwd())
    try:
        config = _run(pickle.load(sys.stdin.buffer))
    except UserError as error:
        sys.exit(str(error))
    if isinstance(plugin := options_of(config, "AssignLatePenalties").get("plugin_class"), str):
        config.AssignLatePenalties.plugin_class = import_item(plugin)
    libraries = library_folders()
    for module in list(sys.modules.values()):
        if (file := getattr(module, "__file__", None)) and not {*libraries} & {*Path(file).resolve().parents}:
            cloudpickle.register_pickle_by_value(module)
    _drop_unused_objects(config)
    with reply:
        cloudpickle.dump(config, reply)


def _drop_unused_objects(config: Config) -> None:
    """Unpickling a class of nbgrader's would import it, which a rerun must not."""
    import cloudpickle

    for section, name in list(unheeded(config)):
        config[section][name] = "not honoured"
    for section, options in config.items():
        for name in list(options) if isinstance(options, Config) and section not in PARTS else ():
            if not isinstance(options[name], str) and b"nbgrader." in cloudpickle.dumps(options[name]):
                del options[name]
