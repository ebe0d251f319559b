"""Registers a third-party library's types when a class or a tag first names that library.

Importing pandas takes most of a second, and many notebooks never use it. So the modules that register its
types run only when a pandas object is about to be sent, or when a tag such as "pandas.Series" arrives.

They cannot simply be imported at that moment, because a confined process may be unable to open our own
files. Their code is therefore read when this module is imported, and executed later.
"""

import importlib.util
import sys
import threading
from importlib.machinery import ModuleSpec
from types import CodeType
from typing import Any, NamedTuple

# For each library, the modules of this package that register its types. Each module must come after the
# lazy modules that it imports, in its own list or in that of an enclosing library.
_MODULES_BY_LIBRARY = {
    "numpy": ["numpy_dtypes", "numpy_columns", "numpy_arrays"],
    "numpy.ma": ["numpy_masked"],
    "numpy.random": ["numpy_random"],
    "pandas": [
        "numpy_dtypes",
        "numpy_columns",
        "numpy_arrays",
        "pandas_scalars",
        "pandas_dtypes",
        "pandas_arrays",
        "pandas_arrow",
        "pandas_texts",
        "pandas_frames",
    ],
    "pytz": ["pytz_zones"],
    "dateutil.tz": ["dateutil_zones"],
}


class _CompiledModule(NamedTuple):
    """A module that has been read from disk, and may not have run yet."""

    spec: ModuleSpec
    code: CodeType


def _compile_modules() -> dict[str, _CompiledModule]:
    compiled = {}
    for modules in _MODULES_BY_LIBRARY.values():
        for module in modules:
            spec: Any = importlib.util.find_spec(f"{__package__}.{module}")
            compiled[module] = _CompiledModule(spec, spec.loader.get_code(spec.name))
    return compiled


_COMPILED = _compile_modules()
_LOCK = threading.RLock()


def register_library(dotted_name: str, may_import: bool) -> None:
    """Register the types of each library that `dotted_name`, a module's name or a tag, belongs to.

    Without `may_import`, a library that this process has not imported yet is skipped.
    """
    for library, modules in _MODULES_BY_LIBRARY.items():
        is_in_library = f"{dotted_name}.".startswith(f"{library}.")
        if is_in_library and (may_import or library in sys.modules):
            with _LOCK:
                for module in modules:
                    _execute_once(_COMPILED[module])


def register_imported_libraries() -> None:
    """Register the types of every library that is imported. Call it before forking, to spare each child."""
    for library in _MODULES_BY_LIBRARY:
        register_library(library, may_import=False)


def _execute_once(compiled: _CompiledModule) -> None:
    """Do what `import` would, without touching the disk."""
    name = compiled.spec.name
    if name in sys.modules:
        return
    module = importlib.util.module_from_spec(compiled.spec)
    sys.modules[name] = module
    try:
        exec(compiled.code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
