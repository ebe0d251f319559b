"""The student process's part in a test. docs/security.md has the protocol; nothing here is trusted."""

import contextlib
import importlib
import os
import pkgutil
import sys
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.kernel.outputs import MAX_PRINTED
from autograder.kernel.seeding import set_random_state
from autograder.kernel.shell import StudentShell
from autograder.rpc.codec import NotSerializable
from autograder.rpc.folder import Folder
from autograder.rpc.identity import digest_of, path_of
from autograder.rpc.operations import OPERATIONS
from autograder.rpc.overlay import ABSENT, Overlay
from autograder.rpc.server_objects import Callback, Objects
from autograder.sandbox.channel import Message, TooLarge

_OUR_FRAMES = 12  # for each call back and forth, which do not count against the code's depth of recursion
_BETWEEN_TESTS: Message = {"shares_files": False, "warnings": False}


class Responder:
    def __init__(self, shell: StudentShell, send: Callable[[Message], None], receive: Callable[[], Message]):
        self._shell, self._send, self._receive = shell, send, receive
        self._names, self._outputs = shell.user_ns, shell.outputs
        self._objects, self._folder = Objects(self._call_back), Folder(Path.cwd())
        self._overlay = Overlay()
        self._watched: dict[str, Any] = {}  # the names that the test knows, with the values that it knows
        self._options = _BETWEEN_TESTS
        self.replacements: dict[str, Callback] = {}  # of the student's functions, by name
        self._warned: list[Warning] = []
        self._depth, self._has_served = 0, False
        self._line = threading.RLock()  # the code may call back from its threads
        self._operations: dict[str, Callable[..., Any]] = {
            **OPERATIONS,
            "fetch": self._fetch,
            "bind": self._bind,
            "import": importlib.import_module,
            "evaluate": lambda text: eval(text, self._names),
            "reflected": lambda value, other, name: OPERATIONS[name](other, value),
            "path": lambda name: (path_of(self._names[name]),) if name in self._names else (),
            "fingerprint": self._digest,
            "files": lambda: tuple(self._folder.touched()),
            "file": self._folder.read,
            "public": lambda module: tuple(name for name in vars(module) if name[0] != "_"),
            "inspect": lambda value, function, *rest, **options: function(value, *rest, **options),
            "nothing": lambda: None,
        }
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._drop_wrappers)

    def respond(self, request: Message) -> None:
        if "begin" in request:
            self._begin(request["begin"])
        if not self._depth:
            self._objects.renew_patience()
        self._depth += 1
        reply = self._perform(request)
        with self._line:
            self._depth -= 1
            self._say(reply)

    def end_test(self) -> None:
        """As at the end of any cell. A figure of a test's arguments must not show under the next."""
        if self._has_served and (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            pyplot.close("all")
        if self._overlay.in_force:
            self._overlay.lift()
        self._has_served, self._options, self._overlay, self._watched = False, _BETWEEN_TESTS, Overlay(), {}

    def replace(self, names: list[str], classes: list[str]) -> None:
        self.replacements |= {name: Callback(self._call_back, name, name, None, True) for name in names}
        self._share_classes(classes)

    def _share_classes(self, names: list[str]) -> None:
        found = {name: self._names.get(name) for name in names}
        self._objects.setup_classes = {name: kind for name, kind in found.items() if isinstance(kind, type)}

    def _drop_wrappers(self) -> None:
        """A pool's process has no line to the test, so it calls the functions that the test has wrapped."""
        if (overlay := self._overlay).in_force:
            overlay.lift()
            overlay.patches = {at: one for at, one in overlay.patches.items() if type(one) is not Callback}
            overlay.apply()

    def _begin(self, options: Message) -> None:
        self.end_test()
        self._has_served = True
        self._outputs.start_cell(MAX_PRINTED)
        self._options = options
        self._objects.objects_are_wanted = options["objects"]
        self._share_classes(options["classes"])
        if options["shares_files"]:
            self._folder.changes()

    def _perform(self, request: Message) -> Message:
        """In a frame of its own, so that what the code has not kept is let go when this returns."""
        failure = None
        try:
            given, operation = self._take(request), self._operations[request["do"]]
            arguments, keywords = given["arguments"], dict(given["keywords"]) if "keywords" in given else {}
            if "on" in request:
                arguments = (self._objects.handles[request["on"]], *arguments)
            if self._overlay.owners or self._options["warnings"]:
                outcome = {"value": self._as_patched(operation, arguments, keywords)}
            else:
                outcome = {"value": operation(*arguments, **keywords)}
        except BaseException as error:
            failure = self._shell.describe(error)
            error.__traceback__ = error.__context__ = None
            outcome = {"error": error}
        with self._line:
            self._objects.is_nested = self._depth > 1
            reply = self._pack(outcome, look="quick" not in request)
        return reply | {"failure": failure} if failure else reply

    def _as_patched(self, operation: Callable[..., Any], arguments: Any, keywords: dict[str, Any]) -> Any:
        with contextlib.ExitStack() as stack:
            if self._options["warnings"]:
                stack.enter_context(warnings.catch_warnings(action="always"))
                warnings.showwarning = self._note_warning
            self._overlay.apply()
            try:
                return operation(*arguments, **keywords)
            finally:
                self._overlay.lift()

    def _note_warning(self, message: Any, *place: Any, **more: Any) -> None:
        self._warned.append(message)

    def _call_back(self, number: int | str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with self._line:
            if not self._depth and number not in self.replacements:
                raise RuntimeError("This function belongs to a test, which has ended.")
            self._overlay.lift()
            self._objects.is_nested = True
            asking = self._pack({"arguments": arguments, "keywords": tuple(keywords.items())})
            self._say(asking | {"callback": number})
            sys.setrecursionlimit(sys.getrecursionlimit() + _OUR_FRAMES)
            while "do" in (message := self._receive()):
                self.respond(message)
            sys.setrecursionlimit(sys.getrecursionlimit() - _OUR_FRAMES)
            given = self._take(message)
            self._overlay.apply()
        if "error" in given:
            raise given["error"]
        return given["value"]

    def _take(self, message: Message) -> dict[str, Any]:
        given = self._objects.unpack(message)
        if "random" in message:
            set_random_state(message["random"])
        if "files" in given:
            self._folder.apply(given["files"])
        if "patches" in given:
            self._overlay = overlay = Overlay()
            for owner, name, *value in given["patches"]:
                overlay.owners[owner, name] = pkgutil.resolve_name(owner)
                overlay.patches[owner, name] = value[0] if value else ABSENT
            patched = [name for owner, name in overlay.owners if owner == "__main__"]
            self._watched = {name: self._value_of(name) for name in (*self._watched, *patched)}
        return given

    def _value_of(self, name: str) -> Any:
        return self._overlay.patches.get(("__main__", name), self._names.get(name, ABSENT))

    def _pack(self, values: dict[str, Any], look: bool = True) -> Message:
        for name, known in self._watched.items():
            if (
                value := self._value_of(name) if self._overlay.owners else self._names.get(name, ABSENT)
            ) is not known:
                self._watched[name] = value
                values["names"] = (*values.get("names", ()), (name,) if value is ABSENT else (name, value))
        if self._options["shares_files"] and (changes := self._folder.changes()):
            values["files"] = changes
        if self._warned:
            values["warnings"], self._warned = tuple(self._warned), []
        try:
            message = self._objects.pack(values, look)
        except MemoryError:
            raise
        except Exception as error:
            message = {
                "not_plain": str(error) if isinstance(error, NotSerializable) else "an unreadable value"
            }
        if self._outputs.pieces:
            message["printed"] = self._outputs.drain()
            self._outputs.start_cell(MAX_PRINTED)
        return message

    def _say(self, message: Message) -> None:
        try:
            self._send(self._objects.with_news(self._objects.release(message)))
        except TooLarge:
            self._objects.drop_all()
            refusal = {key: message[key] for key in ("classes", "dropped", "callback") if key in message}
            refusal["dropped"] = refusal.get("dropped", []) + self._objects.release({}).get("dropped", [])
            self._send(refusal | {"not_plain": "a value too large to check"})

    def _bind(self, pairs: tuple[tuple[str, Any], ...]) -> None:
        """For good, beneath whatever the test has patched."""
        for name, value in pairs:
            if ("__main__", name) in self._overlay.owners:
                self._overlay.originals["__main__", name] = value
            self._names[name] = value
            if name in self._watched:
                self._watched[name] = value

    def _digest(self, name: str) -> str | None:
        value = self._names.get(name, ABSENT)
        return None if value is self._shell.user_ns_hidden.get(name, ABSENT) else digest_of(value)

    def _fetch(self, name: str) -> tuple[Any, ...]:
        self._watched[name] = value = self._names.get(name, ABSENT)
        return () if value is ABSENT else (value,)
