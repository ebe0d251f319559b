"""Which modules a piece of notebook code imports, judged by its text so that it need not parse."""

import re
from collections.abc import Iterable, Mapping


def imports(code: str, module: str) -> bool:
    """Whether `code` has an import of the package that `module` belongs to."""
    package = module.partition(".")[0]
    statement = (
        rf"(^|[;:])[ \t]*(from[ \t]+|import[ \t]+([\w. ]{{1,80}},[ \t]*){{0,20}}){re.escape(package)}\b"
    )
    return package in code and re.search(statement, code, re.MULTILINE) is not None


def module_of(file: str) -> str:
    """The top-level module that a file beside the notebook would be part of."""
    return file.partition("/")[0].removesuffix(".py")


def outside_imports(code: str, files: Mapping[str, bytes], modules: Iterable[str]) -> list[str]:
    """Those of `modules` that `code` or the files beside it import, and that are not among those files."""
    scripts = (data.decode("utf-8", "replace") for name, data in files.items() if name.endswith(".py"))
    code = "\n".join([code, *scripts])
    return [module for module in sorted({*modules} - {*map(module_of, files)}) if imports(code, module)]
