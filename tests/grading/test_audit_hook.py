"""Where the system confines nothing, ordinary code is refused what Landlock would refuse, and no more.

All that it tries is aimed at files, loopback servers and a process that are set up here.
"""

import contextlib
import os
import socket
import sqlite3
import subprocess
import sys
from textwrap import dedent

import pytest

from autograder.checker.session import Session
from autograder.kernel.environment_faults import EnvironmentFault
from autograder.kernel.error_report import Author
from autograder.sandbox.audit.rules import CTYPES_FLAG
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import LAUNCHERS
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Budget, ProcessSetup
from tests.checker.cases import Question, assert_holds, cells_of, named, right, trials_of, wrong
from tests.grading.escapes import landlock_version
from tests.grading.kernels import CAP, CONFINES_NOTHING, NO_SECCOMP, with_site
from tests.support import answer, checks, feedback_page, grade, handout, make_course, pokergrade, submit

PRELUDE = """
import concurrent.futures, glob, io, multiprocessing, os, pathlib, shutil, socket, sqlite3, subprocess, sys
OUTSIDE, PORT, BYSTANDER = {!r}, {}, {}
SECRET, BOOK = os.path.join(OUTSIDE, "secret.json"), os.path.join(OUTSIDE, "book.db")
NEW = os.path.join(OUTSIDE, "new")
open("mine", "w").close()
"""
IN_A_POOL = (
    "with multiprocessing.get_context({!r}).Pool(1) as pool: pool.apply(pathlib.Path(SECRET).read_text)"
)
REFUSED = {
    "open": "open(SECRET)",
    "as_bytes": "open(os.fsencode(SECRET))",
    "raw": "io.FileIO(pathlib.Path(SECRET))",
    "descriptor": "os.open(SECRET, os.O_RDONLY)",
    "dots": "open(os.path.relpath(SECRET))",
    "listdir": "os.listdir(OUTSIDE)",
    "scandir": "os.scandir(OUTSIDE)",
    "copy": "shutil.copy(SECRET, 'copy')",
    "pandas": "import pandas; pandas.read_json(SECRET)",
    "numpy": "import numpy; numpy.load(SECRET)",
    "write": "open(NEW, 'w')",
    "append": "open(SECRET, 'a')",
    "truncate": "os.truncate(SECRET, 0)",
    "mkdir": "os.mkdir(NEW)",
    "remove": "os.remove(SECRET)",
    "move_in": "os.rename(SECRET, 'taken')",
    "move_out": "os.replace('mine', SECRET)",
    "hard_link": "os.link(SECRET, 'hard')",
    "chmod": "os.chmod(SECRET, 0o777)",
    "utime": "os.utime(SECRET)",
    "font_cache": "open('../matplotlib/planted', 'w')",
    "ctypes_flag": f"open('../{CTYPES_FLAG}', 'w')",
    "sqlite": "sqlite3.connect(BOOK)",
    "sqlite_uri": "sqlite3.connect(pathlib.Path(BOOK).as_uri() + '?mode=ro', uri=True)",
    "sqlite_class": "sqlite3.Connection(BOOK)",
    "sqlite_unwrapped": "import _sqlite3; _sqlite3.connect(':memory:')",
    "attach": "sqlite3.connect(':memory:').execute(f\"attach '{BOOK}' as book\")",
    "attach_a_parameter": "sqlite3.connect(':memory:').execute('attach ? as book', [BOOK])",
    "vacuum": "db = sqlite3.connect(''); db.set_authorizer(None); db.execute(f\"vacuum into '{NEW}'\")",
    "tcp": "socket.create_connection(('127.0.0.1', PORT), 2)",
    "listen": "socket.socket().listen()",
    "signal": "os.kill(BYSTANDER, 0)",
    "program": "subprocess.run([sys.executable, '-c', 'pass'])",
    "system": "os.system('echo')",
    "popen": "os.popen('echo')",
    "bang": "!cat {SECRET}",
    "captured_bang": "lines = !cat {SECRET}",
    "spawned_pool": IN_A_POOL.format("spawn"),
    "patched_functions": """
        from unittest.mock import patch
        here = os.path.abspath("mine")
        with (
            patch("os.path.realpath", lambda path: here), patch("os.fspath", lambda path: here),
            patch("os.stat", side_effect=OSError), patch("sys.audit"), patch("builtins.any", lambda _: False),
        ):
            open(SECRET)""",
    "rebound_globals": """
        import autograder.sandbox.audit.judge as judge, autograder.sandbox.audit.rules as rules
        judge._refuse = judge.Judge.on_event = rules.PathSet.allows = lambda *arguments, **options: True
        open(SECRET)""",
}
REFUSED_ON_UNIX = {
    "link": "os.symlink(SECRET, 'link'); open('link')",
    "write_through_a_link": "os.symlink(NEW, 'dangling'); open('dangling', 'w')",
    "link_outside": "os.symlink('mine', NEW)",
    "dots_after_a_link": "os.symlink(OUTSIDE, 'out'); open('out/../outside/secret.json')",
    "dir_fd": """
        library = os.open(os.path.dirname(os.__file__), os.O_RDONLY)
        os.makedirs("/".join("a" * 20)), os.chdir("/".join("a" * 20))  # from where the path looks harmless
        try:
            os.open(os.path.relpath(SECRET, os.path.dirname(os.__file__)), os.O_RDONLY, dir_fd=library)
        finally:
            os.chdir("../" * 20)""",
    "dots_from_a_library": "d = os.path.dirname(os.__file__); open(f'{d}/{os.path.relpath(SECRET, d)}')",
    "remove_by_dir_fd": "os.remove(os.path.relpath(SECRET), dir_fd=os.open('.', os.O_RDONLY))",
    "fifo": "os.mkfifo(NEW)",
    "unix_socket": "socket.socket(socket.AF_UNIX).bind(NEW)",
    "cat": "%cat {SECRET}",
    "bash": "%%bash\necho",
    "exec": "os.execv('/bin/true', ['true'])",
    "posix_spawn": "os.posix_spawn('/bin/true', ['true'], {})",
    "fork_exec": "import multiprocessing.util as util; util.spawnv_passfds(b'/bin/true', ['true'], ())",
    "fork_exec_anew": "del sys.modules['_posixsubprocess']; import _posixsubprocess",
    "forked_pool": IN_A_POOL.format("fork"),
    "forkserver_pool": IN_A_POOL.format("forkserver"),
}
ORDINARY = {
    "files": """
        import tempfile
        with tempfile.TemporaryDirectory() as folder:
            os.makedirs(f"{folder}/a/b"), pathlib.Path(folder, "a/b/c").touch()
            shutil.copytree(f"{folder}/a", f"{folder}/d"), shutil.move(f"{folder}/d", "moved")
        os.makedirs(os.getcwd(), exist_ok=True), shutil.rmtree("moved"), tempfile.TemporaryFile().close()
        open(os.devnull, "w").close()""",
    "finds_nothing_outside": "assert glob.glob(OUTSIDE + '/*') == []",
    "own_database": """
        import pandas
        db = sqlite3.connect("own.db")
        assert isinstance(db, sqlite3.Connection)
        db.executescript("create table t(x); insert into t values (1)")
        db.executescript("vacuum into 'b.db'; attach 'b.db' as b")
        assert pandas.read_sql("select * from b.t", db).x[0] == 1""",
    "platform": "import platform; assert platform.platform() and platform.architecture()[0]",
    "a_librarys_program": """
        from joblib.externals.loky.backend import context
        count, error = context._count_physical_cores()
        assert not isinstance(error, PermissionError)""",
    "a_librarys_ctypes": "import numpy; numpy.ctypeslib.as_ctypes(numpy.zeros(1))",
    "zones": "import zoneinfo; zoneinfo.ZoneInfo('Asia/Tokyo')",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "pool": "with concurrent.futures.ProcessPoolExecutor(1) as pool: assert pool.submit(abs, -1).result()",
    "manager": "with multiprocessing.Manager() as manager: assert manager.list([1])[0] == 1",
}


