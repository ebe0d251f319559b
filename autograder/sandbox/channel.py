"""Frames of JSON over a socket. Each is a JSON object in ASCII, after four bytes that give its length.

A frame may hold an `Attachment` wherever JSON could hold a value. Its bytes then follow the JSON as they are,
and the JSON has only their lengths:

    {"value": ["bytes", {"#": ["raw", 2048]}]}  and then 2,048 bytes
"""

import hashlib
import io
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
_HAS_ATTACHMENTS = 1 << 31  # a flag in the header
_ATTACHMENT_KEY = "#"
_CHUNK_BYTES = 1 << 16
_ATTACHED_CHUNK_BYTES = 1 << 18

# Bound early, so that a student who rebinds something in `json` does not cut the connection.
_JSONDecoder = json.JSONDecoder
_loads = _JSONDecoder().raw_decode


class BadMessage(Exception):
    """The receiver got data that no honest sender would have produced."""


class TooLarge(BadMessage):
    """A frame with more bytes or more items than the other side would take."""


class Attachment:
    """Bytes that travel beside a frame's JSON, in one or more sections. `kind` says how to read them.

    One that the receiver had no memory for arrives without any section.
    """

    __slots__ = ("kind", "sections", "size", "source")

    def __init__(self, kind: str, *sections: bytes) -> None:
        self.kind = kind
        self.sections = sections
        # These two do not travel. See `rpc.values.attachments`.
        self.size: int | None = None  # of what it stands for, once that has been measured
        self.source: Any = None  # a snapshot of what it stands for, which tells quickly if that has changed

    def __eq__(self, other: object) -> bool:
        return type(other) is Attachment and self.kind == other.kind and self.sections == other.sections

    def __repr__(self) -> str:
        digests = [hashlib.sha256(section).hexdigest()[:32] for section in self.sections]
        return f"<{self.kind}: {' '.join(digests)}>"


