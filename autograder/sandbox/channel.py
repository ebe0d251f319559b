"""Length-prefixed JSON messages over a socket."""

import json
import socket
import struct
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from autograder.rpc.codec import MAX_BYTES, MAX_ITEMS, BadMessage

Message = dict[str, Any]

MAX_MESSAGE_BYTES = MAX_BYTES * 3 // 2
_HEADER_BYTES = 4

# Bound early, so that a student who rebinds something in `json` does not cut the line.
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().raw_decode


class Author(StrEnum):
    """Of a cell that the checker sends. A test's lines are never quoted."""

    STUDENT = "student"
    SETUP = "setup"
    TEST = "test"


class TooLarge(BadMessage):
    pass


def _check_size(data: bytes | bytearray) -> None:
    """Parsed values take far more memory than their text, so their number is bounded too."""
    if len(data) > MAX_MESSAGE_BYTES or sum(map(data.count, (b",", b"[", b"{"))) > 2 * MAX_ITEMS:
        raise TooLarge("message too large")


class Channel:
    """`on_wait` is called whenever the socket's timeout passes, and may raise to give up."""

    def __init__(self, connection: socket.socket, on_wait: Callable[[], None] = lambda: None) -> None:
        self.connection = connection
        self._on_wait = on_wait
        self._buffer = bytearray()

    def wait_at_most(self, seconds: float) -> None:
        """Before `on_wait` is called. The system's own timeout spares two calls to it for each message."""
        self.connection.settimeout(None if sys.platform == "linux" else seconds)
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO) if sys.platform == "linux" else ():
            self.connection.setsockopt(
                socket.SOL_SOCKET, option, struct.pack("ll", *divmod(int(seconds * 1e6), 10**6))
            )

    def send(self, message: Message) -> None:
        data = _dumps(message).encode("ascii")
        if len(data) > MAX_ITEMS:
            _check_size(data)
        rest: bytes | memoryview = len(data).to_bytes(_HEADER_BYTES) + data
        while True:
            try:
                if (sent := self.connection.send(rest)) == len(rest):
                    return
                rest = memoryview(rest)[sent:]
            except (TimeoutError, BlockingIOError):
                pass
            self._on_wait()

    def receive(self) -> Message:
        buffer, end = self._buffer, _HEADER_BYTES
        while len(buffer) < end or len(buffer) < (
            end := _HEADER_BYTES + int.from_bytes(buffer[:_HEADER_BYTES])
        ):
            if end > MAX_MESSAGE_BYTES:
                raise TooLarge("message too large")
            if buffer:
                self._on_wait()  # a message that trickles in must not outlast the time limit
            try:
                chunk = self.connection.recv(1 << 16)
            except (TimeoutError, BlockingIOError):
                self._on_wait()
                continue
            if not chunk:
                raise EOFError
            buffer += chunk
        data = buffer[_HEADER_BYTES:end]
        del buffer[:end]
        if end > MAX_ITEMS:
            _check_size(data)
        try:
            message, length = _loads(data.decode("ascii"))
        except (ValueError, RecursionError):
            raise BadMessage("not JSON") from None
        if type(message) is not dict or length != len(data):
            raise BadMessage("not a message")
        return message
