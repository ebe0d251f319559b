"""The poker course's hand-outs."""

import json
import re
import shutil
import subprocess
import zipfile

import nbformat
import pytest

from autograder import Course
from autograder.files import read_tree
from tests.authoring.student import Kernel, cell_of, filled, states, students_python, verdict
from tests.course.units import ASSIGNMENTS, CODED_POINTS
from tests.support import (
    QUIZ_ANSWERS,
    REPO,
    automatic_scores,
    copy_course,
    git,
    given,
    grade,
    hand_in,
    handout,
    insert_after,
    make_course,
    nbgrader,
    pokergrade,
    quiz_cells,
    reference_answers,
    save_notebook,
    submit,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = copy_course(tmp_path_factory.mktemp("course"))
    pokergrade("release", "--zip", "--single", "--course", root, expect=0)
    return root


def test_the_committed_handouts_are_up_to_date(course):
    ignored = ("nbchecks", "poker_helpers", ".ipynb_checkpoints", "__pycache__")
    for name in ASSIGNMENTS:
        committed, fresh = (read_tree(root / "release" / name, ignored) for root in (REPO, course))
        assert committed == fresh, "run `pokergrade release`"


def test_a_rerun_gives_the_same_bytes_and_drops_what_left_the_source(tmp_path):
    root = make_course(tmp_path)
    pokergrade("release", "--zip", "--course", root, expect=0)
    before = read_tree(root / "release")
    (root / "release/quiz/old").mkdir()
    (root / "release/quiz/old/solution.py").write_text("oops")
    pokergrade("release", "--zip", "--course", root, expect=0)
    assert read_tree(root / "release") == before and not (root / "release/quiz/old").exists()


def test_wholly_hidden_tests_are_left_out_where_stock_nbgrader_puts_them_back(tmp_path):
    cells = quiz_cells()
    cells.insert(8, given("aside", "An aside.", "markdown"))
    root = make_course(tmp_path / "ours", cells)
    (root / "nbgrader_config.py").write_text("c = get_config()\nc.OverwriteCells.add_missing_cells = True\n")
    pokergrade("release", "--course", root, expect=0)
    released = json.loads((root / "release/quiz/quiz.ipynb").read_bytes())["cells"]
    assert [cell["id"] for cell in released if "test" in cell["id"]] == ["test_double_example", "test_halve"]

    hand_in(root, "ada", total="total = 1")
    submit(root, "quiz", "ben", insert_after(handout(root, "quiz", QUIZ_ANSWERS), "double", "print(1)"))
    stock = shutil.copytree(root, tmp_path / "stock")
    rows = grade(root, "quiz")
    assert [(row["score"], row["notes"]) for row in rows.values()] == [(5, []), (7, [])]
    nbgrader(stock, "autograde", "quiz")
    assert automatic_scores(stock, "quiz") == automatic_scores(root, "quiz")


def filled_hand_out_of(commit, name):
    def released(folder):
        return json.loads(git("show", f"{commit}:{folder}/{name}/{name}.ipynb"))

    def grade_id_if_answer(cell):
        marks = cell["metadata"].get("nbgrader", {})
        return marks.get("solution") and marks["grade_id"]

    solutions = {grade_id_if_answer(cell): cell["source"] for cell in released("source")["cells"]}
    notebook = released("release")
    for cell in notebook["cells"]:
        if grade_id := grade_id_if_answer(cell):
            cell["source"] = solutions[grade_id]
    return notebook


@pytest.mark.parametrize("name", ["euler54", "combinatorics", "whowin"])
def test_filled_hand_outs_of_earlier_releases_get_full_marks_without_their_added_cells(course, name):
    commits = ["91cd5ce", "e233630", "6264297"]
    for commit in commits:
        submit(course, name, commit, filled_hand_out_of(commit, name))
    rows = grade(course, name)
    for commit in commits:
        verdicts = {question["verdict"] for question in rows[commit]["questions"].values()}
        assert rows[commit]["status"] == "graded" and verdicts - {"manual"} == {"passed"}
        graded = (course / "autograded" / commit / name / f"{name}.ipynb").read_text("utf-8")
        assert "added by pokergrade" not in graded and "@title" not in graded


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return students_python(tmp_path_factory.mktemp("student"))


def test_a_students_python_has_nothing_of_ours(python, tmp_path):
    names = [
        "jupyterlab",
        "numpy",
        "pandas",
        "matplotlib",
        "autograder",
        "nbchecks",
        "poker_helpers",
        "nbgrader",
    ]
    script = f"from importlib.util import find_spec; print(*filter(find_spec, {names}))"
    assert subprocess.check_output([python, "-E", "-c", script], cwd=tmp_path, text=True).split() == names[:4]


@pytest.mark.parametrize(("name", "points"), CODED_POINTS.items())
def test_each_zip_and_single_file_runs_in_a_students_python_and_earns_its_points(
    course, python, tmp_path, name, points
):
    with zipfile.ZipFile(course / "release" / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    unzipped, single = tmp_path / name / f"{name}.ipynb", tmp_path / "alone" / f"{name}.ipynb"
    save_notebook(single, (course / "release" / single.name).read_bytes())
    for student, path in (("zip", unzipped), ("single", single)):
        nbformat.validate(notebook := json.loads(path.read_bytes()))
        save_notebook(path, filled(notebook, reference_answers(course, name)))
        with Kernel(python, path) as kernel:
            *cells, closing = notebook["cells"]
            assert kernel.run_all({"cells": cells}) == []
            said = kernel.run(closing)
            assert verdict(said) == "Ready" and "Also note" not in said, said
        shutil.copytree(path.parent, course / "submitted" / student / name)
    standings = Course(course).assignment(name).grade(["zip", "single"])
    assert [(one.status, one.score) for one in standings] == [("graded", points)] * 2
    assert [{note.code for note in one.notes} for one in standings] == [
        {"file_not_graded"},
        set(),
    ]  # the lesson


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_handout_away_from_its_folder_says_so_and_once_back_fails_kindly(course, python, tmp_path, name):
    with zipfile.ZipFile(course / "release" / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    path = tmp_path / name / f"{name}.ipynb"
    notebook = json.loads(path.read_bytes())
    with Kernel(python, tmp_path / path.name) as kernel:
        said = kernel.run(cell_of(notebook, "pokergrade-opening"))
        assert "needs nbchecks" in said and "restart the kernel" in said
        assert ("poker.txt" in said) == (name == "euler54")
        kernel.says_it_runs(path)  # as after a restart, which keeps the old folder
        *cells, closing = notebook["cells"]
        errors = kernel.run_all({"cells": cells})
        assert set(states(kernel.run(closing)).values()) == {"unanswered"}
    assert len(errors) >= 5
    assert all(
        error.startswith(("NotImplementedError: No answer yet", "AssertionError: ")) for error in errors
    ), errors


def test_a_lesson_runs_as_a_single_file(course, python, tmp_path):
    nbformat.validate(notebook := json.loads((course / "release/euler54-lesson.ipynb").read_bytes()))
    with Kernel(python, tmp_path / "lesson.ipynb") as kernel:
        skipping = [cell for cell in notebook["cells"][:8] if cell["id"] != "pokergrade-opening"]
        assert "First run the folded cell at the top" in kernel.run_all({"cells": skipping})[0]
        assert kernel.run_all(notebook | {"cells": notebook["cells"][:8]}) == []
    assert (tmp_path / "poker_helpers/cards.py").is_file()


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_zip_holds_the_lesson_and_the_manuals_help(course, name):
    with zipfile.ZipFile(course / "release" / f"{name}.zip") as archive:
        assert sum(f"{name}/lesson-" in file for file in archive.namelist()) == 1
        assert archive.read(f"{name}/poker-helpers.md") == (REPO / "docs/poker-helpers.md").read_bytes()
        how_to = " ".join(archive.read(f"{name}/HOW-TO.txt").decode().split())
    troubles = (REPO / "docs/students.md").read_text("utf-8").partition("## If something goes wrong")[2]
    _, *rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", troubles)
    assert len(rows) >= 5 and all(f"{seen} {advice}" in how_to for seen, advice in rows)
