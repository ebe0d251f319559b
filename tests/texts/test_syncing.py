"""Which of a text and its notebook follows the other, and the ids that last through that."""

import json
import shutil

import nbformat
import pytest

from autograder import Course
from autograder.errors import UserError
from autograder.files import read_tree
from tests.course.units import ASSIGNMENTS
from tests.support import REPO, Heard, code, copy_course, handout, submit
from tests.texts.samples import LIGHT, MARKDOWN, MYST, PERCENT, cells_of, edit, text_course

# Read at once: a test that opens the project's own course would bring its notebooks up to date.
OUR_SOURCES = read_tree(REPO / "source")


@pytest.fixture
def text(tmp_path):
    path = text_course(tmp_path / "course")
    cells_of(path)
    return path


def notebook_of(text):
    return text.with_suffix(".ipynb")


def cloned(text):
    """The text in a copy of its course that has no cache."""
    root = text.parents[2]
    copy = shutil.copytree(
        root, root.with_name(f"{root.name}-clone"), ignore=shutil.ignore_patterns(".*cache")
    )
    return copy / text.relative_to(root)


def all_code(text):
    return "\n".join(cell["source"] for cell in cells_of(text))


def ids(text):
    return [(cell["id"], cell["metadata"].get("nbgrader", {}).get("grade_id")) for cell in cells_of(text)]


def test_our_own_notebooks_are_current(tmp_path):
    root = copy_course(tmp_path)
    for name in ASSIGNMENTS:
        cells_of(root / "source" / name / f"{name}.py")
    assert read_tree(root / "source") == OUR_SOURCES, "run `pokergrade release`, and commit source/"


def test_the_notebook_is_valid_and_saved_as_jupyter_would(text):
    notebook = nbformat.read(notebook_of(text), 4)
    nbformat.validate(notebook)
    assert nbformat.writes(notebook) + "\n" == notebook_of(text).read_text()


@pytest.mark.parametrize("in_clone", [False, True])
def test_they_follow_each_other_in_turn(text, in_clone):
    for turn, module in enumerate(["os", "re", "sys", "json", "csv"]):
        text = cloned(text) if in_clone else text
        edited, other = (text, notebook_of(text)) if turn in (0, 3) else (notebook_of(text), text)
        edit(edited, "import math", f"import math, {module}")
        before = edited.read_bytes()
        assert f"import math, {module}" in all_code(text) and f"import math, {module}" in other.read_text()
        assert edited.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "typed"), [("hw.py", PERCENT), ("hw.md", MARKDOWN), ("hw.py", LIGHT), ("hw.md", MYST)]
)
def test_a_text_that_follows_stays_in_its_format(tmp_path, name, typed):
    text = text_course(tmp_path, typed, name)
    cells_of(text)
    edit(notebook_of(text), "import math", "import os")
    followed = cells_of(text)
    first_signs = [line[:4] for line in text.read_text().splitlines() if "answer" in line]
    assert first_signs[-1] == [line[:4] for line in typed.splitlines() if "answer" in line][-1]
    notebook_of(text).unlink()
    assert cells_of(text) == followed and "import os" in all_code(text)


def test_staff_are_told_when_the_text_follows(text):
    notebook = json.loads(notebook_of(text).read_text())
    notebook["cells"].append(code("my_scratch = 1") | {"id": "new"})
    notebook_of(text).write_text(json.dumps(notebook))
    heard = Heard()
    for _ in range(2):
        Course(text.parents[2], heard).assignment("hw").standings()
    [message] = heard.messages
    assert "hw.py has been rewritten" in message and "1 more cell," in message
    assert text.read_text().endswith("# %% editable=true\nmy_scratch = 1\n")


def test_a_text_that_follows_keeps_its_titles_and_quotes(tmp_path):
    typed = PERCENT.replace("# %%\n", "# %% Setup\n") + '\n# %% [markdown]\n"""\nThe end.\n"""\n'
    text = text_course(tmp_path, typed)
    cells_of(text)
    edit(notebook_of(text), "[9, -1, 3]", "[9, 3, -1]")
    cells_of(text)
    assert text.read_text().split() == typed.replace("[9, -1, 3]", "[9, 3, -1]").split()


@pytest.mark.parametrize("in_clone", [False, True])
def test_if_both_have_changed_neither_is_touched(text, in_clone):
    edit(text, "import math", "import os")
    edit(notebook_of(text), "import math", "import re")
    text = cloned(text) if in_clone else text
    before = read_tree(text.parent)
    with pytest.raises(UserError, match=r"hw\.py and .*hw\.ipynb have both changed"):
        cells_of(text)
    assert read_tree(text.parent) == before
    notebook_of(text).unlink()
    assert "import os" in all_code(text)


