"""Where Landlock cannot keep a student's signals among their own processes, the checker decides on each."""

import contextlib
import errno
import os
import select
import socket
import struct
import sys

if sys.platform == "linux":
    import fcntl

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST = struct.Struct("=Q24xi44x")  # its id, and the call's first argument
_REPLY = struct.Struct("=QqiI")
_GO_ON = 1
_MOST_AT_ONCE = 100
_WAIT_FOR_NEXT_MS = 1  # a pool ends its workers one after another


def hand_over(connection: socket.socket, listener: int | None) -> None:
    """In the student process, which must not keep the right to answer."""
    if sys.platform == "linux":
        socket.send_fds(connection, [b"+"], [] if listener is None else [listener])
        if listener is not None:
            os.close(listener)


class SignalGate:
    def __init__(self, group: int) -> None:
        self._group, self._listeners = group, list[int]()

    def take_over(self, connection: socket.socket) -> None:
        if sys.platform == "linux":
            self._listeners = socket.recv_fds(connection, 1, 1)[1]

    def answer(self) -> None:
        """Those that are waiting."""
        for listener in self._listeners:
            waiting = select.poll()
            waiting.register(listener, select.POLLIN)
            for number in range(_MOST_AT_ONCE):
                if waiting.poll(number and _WAIT_FOR_NEXT_MS) != [(listener, select.POLLIN)]:
                    break
                with contextlib.suppress(OSError):  # the sender may have died meanwhile
                    request, target = _REQUEST.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(_REQUEST.size)))
                    error = self._objection(target)
                    fcntl.ioctl(listener, _SEND, _REPLY.pack(request, 0, -error, 0 if error else _GO_ON))

    def _objection(self, target: int) -> int:
        """The filter keeps all of the student's processes in one group. A negative target is a group."""
        try:
            return 0 if target != -1 and os.getpgid(abs(target)) == self._group else errno.EPERM
        except (OSError, OverflowError):
            return errno.ESRCH

    def close(self) -> None:
        while self._listeners:
            os.close(self._listeners.pop())
