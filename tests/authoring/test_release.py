"""The poker course's hand-outs."""

import json
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.files import read_tree
from tests.support import REPO, copy_course, handout, make_course, pokergrade, reference_answers

ASSIGNMENTS = ["euler54", "combinatorics", "whowin"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = copy_course(tmp_path_factory.mktemp("course"))
    pokergrade("release", "--zip", "--course", root, expect=0)
    return root


def test_the_committed_handouts_are_up_to_date(course):
    ignored = ("*.zip", "poker_helpers", ".ipynb_checkpoints", "__pycache__")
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
    assert {"HOW-TO.txt", f"{name}.ipynb", "poker_helpers"} < {path.name for path in folder.iterdir()}
    assert len(list(folder.glob("lesson-*.ipynb"))) == 1
    nbformat.validate(json.loads((folder / f"{name}.ipynb").read_bytes()))

    assert run_in_a_kernel(handout(course, name, reference_answers(course, name)), folder) == []
    errors = run_in_a_kernel(json.loads((folder / f"{name}.ipynb").read_bytes()), folder)
    assert len(errors) >= 5
    assert all(
        error.startswith(("NotImplementedError: No answer yet", "AssertionError: ")) for error in errors
    ), errors
