"""Which modules a piece of notebook code imports, judged by its text so that it need not parse."""

import re


def imports(code: str, module: str) -> bool:
    """Whether `code` has an import of the package that `module` belongs to."""
    package = module.partition(".")[0]
    statement = (
        rf"(^|[;:])[ \t]*(from[ \t]+|import[ \t]+([\w. ]{{1,80}},[ \t]*){{0,20}}){re.escape(package)}\b"
    )
    return package in code and re.search(statement, code, re.MULTILINE) is not None
