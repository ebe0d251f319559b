"""The messages that start, watch and end a student process. `rpc.messages` has those about its work."""

from typing import Any

from autograder.sandbox.message import Message

# From a launcher to a fresh interpreter, as one line on its standard input.


class StartInterpreter(Message):
    """What a fresh interpreter needs, whether it is to be a student process or to fork them."""

    root: str  # the launcher's folder
    hidden: list[str]  # folders that must stay unreadable
    socket: int | str  # the connection to the launcher: a file descriptor, or a shared socket on Windows
    fork: bool  # whether to be a fork server
    preload: list[str]  # modules to import ahead


# Between a launcher and its fork server.


class Fork(Message):
    """Fork a student process on the socket that was sent just before, having imported these modules."""

    preload: list[str]


class Forked(Message):
    """The reply to `Fork`."""

    pid: int


class MeasureMemory(Message):
    """How much memory do these processes use together? A confined checker may not look so closely."""

    pids: list[int]


class MemoryUsed(Message):
    """The reply to `MeasureMemory`."""

    size: int  # in bytes


class Kill(Message):
    """End the student process and all of its children."""


class Killed(Message):
    """The reply to `Kill`."""

    status: int  # as `subprocess` gives it: negative for a signal


# Between the checker and a student process.


class Confine(Message):
    """The first message to a student process: where it is to work, and within which limits."""

    scratch: str
    helpers: list[str]  # the ends of the paths of the staff's modules
    seed: int
    sandbox: bool
    limits: dict[str, Any]  # the fields of `Limits`
    shared: list[tuple[str, bool]]  # what it may read, beyond Python and its own folders
    may_serve_forks: bool = False  # whether it is to run only the staff's setup, and then get `ServeForks`


class Confined(Message):
    """The reply to `Confine`, sent before any student code has run."""

    protection: list[str]  # what the process is really kept from


class ServeForks(Message):
    """Be a fork server from now on, if forks can go on from here. Each then expects its own `Confine`."""


class Serving(Message):
    """The reply to `ServeForks`."""

    is_serving: bool


class WatchFiles(Message):
    """Record what the next cell opens under these paths, and tell what the last one has opened."""

    roots: list[str]


class OpenedFiles(Message):
    """The reply to `WatchFiles`."""

    paths: list[str]


class Progress(Message):
    """The base of messages that come before a reply, while the student process is still at work."""

    is_waiting: bool = False  # whether it has paused for `Continue`, so that its usage can be checked


class Continue(Message):
    """The reply to a `Progress` that is waiting."""
