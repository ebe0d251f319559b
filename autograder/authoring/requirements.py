"""What a hand-out needs in order to run: which of the course's packages, and which libraries from pip."""

import functools
import os
import re
import sys
from collections.abc import Collection, Mapping
from importlib import metadata

from autograder.analysis.dependencies import reachable
from autograder.analysis.imports import imports, module_of, outside_imports
from autograder.authoring.installable import DISTRIBUTION_NAME, is_published
from autograder.course.settings import TOOLKIT
from autograder.text import decode_python

_COMES_WITH_JUPYTER = frozenset({"ipython", "ipykernel", "setuptools"})
# Libraries that code can need without importing them, each with the signs of that.
_IMPLIED_LIBRARIES = {
    "matplotlib": re.compile(r"%matplotlib|\.(plot|hist|boxplot)\b"),
    "openpyxl": re.compile(r"\.(read|to)_excel\("),
    "pyarrow": re.compile(r"\.(read|to)_(parquet|feather)\("),
}


def needed_packages(text: str, files: Mapping[str, bytes], packages: Collection[str]) -> set[str]:
    """Find those of `packages` that `text` uses, by itself or through the other modules in `files`."""
    code_by_module: dict[str, str] = {}
    for name, data in files.items():
        if name.endswith(".py"):
            module = module_of(name)
            code_by_module[module] = f"{code_by_module.get(module, '')}\n{decode_python(data)}"

    def imported_by(code: str) -> list[str]:
        return [package for package in packages if imports(code, package) or _names_its_files(code, package)]

    side_modules = [code for module, code in code_by_module.items() if module not in packages]
    directly = imported_by("\n".join([text, *side_modules]))
    return reachable(directly, lambda package: imported_by(code_by_module.get(package, "")))


def _names_its_files(code: str, package: str) -> bool:
    """Whether code reaches a package without an import, as in `open("data/a.csv")` or `%run tools.py`."""
    name = re.escape(package)
    in_quotes = rf"""["'](\./)?{name}(["'/\\]|\.\w)"""
    in_magic = rf"(?m)^[ \t]*[%!]\w.*\b{name}\b"
    return bool(re.search(in_quotes, code) or re.search(in_magic, code))


def imported_distributions(code: str, files: Mapping[str, bytes]) -> dict[str, list[str]]:
    """Find the installed modules that `code` or the modules in `files` import, with pip's names for each."""
    folders = tuple((path, os.path.getmtime(path)) for path in sys.path if os.path.isdir(path))
    distributions = _installed(folders)
    modules = outside_imports(code, files, filter(str.isidentifier, distributions))
    return {module: sorted(set(distributions[module]) - {DISTRIBUTION_NAME}) for module in modules}


@functools.lru_cache(maxsize=1)
def _installed(folders: tuple[tuple[str, float], ...]) -> Mapping[str, list[str]]:
    """pip's names by module. This is slow, so it is kept until one of Python's `folders` has changed."""
    return metadata.packages_distributions()


def libraries_to_install(code: str, files: Mapping[str, bytes]) -> list[str]:
    """List what a student must get from pip, besides Jupyter, to run `code` with `files` beside it."""
    # nbchecks imports a library only to look at a value that was made with it.
    files = {name: data for name, data in files.items() if module_of(name) != TOOLKIT}
    names = {name for name, signs in _IMPLIED_LIBRARIES.items() if signs.search(code)}
    for distributions in imported_distributions(code, files).values():
        # Under the name of one that came from a folder, an index may have a stranger's.
        names.update(name.lower() for name in distributions if is_published(metadata.distribution(name)))
    return sorted(names - _COMES_WITH_JUPYTER)