def test_running_the_notebook_is_no_edit(text):
    notebook = json.loads(notebook_of(text).read_text())
    notebook["metadata"]["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
    notebook["metadata"]["language_info"]["version"] = "3.13.1"
    for cell in notebook["cells"]:
        cell["metadata"] |= {"editable": True, "slideshow": {"slide_type": ""}, "tags": [], "scrolled": True}
    notebook["cells"][1] |= {"execution_count": 1, "outputs": [{"output_type": "stream", "text": "hi"}]}
    notebook_of(text).write_text(json.dumps(notebook))
    edit(text, "import math", "import os")
    assert "import os" in all_code(text)


@pytest.mark.parametrize("is_edited", [False, True])
def test_an_old_tab_that_saves_does_not_undo_the_text(text, is_edited):
    in_tab = notebook_of(text).read_text()
    edit(text, "import math", "import os")
    cells_of(text)
    notebook_of(text).write_text(in_tab.replace("[1, 2]", "[3, 4]") if is_edited else in_tab)
    with pytest.raises(UserError, match="both changed"):
        cells_of(text)
    assert "import os" in text.read_text()


def test_a_notebook_from_elsewhere_counts(text):
    notebook = json.loads(notebook_of(text).read_text().replace("import math", "import os"))
    del notebook["metadata"]["pokergrade"]
    notebook_of(text).write_text(json.dumps(notebook))
    assert "import os" in all_code(text) and "import os" in text.read_text()
    text = cloned(text)
    edit(text, "import os", "import re")
    assert "import re" in all_code(text)


def test_a_text_that_follows_is_backed_up(text):
    edit(notebook_of(text), "import math", "import os")
    cells_of(text)
    assert list(read_tree(text.parents[2] / "backups").values()) == [PERCENT.encode()]


def test_a_hand_out_in_the_notebooks_place_is_refused(text):
    notebook_of(text).write_text(json.dumps(handout(text.parents[2], "hw")))
    with pytest.raises(UserError, match="replaced by a hand-out"):
        cells_of(text)
    assert text.read_text() == PERCENT


def test_a_renamed_text_does_not_double_the_assignment(text):
    renamed = text.rename(text.with_stem("week1"))
    with pytest.raises(UserError, match="rename hw/hw.ipynb week1.ipynb"):
        cells_of(renamed)
    text.write_text(PERCENT)
    Course(text.parents[2], heard := Heard()).assignment("hw").standings()
    assert "week1.py is a source too" in heard.messages[0]


def test_an_emptied_text_does_not_empty_the_notebook(text):
    before = notebook_of(text).read_bytes()
    text.write_text("")
    with pytest.raises(UserError, match="has no cell with"):
        cells_of(text)
    assert notebook_of(text).read_bytes() == before


def test_two_texts_for_one_notebook(text):
    text.with_suffix(".md").write_text(MARKDOWN)
    with pytest.raises(UserError, match="both hw.py and hw.md"):
        cells_of(text)


def test_ids_do_not_depend_on_neighbours_even_in_another_course(text, tmp_path):
    other = text_course(tmp_path / "other", "# %%\nimport os\n\n" + PERCENT.replace("Question 1", "Task"))
    assert ids(other)[2:] == ids(text)[1:]


@pytest.mark.parametrize("deletes_notebook", [False, True])
def test_ids_last_through_a_cells_own_edit(text, deletes_notebook):
    before = ids(text)
    edit(text, "Define `spread(numbers)`.", "Define `spread(numbers)`, please.")
    edit(text, "import math", "import math, os\n\n# %%\nlimit = 3")
    if deletes_notebook:
        notebook_of(text).unlink()
    after = ids(text)
    assert after[:2] + after[3:] == before and len(set(after)) == len(after)


def test_equal_cells_get_ids_of_their_own(text):
    edit(text, "import math", "import math\n\n# %%\nimport math")
    assert len({grade_id for _, grade_id in ids(text)}) == len({cell_id for cell_id, _ in ids(text)}) == 7


def choice(number, prompt, letter):
    return (
        f'# %% [markdown]\n# Question {number}. {prompt}\n\n# %% answer="q{number}"\nanswer = "{letter}"\n\n'
        f'# %% test="test_{number}" points=1\n### BEGIN HIDDEN TESTS\nassert answer == "{letter}", "No."\n'
        "### END HIDDEN TESTS\n\n"
    )


@pytest.mark.parametrize(
    ("edited", "scores"),
    [
        (choice(1, "Which is wet?", "b"), {"q1": 1}),
        (choice(1, "Which is wet?", "b") + choice(2, "Which is red?", "c"), {"q1": 1, "q2": 0}),
        (choice(1, "Which is red?", "c") + choice(2, "Which is wet?", "a"), {"q1": 0, "q2": 0}),
        (choice(1, "Which is red?", "b") + choice(2, "Which is wet?", "a"), {"q1": 0, "q2": 0}),
    ],
    ids=["first deleted", "swapped", "keys corrected", "keys exchanged"],
)
def test_answers_stay_with_their_questions_when_the_text_changes_after_release(tmp_path, edited, scores):
    text = text_course(tmp_path, choice(1, "Which is red?", "a") + choice(2, "Which is wet?", "b"))
    submit(tmp_path, "hw", "ada", handout(tmp_path, "hw", {"q1": 'answer = "a"', "q2": 'answer = "b"'}))
    text.write_text(edited)
    [standing] = Course(tmp_path).assignment("hw").grade()
    assert {question.key: question.score for question in standing.questions} == scores


def test_renaming_reaches_the_text(text):
    course = Course(text.parents[2])
    course.rename("hw/why", "reason")
    course.rename("hw/hw.ipynb", "part1.ipynb")
    course.rename("hw", "week1")
    text = course.root / "source/week1/part1.py"
    edit(text, 'answer="reason" points=3', 'answer="reason" points=4')
    assert cells_of(text)[-1]["metadata"]["nbgrader"]["points"] == 4
    assert sorted(read_tree(text.parent)) == ["part1.ipynb", "part1.py"]
    assert "'part1.py'" in (course.root / "nbgrader_config.py").read_text()
