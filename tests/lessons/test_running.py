"""Each lesson runs in a real kernel, in a folder laid out as a student's."""

import shutil
import sys

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from tests.lessons.lessons import ATTEMPTS, LESSONS, RIGHT, ROOT, code_cells, is_figure, printed, read

pytestmark = pytest.mark.slow

ONLY_WHAT_STUDENTS_HAVE = (
    "import sys; sys.modules.update(autograder=None, nbgrader=None, scipy=None, ipywidgets=None)"
)


@pytest.fixture(scope="module", params=LESSONS)
def run(request, tmp_path_factory):
    """The lesson's name, its folder, and its cells by id, followed by every attempt at its exercises."""
    lesson, folder = request.param, tmp_path_factory.mktemp("hand-out")
    shutil.copytree(ROOT / "poker_helpers", folder / "poker_helpers")
    notebook = read(lesson)
    blanks = {cell.id: cell.source for cell in notebook.cells}
    notebook.cells.insert(0, new_code_cell(ONLY_WHAT_STUDENTS_HAVE))
    notebook.cells.append(new_code_cell("print(ph.__file__)", id="helpers-path"))
    for exercise, attempts in ATTEMPTS[lesson].items():
        for number, answer in enumerate(attempts):
            notebook.cells.append(
                new_code_cell(blanks[exercise].replace("...", answer), id=f"{exercise}-{number}")
            )
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()
    return lesson, folder, {cell.id: cell for cell in code_cells(notebook)}


def playables(cell):
    pages = [output.get("data", {}).get("text/html", "") for output in cell.outputs]
    return [page for page in pages if page.startswith("<poker-")]


def test_it_uses_the_helpers_beside_it_and_warns_of_nothing(run):
    _, folder, cells = run
    assert (folder / "poker_helpers" / "__init__.py").samefile(printed(cells["helpers-path"]).strip())
    assert [out for cell in cells.values() for out in cell.outputs if out.get("name") == "stderr"] == []


def test_the_saved_outputs_are_those_of_a_fresh_run(run):
    lesson, _, cells = run
    for saved in code_cells(read(lesson)):
        fresh = cells[saved.id]
        assert printed(fresh) == printed(saved), saved.id
        assert sum(map(is_figure, fresh.outputs)) == sum(map(is_figure, saved.outputs)), saved.id
        assert playables(fresh) == playables(saved), "delete the notebook, and run `pokergrade release`"


def test_a_blank_exercise_gets_a_kind_word(run):
    lesson, _, cells = run
    exercises = [cell for cell in code_cells(read(lesson)) if cell.id.startswith("exercise-")]
    assert [cell.id for cell in exercises] == list(ATTEMPTS[lesson])
    for cell in exercises:
        assert printed(cells[cell.id]).startswith("Not answered yet.")


def test_the_checks_tell_right_from_wrong(run):
    lesson, _, cells = run
    for exercise, attempts in ATTEMPTS[lesson].items():
        assert {words == RIGHT for words in attempts.values()} == {True, False}
        for number, (answer, words) in enumerate(attempts.items()):
            verdict = printed(cells[f"{exercise}-{number}"])
            assert verdict.startswith(RIGHT if words == RIGHT else "Not yet."), (answer, verdict)
            assert words in verdict, answer


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_check_leans_on_a_name_of_the_notebook(lesson, capsys):
    exercises = [cell for cell in code_cells(read(lesson)) if cell.id.startswith("exercise-")]
    for cell in exercises:
        exec(cell.source.replace("...", "-1"), {"__builtins__": {"__import__": __import__}})
        assert capsys.readouterr().out.startswith("Not yet."), cell.id


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_first_cell_says_what_to_do_without_the_helpers(lesson, monkeypatch):
    monkeypatch.setitem(sys.modules, "poker_helpers", None)
    advice = "perhaps folded, run it first.*keep its `poker_helpers` folder beside this notebook"
    with pytest.raises(ModuleNotFoundError, match=advice):
        exec(code_cells(read(lesson))[0].source, {})
