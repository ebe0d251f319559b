"""The poker course's hand-outs."""

import json
import shutil
import subprocess
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.files import read_tree
from tests.support import (
    QUIZ_ANSWERS,
    REPO,
    automatic_scores,
    copy_course,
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
    submit,
)

ASSIGNMENTS = ["euler54", "combinatorics", "whowin"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = copy_course(tmp_path_factory.mktemp("course"))
    pokergrade("release", "--zip", "--course", root, expect=0)
    return root


def test_the_committed_handouts_are_up_to_date(course):
    ignored = ("*.zip", "nbchecks", "poker_helpers", ".ipynb_checkpoints", "__pycache__")
    assert read_tree(REPO / "release", ignored) == read_tree(course / "release", ignored), (
        "run `pokergrade release`"
    )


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


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_filled_hand_out_of_the_first_release_still_gets_full_marks(course, name):
    def released(folder):
        done = subprocess.run(
            ["git", "show", f"91cd5ce:{folder}/{name}/{name}.ipynb"], cwd=REPO, capture_output=True
        )
        return json.loads(done.stdout) if done.stdout else pytest.skip("needs the project's history")

    notebook = released("release")
    for cell, solved in zip(notebook["cells"], released("source")["cells"], strict=True):
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = solved["source"]
    submit(course, name, "ada", notebook)
    row = grade(course, name)["ada"]
    assert row["status"] == "graded"
    assert {question["verdict"] for question in row["questions"].values()} - {"manual"} == {"passed"}


def run_in_a_kernel(notebook, folder):
    notebook = nbformat.reads(json.dumps(notebook), 4)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [f"{output.ename}: {output.evalue}" for output in outputs if output.output_type == "error"]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_unzipped_handout_runs_when_filled_in_and_fails_kindly_when_blank(course, tmp_path, name):
    with zipfile.ZipFile(course / "release" / f"{name}.zip") as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / name
    assert {"HOW-TO.txt", f"{name}.ipynb", "nbchecks", "poker_helpers"} < {
        path.name for path in folder.iterdir()
    }
    assert len(list(folder.glob("lesson-*.ipynb"))) == 1
    nbformat.validate(json.loads((folder / f"{name}.ipynb").read_bytes()))

    assert run_in_a_kernel(handout(course, name, reference_answers(course, name)), folder) == []
    errors = run_in_a_kernel(json.loads((folder / f"{name}.ipynb").read_bytes()), folder)
    assert len(errors) >= 5
    assert all(
        error.startswith(("NotImplementedError: No answer yet", "AssertionError: ")) for error in errors
    ), errors
