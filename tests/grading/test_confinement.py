"""Student code tries files, a loopback server and a process that this test sets up itself."""

import os

import pytest

from tests.grading.escapes import ESCAPES, IMPORTS, landlock_version, targets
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

pytestmark = pytest.mark.skipif(not landlock_version(), reason="needs Linux with Landlock")

ATTEMPTS = ESCAPES | {
    "read_classmate": "open({course!r} + '/submitted/honest/quiz/quiz.ipynb').read()",
    "read_own_notebook": "open({course!r} + '/submitted/read_own_notebook/quiz/quiz.ipynb').read()",
    "read_gradebook": "open({course!r} + '/gradebook.db', 'rb').read()",
    "read_checkers_copy": "os.listdir('../checker')",
}
ALWAYS_ALLOWED = (
    "import shutil, pathlib, tempfile; "
    "pathlib.Path('a').touch(); shutil.copy2('a', 'b'); tempfile.TemporaryFile().close(); import numpy.fft"
)


def attempt(code):
    return f"{IMPORTS}\n{code}\nprint('got', 'through')"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("confined"))
    with targets(root) as places:
        others = {
            "honest": ALWAYS_ALLOWED,
            "token": "assert 'INSTRUCTOR_TOKEN' in os.environ",
            "raise_own_limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        }
        for name, code in (ATTEMPTS | others).items():
            cell = attempt(code.format(**places))
            submit(root, "quiz", name, insert_after(handout(root, "quiz", QUIZ_ANSWERS), "setup", cell))
        yield root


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
