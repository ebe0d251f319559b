"""Frames of JSON over a socket. Each is a JSON object in ASCII, after four bytes that give its length."""

import json
import socket
import struct
import sys
from collections.abc import Callable
from typing import Any

Frame = dict[str, Any]

MAX_FRAME_BYTES = 24_000_000
MAX_FRAME_ITEMS = 2_000_000  # parsed items take far more memory than their text
_HEADER_BYTES = 4
_CHUNK_BYTES = 1 << 16

# Bound early, so that a student who rebinds something in `json` does not cut the connection.
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().raw_decode


class BadMessage(Exception):
    """The receiver got data that no honest sender would have produced."""


class TooLarge(BadMessage):
    """A frame with more bytes or more items than the other side would take."""


class Channel:
    """One end of a connection that carries frames."""

    def __init__(self, connection: socket.socket, on_wait: Callable[[], None] = lambda: None) -> None:
        """`on_wait` is called whenever the socket's timeout passes, and may raise to give up."""
        self.connection = connection
        self.max_attached_bytes = 0  # that a frame may bring along, beside its JSON
        self._on_wait = on_wait
        self._buffer = bytearray()

    def set_poll_interval(self, seconds: float) -> None:
        """Set how long `send` and `receive` block before they call `on_wait`."""
        if sys.platform != "linux":
            self.connection.settimeout(seconds)
            return
        # The kernel's own timeout spares the two system calls that Python's would add to each frame.
        self.connection.settimeout(None)
        timeval = struct.pack("ll", *divmod(int(seconds * 1e6), 10**6))
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            self.connection.setsockopt(socket.SOL_SOCKET, option, timeval)

    def send(self, frame: Frame) -> None:
        """Send a whole frame. Raises TooLarge, having sent nothing, for one that would be refused."""
        data = _dumps(frame).encode("ascii")
        _check_size(data)
        unsent: bytes | memoryview = len(data).to_bytes(_HEADER_BYTES) + data
        while True:
            try:
                sent = self.connection.send(unsent)
                if sent == len(unsent):
                    return
                unsent = memoryview(unsent)[sent:]
            except (TimeoutError, BlockingIOError):
                pass
            self._on_wait()

    def receive(self) -> Frame:
        """The next frame. Raises EOFError if the other end has closed, and BadMessage for nonsense."""
        buffer = self._buffer
        while len(buffer) < _HEADER_BYTES:
            self._read_more()
        end = _HEADER_BYTES + int.from_bytes(buffer[:_HEADER_BYTES])
        if end > MAX_FRAME_BYTES:
            raise TooLarge("message too large")
        while len(buffer) < end:
            self._read_more()
        data = buffer[_HEADER_BYTES:end]
        del buffer[:end]
        _check_size(data)
        try:
            frame, length = _loads(data.decode("ascii"))
        except (ValueError, RecursionError):
            raise BadMessage("not JSON") from None
        if type(frame) is not dict or length != len(data):
            raise BadMessage("not a message")
        return frame

    def _read_more(self) -> None:
        """Add to the buffer whatever arrives before the socket's timeout."""
        if self._buffer:
            self._on_wait()  # a frame that trickles in must not outlast the time limit
        try:
            chunk = self.connection.recv(_CHUNK_BYTES)
        except (TimeoutError, BlockingIOError):
            self._on_wait()
            return
        if not chunk:
            raise EOFError
        self._buffer += chunk


def _check_size(data: bytes | bytearray) -> None:
    """Refuse a frame with too many bytes or items."""
    if len(data) <= MAX_FRAME_ITEMS:  # it cannot have more items than bytes
        return
    items = data.count(b",") + data.count(b"[") + data.count(b"{")
    if len(data) > MAX_FRAME_BYTES or items > MAX_FRAME_ITEMS:
        raise TooLarge("message too large")
