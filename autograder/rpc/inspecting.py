"""Library functions that look inside an object, and so must run where it is.

`inspect.getsource(answer)` would describe the proxy. So in the checker these functions are replaced by ones
that pass a proxy on to the same function in the student's process.
"""

import functools
import importlib
from typing import Any

from autograder.rpc.proxies import remote_of, running_test
from autograder.rpc.requests import Call

_INSPECTING_FUNCTIONS = {
    "inspect": "getsource getsourcelines getdoc getmembers signature getfullargspec isabstract "
    "isgeneratorfunction iscoroutinefunction getgeneratorstate getclosurevars",
    "dataclasses": "is_dataclass fields asdict astuple replace",
    "typing": "get_type_hints",
    "dis": "get_instructions",
}


@functools.cache
def forward_inspection() -> None:
    """Replace those functions in this process, for good."""
    for module_name, names in _INSPECTING_FUNCTIONS.items():
        module = importlib.import_module(module_name)
        for name in names.split():
            setattr(module, name, _forwarding(getattr(module, name)))


def _forwarding(function: Any) -> Any:
    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        if not arguments or remote_of(arguments[0]) is None:
            return function(*arguments, **keywords)
        proxy, *rest = arguments
        # The wrapper crosses by its name, under which the student's process has the original.
        return running_test(proxy).call(Call.INSPECT, proxy, wrapper, *rest, **keywords)

    return wrapper
