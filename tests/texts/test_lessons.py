"""A lesson as a text: its notebook is written, run and handed out."""

import json
import zipfile

import nbformat
import pytest

from autograder import Course
from autograder.authoring.inputs import state_of
from autograder.authoring.lesson import read_lesson
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import read_tree
from tests.course.units import ASSIGNMENTS
from tests.support import REPO, code, copy_course, make_course, save_notebook

LESSON = """\
# %% [markdown]
# # Sums

# %%
print(open("numbers.txt").read())
"""
HEADER = "---\njupyter:\n  pokergrade:\n    format: 1\n---\n\n"


def course_with(root, text=LESSON, setting="lessons/sums.py", name="sums.py"):
    make_course(root, settings=f'[assignments.quiz]\nlesson = "{setting}"\n')
    (root / "source/quiz/numbers.txt").write_text("1 2 3")
    save_notebook(root / "lessons" / name, text if isinstance(text, bytes) else text.encode())
    return root


def cells_in(root):
    lesson = read_lesson(CourseFolder.open(root), "quiz")
    assert lesson.name == "lesson-sums.ipynb"
    return ["".join(cell["source"]) for cell in lesson.document["cells"]]


def edit_notebook(root, source):
    notebook = nbformat.read(root / "lessons/sums.ipynb", 4)
    notebook.cells[1].source = source
    nbformat.write(notebook, root / "lessons/sums.ipynb")


@pytest.mark.parametrize(
    ("setting", "name", "text"),
    [
        ("lessons/sums.py", "sums.py", LESSON),
        ("lessons/sums.ipynb", "sums.py", LESSON.replace("\n", "\r\n").encode("utf-16")),
        (
            "lessons/sums.ipynb",
            "sums.md",
            HEADER + '# Sums\n\n```python\nprint(open("numbers.txt").read())\n```\n',
        ),
    ],
)
def test_the_settings_name_either_file(tmp_path, setting, name, text):
    root = course_with(tmp_path, text, setting, name)
    assert cells_in(root) == cells_in(root) == ["# Sums", 'print(open("numbers.txt").read())']


def test_either_file_may_be_edited_but_not_both(tmp_path):
    text = course_with(tmp_path) / "lessons/sums.py"
    before = state_of(CourseFolder.open(tmp_path), "quiz")
    text.write_text(LESSON.replace("Sums", "Totals"))
    assert state_of(CourseFolder.open(tmp_path), "quiz") != before and cells_in(tmp_path)[0] == "# Totals"

    edit_notebook(tmp_path, "print(6)")
    assert cells_in(tmp_path)[1] == "print(6)" and "print(6)" in text.read_text()

    edit_notebook(tmp_path, "print(7)")
    text.write_text(LESSON)
    files = read_tree(tmp_path / "lessons")
    with pytest.raises(UserError, match=r"both changed.*delete the text\.$"):
        cells_in(tmp_path)
    assert read_tree(tmp_path / "lessons") == files


def test_a_script_beside_a_notebook_of_ones_own_is_not_its_text(tmp_path):
    root = course_with(tmp_path, setting="lessons/sums.ipynb")
    save_notebook(root / "lessons/sums.ipynb", [code("mine = 1")])
    assert cells_in(root) == ["mine = 1"] and (root / "lessons/sums.py").read_text() == LESSON


@pytest.mark.parametrize(("name", "text"), [("sums.md", "```python\nx = 1\n```\n"), ("sums.py", "x = 1\n")])
def test_a_plain_file_is_handed_out_as_it_is(tmp_path, name, text):
    root = course_with(tmp_path, text, f"lessons/{name}", name)
    assert read_lesson(CourseFolder.open(root), "quiz").files == {f"lesson-{name}": text.encode()}


def test_notes_beside_a_missing_notebook_are_not_handed_out(tmp_path):
    root = course_with(tmp_path, "For staff:\n\n```python\nkey = 42\n```\n", "lessons/sums.ipynb", "sums.md")
    with pytest.raises(UserError, match="no such file"):
        cells_in(root)


def test_a_text_among_the_sources_is_refused_before_it_gets_a_notebook(tmp_path):
    root = course_with(tmp_path, setting="source/quiz/sums.py", name="../source/quiz/sums.py")
    with pytest.raises(UserError, match="would be taken for a source"):
        cells_in(root)
    assert not (root / "source/quiz/sums.ipynb").exists()


def test_a_lesson_with_an_answer_is_refused(tmp_path):
    with pytest.raises(UserError, match="a lesson is handed out whole"):
        cells_in(course_with(tmp_path, LESSON + '\n# %% answer="total"\ntotal = 6\n'))


def test_the_next_term_gets_the_text_and_the_notebook(tmp_path):
    old = course_with(tmp_path / "old", setting="lessons/sums.ipynb")
    cells_in(old)
    (old / "lessons/sums.py").write_text(LESSON.replace("# Sums", "![A sum](sum.png)"))
    (old / "lessons/sum.png").write_bytes(b"a picture")
    before = read_tree(old / "lessons")
    Course(old).next_term(tmp_path / "new", days=182)
    assert read_tree(tmp_path / "new/lessons") == read_tree(old / "lessons") == before


def test_our_own_lessons_are_current(tmp_path):
    committed = read_tree(REPO / "notebooks")
    course = CourseFolder.open(copy_course(tmp_path))
    for assignment in ASSIGNMENTS:
        read_lesson(course, assignment)
    assert read_tree(tmp_path / "notebooks") == committed, "run `pokergrade release`, and commit notebooks/"


@pytest.mark.slow
def test_release_runs_it_once_among_the_students_files(tmp_path):
    root = course_with(tmp_path, LESSON + "import time\nprint(time.time())\n")
    quiz = Course(root).assignment("quiz")
    quiz.release(zip=True)
    with zipfile.ZipFile(root / "release/quiz.zip") as archive:
        handed_out = json.loads(archive.read("quiz/lesson-sums.ipynb"))
    assert handed_out["cells"][-1]["outputs"][0]["text"][0] == "1 2 3\n"
    saved = read_tree(root / "lessons")
    quiz.release(zip=True)
    assert read_tree(root / "lessons") == saved


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "cause"),
    [("open('key.txt')", "fails with FileNotFoundError"), ("input()", "does not support input")],
)
def test_a_cell_that_students_could_not_run_stops_the_release(tmp_path, cell, cause):
    root = course_with(tmp_path, f"{LESSON}\n# %%\n{cell}\n")
    (root / "source/quiz/key.txt").write_text("secret")
    with open(root / "course.toml", "a") as settings:
        settings.write('staff_files = ["key.txt"]\n')
    with pytest.raises(UserError, match=rf"sums\.py, line 7: .*{cause}"):
        Course(root).assignment("quiz").release(zip=True)
    assert not (root / "release").exists()
