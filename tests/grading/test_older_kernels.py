"""Each version of Landlock, by capping this kernel's, and kernels that refuse a feature."""

from textwrap import dedent

import pytest

from autograder.checker.session import Session
from autograder.kernel.error_report import Author
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import ForkLauncher
from autograder.sandbox.limits import FULL_PROTECTION, Limits
from autograder.sandbox.process import Budget, ProcessSetup
from tests.grading.escapes import BY_PROTECTION, ESCAPES, IMPORTS, landlock_version, targets
from tests.grading.kernels import CAP, NO_SECCOMP, with_site
from tests.support import answer, checks, grade, handout, make_course, pokergrade, submit

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(landlock_version() < 9, reason="needs a newer Landlock to cap"),
]

# What the system leaves open can be seen only without the audit hook that would stand in.
NO_HOOK = "import sys\nsys.addaudithook = lambda hook: None\n"
REFUSES = """
real = _syscall.{0}
def refusing(first, *rest):
    if {1}:
        raise OSError(22, "Invalid argument")
    return real(first, *rest)
_syscall.{0} = refusing
"""
# A process can be under one listener only, and WSL's mirrored networking has one.
HAS_A_LISTENER = """
from autograder.sandbox import libc, seccomp
libc.prctl(38, 1)
seccomp._install((seccomp._Rule("mq_open", seccomp._ASK_LISTENER),), seccomp._FLAG_NEW_LISTENER)
"""
KERNELS = {  # how each differs, and what stays open
    **{f"landlock {version}": (CAP.format(version), set()) for version in range(1, 10)},
    "no landlock": (CAP.format(0), {"reading", "writing"}),
    "refuses signal scoping": (CAP.format(6) + REFUSES.format("create_ruleset", "first.scoped & 2"), set()),
    "refuses to enforce": (CAP.format(6) + REFUSES.format("restrict_self", "True"), {"reading", "writing"}),
    "has a listener": (CAP.format(3) + HAS_A_LISTENER, {"signals"}),
    "landlock 1 alone": (CAP.format(1) + NO_SECCOMP, {"writing", "network", "signals", "settings"}),
    "landlock 6 alone": (CAP.format(6) + NO_SECCOMP, {"network", "settings"}),
}
ORDINARY = {
    "moves": """
        from pathlib import Path
        os.makedirs("a/b")
        Path("a/b/c").write_text("text")
        Path("d").write_text("old")
        os.replace("a/b/c", "d")
        Path("d").rename("a/b/e")
        os.rename("a/b", "f")
        assert Path("f/e").read_text() == "text" and os.listdir("a") == [] and not Path("d").exists()""",
    "a_move_that_cannot_be": """
        try:
            os.rename("f/e", "a")
        except IsADirectoryError:
            assert os.listdir("f") == ["e"] and not [name for name in os.listdir() if name.startswith(".")]
        else:
            raise AssertionError""",
    "truncates": """
        os.truncate("f/e", 2)
        with open("f/e", "r+") as file:
            os.truncate(file.fileno(), 1)
            assert file.read() == "t"
        assert open("f/e", "w+").read() == "" """,
    "ends_a_pool": """
        import multiprocessing
        with multiprocessing.Pool(2) as pool:
            assert pool.map(abs, [-1]) == [1]
        assert multiprocessing.active_children() == []""",
    "signals_while_workers_end": """
        import multiprocessing, time
        workers = [multiprocessing.Process(target=time.sleep, args=[n / 30]) for n in (1, 2, 3, 4, 300)]
        for worker in workers:
            worker.start()
        while any(worker.is_alive() for worker in workers[:-1]):
            os.kill(workers[-1].pid, 0)
        workers[-1].kill()
        workers[-1].join()""",
    "a_program_ends_another": "assert subprocess.call('timeout 0.01 sleep 9', shell=True) == 124",
    "a_program_aborts": "assert subprocess.run('kill -ABRT $$', shell=True).returncode == -signal.SIGABRT",
    "signals_itself": """
        heard = []
        signal.signal(signal.SIGUSR1, lambda *_: heard.append(1))
        signal.raise_signal(signal.SIGUSR1), os.killpg(os.getpgrp(), signal.SIGUSR1)
        assert heard == [1, 1]""",
}


def as_on(kernel, folder, more=""):
    return with_site(KERNELS[kernel][0] + more, folder)


@pytest.mark.parametrize("kernel", KERNELS)
def test_what_is_said_to_be_open_is_exactly_what_is(kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", as_on(kernel, tmp_path, NO_HOOK)["PYTHONPATH"])
    course = make_course(tmp_path / "course")
    launcher = ForkLauncher(tmp_path / "root", [])
    launcher.make_folders({})
    launcher.warm(())
    try:
        session = Session(
            launcher, ProcessSetup({}, (), Limits(), 0, sandbox=True), Budget(60, ""), HostMonitor()
        )

        def failure(code):
            return session.run(f"{IMPORTS}\n{code}", session.new_budget(), Author.STUDENT).failure

        assert {name: failed for name, code in ORDINARY.items() if (failed := failure(dedent(code)))} == {}
        with targets(course) as places:
            got_through = {name for name, code in ESCAPES.items() if not failure(code.format(**places))}
        session.close()
    finally:
        launcher.close()
    really_open = {kind for kind, escapes in BY_PROTECTION.items() if got_through & escapes.keys()}
    assert really_open == KERNELS[kernel][1], got_through
    assert set(session.protection) == set(FULL_PROTECTION) - really_open


@pytest.fixture
def course(tmp_path):
    """Its test moves a file, as a confined checker may."""
    moves = "import os\nos.mkdir('in')\nopen('x', 'w').close()\nos.rename('x', 'in/x')\nassert f == 1"
    root = make_course(tmp_path / "course", [answer("f", "f = 1"), checks("test_f", 1, moves)], None)
    submit(root, "quiz", "ada", handout(root, "quiz", {"f": "f = 1"}))
    return root


def test_require_sandbox_is_met_with_the_first_landlock(course, tmp_path):
    row = grade(course, "quiz", "--require-sandbox", env=as_on("landlock 1", tmp_path))["ada"]
    assert (row["score"], row["notes"], row["protection"]) == (1, [], [*FULL_PROTECTION])


def test_the_warning_names_only_what_is_open(course, tmp_path):
    done = pokergrade("grade", "quiz", "--course", course, env=as_on("has a listener", tmp_path), expect=0)
    assert "it can signal other processes." in " ".join(done.stderr.split())
