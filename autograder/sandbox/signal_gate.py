"""Letting a student's processes signal each other, and nobody else, on kernels before Landlock 6.

Student code runs as the same user as the grader, so it could kill the grader or another student's process.
Signals cannot simply be forbidden, because a pool ends its workers with them. And a seccomp filter cannot
tell whose process an id is.

So the filter suspends each call that sends a signal, and the kernel reports it on a file descriptor, the
*listener* (see `man 2 seccomp_unotify`). The student's process hands the listener to the checker before any
student code runs. While the checker waits for a reply, its `SignalGate` reads each report, and lets the call
go on only if the target is in the student's own process group.
"""

import contextlib
import errno
import os
import select
import socket
import struct
import sys

if sys.platform == "linux":
    import fcntl

# From <linux/seccomp.h>.
_IOCTL_NOTIF_RECV = 0xC0502100
_IOCTL_NOTIF_SEND = 0xC0182101
_FLAG_CONTINUE = 1  # Run the call as it was made.
_NOTIFICATION = struct.Struct("=Q24xi44x")  # of `seccomp_notif`, only the id and the call's first argument
_RESPONSE = struct.Struct("=QqiI")  # `seccomp_notif_resp`: the id, a return value, an error and flags

_MAX_ANSWERS_AT_ONCE = 100  # A flood of signals must not keep the checker from watching the clock.
_WAIT_FOR_NEXT_MS = 1  # A pool ends its workers one after another.
_EVERY_PROCESS = -1  # as the target of `kill`


def send_listener(connection: socket.socket, listener: int | None) -> None:
    """In the student's process, pass the listener to the checker, or tell it that there is none.

    Our own copy is closed, or student code could approve its own signals.
    """
    if sys.platform != "linux":
        return
    descriptors = [] if listener is None else [listener]
    socket.send_fds(connection, [b"+"], descriptors)
    if listener is not None:
        os.close(listener)


class SignalGate:
    """The checker's side: it allows or refuses each signal that one student's processes try to send."""

    def __init__(self, process_group: int) -> None:
        self._process_group = process_group
        self._listener: int | None = None

    def receive_listener(self, connection: socket.socket) -> None:
        """Take what `send_listener` sent. Without a listener, the gate has nothing to do."""
        if sys.platform != "linux":
            return
        _data, descriptors, _flags, _address = socket.recv_fds(connection, 1, 1)
        self._listener = descriptors[0] if descriptors else None

    def answer_pending(self) -> None:
        """Allow or refuse the signals that are waiting. Their senders are suspended until this is called."""
        listener = self._listener
        if listener is None:
            return
        poller = select.poll()
        poller.register(listener, select.POLLIN)
        timeout_ms = 0
        for _ in range(_MAX_ANSWERS_AT_ONCE):
            if poller.poll(timeout_ms) != [(listener, select.POLLIN)]:
                break
            with contextlib.suppress(OSError):  # The sender may have died meanwhile.
                self._answer_one(listener)
            timeout_ms = _WAIT_FOR_NEXT_MS

    def _answer_one(self, listener: int) -> None:
        notification = fcntl.ioctl(listener, _IOCTL_NOTIF_RECV, bytes(_NOTIFICATION.size))
        notification_id, target = _NOTIFICATION.unpack(notification)
        error = self._error_for(target)
        flags = 0 if error else _FLAG_CONTINUE
        fcntl.ioctl(listener, _IOCTL_NOTIF_SEND, _RESPONSE.pack(notification_id, 0, -error, flags))

    def _error_for(self, target: int) -> int:
        """Return the errno with which a signal to `target` fails, or 0 if it is allowed.

        The seccomp filter keeps all of the student's processes in one group. A negative target is a group.
        """
        if target == _EVERY_PROCESS:
            return errno.EPERM
        try:
            target_group = os.getpgid(abs(target))
        except (OSError, OverflowError):
            return errno.ESRCH
        return 0 if target_group == self._process_group else errno.EPERM

    def close(self) -> None:
        """Close the listener. It is safe to call this twice."""
        listener = self._listener
        self._listener = None
        if listener is not None:
            os.close(listener)
