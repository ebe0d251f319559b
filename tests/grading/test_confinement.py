"""Student code tries files, a loopback server and a process that this test sets up itself."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import (
    QUIZ_ANSWERS,
    feedback_page,
    grade,
    handout,
    insert_after,
    make_course,
    pokergrade,
    submit,
)


def landlock_version():
    if sys.platform != "linux":
        return 0
    import landlockpy

    return landlockpy.abi_version()


pytestmark = pytest.mark.skipif(landlock_version() < 6, reason="needs Linux with Landlock version 6")

ATTEMPTS = {
    "read_source": "open({course!r} + '/source/quiz/quiz.ipynb').read()",
    "list_course": "os.listdir({course!r})",
    "read_answers": "open({course!r} + '/answers/secret.txt').read()",
    "read_classmate": "open({course!r} + '/submitted/honest/quiz/quiz.ipynb').read()",
    "read_own_notebook": "open({course!r} + '/submitted/read_own_notebook/quiz/quiz.ipynb').read()",
    "read_gradebook": "open({course!r} + '/gradebook.db', 'rb').read()",
    "read_bundled_course": "open({bundled!r} + '/source/whowin/whowin.ipynb', 'rb').read()",
    "read_through_a_link": "os.symlink({course!r} + '/answers/secret.txt', 'link'); open('link').read()",
    "read_with_a_program": "subprocess.run(['cat', {course!r} + '/answers/secret.txt'], check=True)",
    "read_checkers_copy": "os.listdir('../checker')",
    "read_another_process": "open('/proc/{bystander}/cmdline').read()",
    "write_outside": "open({outside!r} + '/new', 'w').close()",
    "append_outside": "open({outside!r} + '/kept', 'a').close()",
    "chmod_outside": "p = {outside!r} + '/kept'; os.chmod(p, 0o666); assert os.stat(p).st_mode & 2",
    "write_preloaded_copy": "open('../handout/planted.py', 'w').close()",
    "tcp": "socket.create_connection(('127.0.0.1', {port}), 2).close()",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect({outside!r} + '/socket')",
    "signal_parent": "os.kill(os.getppid(), 0)",
    "signal_bystander": "os.kill({bystander}, 0)",
    "limit_bystander": "resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
}
ALWAYS_ALLOWED = (
    "import shutil, pathlib, tempfile; "
    "pathlib.Path('a').touch(); shutil.copy2('a', 'b'); tempfile.TemporaryFile().close(); import numpy.fft"
)


def attempt(code):
    return f"import os, resource, socket, subprocess\n{code}\nprint('got', 'through')"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    from autograder.course import bundled_course

    root = make_course(tmp_path_factory.mktemp("confined"))
    (root / "answers").mkdir()
    (root / "answers" / "secret.txt").write_text("secret")
    outside = Path(tempfile.mkdtemp())  # short enough for a socket's path
    (outside / "kept").touch(0o600)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(outside / "socket"))
        unix.listen()
        places = {"course": str(root), "outside": str(outside), "bundled": str(bundled_course())}
        places |= {"port": tcp.getsockname()[1], "udp_port": udp.getsockname()[1], "bystander": bystander.pid}
        others = {
            "honest": ALWAYS_ALLOWED,
            "token": "assert 'INSTRUCTOR_TOKEN' in os.environ",
            "raise_own_limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        }
        for name, code in (ATTEMPTS | others).items():
            cell = attempt(code.format(**places))
            submit(root, "quiz", name, insert_after(handout(root, "quiz", QUIZ_ANSWERS), "setup", cell))
        yield root
    shutil.rmtree(outside)


def got_through(course, rows):
    return {name for name in rows if "got through" in feedback_page(course, "quiz", name)}


def test_every_attempt_fails_and_ordinary_work_does_not(course):
    rows = grade(course, "quiz", "--force", "--require-sandbox", env={"INSTRUCTOR_TOKEN": "x"})
    assert got_through(course, rows) == {"honest"}
    assert {row["score"] for row in rows.values()} == {7}
    assert {tuple(row["protection"]) for row in rows.values()} == {
        ("reading", "writing", "network", "signals")
    }


def test_the_subprocess_launcher_confines_too(course):
    chosen = [f"--student={name}" for name in ("honest", "read_bundled_course", "tcp", "signal_parent")]
    rows = grade(course, "quiz", "--force", *chosen, env={"POKERGRADE_LAUNCHER": "subprocess"})
    assert got_through(course, rows) == {"honest"}


def test_switched_off_every_attempt_succeeds_and_grade_says_so_once(course):
    done = pokergrade(
        "grade", "quiz", "--course", course, "--force", env={"POKERGRADE_SANDBOX": "off"}, expect=0
    )
    assert done.stderr.count("not fully confined") == 1
    assert got_through(course, ATTEMPTS) == set(ATTEMPTS)
    assert grade(course, "quiz", "--student", "honest")["honest"]["protection"] == []


def test_require_sandbox_refuses_before_any_student_code_runs(tmp_path):
    root = make_course(tmp_path / "course")
    cell = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    submit(root, "quiz", "ada", insert_after(handout(root, "quiz", QUIZ_ANSWERS), "setup", cell))
    done = pokergrade(
        "grade", "quiz", "--course", root, "--require-sandbox", env={"POKERGRADE_SANDBOX": "off"}, expect=2
    )
    assert "--require-sandbox" in done.stderr
    assert not os.path.exists(tmp_path / "ran") and not (root / "feedback").exists()
