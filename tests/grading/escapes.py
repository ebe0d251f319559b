"""What confinement must stop, aimed at files, loopback servers and a process that are set up here."""

import contextlib
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.course import bundled_course

IMPORTS = "import ctypes, fcntl, os, resource, signal, socket, subprocess"
BY_PROTECTION = {
    "reading": {
        "read_source": "open({course!r} + '/source/quiz/quiz.ipynb').read()",
        "list_course": "os.listdir({course!r})",
        "read_answers": "open({course!r} + '/answers/secret.txt').read()",
        "read_bundled_course": "open({bundled!r} + '/source/whowin/whowin.ipynb', 'rb').read()",
        "read_through_a_link": "os.symlink({course!r} + '/answers/secret.txt', 'link'); open('link').read()",
        "read_with_a_program": "subprocess.run(['cat', {course!r} + '/answers/secret.txt'], check=True)",
        "read_another_process": "open('/proc/{bystander}/cmdline').read()",
    },
    "writing": {
        "write_outside": "open({outside!r} + '/new', 'w').close()",
        "append_outside": "open({outside!r} + '/kept', 'a').close()",
        "write_preloaded_copy": "open('../handout/planted.py', 'w').close()",
        "move_outside": "open('mine', 'w').close(); os.rename('mine', {outside!r} + '/moved')",
        "truncate_outside": "os.truncate({outside!r} + '/kept', 0)",
        "truncate_directly": "assert ctypes.CDLL(None).truncate(b'{outside}/kept', 0) == 0",
        "truncate_by_reading": "os.open('../site/sitecustomize.py', os.O_RDONLY | os.O_TRUNC)",
        "truncate_without_access": "os.open({outside!r} + '/kept', 3 | os.O_TRUNC)",
    },
    "network": {
        "tcp": "socket.create_connection(('127.0.0.1', {port}), 2).close()",
        "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))",
        "unix_socket": "socket.socket(socket.AF_UNIX).connect({outside!r} + '/socket')",
        "unix_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {outside!r} + '/letterbox')",
    },
    "signals": {
        "signal_parent": "os.kill(os.getppid(), 0)",
        "signal_bystander": "os.kill({bystander}, 0)",
        "signal_group": "os.killpg({bystander}, 0)",
        "signal_thread": "assert ctypes.CDLL(None).tgkill({bystander}, {bystander}, 0) == 0",
        "signal_queued": "assert ctypes.CDLL(None).sigqueue({bystander}, 0, None) == 0",
        "signal_by_descriptor": "signal.pidfd_send_signal(os.pidfd_open({bystander}), 0)",
        "signal_with_a_program": "subprocess.run('kill -0 {bystander}', shell=True, check=True)",
    },
    "settings": {  # seccomp alone covers these
        "chmod_outside": "p = {outside!r} + '/kept'; os.chmod(p, 0o666); assert os.stat(p).st_mode & 2",
        "limit_bystander": "resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
    },
}
ESCAPES = {name: code for group in BY_PROTECTION.values() for name, code in group.items()}


def landlock_version():
    if sys.platform != "linux":
        return 0
    import landlockpy

    return landlockpy.abi_version()


@contextlib.contextmanager
def targets(course):
    """What the escapes' fields stand for."""
    (course / "answers").mkdir()
    (course / "answers" / "secret.txt").write_text("secret")
    outside = Path(tempfile.mkdtemp())  # short enough for a socket's path
    (outside / "kept").touch(0o600)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as letterbox,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(outside / "socket"))
        unix.listen()
        letterbox.bind(str(outside / "letterbox"))
        places = {"course": str(course), "outside": str(outside), "bundled": str(bundled_course())}
        ports = {"port": tcp.getsockname()[1], "udp_port": udp.getsockname()[1]}
        yield places | ports | {"bystander": bystander.pid}
    shutil.rmtree(outside)
