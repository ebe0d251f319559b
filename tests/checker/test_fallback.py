"""Tests that cannot run apart, the files that only tests see, and modules that students edit."""

import sys
import zipfile

import pytest

from autograder import Course
from autograder.errors import UserError
from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import Heard, answer, by_student, checks, code, handout, make_course, submit

SHAPE = "class Shape:\n    def twice(self): return 2 * self.area()"
SUBCLASS = "class Square(Shape):\n    def area(self): return SIDE**2\n"
CELLS = [
    answer("shape", SHAPE),
    checks(
        "test_apart",
        1,
        "SIDE = 3\nUNUSED = 'un' + 'used'\nassert Shape.twice, open('other.txt').read()",
        "# Has it",
    ),
    checks(
        "test_subclass",
        2,
        f"{SUBCLASS}TOTAL = 18\nassert Square().twice() == int(open('expected.txt').read()), 'Twice.'",
    ),
    checks("test_after", 4, "assert TOTAL == 18 and Shape, 'Defined.'"),
]
SETTINGS = "[assignments.quiz]\nstaff_files = ['expected.txt', 'other.txt']\n"
FILES = {"expected.txt": "18", "other.txt": "x"}
SNOOP = """\
import os
class Shape:
    def twice(self):
        found = [n for n in ("SIDE", "UNUSED") if n in globals()] + [n[:-4] for n in sorted(os.listdir())]
        if found == ["SIDE", "expected"]: raise KeyError
        if "UNUSED" in found: raise IndexError"""


def course_with(root, settings):
    course = make_course(root, CELLS, settings)
    for name, text in FILES.items():
        (course / "source/quiz" / name).write_text(text)
    for student, source in {"ada": SHAPE, "snoop": SNOOP}.items():
        submit(course, "quiz", student, handout(course, "quiz", {"shape": source}))
    return Course(course, listener=(heard := Heard())).assignment("quiz"), heard


def test_one_test_falls_back_with_only_what_it_uses_and_staff_are_told(tmp_path):
    quiz, heard = course_with(tmp_path, SETTINGS)
    rows = by_student(quiz.grade())
    assert (rows["ada"].score, rows["ada"].status, rows["snoop"].score) == (7, "graded", 5)
    assert "KeyError" in rows["snoop"].questions[0].message
    [told] = [message for message in heard.messages if "same process" in message]
    assert told.startswith("test_subclass runs") and "make a subclass of" in told
    assert told.endswith("exposes its own hidden part, `SIDE` from test_apart, the file expected.txt.")
    assert told in repr(quiz.check()) and "2 of the 3 tests of quiz run apart" in repr(quiz.check())


def test_true_forbids_it_and_false_keeps_its_meaning(tmp_path):
    quiz, heard = course_with(tmp_path, f"separate_tests = true\n{SETTINGS}")
    ada = by_student(quiz.grade())["ada"]
    assert (ada.status, parts_of(ada)["test_subclass"].score) == ("review", 0)
    assert not any("same process" in message for message in heard.messages)
    (tmp_path / "course.toml").write_text(f"separate_tests = false\n{SETTINGS}")
    rows = by_student(quiz.grade())
    assert rows["ada"].score == 7 and "IndexError" in rows["snoop"].questions[0].message
    assert "2 of the 3 tests of quiz would run apart" in repr(quiz.check())


def test_staff_files_are_never_handed_out_and_a_change_to_one_regrades(tmp_path):
    quiz, _ = course_with(tmp_path, SETTINGS)
    quiz.release(zip=True)
    assert [path.name for path in (tmp_path / "release/quiz").iterdir()] == ["quiz.ipynb"]
    assert not any(
        ".txt" in name[5:] and "HOW" not in name
        for name in zipfile.ZipFile(tmp_path / "release/quiz.zip").namelist()
    )
    assert by_student(quiz.grade(students=["ada"]))["ada"].score == 7
    (tmp_path / "source/quiz/expected.txt").write_text("19")
    assert by_student(quiz.grade(students=["ada"]))["ada"].status == "review"
    (tmp_path / "course.toml").write_text(SETTINGS.replace("other", "othr"))
    with pytest.raises(UserError, match="'othr.txt' in `staff_files`.*other.txt"):
        quiz.release()


