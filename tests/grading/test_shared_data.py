"""Data elsewhere on the machine: what setup cells open, `shared_data`, and what stays closed."""

import contextlib
import json
import shutil
import sqlite3
import sys
from dataclasses import replace

import pytest

from autograder import Course, UserError
from autograder.analysis.paths import written_paths
from autograder.course import CourseFolder
from autograder.course.cache import read_cached_plan
from autograder.course.source import read_source
from autograder.model import SharedData
from tests.checker.cases import result_of, trials_of
from tests.grading.escapes import landlock_version
from tests.grading.kernels import CONFINES_NOTHING, with_site
from tests.lms.helpers import zipped
from tests.support import (
    Heard,
    answer,
    checks,
    files_in,
    given,
    grade,
    handout,
    make_course,
    plan_of,
    pokergrade,
    submit,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="makes links, and writes paths into code")

FILES = """
    plain.txt by_path.txt year2025.txt globbed/a.txt globbed/b.txt globbed/c.md by_function.txt from_c.txt
    unopened.txt .dot .hidden/file in_another_cell.txt for_a_hidden_test.txt for_an_answer.txt helpers_own.txt
    ../elsewhere/linked.txt ../elsewhere/other.txt ../elsewhere/.token
    ../folder/any.txt ../folder/deep/any.txt
"""
SETUP = """
import contextlib, ctypes, glob, os, sqlite3
from pathlib import Path
import helper
plain = open("{data}/plain.txt").read()
DATA = Path("{data}")
texts = [(DATA / "by_path.txt").read_text(), open(f"{{DATA}}/year{{2025}}.txt").read()]
texts += [open(name).read() for name in glob.glob("{data}/globbed/*.txt")]
texts.append((DATA / "link").read_text())
db = sqlite3.connect(DATA / "shop.db")
def load(name):
    return (DATA / name).read_text()
os.close(ctypes.CDLL(None).open(os.fsencode(DATA / "from_c.txt"), 0))
for name in (".dot", ".hidden/file", "link_to_dot", "link_to_course", "../elsewhere/other.txt"):
    with contextlib.suppress(OSError):
        load(name)
with contextlib.suppress(OSError):
    helper.start()
"""
OPENED = "plain.txt by_path.txt year2025.txt globbed globbed/a.txt globbed/b.txt link shop.db by_function.txt"
CLOSED = """
    unopened.txt globbed/c.md .dot .hidden/file link_to_dot link_to_course in_another_cell.txt
    for_an_answer.txt for_a_hidden_test.txt helpers_own.txt ../elsewhere/other.txt ../folder/link_to_course
    ../folder/course/course.toml ../folder/link_to_data/unopened.txt
"""


def trying(code):
    return f"with contextlib.suppress(OSError):\n    {code}"


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("", id="landlock", marks=pytest.mark.skipif(not landlock_version(), reason="needs it")),
        pytest.param(CONFINES_NOTHING, id="audit hook", marks=pytest.mark.slow),
    ],
)
def hub(request, tmp_path_factory):
    """The data's folder, and the trials of a course that lies inside a folder of `shared_data`."""
    top = tmp_path_factory.mktemp("hub").resolve()
    data, course = top / "data", top / "folder" / "course"
    for name in FILES.split():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text("1")
    with contextlib.closing(sqlite3.connect(data / "shop.db")) as shop:
        shop.executescript("create table t(x); insert into t values (1)")
    (data / "link").symlink_to(top / "elsewhere/linked.txt")
    (data / "link_to_dot").symlink_to(top / "elsewhere/.token")
    (top / "folder/link_to_data").symlink_to(data)
    for folder in (data, top / "folder"):
        (folder / "link_to_course").symlink_to(course / "course.toml")
    reference = "one = int(load('by_function.txt'))\n" + trying(f"open('{data}/for_an_answer.txt')")
    cells = [
        given("setup", SETUP.format(data=data)),
        given("more", trying("(DATA / 'in_another_cell.txt').read_text()")),
        answer("one", reference),
        checks("test_one", 1, "assert one == int(load('for_a_hidden_test.txt')) == len(texts) - 4"),
        checks("test_shared", 1, f"assert one == int(open('{top}/folder/any.txt').read())"),
    ]
    helper = {"helper.py": f"def start():\n    open('{data}/helpers_own.txt').close()"}
    settings = f"separate_tests = true\n[assignments.quiz]\nshared_data = ['{top}/folder']\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", with_site(request.param, top)["PYTHONPATH"])
        with trials_of(course, cells, settings, helper) as trials:
            yield data, trials


def succeeding(hub, attempt, names):
    """Those of the names for whose path a student's `attempt` raises nothing."""
    data, trials = hub
    code = f"""
for name in {list(names)}:
    with contextlib.suppress(OSError, sqlite3.Error):
        path = f"{data}/{{name}}"
        {attempt}
        print(name)"""
    outputs = trials.run({0: trials.job({"one": code})})[0].outputs["quiz"][2]
    return "".join(output["text"] for output in outputs).split()