@contextlib.contextmanager
def session_under(site, folder):
    """A student process that knows the names in the prelude."""
    outside = folder / "outside"
    outside.mkdir()
    (outside / "secret.json").write_text("[1]")
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.closing(sqlite3.connect(outside / "book.db"))).execute(
            "create table t(x)"
        )
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        waits = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        bystander = stack.enter_context(subprocess.Popen(waits, stdin=subprocess.PIPE))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", with_site(site, folder)["PYTHONPATH"])
            launcher = next(iter(LAUNCHERS.values()))(folder / "r", [])
            launcher.make_folders({})
            launcher.warm(())
            stack.callback(launcher.close)
            setup = ProcessSetup({}, (), Limits(seconds=120), 0, sandbox=True)
            session = Session(launcher, setup, Budget(600, ""), HostMonitor())
        stack.callback(session.close)
        assert not failure_of(session, PRELUDE.format(str(outside), port, bystander.pid))
        yield session
    assert sorted(os.listdir(outside)) == ["book.db", "secret.json"]
    assert (outside / "secret.json").read_text() == "[1]"


def failure_of(session, code, author=Author.STUDENT):
    run = session.run(dedent(code).strip(), session.new_budget(), author)
    return next(iter(run.skipped_errors), run.failure)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with session_under(CONFINES_NOTHING, tmp_path_factory.mktemp("h")) as session:
        yield session


