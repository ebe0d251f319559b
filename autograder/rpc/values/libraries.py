"""Adds a library's rows to the table when a class or a tag first names that library."""

import importlib.util
import sys
import threading
from typing import Any

# Each module comes after those that it imports.
_MODULES = {
    "numpy": ["arrays"],
    "numpy.ma": ["masked"],
    "numpy.random": ["generators"],
    "pandas": ["arrays", "columns", "tables"],
    "pytz": ["pytz_zones"],
    "dateutil.tz": ["dateutil_zones"],
}


def _read(module: str) -> tuple[Any, Any]:
    spec: Any = importlib.util.find_spec(f"{__package__}.{module}")
    return spec, spec.loader.get_code(spec.name)


# Read now and run later, since a confined process may not be able to open our own files.
_CODE = {module: _read(module) for modules in _MODULES.values() for module in modules}
_LOCK = threading.RLock()


def load_rows(name: str, may_import: bool) -> None:
    for library, modules in _MODULES.items():
        if f"{name}.".startswith(f"{library}.") and (may_import or library in sys.modules):
            with _LOCK:
                for module in modules:
                    _run(*_CODE[module])


def load_imported_rows() -> None:
    """Ahead of a fork, so that no child has to."""
    for library in _MODULES:
        load_rows(library, may_import=False)


def _run(spec: Any, code: Any) -> None:
    if spec.name not in sys.modules:
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            exec(code, vars(module))
        except BaseException:
            del sys.modules[spec.name]
            raise