def test_the_trial_finds_just_what_setup_cells_open_under_their_own_paths(hub):
    data, trials = hub
    from_c = ["from_c.txt"] if sys.platform == "linux" else []
    assert set(trials.plan.shared.opened_by_setup) == {str(data / name) for name in OPENED.split() + from_c}
    assert result_of(trials, {}).earned == 2


def test_students_read_that_and_the_shared_folder_and_nothing_else(hub):
    readable = [*OPENED.split(), "../folder/any.txt", "../folder/deep/any.txt", "../folder/deep"]
    closed = [*CLOSED.split(), ".", "../folder", "../folder/course"]
    attempt = "os.listdir(path) if os.path.isdir(path) else open(path, 'rb').read()"
    assert succeeding(hub, attempt, readable + closed) == readable


def test_all_of_it_is_read_only(hub):
    assert succeeding(hub, "open(path, 'a')", ["plain.txt", "../folder/any.txt", "../folder/deep/new"]) == []
    assert succeeding(hub, "sqlite3.connect(path).execute('drop table t')", ["shop.db"]) == []
    attach = "db = sqlite3.connect(''); db.execute(f\"attach '{path}' as shop\"); db.execute"
    assert succeeding(hub, f"{attach}('select * from t')", ["shop.db"]) == ["shop.db"]
    assert succeeding(hub, f"{attach}('drop table t')", ["shop.db"]) == []


def test_a_machine_that_lacks_the_data_grades_nobody(hub):
    data, trials = hub
    for shared in (SharedData(folders=(f"{data}/gone",)), SharedData(opened_by_setup=(f"{data}/gone",))):
        job = trials.job()
        with pytest.raises(UserError, match="needs shared data that is not on the machine .*/gone"):
            trials.run({0: replace(job, plan=replace(job.plan, shared=shared))})


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ("open('/srv/my data/x.csv')", ["/srv/my data/x.csv"]),
        ("glob.glob('/srv/data/**/*.csv')", ["/srv/data"]),
        ("'/srv/data/day%d.csv' % day, '/srv/more/day' + day", ["/srv/data", "/srv/more"]),
        ("'/srv/data' + '/x.csv'", ["/srv/data"]),
        ("connect('file:/srv/x.db?mode=ro', uri=True)", ["/srv/x.db"]),
        ("db.execute(\"attach '/srv/x.db' as x\")", ["/srv/x.db"]),
        ("%run /srv/lib/start.py\n!head -2 /srv/x.csv", ["/srv/lib/start.py", "/srv/x.csv"]),
        (r"open(r'D:\data\x.csv')", [r"D:\data\x.csv"]),
        ("f'{home}/etc', home + '/etc', '/', '/*', 'a / b', 'https://host/x', '~/x'  # '/srv'", []),
    ],
)
def test_which_paths_count_as_written(code, paths):
    assert written_paths(code) == paths


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("'/srv/data'", "`shared_data` must be a list"),
        ("['data']", "`shared_data`: 'data' is no absolute path"),
        ("['~/data']", "is no absolute path"),
        ("['/']", "would open too much"),
        ("['/srv/..']", "would open too much"),
        ("['{course}/source']", "is in the course folder"),
        ("['{course}/../link']", "without `..`"),
        ("['{top}/link']", "is in the course folder"),
    ],
)
def test_a_bad_setting_is_explained(tmp_path, value, says):
    setting = value.format(course=tmp_path / "course", top=tmp_path)
    course = make_course(tmp_path / "course", settings=f"shared_data = {setting}\n")
    (tmp_path / "link").symlink_to(course)
    with pytest.raises(UserError, match=says):
        plan_of(course, "quiz")


@pytest.mark.slow
def test_a_term_with_shared_data(tmp_path):
    data, extra = tmp_path / "data", tmp_path / "extra"
    for folder in (data, extra):
        folder.mkdir()
        (folder / "a.txt").write_text("PRIVATE")
    cells = [
        given("setup", f"import glob\ntexts = [open(name).read() for name in glob.glob('{data}/*')]"),
        answer("count", "count = len(texts)"),
        checks("test_count", 1, "assert count == len(texts) > 0, 'Count.'"),
    ]
    course = make_course(tmp_path / "course", cells)
    submit(course, "quiz", "ada", handout(course, "quiz", {"count": "count = len(texts)"}))
    submit(course, "quiz", "ben", handout(course, "quiz", {"count": f"open('{extra}/a.txt')\ncount = 2"}))
    assert f"{data}/a.txt" in "".join(pokergrade("check", "quiz", "--course", course).stdout.split())

    opened = CourseFolder.open(course)
    assert read_cached_plan(opened, "quiz", read_source(opened, "quiz")).shared.opened_by_setup
    shutil.copy(data / "a.txt", data / "b.txt")
    assert not read_cached_plan(opened, "quiz", read_source(opened, "quiz"))
    heard = Heard()
    standings = Course(course, listener=heard).assignment("quiz").grade()
    assert [(one.score, one.status) for one in standings] == [(1, "graded"), (0, "review")]
    assert any(f"{data}/b.txt" in message for message in heard.messages)

    (course / "course.toml").write_text(f"shared_data = ['{extra}']\n")
    assert grade(course, "quiz")["ben"]["score"] == 1

    pokergrade("release", "quiz", "--course", course, expect=0)
    done = pokergrade("gradescope", "quiz", "--course", course, expect=0)
    assert "holds no shared data" in " ".join(done.stderr.split())
    assert b"PRIVATE" not in files_in(course / "quiz-gradescope.zip").values()
    assert [path.name for path in (course / "release/quiz").iterdir()] == ["quiz.ipynb"]


