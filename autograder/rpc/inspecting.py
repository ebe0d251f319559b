"""Library functions that look inside an object, and so must run where it is."""

import functools
import importlib
from typing import Any

from autograder.rpc.proxies import remote_of

_LOOK_INSIDE = {
    "inspect": "getsource getsourcelines getdoc getmembers signature getfullargspec isabstract "
    "isgeneratorfunction iscoroutinefunction getgeneratorstate getclosurevars",
    "dataclasses": "is_dataclass fields asdict astuple replace",
    "typing": "get_type_hints",
    "dis": "get_instructions",
}


@functools.cache
def forward_inspection() -> None:
    for module_name, names in _LOOK_INSIDE.items():
        module = importlib.import_module(module_name)
        for name in names.split():
            setattr(module, name, _forwarding(getattr(module, name)))


def _forwarding(function: Any) -> Any:
    @functools.wraps(function)
    def there_or_here(*arguments: Any, **keywords: Any) -> Any:
        if arguments and (remote := remote_of(arguments[0])):
            return remote.line.ask("inspect", arguments[0], there_or_here, *arguments[1:], **keywords)
        return function(*arguments, **keywords)

    return there_or_here