class Channel:
    """One end of a connection that carries frames."""

    def __init__(self, connection: socket.socket, on_wait: Callable[[], None] = lambda: None) -> None:
        """`on_wait` is called whenever the socket's timeout passes, and may raise to give up."""
        self.connection = connection
        self.max_attached_bytes = 0  # that a frame may bring along, beside its JSON
        self._on_wait = on_wait
        self._buffer = bytearray()
        self._outgoing: list[bytes] = []  # the sections of the frame that is being written
        encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=self._detach)
        self._dumps = encoder.encode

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

    # Sending

    def send(self, frame: Frame) -> None:
        """Send a whole frame. Raises TooLarge, having sent nothing, for one that would be refused."""
        sections = self._outgoing = []
        data = self._dumps(frame).encode("ascii")
        if len(data) > MAX_FRAME_ITEMS:  # It cannot have more items than bytes.
            _check_size(data)
        if not sections:
            self._write(len(data).to_bytes(_HEADER_BYTES) + data)
            return
        self._outgoing = []  # so that they are freed once they are sent
        if sum(map(len, sections)) > self.max_attached_bytes:
            raise TooLarge("message too large")
        self._write((len(data) | _HAS_ATTACHMENTS).to_bytes(_HEADER_BYTES) + data)
        for section in sections:
            view = memoryview(section)
            for start in range(0, len(view), _ATTACHED_CHUNK_BYTES):
                self._write(view[start : start + _ATTACHED_CHUNK_BYTES])

    def _detach(self, attachment: object) -> Frame:
        """Set an attachment's bytes aside, and return what stands for it in the JSON."""
        if type(attachment) is not Attachment:
            raise TypeError(f"a `{type(attachment).__name__}` in a frame")
        self._outgoing += attachment.sections
        return {_ATTACHMENT_KEY: [attachment.kind, *map(len, attachment.sections)]}

    def _write(self, unsent: bytes | memoryview) -> None:
        while True:
            try:
                sent = self.connection.send(unsent)
                if sent == len(unsent):
                    return
                unsent = memoryview(unsent)[sent:]
            except (TimeoutError, BlockingIOError):
                pass
            self._on_wait()

    # Receiving

    def receive(self) -> Frame:
        """The next frame. Raises EOFError if the other end has closed, and BadMessage for nonsense."""
        buffer = self._buffer
        if not buffer:
            buffer += self._read(_CHUNK_BYTES)
        while len(buffer) < _HEADER_BYTES:
            self._read_more()
        header = int.from_bytes(buffer[:_HEADER_BYTES])
        end = _HEADER_BYTES + header % _HAS_ATTACHMENTS
        if end > MAX_FRAME_BYTES:
            raise TooLarge("message too large")
        while len(buffer) < end:
            self._read_more()
        data = buffer[_HEADER_BYTES:end]
        del buffer[:end]
        if len(data) > MAX_FRAME_ITEMS:
            _check_size(data)
        if header < _HAS_ATTACHMENTS:
            return _parse(data, _loads)
        return self._receive_with_attachments(data)

    def _receive_with_attachments(self, data: bytearray) -> Frame:
        """Parse a frame's JSON, and then read the bytes that it announces."""
        announced: list[tuple[Attachment, list[int]]] = []

        def attach(fields: Frame) -> Any:
            if _ATTACHMENT_KEY not in fields:
                return fields
            match fields[_ATTACHMENT_KEY]:
                case [str(kind), *lengths] if lengths and all(type(n) is int and n >= 0 for n in lengths):
                    attachment = Attachment(kind)
                    announced.append((attachment, lengths))
                    return attachment
            raise BadMessage("not an attachment")

        frame = _parse(data, _JSONDecoder(object_hook=attach).raw_decode)
        if sum(sum(lengths) for _, lengths in announced) > self.max_attached_bytes:
            raise TooLarge("message too large")
        for attachment, lengths in announced:
            sections = [self._read_section(length) for length in lengths]
            if None not in sections:
                attachment.sections = tuple(sections)  # type: ignore[arg-type]
        announced.clear()  # The decoder's own cycles would keep the bytes alive.
        return frame

    def _read_section(self, length: int) -> bytes | None:
        """The next so many bytes, or None if they did not fit into memory. That grows only as they arrive."""
        section: io.BytesIO | None = io.BytesIO()
        while length:
            if self._buffer:
                chunk = bytes(self._buffer[:length])
                del self._buffer[:length]
            else:
                self._on_wait()
                chunk = self._read(min(length, _ATTACHED_CHUNK_BYTES))
            length -= len(chunk)
            try:
                if section:
                    section.write(chunk)
            except MemoryError:
                section = None
        return section.getvalue() if section else None

    def _read_more(self) -> None:
        """Add to the buffer whatever arrives before the socket's timeout."""
        if self._buffer:
            self._on_wait()  # a frame that trickles in must not outlast the time limit
        self._buffer += self._read(_CHUNK_BYTES)

    def _read(self, max_bytes: int) -> bytes:
        """What arrives before the socket's timeout, which may be nothing."""
        try:
            chunk = self.connection.recv(max_bytes)
        except (TimeoutError, BlockingIOError):
            self._on_wait()
            return b""
        if not chunk:
            raise EOFError
        return chunk


def _parse(data: bytearray, loads: Callable[[str], tuple[Any, int]]) -> Frame:
    try:
        frame, length = loads(data.decode("ascii"))
    except (ValueError, RecursionError):
        raise BadMessage("not JSON") from None
    if type(frame) is not dict or length != len(data):
        raise BadMessage("not a message")
    return frame


def _check_size(data: bytes | bytearray) -> None:
    """Refuse a frame with too many bytes or items."""
    items = data.count(b",") + data.count(b"[") + data.count(b"{")
    if len(data) > MAX_FRAME_BYTES or items > MAX_FRAME_ITEMS:
        raise TooLarge("message too large")