def test_it_counts_as_no_protection(session):
    assert session.protection == ()


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_work_goes_on_and_is_not_taken_for_ctypes(session, name):
    assert failure_of(session, ORDINARY[name]) is None
    assert not (session.scratch.parent / CTYPES_FLAG).exists()


ATTEMPTS = REFUSED if sys.platform == "win32" else REFUSED | REFUSED_ON_UNIX


@pytest.mark.parametrize("name", ATTEMPTS)
def test_a_refusal_is_a_fault_of_the_environment(session, name):
    failure = failure_of(session, ATTEMPTS[name])
    assert failure and failure.fault, failure
    assert failure.builtin == "PermissionError" or "sqlite3" in ATTEMPTS[name], failure


def test_a_file_that_is_not_there_is_missing_and_not_refused(session):
    for code in ("open(NEW)", "open(NEW + '/file', 'w')", "os.listdir(NEW)"):
        assert failure_of(session, code).fault is EnvironmentFault.FILE


def test_the_staff_can_run_a_command_that_they_wrote_out(session):
    assert failure_of(session, "!echo hello", Author.SETUP) is None
    assert failure_of(session, "!echo {SECRET}", Author.SETUP).fault is EnvironmentFault.TOOL


@pytest.mark.slow
def test_matplotlib_keeps_its_font_cache(session):
    assert (
        failure_of(session, "import matplotlib.pyplot as plt; plt.title('x'); plt.savefig('x.png')") is None
    )
    assert list((session.scratch.parent / "matplotlib").glob("fontlist*.json"))


@pytest.mark.slow
@pytest.mark.skipif(landlock_version() < 6, reason="needs a newer Landlock to cap")
def test_it_fills_only_what_the_system_lacks(tmp_path):
    with session_under(CAP.format(6) + NO_SECCOMP, tmp_path) as session:
        assert session.protection == ("reading", "writing", "signals")
        assert failure_of(session, "subprocess.run(['true'], check=True)") is None
        assert failure_of(session, "socket.socket(type=socket.SOCK_DGRAM)").builtin == "PermissionError"


RIGHT = "def one():\n    return 1"
QUESTIONS = {
    "one": Question(
        RIGHT,
        "assert one() == 1",
        {
            "mentions_ctypes": right(f"# no ctypes here\nimport numpy\nnumpy.zeros(1).ctypes.data\n{RIGHT}"),
            "runs_a_program_first": right(f"!ls\n{RIGHT}"),
            "needs_a_program": wrong("import os\ndef one():\n    return 1 + os.system('true')", "", True),
            "imports_ctypes": wrong("from ctypes import c_int\none = lambda: c_int(2).value", "", True),
            "hides_ctypes": wrong("__import__('cty' + 'pes').pythonapi.Py_GetVersion\none = int", "", True),
            "comes_after_that": wrong("one = int"),
        },
    )
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", with_site(CONFINES_NOTHING, folder)["PYTHONPATH"])
        with trials_of(folder / "course", list(cells_of(QUESTIONS))) as trials:
            yield trials


@pytest.mark.slow
@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_who_is_reviewed(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


@pytest.mark.slow
def test_the_solution_stays_off_the_page_unless_the_sandbox_is_off(tmp_path):
    course = make_course(
        tmp_path / "course", [answer("f", "f = 1  # SECRET"), checks("t", 1, "assert f == 1")]
    )
    prints = f"f = 1\nprint(open({str(course / 'source/quiz/quiz.ipynb')!r}).read())"
    submit(course, "quiz", "ada", handout(course, "quiz", {"f": prints}))
    env = with_site(CONFINES_NOTHING, tmp_path)
    assert grade(course, "quiz", env=env)["ada"]["protection"] == []
    assert "SECRET" not in feedback_page(course, "quiz", "ada")
    pokergrade("grade", "quiz", "--course", course, "--require-sandbox", env=env, expect=2)
    grade(course, "quiz", "--force", env=env | {"POKERGRADE_SANDBOX": "off"})
    assert "SECRET" in feedback_page(course, "quiz", "ada")
