"""Reading nbgrader_config.py, without importing nbgrader and without leaving a trace in this process.

The file is a program. Most only assign options, as in `c.Execute.timeout = 60`, and those run here. One that
does more may print, import nbgrader, or expect to run in the course folder. It runs in a subprocess, which is
this module's `main`, and the resulting `Config` comes back as a pickle. The file is the staff's own, so that
pickle is trusted.
"""

import ast
import os
import pickle
import subprocess
import sys
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder.analysis.parsing import parse_python
from autograder.course.options import CONFIGURABLES, modernise, options_of, unsupported_options
from autograder.errors import UserError
from autograder.sandbox.readable import library_folders

CONFIG_FILE = "nbgrader_config.py"
_NAMES_THAT_TRAITLETS_PROVIDES = ("c", "get_config", "__file__")


def config_files_in(folder: Path, stem: str = "nbgrader_config") -> list[Path]:
    """List the configuration files that a folder has. Each may be Python or JSON."""
    candidates = (folder / f"{stem}.py", folder / f"{stem}.json")
    return [path for path in candidates if path.is_file()]


def all_config_files(*course_folders: Path) -> list[Path]:
    """List all that configure a course, in nbgrader's order: the system's, the user's, the course's."""
    jupyter_folders = [Path(folder).absolute() for folder in reversed(jupyter_config_path())]
    files = []
    for folder in jupyter_folders:
        files += config_files_in(folder, "jupyter_config")
    for folder in dict.fromkeys([*jupyter_folders, *course_folders]):
        files += config_files_in(folder)
    return files


def read_config(files: list[Path], home: Path) -> Config:
    """Run configuration files, of which later ones win. Any subprocess runs in the folder `home`.

    Raises `UserError` if one of them fails.
    """
    if all(map(_only_sets_options, files)):
        return _load(files)
    from autograder.sandbox.launch import python_command

    child = subprocess.run(python_command(__name__), cwd=home, input=pickle.dumps(files), capture_output=True)
    if child.returncode or not child.stdout:
        last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(last_line or f"{home / CONFIG_FILE} ends Python before it has finished. Mend it.")
    return pickle.loads(child.stdout)


def _only_sets_options(file: Path) -> bool:
    """Whether a file is safe to run in this process: it imports nothing, and uses no name but `c`.

    A `plugin_class` counts as an import, since it may name one of the course's own modules.
    """
    content = file.read_bytes()
    if file.suffix == ".json":
        return b"plugin_class" not in content
    try:
        tree = parse_python(content)
    except (SyntaxError, ValueError):
        return True  # Loading it reports the error.
    for node in ast.walk(tree):
        match node:
            case ast.alias() | ast.Attribute(attr="plugin_class"):
                return False
            case ast.Name(id=name) if name not in _NAMES_THAT_TRAITLETS_PROVIDES:
                return False
    return True


def _load(files: list[Path]) -> Config:
    config = Config()
    for file in files:
        loader_class = PyFileConfigLoader if file.suffix == ".py" else JSONFileConfigLoader
        try:
            loaded = loader_class(file.name, str(file.parent)).load_config()
            config.merge(modernise(loaded))
        except (Exception, SystemExit) as error:
            raise UserError(f"{file} cannot be run: {error!r}. Mend it.") from None
    return config


def main() -> None:
    """Be the subprocess: read a pickled list of files from stdin, and write their `Config` to stdout."""
    import cloudpickle

    # As in the command line, this spares jsonschema a slow import if the file imports nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # What the files print must not get into the reply.
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.append(os.getcwd())

    try:
        config = _load(pickle.load(sys.stdin.buffer))
    except UserError as error:
        sys.exit(str(error))
    late_plugin = options_of(config, "AssignLatePenalties").get("plugin_class")
    if isinstance(late_plugin, str):
        config.AssignLatePenalties.plugin_class = import_item(late_plugin)

    _pickle_course_modules_by_value()
    _drop_unused_objects(config)
    with reply:
        cloudpickle.dump(config, reply)


def _pickle_course_modules_by_value() -> None:
    """Have the course's own classes, such as a late policy, travel whole: the parent cannot import them."""
    import cloudpickle

    libraries = set(library_folders())
    for module in list(sys.modules.values()):
        file = getattr(module, "__file__", None)
        if file and libraries.isdisjoint(Path(file).resolve().parents):
            cloudpickle.register_pickle_by_value(module)


def _drop_unused_objects(config: Config) -> None:
    """Take out values that we never use. Unpickling a class of nbgrader's would import it, which is slow."""
    import cloudpickle

    for section, name in list(unsupported_options(config)):
        config[section][name] = "not honoured"  # The option stays, so that the parent can warn of it.
    for section, options in config.items():
        if section in CONFIGURABLES or not isinstance(options, Config):
            continue
        for name in list(options):
            value = options[name]
            if not isinstance(value, str) and b"nbgrader." in cloudpickle.dumps(value):
                del options[name]
