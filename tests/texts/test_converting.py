"""From notebooks to text and back, with nothing changed."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given as given_any
from hypothesis import settings
from hypothesis import strategies as st

from autograder import Course
from autograder.course.texts.notebooks import notebook_for
from autograder.course.texts.reading import read_text
from autograder.course.texts.writing import text_for
from autograder.errors import UserError
from autograder.files import read_tree
from tests.support import code, given, make_course, marked, plan_of, quiz_cells, save_notebook, task

PICTURE = {"dot.png": {"image/png": "iVBORw0KGgo="}}
ODD_CELLS = [
    code("%matplotlib inline\n# !not a command\nfiles = !ls\nlen?\n\n"),
    code("%%bash\necho 1"),
    given("shell", "%%bash -e\necho 1"),
    code("x = 1\n# %% a cell of its own?\ny = 2"),
    code("```python\nprint(1)\n```\n\n\n\nA fence, and\N{NO-BREAK SPACE}a gap.  \n", "markdown"),
    code("", "markdown"),
    code(""),
    code("raw\n# text", "raw"),
    code("1 / 0") | {"metadata": {"tags": ["raises-exception"], "editable": False, "cellView": "form"}},
    given("picture", "![A dot](attachment:dot.png)", "markdown") | {"attachments": PICTURE},
    task("poster", 1.5, "Make a poster."),
    marked("by_hand", "def f():\n\treturn 1", solution=True, grade=True, points=2),
]


def what_counts(root):
    """All of each cell that students or the grader get."""
    return [
        (notebook.name, cell.role, cell.cell_type, cell.source, cell.released, cell.grade_id, cell.points)
        + (cell.attachments, json.dumps(cell.metadata, sort_keys=True))
        for notebook in plan_of(root, "quiz").notebooks
        for cell in notebook.cells
    ]


@pytest.mark.parametrize("to", ["py", "md"])
def test_the_text_alone_gives_the_same_assignment(tmp_path, to):
    root = make_course(tmp_path, quiz_cells() + ODD_CELLS, settings=None)
    save_notebook(root / "source/quiz/reading.ipynb", [given("only", "No question here.", "markdown")])
    before = what_counts(root)
    texts = Course(root).assignment("quiz").convert(to)
    assert [text.name for text in texts] == [f"quiz.{to}", f"reading.{to}"]
    assert texts[0].read_text().count("source=") == (to == "py")

    shutil.rmtree(root / ".pokergrade_cache")
    for text in texts:
        text.with_suffix(".ipynb").unlink()
    assert what_counts(root) == before


def test_through_both_texts_and_back_to_the_same_notebook(tmp_path):
    root = make_course(tmp_path)
    folder = root / "source/quiz"
    quiz = Course(root).assignment("quiz")
    quiz.release()
    released = read_tree(root / "release")
    for to, files in [("py", ["quiz.py"]), ("md", ["quiz.md"]), ("md", ["quiz.md"]), ("ipynb", [])]:
        quiz.convert(to)
        assert sorted(read_tree(folder)) == ["quiz.ipynb", *files]
    quiz.convert("py")
    quiz.release()
    assert read_tree(root / "release") == released


def test_it_overwrites_no_file(tmp_path):
    root = make_course(tmp_path)
    (root / "source/quiz/quiz.py").write_text("helper = 1\n")
    before = read_tree(root)
    with pytest.raises(UserError, match="quiz.py exists already"):
        Course(root).assignment("quiz").convert("py")
    assert read_tree(root) == before


LINES = ["x = 1", "", " ", "\tindented", "# %%", '# %% answer="a"', "```", "```python", '"""', "# + y", "---"]
LINES += ["%time f()", "# %time", "%%html", "!ls \\", "<!-- #endregion -->", "# é", "\f", "a\rb", "# Why?"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given_any(
    st.lists(
        st.tuples(st.sampled_from(["code", "markdown", "raw"]), st.lists(st.sampled_from(LINES), max_size=4)),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["hw.py", "hw.md"]),
)
def test_any_cells_are_read_back_exactly(kinds_and_lines, name):
    cells = [code("\n".join(lines), cell_type) for cell_type, lines in kinds_and_lines]
    text = text_for({"cells": cells}, Path(name))
    found = notebook_for(read_text(Path(name), text))["cells"]
    assert [(cell["cell_type"], cell["source"]) for cell in found] == [
        (cell["cell_type"], cell["source"]) for cell in cells
    ]
