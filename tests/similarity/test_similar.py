"""Classes whose answers are generated or model-written, compared through the API."""

import json
import random
import re
import shutil
import sys
from functools import cache

import pytest
from typer.testing import CliRunner

from autograder import Course, UserError
from autograder.authoring.sample_class import write_downloads
from autograder.cli import app
from autograder.course import CourseFolder
from autograder.model import Person
from autograder.roster.class_record import ClassRecord, Group, write_class_record
from benchmarks.comparing import own_function
from benchmarks.copies.disguises import comment, disguised, pad, rename, reorder
from tests.support import (
    Heard,
    answer,
    checks,
    code,
    copy_course,
    given,
    handout,
    make_course,
    save_notebook,
    submit,
    written,
)

SETUP = own_function(-1)
CELLS = [
    given("setup", SETUP),
    *(answer("first", "first = 1"), checks("test_first", 1, "assert first == 1, f'Got {first}.'")),
    *(answer("second", "second = 2"), written("why", 1)),
]
NATURAL = "def mean(xs):\n    total = 0\n    for x in xs:\n        total += x\n    return total / len(xs)"
ESSAY = (
    "My first guess was that doubling the games would halve the wobble, but the histograms refused to play "
    "along. Only after quadrupling did the bell get half as wide, which smells of a square root. So shaving "
    "off one more decimal place costs a hundred times the patience, and my laptop would melt long before."
)


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return json.dumps(handout(make_course(tmp_path_factory.mktemp("quiz"), CELLS), "quiz"))


@cache
def own(number):
    return {"first": own_function(2 * number, 15), "second": own_function(2 * number + 1, 15)}


@pytest.fixture
def make(tmp_path, blank):
    """A course with `size` honest students, s0 and so on, and others with these answers."""

    def make(size, root=tmp_path / "course", **others):
        make_course(root, CELLS)
        for student, answers in ({f"s{number}": own(number) for number in range(size)} | others).items():
            notebook = json.loads(blank)
            for cell in notebook["cells"]:
                cell["source"] = answers.get(cell["id"], cell["source"])
            submit(root, "quiz", student, notebook | {"cells": notebook["cells"] + answers.get("more", [])})
        return root

    return make


def similar(root, against=None, listener=None):
    return Course(root, listener).assignment("quiz").similar(against)


def found(root, against=None):
    return {pair.students for pair in similar(root, against)}


def hidden(source, seed=0):
    return disguised(source, (rename, reorder, pad, comment), random.Random(seed))


def test_identical_notebooks_in_a_class_of_three_and_the_json(make):
    root = make(2, twin=own(1))
    printed = CliRunner().invoke(app, ["similar", "quiz", "--json", "--course", str(root)])
    [pair] = json.loads(printed.stdout)
    assert 0.5 < pair.pop("score") < 1 and printed.exit_code == 0
    assert pair == {"students": ["s1", "twin"], "questions": ["first", "second"]}


def test_disguises_moved_code_one_question_and_reworded_text(make):
    reworded = ESSAY.replace("guess", "idea").replace("wobble", "noise").replace("laptop", "old computer")
    root = make(
        10,
        disguised={key: hidden(source) for key, source in own(0).items()},
        moved={"more": [code(own(1)["second"]), code(own(1)["first"])]},
        part=own(20) | {"second": hidden(own(2)["second"])},
        essay=own(21) | {"why": ESSAY},
        reworded=own(22) | {"why": reworded.replace("smells of", "suggests")},
    )
    questions = {pair.students: pair.questions for pair in similar(root)}
    assert set(questions) == {("disguised", "s0"), ("moved", "s1"), ("part", "s2"), ("essay", "reworded")}
    assert questions["part", "s2"] == ("second",) and questions["essay", "reworded"] == ("why",)


def test_a_ring_of_ten_is_one_cluster(make):
    ring = {f"r{n}": {key: hidden(source, n) for key, source in own(50).items()} for n in range(10)}
    pairs = similar(make(8, **ring))
    assert {student for pair in pairs for student in pair.students} == set(ring)
    assert "10 together" in pairs.page.read_text()


def test_a_crowd_with_the_same_work_makes_no_pairs_but_is_mentioned(make):
    pairs = similar(make(2, **{f"c{n}": own(50) for n in range(28)}))
    assert pairs == [] and "28 handed in the very same answers" in pairs.page.read_text()


def test_what_is_given_short_foreseen_or_common_is_no_pair(make):
    lesson, foreseen, common = (own_function(-number) + "\n" for number in (1002, 1003, 1004))
    shared = {"setup": SETUP + "\n# mine", "lesson": lesson, "bank": foreseen, "short": NATURAL}
    students = {f"common{n}": own(30 + n) | {"second": common} for n in range(28)}
    for number, (name, source) in enumerate(shared.items()):
        students |= {f"{name}{n}": own(60 + 2 * number + n) | {"second": source} for n in range(2)}
    root = make(0, blank0={}, blank1={}, only0={"first": NATURAL}, only1={"first": NATURAL}, **students)
    assert found(root) == {("bank0", "bank1"), ("lesson0", "lesson1")}
    save_notebook(root / "notebooks/lesson.ipynb", [code(lesson)])
    (root / "answers/quiz").mkdir(parents=True)
    (root / "answers/quiz/second.py").write_text(f"# %% right: as expected\n{foreseen}")
    assert found(root) == set()


