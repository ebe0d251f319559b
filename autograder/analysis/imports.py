"""Which modules a piece of notebook code imports, judged by its text so that it need not parse."""

import re
from collections.abc import Iterable, Mapping

from autograder.text import decode_python

# The groups are the `a` of `from a.b import c`, and the `a.b as c, d` of `import a.b as c, d`.
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*+(?:from[ \t]++(\w+)|import[ \t]++([\w., \t]+))")
_PACKAGE = re.compile(r"(?:^|,)[ \t]*+(\w+)")


def imports(code: str, module: str) -> bool:
    """Whether `code` has an import of the package that `module` belongs to."""
    package = module.partition(".")[0]
    if package not in code:
        return False
    for from_package, module_list in _IMPORT.findall(code):
        if package in _PACKAGE.findall(from_package or module_list):
            return True
    return False


def module_of(file: str) -> str:
    """Return the top-level module that a file beside the notebook would be part of."""
    return file.partition("/")[0].removesuffix(".py")


def outside_imports(code: str, files: Mapping[str, bytes], modules: Iterable[str]) -> list[str]:
    """Return those of `modules` that `code` or the files beside it import, and that are not local."""
    sources = [decode_python(data) for name, data in files.items() if name.endswith(".py")]
    all_code = "\n".join([code, *sources])
    local_modules = {module_of(name) for name in files}
    return [module for module in sorted(set(modules) - local_modules) if imports(all_code, module)]
