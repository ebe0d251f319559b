"""Reading a message from the student's process, which may hold anything."""

from typing import Any

from autograder.checker.failure import Failure
from autograder.rpc.client_objects import Link, exactly
from autograder.rpc.codec import BadMessage
from autograder.sandbox.channel import Message

_UNUSUAL = frozenset({"printed", "callback", "not_plain"})


def read_reply(reply: Message, link: Link) -> dict[str, Any]:
    """Raises, with any `Exception`, for what no honest process would send.

    The result has one of `value`, `error` with `failure`, `not_plain`, and `function` for a callback.
    """
    got = link.unpack(reply)
    if len(got) == 1 and "value" in got and _UNUSUAL.isdisjoint(reply):
        return got
    if "printed" in reply:
        got["printed"] = [
            (kind, exactly(str, text)) for kind, text in reply["printed"] if kind in ("stdout", "stderr")
        ]
    for entry in exactly(tuple, got.get("names", ())):
        exactly(str, exactly(tuple, entry)[0])
    for name, data in (exactly(tuple, entry) for entry in exactly(tuple, got.get("files", ()))):
        exactly(str, name)
        exactly(bytes, b"" if data is None else data)
    for warning in exactly(tuple, got.get("warnings", ())):
        _require_subclass(warning, Warning)
    if "callback" in reply:
        got["function"] = link.callbacks[reply["callback"]]
    if "not_plain" in reply:
        kept = {key: got[key] for key in ("printed", "function") if key in got}
        return kept | {"not_plain": exactly(str, reply["not_plain"])[:200]}
    if "callback" in reply:
        exactly(tuple, got["arguments"])
        got["keywords"] = {exactly(str, key): value for key, value in exactly(tuple, got["keywords"])}
    elif "value" not in got:
        _require_subclass(got["error"], BaseException)
        got["failure"] = Failure.raised(reply["failure"])
    return got


def _require_subclass(value: object, kind: type) -> None:
    """By its true type, which a handle cannot claim."""
    if not issubclass(type(value), kind):
        raise BadMessage("a part of the wrong type")
