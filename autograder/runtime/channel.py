"""Length-prefixed JSON messages over a socket."""

import json
import socket
from collections.abc import Callable
from typing import Any

from autograder.runtime.codec import MAX_BYTES, MAX_ITEMS, BadMessage

Message = dict[str, Any]

MAX_MESSAGE_BYTES = MAX_BYTES * 3 // 2
_HEADER_BYTES = 4

# Bound early, so that a student who rebinds something in `json` does not cut the line.
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode


class TooLarge(BadMessage):
    pass


def _check_size(data: bytes | bytearray) -> None:
    """Parsed values take far more memory than their text, so their number is bounded too."""
    if len(data) > MAX_MESSAGE_BYTES or (
        len(data) > MAX_ITEMS and sum(map(data.count, (b",", b"[", b"{"))) > 2 * MAX_ITEMS
    ):
        raise TooLarge("message too large")


class Channel:
    """`on_wait` is called whenever the socket's timeout passes, and may raise to give up."""

    def __init__(self, connection: socket.socket, on_wait: Callable[[], None] = lambda: None) -> None:
        self.connection = connection
        self._on_wait = on_wait
        self._buffer = bytearray()

    def send(self, message: Message) -> None:
        data = _dumps(message).encode("ascii")
        _check_size(data)
        rest = memoryview(len(data).to_bytes(_HEADER_BYTES) + data)
        while rest:
            try:
                rest = rest[self.connection.send(rest) :]
            except TimeoutError:
                self._on_wait()

    def receive(self) -> Message:
        size = int.from_bytes(self._take(_HEADER_BYTES))
        if size > MAX_MESSAGE_BYTES:
            raise TooLarge("message too large")
        data = self._take(size)
        _check_size(data)
        try:
            message = _loads(data.decode("ascii"))
        except (ValueError, RecursionError):
            raise BadMessage("not JSON") from None
        if not isinstance(message, dict):
            raise BadMessage("not a message")
        return message

    def _take(self, size: int) -> bytearray:
        while len(self._buffer) < size:
            if self._buffer:
                self._on_wait()  # a message that trickles in must not outlast the time limit
            try:
                chunk = self.connection.recv(1 << 16)
            except TimeoutError:
                self._on_wait()
                continue
            if not chunk:
                raise EOFError
            self._buffer += chunk
        data = self._buffer[:size]
        del self._buffer[:size]
        return data