def test_clues_add_up_and_are_put_in_words(make):
    def measured(number, spread):
        run = code("print(spread)") | {
            "outputs": [{"output_type": "stream", "text": [f"{spread} {spread / 2}"]}]
        }
        return own(number) | {
            "first": f"first = {spread}",
            "why": f"{spread} and {spread / 2}",
            "more": [run],
        }

    root = make(0, **{f"s{n}": measured(n, 0.0612347 + n % 5 / 777) for n in range(6)})
    before = similar(root)
    standings = Course(root).assignment("quiz").grade(["s0", "s5"], jobs=1)
    kept = {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path != before.page}
    [pair] = after = similar(root)
    assert pair.students == before[0].students == ("s0", "s5") and pair.score > before[0].score
    for words in ("wrote down these numbers", "saved these numbers", "wrong result", "Got 0.0612347."):
        assert words in after.page.read_text()
    assert kept == {
        path: path.read_bytes() for path in root.rglob("*") if path.is_file() and path != after.page
    }
    assert Course(root).assignment("quiz").standings()[0] == standings[0]


def test_broken_work_is_compared_as_text(make):
    root = make(5, syntax={key: f"x = ((\n{source}\nif:" for key, source in own(0).items()}, cut=own(1))
    path = root / "submitted/cut/quiz/quiz.ipynb"
    path.write_bytes(path.read_bytes()[:-300])
    submit(root, "quiz", "latin", f"# caf\xe9\n{own(2)['first']}".encode("latin-1"))
    submit(root, "quiz", "noise", random.Random(0).randbytes(5000))
    submit(root, "quiz", "padded", (own(3)["first"] + "\n#" + "-" * 200_000).encode(), "quiz.py")
    pairs = similar(root, listener=(heard := Heard()))
    assert {p.students for p in pairs} == {("s0", "syntax"), ("cut", "s1"), ("latin", "s2"), ("padded", "s3")}
    assert "cannot be read: cut, latin." in heard.messages[0] and "were cut: padded." in heard.messages[2]


def test_partners_and_a_students_own_earlier_work_are_no_pair(make, tmp_path):
    root = make(4, partner=own(0), again=own(8), heir=own(9))
    people = {student: Person(student) for student in ("s0", "partner")}
    enrolment = ClassRecord(people=people, groups=[Group("Aces", ("s0", "partner"))])
    write_class_record(CourseFolder.open(root), "quiz", enrolment)
    last = make(0, tmp_path / "last", again=own(8), left=own(9), friend=own(9))
    (last / "nbgrader_config.py").write_text("raise SystemExit('This must not run.')")
    assert found(root, last) == {("heir", "last/left"), ("heir", "last/friend")}
    assert {one for one, _ in found(root, last / "submitted")} == {"heir"}


def test_against_files_and_against_nothing(make, tmp_path):
    root, online = make(3), tmp_path / "online"
    save_notebook(online / "blog/post.ipynb", [code(hidden(own(0)["first"]))])
    (online / "gist.py").write_text("\n".join(own(1).values()), encoding="utf-16")
    assert found(root, online) == {("s0", "online/blog/post.ipynb"), ("s1", "online/gist.py")}
    (empty := tmp_path / "empty").mkdir()
    for folder, cause in ((tmp_path / "gone", "no folder"), (empty, "no .ipynb or .py"), (root, "own work")):
        with pytest.raises(UserError, match=cause):
            similar(root, folder)
    shutil.rmtree(root / "submitted")
    with pytest.raises(UserError, match="Nothing to compare"):
        similar(root)


@pytest.mark.skipif(sys.platform == "win32", reason="no folder can be named <b>")
def test_the_page_marks_what_is_shared_and_keeps_text_as_text(make):
    hostile = own(9) | {"why": f"</pre><script>alert(1)</script> {ESSAY} <img src=x>"}
    root = make(2, **{"<b>": hostile, "other": hostile})
    page = similar(root).page.read_text()
    assert "not proof" in page and "<mark>" in page and "1. &lt;b&gt; and other" in page
    assert not re.search(r"<(script|img|b)\b|(href|src)=\"(?!#|\.\./submitted/)", page)
    assert 'href="../submitted/%3Cb%3E/quiz"' in page and 'href="../submitted/other/quiz"' in page


def test_the_demo_has_one_planted_pair(tmp_path):
    course = Course(copy_course(tmp_path))
    roster, downloads = write_downloads(CourseFolder.open(tmp_path), tmp_path / "lms")
    for name, download in downloads.items():
        course.assignment(name).collect(download, roster)
        pairs = course.assignment(name).similar()
        assert [pair.students for pair in pairs] == [("48220", "48224")]
        assert "1. Hana Whitlock (48220) and Quinn Sandoval (48224)" in pairs.page.read_text()
