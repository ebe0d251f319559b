"""Which modules a piece of notebook code imports, judged by its text so that it need not parse."""

import re
from collections.abc import Iterable, Mapping

_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*+(?:from[ \t]++(\w+)|import[ \t]++([\w., \t]+))")
_PACKAGE = re.compile(r"(?:^|,)[ \t]*+(\w+)")


def imports(code: str, module: str) -> bool:
    """Whether `code` has an import of the package that `module` belongs to."""
    package = module.partition(".")[0]
    statements = _IMPORT.findall(code) if package in code else ()
    return any(package in _PACKAGE.findall(source or listed) for source, listed in statements)


def module_of(file: str) -> str:
    """The top-level module that a file beside the notebook would be part of."""
    return file.partition("/")[0].removesuffix(".py")


def outside_imports(code: str, files: Mapping[str, bytes], modules: Iterable[str]) -> list[str]:
    """Those of `modules` that `code` or the files beside it import, and that are not among those files."""
    scripts = (data.decode("utf-8", "replace") for name, data in files.items() if name.endswith(".py"))
    code = "\n".join([code, *scripts])
    return [module for module in sorted({*modules} - {*map(module_of, files)}) if imports(code, module)]