def cells_on_prices(data):
    return [
        given("setup", f"prices = [int(word) for word in open({str(data)!r}).read().split()]"),
        answer("dearest", "dearest = max(prices)"),
        checks("test_dearest", 1, "assert dearest == sorted(prices)[-1], 'Take the largest.'"),
    ]


def test_a_change_to_a_shared_file_outdates_the_results_and_regrades(tmp_path):
    data = tmp_path / "prices.txt"
    data.write_text("3 4")
    root = make_course(tmp_path / "course", cells_on_prices(data))
    submit(root, "quiz", "ada", handout(root, "quiz", {"dearest": "dearest = prices[-1]"}))
    quiz = Course(root).assignment("quiz")
    assert quiz.grade()[0].score == 1

    data.write_text("3 4")  # as a copy does
    assert not quiz.grade().graded
    data.write_text("9 4")
    assert quiz.standings()[0].outdated
    [regraded] = quiz.grade()
    assert (regraded.score, regraded.outdated) == (0, False)
    data.unlink()  # as on a machine that only exports
    assert not quiz.standings()[0].outdated


@pytest.mark.parametrize("separate", ["true", "false"])
@pytest.mark.parametrize("reader", ["answer", "test"])
def test_so_does_a_change_to_what_the_reference_reads_in_shared_data(tmp_path, separate, reader):
    data = tmp_path / "data"
    data.mkdir()
    (data / "n.txt").write_text("7")
    reads = f"int(open({str(data / 'n.txt')!r}).read())"
    solution, expected = (reads, "7") if reader == "answer" else ("7", reads)
    cells = [answer("n", f"n = {solution}"), checks("test_n", 1, f"assert n == {expected}")]
    root = make_course(tmp_path / "course", cells, f"separate_tests = {separate}\nshared_data = ['{data}']\n")
    submit(root, "quiz", "ada", handout(root, "quiz", {"n": f"n = {solution}"}))
    quiz = Course(root).assignment("quiz")
    assert [(one.score, one.status) for one in quiz.grade()] == [(1, "graded")]

    (data / "next_week.txt").write_text("1")
    assert not quiz.standings()[0].outdated
    (data / "n.txt").write_text("8")
    assert quiz.standings()[0].outdated


def test_so_does_a_new_file_in_a_folder_that_the_setup_lists(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    (data / "a.txt").write_text("7")
    cells = [
        given(
            "setup", f"import glob\nall_n = [int(open(path).read()) for path in glob.glob('{data}/*.txt')]"
        ),
        answer("n", "n = sum(all_n)"),
        checks("test_n", 1, "assert n == sum(all_n)"),
    ]
    root = make_course(tmp_path / "course", cells)
    submit(root, "quiz", "ada", handout(root, "quiz", {"n": "n = 7"}))
    quiz = Course(root).assignment("quiz")
    assert quiz.grade()[0].score == 1

    (data / ".DS_Store").write_text("")
    assert not quiz.standings()[0].outdated
    (data / "b.txt").write_text("1")
    assert quiz.grade()[0].score == 0


def test_the_best_attempt_is_chosen_again_once_a_shared_file_has_changed(tmp_path):
    data = tmp_path / "prices.txt"
    data.write_text("3 4")
    root = make_course(tmp_path / "course", cells_on_prices(data), '[assignments.quiz]\ncounts = "best"\n')
    quiz = Course(root).assignment("quiz")
    download = tmp_path / "download.zip"
    for number, code in ((901, "dearest = max(prices)"), (902, "dearest = prices[-1]")):
        notebook = json.dumps(handout(root, "quiz", {"dearest": code}))
        download.write_bytes(zipped({f"quillada_48213_{number}_quiz.ipynb": notebook}))
        quiz.collect(download)
    assert quiz.grade()[0].score == 1

    data.write_text("9 4")
    assert quiz.grade()[0].score == 1
