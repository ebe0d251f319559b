"""The Gradescope zip, unpacked and run in a venv that has pokergrade from the zip alone."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from autograder.authoring.check import releasable_plan
from autograder.backends.gradescope_run import Bundle
from autograder.course import CourseFolder
from tests import support
from tests.support import QUIZ_ANSWERS, answer, checks, files_in, given, handout, pokergrade, save_notebook

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope's containers run Linux"),
]

SETTINGS = """\
format = 1
[limits]
seconds = 2
[assignments.quiz]
due = 2099-01-01
review_if_uses = ["operator"]
extensions = {private-student = 2099-02-01}
"""
ANSWERS = QUIZ_ANSWERS | {"size": "def size():\n    return len(open('data/words.txt').read().split())"}
REMEMBERS = {
    "double": "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x",
    "size": "def size():\n    raise ValueError(f'saw {seen}')",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        *support.quiz_cells(),
        given("library", "import psutil"),
        answer("size", "def size():\n    return open('data/words.txt').read().count(' ') + 1"),
        checks("test_size", 0.5, visible="# Counts the words\nassert size() == 3, 'Count the words.'"),
    ]
    root = support.make_course(tmp_path_factory.mktemp("course"), cells, SETTINGS)
    others = {
        "source/quiz/data/words.txt": "one two three",
        "answers/quiz/double.py": "# private-answer",
        "submitted/private-student/quiz/notes.txt": "private-work",
        "nbgrader_config.py": "c = get_config()\npassword = 'private-password'\n",
    }
    for name, text in others.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    save_notebook(root / "source/exam/exam.ipynb", [answer("secret", "x = 'private-exam'")])
    return root


@pytest.fixture(scope="module")
def archive(course):
    done = pokergrade("gradescope", "quiz", "--course", course, expect=0)
    assert done.stdout == f"{course / 'quiz-gradescope.zip'}\n"
    assert "Autograder Points to 7.5" in done.stderr and "why (3)" in done.stderr
    return course / "quiz-gradescope.zip"


def unpack(archive, root):
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            os.chmod(opened.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)  # as Gradescope does
    return root


@pytest.fixture(scope="module")
def venv(archive, tmp_path_factory):
    """It borrows our libraries by a .pth file, which leaves out their .pth files and so our checkout."""
    folder = tmp_path_factory.mktemp("clean")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "venv/bin/python"
    source = unpack(archive, folder) / "source"
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]  # so it borrows `wheel` too
    subprocess.run([python, "-m", "pip", "install", "-q", *offline, "--ignore-installed", source], check=True)
    where = subprocess.check_output(
        [python, "-P", "-c", "import autograder; print(autograder.__file__)"], text=True
    )
    assert Path(where.strip()).is_relative_to(packages)
    return folder / "venv"


@pytest.fixture
def root(archive, tmp_path):
    return unpack(archive, tmp_path / "auto grader")


def run(root, venv, notebook, expect=0, name="quiz.ipynb", **variables):
    save_notebook(root / "submission" / name, notebook)
    environment = {"PATH": f"/usr/bin:/bin:{venv / 'bin'}", **variables}
    done = subprocess.run(
        [root / "run_autograder", "--root", root],
        env=environment,
        cwd=root / "submission",
        capture_output=True,
        text=True,
    )
    assert done.returncode == expect, done.stderr
    return json.loads((root / "results/results.json").read_text())


def by_test(results):
    return {test["tags"][1]: test for test in results["tests"] if "tags" in test}


def seen_at_once(results):
    return json.dumps({**results, "tests": [t for t in results["tests"] if t["visibility"] == "visible"]})


def test_the_zip_holds_this_assignment_and_nothing_private(archive, course):
    files = files_in(archive)
    assert files["handout/data/words.txt"] == b"one two three"
    assert [name for name, data in files.items() if b"private-" in data or bytes(course) in data] == []
    assert [name for name in files if "bundled" in name] == []
    assert not any(b"://" in files[name] for name in ("setup.sh", "constraints.txt", "pyproject.toml"))
    pins = files["constraints.txt"].decode().split()
    assert f"traitlets=={metadata.version('traitlets')}" in pins  # a dependency's dependency
    assert not any(pin.startswith(("pytest=", "dask=", "pokergrade=")) for pin in pins)
    [described] = [data for name, data in files.items() if name.endswith("/METADATA")]
    assert b"Requires-Dist: psutil\n" in described  # which the notebook imports


def test_the_zip_carries_the_very_plan_that_grade_uses(root, course):
    assert Bundle.read(root / "source").plan == releasable_plan(CourseFolder.open(course), "quiz", "")


def test_handles_staff_files_and_the_fallback_work_there_too(venv, tmp_path):
    box = "class Box:\n    def size(self):\n        return 3"
    cells = [
        answer("box", box),
        checks("test_apart", 1, "assert Box().size() == int(open('size.txt').read())"),
        checks(
            "test_beside", 2, "class Crate(Box): pass\nassert Crate().size() == int(open('size.txt').read())"
        ),
    ]
    course = support.make_course(
        tmp_path / "course", cells, "[assignments.quiz]\nstaff_files = ['size.txt']\n"
    )
    (course / "source/quiz/size.txt").write_text("3")
    assert (
        "test_beside runs in the same"
        in pokergrade("gradescope", "quiz", "--course", course, expect=0).stderr
    )
    root = unpack(course / "quiz-gradescope.zip", tmp_path / "root")
    results = run(root, venv, handout(course, "quiz", {"box": box}))
    assert [test["score"] for test in by_test(results).values()] == [1, 2]


def test_scores_are_those_of_grade_and_hidden_results_wait(root, venv, course):
    wrong = {
        "double": "import operator\ndef double(x):\n    return abs(operator.mul(x, 2))",
        "halve": "def halve(x):\n    return x // 2",
    }
    notebook = handout(course, "quiz", ANSWERS | wrong)
    notebook["metadata"]["kernelspec"]["name"] = "my-kernel"
    results = run(root, venv, notebook, name="Copy of quiz (1).ipynb")
    support.submit(course, "quiz", "ada", notebook)
    local = support.grade(course, "quiz", "--student", "ada")["ada"]

    tests = by_test(results)
    assert {
        name: (t["score"], t["max_score"], t["status"], t["visibility"]) for name, t in tests.items()
    } == {
        "test_double_example": (1, 1, "passed", "visible"),
        "test_double_negative": (0, 2, "failed", "after_published"),
        "test_total": (2, 2, "passed", "after_published"),
        "test_halve": (0, 2, "failed", "after_published"),
        "test_size": (0.5, 0.5, "passed", "visible"),
    }
    for key in ("double", "total", "halve", "size"):
        assert sum(t["score"] for t in tests.values() if t["tags"][0] == key) == support.scores(local)[key]
    assert len(results["tests"]) == 5 and "score" not in results
    assert tests["test_halve"]["output"] == "Do not round." and "Do not round" not in seen_at_once(results)
    assert {entry["output_format"] for entry in (results, *results["tests"])} == {"text"}
    assert local["status"] == "review" and len(local["notes"]) >= 2
    borrowed, *repairs = local["notes"]
    assert all(note in results["output"] for note in repairs)
    assert "uses operator" in borrowed and "operator" not in json.dumps(results)
    assert "Marked by hand, and not counted here: why." in results["output"]


def test_hidden_input_comes_out_through_no_visible_test_or_note(root, venv, course):
    notebook = handout(course, "quiz", ANSWERS | REMEMBERS)
    support.insert_after(notebook, "test_halve", "import os\nif min(seen) < 0: os._exit(3)")
    support.insert_after(notebook, "test_halve", "import os; os.abort()")
    results = run(root, venv, notebook)
    assert "status 3" not in json.dumps(results)
    assert results["tests"][-1]["name"] == "Notes from running your notebook"

    results = run(root, venv, handout(course, "quiz", ANSWERS | REMEMBERS))
    assert by_test(results)["test_double_negative"]["score"] == 2
    assert "saw [2" in by_test(results)["test_size"]["output"] and "7919" not in json.dumps(results)


def test_student_code_can_reach_neither_the_solutions_nor_the_results(archive, venv, course):
    if not pytest.importorskip("landlockpy").abi_version() >= 3:
        pytest.skip("this kernel has no Landlock")
    root = unpack(archive, venv / "share/autograder")  # among the libraries, which students may read
    attempts = [(str(root / "source/assignment.json"), "r"), (str(root / "forged"), "w")]
    probe = f"""def double(x):
    import autograder.analysis.names  # the libraries stay readable
    refused = 0
    for path, mode in {attempts!r}:
        try:
            open(path, mode)
        except PermissionError:
            refused += 1
    raise ValueError(f'refused {{refused}}')"""
    results = run(root, venv, handout(course, "quiz", ANSWERS | {"double": probe}))
    assert "refused 2" in by_test(results)["test_double_example"]["output"]


def test_without_confinement_root_grades_as_nobody(archive, course):
    python = Path("/usr/bin/python{}.{}".format(*sys.version_info))
    libraries = Path(sysconfig.get_path("purelib"))
    if os.getuid() or not python.exists() or not all(p.stat().st_mode & 1 for p in libraries.parents):
        pytest.skip("it needs root, and a Python and libraries that the user nobody can read")
    with tempfile.TemporaryDirectory() as folder:
        root = unpack(archive, Path(folder))
        root.chmod(0o755)
        subprocess.run([python, "-m", "venv", "--without-pip", root / "venv"], check=True)
        [packages] = root.glob("venv/lib/*/site-packages")
        shutil.copytree(root / "source/package", packages, dirs_exist_ok=True)
        (packages / "borrowed.pth").write_text(str(libraries))
        access = f"os.access('{root}/source/assignment.json', os.R_OK), os.access('{root}', os.W_OK)"
        probe = f"import os\ndef double(x):\n    raise ValueError((os.getresuid(), {access}))"
        notebook = handout(course, "quiz", ANSWERS | {"double": probe})
        tests = by_test(run(root, root / "venv", notebook, POKERGRADE_SANDBOX="off"))
    assert "((65534, 65534, 65534), False, False)" in tests["test_double_example"]["output"]
    assert tests["test_halve"]["score"] == 2


def test_unreadable_work_is_explained_and_not_marked(root, venv):
    results = run(root, venv, b"%PDF-1.7 my homework")
    assert results["output"].startswith("NOT GRADED. quiz.ipynb") and "PDF" in results["output"]
    assert "placeholder" in results["output"] and by_test(results) == {}


def test_a_failure_of_the_grader_is_not_blamed_on_the_student(root, venv, course):
    (root / "source/assignment.json").write_text('{"plan": "a secret solution"}')
    results = run(root, venv, handout(course, "quiz", ANSWERS), expect=1)
    assert results["output"].startswith("NOT GRADED. The grader itself failed")
    assert "secret" not in json.dumps(results)


@pytest.mark.parametrize("script", ["setup.sh", "run_autograder"])
def test_the_scripts_explain_wrong_use(root, script):
    for arguments, message in ((["--root"], "Usage"), (["--root", root / "source"], "no unpacked zip")):
        done = subprocess.run([root / "source" / script, *arguments], capture_output=True, text=True)
        assert done.returncode == 2 and message in done.stderr


def test_options_reach_the_results(course, venv, tmp_path):
    options = ["--visibility", "after_due_date", "--with", "scipy>=1", "--output", tmp_path / "a.zip"]
    pokergrade("gradescope", "quiz", "--course", course, *options, expect=0)
    root = unpack(tmp_path / "a.zip", tmp_path)
    assert "Requires-Dist: scipy>=1\n" in next(root.glob("source/package/*/METADATA")).read_text()
    tests = by_test(run(root, venv, handout(course, "quiz")))
    assert {test["visibility"] for test in tests.values()} == {"visible", "after_due_date"}
    assert {(t["score"], t["output"]) for t in tests.values()} == {
        (0, "No answer was found for this question.")
    }


def test_what_release_refuses_is_refused(tmp_path):
    support.make_course(tmp_path, [answer("one", "one = 2"), checks("test_one", 1, "assert one == 1")])
    done = pokergrade("gradescope", "quiz", "--course", tmp_path, expect=1)
    assert "The reference fails test_one" in done.stderr and not list(tmp_path.glob("*.zip"))


def test_the_zip_is_never_put_where_students_get_it(course):
    output = course / "release/quiz/grader.zip"
    done = pokergrade("gradescope", "quiz", "--course", course, "--output", output, expect=2)
    assert "goes to students" in done.stderr and not output.exists()


def test_the_zip_counts_each_question_as_its_credit_says(root, venv, course):
    bundle = root / "source/assignment.json"
    credits = {"double": "dropped", "total": "everyone", "halve": "bonus"}
    bundle.write_text(json.dumps(json.loads(bundle.read_text()) | {"credits": credits}))
    results = run(root, venv, handout(course, "quiz", ANSWERS | {"total": "total = 0"}))
    points = [(test["score"], test["max_score"]) for test in results["tests"]]
    assert points == [(0, 0), (0, 0), (2, 2), (2, 0), (0.5, 0.5)]