@pytest.mark.parametrize("has_settings", [True, False])
def test_only_a_test_that_scores_rightly_beside_the_code_falls_back(tmp_path, has_settings):
    cells = [
        answer("f", "def f(n): return n"),
        checks("test_broken", 1, "assert f(1) == 2"),
        checks("test_traced", 1, "import sys\nsys.setrecursionlimit(3000)\nassert f(1) == 1"),
        checks("test_magic", 1, "%xmode Plain\nassert f(1) == 1"),
        checks("test_blank", 1, "import sys\nassert 'IPython' not in sys.modules or f(1)"),
        checks("test_state", 1, "import os\nos.environ['MODE'] = 'on'\nassert f(1)"),
        code("class Item:\n    made = 0\n    def __init__(self): Item.made += 1"),
        checks("test_tally", 1, "assert f(1) and Item.made < 5"),
        checks("test_item", 1, "assert f(Item())"),
        answer("g", "def g(): return os.environ['MODE']"),
        checks("test_leans_on_state", 1, "os.environ['MODE'] += '!'\nassert g() == 'on!'"),
    ]
    with trials_of(tmp_path, [code("import os"), *cells], "" if has_settings else None) as trials:
        beside = {cell.grade_id for cell in trials.plan.cells if cell.in_process_reason}
        failed = [name for name, part in parts_of(result_of(trials, {})).items() if not part.score]
    assert beside - {"test_broken"} == {
        "test_tally",
        "test_traced",
        "test_magic",
        "test_blank",
        "test_leans_on_state",
    }
    assert ("test_broken" in beside, failed) == (not has_settings, ["test_broken"])


@pytest.mark.parametrize(
    ("trouble", "settings"), [("while True: pass", "[limits]\nseconds = 0.3\n"), ("os._exit(9)", None)]
)
def test_a_timeout_or_a_crash_causes_review_and_never_a_fallback(tmp_path, trouble, settings):
    test = "import sys\nassert f('IPython' in sys.modules)"
    cells = [
        answer("f", f"import os\ndef f(is_beside):\n    if is_beside: return 1\n    {trouble}"),
        checks("test_f", 1, test),
    ]
    with trials_of(tmp_path, cells, settings) as trials:
        assert not any(cell.in_process_reason for cell in trials.plan.cells)
        assert trials.broken_tests() == {("quiz", "test_f")}


def test_a_module_that_students_edit_is_theirs(tmp_path):
    cells = [code("from work import double"), checks("test_setup", 1, "assert double(2) == 4")]
    cells.append(checks("test_import", 2, "import work\nassert work.double(3) == 6"))
    course = make_course(tmp_path, cells, "separate_tests = true\n")
    (course / "nbgrader_config.py").write_text("c.Autograde.exclude_overwriting = {'quiz': ['work.py']}\n")
    (course / "source/quiz/work.py").write_text("def double(x): return 2 * x")
    for student, factor in (("ada", 2), ("ben", 3)):
        submit(course, "quiz", student, handout(course, "quiz"))
        (course / "submitted" / student / "quiz/work.py").write_text(f"def double(x): return x * {factor}")
    rows = by_student(Course(course).assignment("quiz").grade())
    assert (rows["ada"].score, rows["ben"].score, rows["ada"].notes) == (3, 0, ())


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is Linux's")
def test_in_a_plain_course_what_a_test_runs_for_the_student_cannot_reach_the_course(tmp_path):
    test = "import sqlite3\nassert sqlite3.connect(':memory:').executescript(query)"
    with trials_of(
        tmp_path, [answer("query", "query = 'SELECT 1'"), checks("test_query", 1, test)], None
    ) as trials:
        if "writing" not in trials.baseline.reference.result.protection:
            pytest.skip("needs Landlock")
        assert not any(cell.in_process_reason for cell in trials.plan.cells)
        query = f"ATTACH '{tmp_path}/new.db' AS new; CREATE TABLE new.t (a)"
        result = result_of(trials, {"query": f"query = {query!r}"})
    assert "unable to open" in parts_of(result)["test_query"].message and not (tmp_path / "new.db").exists()
