"""Single files: what goes in, how it unpacks, and that grading sees none of it."""

import ast
import base64
import copy
import io
import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.utils import compute_checksum
from PIL import Image

from autograder import Course, Refused
from autograder.authoring.figures import with_pictures_inside
from autograder.authoring.in_notebook import unpacking
from autograder.course.additions import with_original_addresses
from autograder.files import read_tree, zip_bytes
from autograder.intake.submission import read_submission
from tests.authoring.student import Kernel, cell_of, filled
from tests.support import (
    QUIZ_ANSWERS,
    Heard,
    automatic_scores,
    code,
    feedback_page,
    files_in,
    given,
    handout,
    make_course,
    nbgrader,
    plan_of,
    quiz_cells,
    save_notebook,
    submit,
)

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="30"><text y="20">A♠</text>{}</svg>'
SETTINGS = 'format = 1\n[assignments.quiz]\nlesson = "notes/one.ipynb"\nstaff_files = ["key.png"]\n'
OPENING, CLOSING = "pokergrade-opening", "pokergrade-closing"


def picture(kind):
    Image.new("RGB", (4, 4), "red").save(data := io.BytesIO(), kind)
    return data.getvalue()


def pictures_in(text):
    found = re.findall(r"data:image/png;base64,([\w+/=]+)", text)
    return [Image.open(io.BytesIO(base64.b64decode(one))).convert("RGBA") for one in found]


def packed_in(notebook):
    program = ast.parse("".join(cell_of(notebook, OPENING)["source"])).body[0].value.args[0].value
    packed = ast.parse(program).body[-1].value.args[-1].value
    return files_in(base64.b64decode(packed))


def release(root, name="quiz", **options):
    Course(root, heard := Heard()).assignment(name).release(**options)
    return heard.messages


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    cells = quiz_cells()
    cells[1] = given("setup", "from shop import prices")
    prose = '![A card](art/a%20card.svg) <img width=9 src="photo.jpg"> ![x](attachment:x.png) ![key](key.png)'
    attached = {"x.png": {"image/png": base64.b64encode(picture("PNG")).decode()}}
    cells.insert(1, given("figures", prose, "markdown") | {"attachments": attached})
    root = make_course(tmp_path_factory.mktemp("course"), cells, SETTINGS)
    (root / "nbgrader_config.py").write_text("c = get_config()\nc.CourseDirectory.max_file_size = 5\n")
    files = {
        "shop.py": b"prices = [120, 345]",
        "art/a card.svg": SVG.format("").encode(),
        "big.csv": bytes(9000),
    }
    for name, data in (files | {"photo.jpg": picture("JPEG"), "key.png": picture("PNG")}).items():
        save_notebook(root / "source/quiz" / name, data)
    save_notebook(root / "notes/chart.gif", picture("GIF"))
    lesson = [code("![](chart.gif) ![](../source/quiz/key.png)", "markdown"), code("def double(x): ...")]
    save_notebook(root / "notes/one.ipynb", lesson)
    return root, release(root, single=True)


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released[0], tmp_path / "course")


def single(course):
    return filled(json.loads((course / "release/quiz.ipynb").read_bytes()), QUIZ_ANSWERS)


def test_it_holds_the_hand_outs_files_and_pictures_and_no_others(released):
    course, warnings = released
    nbformat.validate(notebook := single(course))
    assert packed_in(notebook).keys() == {"shop.py", "art/a card.svg", "photo.jpg"}
    card, photo, attached = pictures_in("".join((cell := cell_of(notebook, "figures"))["source"]))
    assert card.size == (60, 30) and card.getbbox() and photo.size == attached.size == (4, 4)
    assert "attachments" not in cell
    assert len(pictures_in((course / "release/quiz-lesson.ipynb").read_text())) == 1
    assert sum("key.png is not among the hand-out's files" in line for line in warnings) == 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('![a [b] c](./a.svg "Title") ![](<a.svg>) ![](a.svg?v=2)', 3),
        ("<IMG alt='x'\n src='a.svg'> <img src=a.svg>", 2),
        ("![a][one]\n\n[one]: a.svg", 1),
        ("`![](a.svg)`\n```\n<img src='a.svg'>\n```\n[a link](a.svg) ![](https://example.org/a.svg)", 0),
    ],
)
def test_each_way_to_show_a_picture_is_put_in_and_can_be_taken_out(text, count):
    cell = with_pictures_inside(code(text, "markdown"), {"a.svg": SVG.format("").encode()}, pytest.fail)
    assert len(pictures_in(cell["source"])) == count and with_original_addresses(cell["source"])[0] == text


def test_a_drawing_takes_in_no_other_file_and_a_broken_one_is_named(tmp_path):
    (tmp_path / "key.png").write_bytes(picture("PNG"))
    linking = SVG.format(f'<image width="60" height="30" href="{tmp_path / "key.png"}"/>')
    files, warnings = {"a.svg": linking.encode(), "b.svg": b"<svg", "c.svg": SVG.format("").encode()}, []
    cell = with_pictures_inside(code("![](a.svg) ![](b.svg) ![](c.svg)", "markdown"), files, warnings.append)
    drawn, plain = pictures_in(cell["source"])
    assert drawn.tobytes() == plain.tobytes() and len(warnings) == 1 and "b.svg cannot be read" in warnings[0]


def test_a_rerun_gives_the_same_bytes_and_no_single_file_outlives_its_source(course):
    before = read_tree(course / "release")
    release(course, single=True)
    assert read_tree(course / "release") == before
    save_notebook(course / "release/quiz-notes.ipynb", [code("# The staff's own")])
    (course / "source/quiz/photo.jpg").unlink()
    (course / "course.toml").write_text(SETTINGS.replace("lesson =", "# "))
    release(course)
    assert "photo.jpg" not in packed_in(single(course))
    assert {path.name for path in course.glob("release/*.ipynb")} == {"quiz.ipynb", "quiz-notes.ipynb"}


@pytest.mark.parametrize(
    ("file", "data", "refusal"),
    [
        ("docs/shop.md", b"def double(x):\n    return 2 * x\nThe total is 465.", "shop.md states the value"),
        ("source/quiz/noise.py", b"# " + base64.b64encode(os.urandom(600_000)), "Raise `notebook_mb`"),
        ("release/quiz.ipynb", b"{}", "is in the way"),
    ],
    ids=["a leak in a reference", "too large", "someone else's file"],
)
def test_a_refusal_writes_nothing(tmp_path, file, data, refusal):
    course = make_course(tmp_path, settings='format = 1\nhand_out = ["shop"]\n[limits]\nnotebook_mb = 1\n')
    (course / "shop.py").write_text("")
    save_notebook(course / file, data)
    with pytest.raises(Refused, match=refusal):
        release(course, single=True)
    assert not (course / "release/quiz").exists()


def saved_by_colab(notebook, keeps_format=True):
    """It copies each id into the cell's metadata, and its older format has them only there."""
    for cell in notebook["cells"]:
        cell["metadata"] = {k: v for k, v in cell["metadata"].items() if k != "jupyter"}
        cell["metadata"]["id"] = cell["id"] if keeps_format else cell.pop("id")
    notebook.update(
        nbformat_minor=5 * keeps_format, metadata={"colab": {}, "kernelspec": {"name": "python3"}}
    )


def formatted(notebook):
    for cell in (cell_of(notebook, OPENING), cell_of(notebook, CLOSING)):
        command = [sys.executable, "-c", "import ast, sys; print(ast.unparse(ast.parse(sys.stdin.read())))"]
        text = subprocess.check_output(command, input="".join(cell["source"]), text=True)
        cell["source"] = text.replace(".exec(", ".exec(\r\n    ", 1).replace(", {})\n", ",\n    {},\n)\n")


def reminder_formatted(notebook):
    cell = cell_of(notebook, "setup")
    cell["source"] = "".join(cell["source"]).replace("find_spec('shop')", 'find_spec(\n    "shop"\n)')


def commented_out(notebook):
    cell = cell_of(notebook, CLOSING)
    cell["source"] = [f"# {line}" for line in cell["source"]]


HANDLING = {
    "as it came": lambda notebook: None,
    "Colab": saved_by_colab,
    "Colab's older format": lambda notebook: saved_by_colab(notebook, keeps_format=False),
    "moved": lambda notebook: notebook["cells"].insert(5, notebook["cells"].pop()),
    "deleted": lambda notebook: notebook["cells"].remove(cell_of(notebook, OPENING)),
    "copied": lambda notebook: notebook["cells"].append(code(cell_of(notebook, OPENING)["source"])),
    "made text": lambda notebook: cell_of(notebook, CLOSING).update(cell_type="markdown"),
    "formatted": formatted,
    "reminder formatted": reminder_formatted,
    "commented out": commented_out,
}


@pytest.mark.parametrize("handling", HANDLING)
def test_it_is_read_as_the_plain_notebook_is(released, tmp_path, handling):
    HANDLING[handling](notebook := single(course := released[0]))
    plain = handout(course, "quiz", QUIZ_ANSWERS)
    ours, theirs = (
        read_submission(plan_of(course, "quiz"), submit(tmp_path, "quiz", student, one).parent)
        for student, one in (("ada", notebook), ("ben", plain))
    )
    assert ours == theirs and ours.notes == ()


def test_skipping_the_first_cell_brings_a_message_that_says_what_to_do(released, tmp_path):
    notebook = single(released[0])
    setup = cell_of(notebook, "setup")
    with Kernel(sys.executable, tmp_path / "quiz.ipynb") as kernel:
        assert kernel.run(setup).startswith("AssertionError: First run the folded cell at the top.")
        kernel.run(cell_of(notebook, OPENING))
        assert kernel.run(setup) == "" and kernel.run("print(prices)") == "[120, 345]\n"
    # Otherwise `nbgrader validate` would say that the student had changed the cell.
    as_read = nbformat.from_dict(setup | {"source": "".join(setup["source"])})
    assert compute_checksum(as_read) == setup["metadata"]["nbgrader"]["checksum"]


def test_the_reminder_also_serves_a_data_file(tmp_path):
    cells = quiz_cells()
    cells[1] = given("setup", 'prices = [int(line) for line in open("prices.txt")]')
    course = make_course(tmp_path / "course", cells)
    (course / "source/quiz/prices.txt").write_text("120\n345\n")
    release(course, single=True)
    with pytest.raises(AssertionError, match="First run the folded cell"):
        exec("".join(cell_of(single(course), "setup")["source"]), {})
    folder = submit(course, "quiz", "ada", single(course)).parent
    assert read_submission(plan_of(course, "quiz"), folder).notes == ()


@pytest.mark.slow
def test_grading_uses_todays_helpers_shows_nothing_added_and_loses_no_answer(course, tmp_path):
    old = single(course)
    (course / "source/quiz/shop.py").write_text("prices = [65, 400, 0]")
    submit(course, "quiz", "ada", filled(old, {"total": "total = prices[0] + prices[1] + prices[2]"}))
    stock = shutil.copytree(course, tmp_path / "stock")
    for student, place in (("below", "\n{}"), ("within", None)):
        notebook = filled(copy.deepcopy(old), {"halve": ""})
        text, typed = "".join(cell_of(notebook, CLOSING)["source"]), QUIZ_ANSWERS["halve"]
        text = text + place.format(typed) if place else text.replace("import ast", f"\n{typed}\n", 1)
        submit(course, "quiz", student, filled(notebook, {CLOSING: text}))
    submit(course, "quiz", "lesson", (course / "release/quiz-lesson.ipynb").read_bytes(), "quiz-lesson.ipynb")
    submit(course, "quiz", "cut", json.dumps(old).encode()[:-3000])

    ada, below, cut, lesson, within = (quiz := Course(course).assignment("quiz")).grade()
    assert (ada.status, ada.score, ada.notes) == ("graded", 7, ())
    assert (below.status, below.score) == ("graded", 7)
    assert within.status == "review" and "added_cell_edited" in {note.code for note in within.notes}
    assert lesson.status != "graded" and cut.status == "unreadable"
    shown = [feedback_page(course, "quiz", name) for name in ("ada", "below", "within")]
    shown += [
        quiz.similar().page.read_text("utf-8"),
        *map(bytes.decode, read_tree(course / "autograded", ["*.jpg"]).values()),
    ]
    assert not any(
        sign in text for text in shown for sign in ("@title", "added by pokergrade", "First run the folded")
    )

    nbgrader(stock, "autograde", "quiz")
    ours = {key: score for key, score in automatic_scores(course, "quiz").items() if key[0] == "ada"}
    assert automatic_scores(stock, "quiz") == ours


def test_a_plain_course_of_two_notebooks_gets_a_file_for_each_and_no_last_cell(tmp_path):
    course = make_course(tmp_path, settings=None)
    save_notebook(
        course / "source/quiz/second.ipynb", [given("other", "# Other", "markdown"), *quiz_cells()[-1:]]
    )
    release(course, single=True)
    for name, answers in (("quiz-quiz.ipynb", QUIZ_ANSWERS), ("quiz-second.ipynb", {"why": "So."})):
        notebook = filled(json.loads((course / "release" / name).read_bytes()), answers)
        assert CLOSING not in json.dumps(notebook)
        folder = submit(course, "quiz", "ada", notebook, name).parent
    submission = read_submission(plan_of(course, "quiz"), folder)
    assert submission.notes == () and not any(cell.blank for cell in submission.cells)


@pytest.fixture
def unpack(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (home := tmp_path / "home").mkdir()

    def in_a_new_kernel(assignment, files):
        monkeypatch.chdir(home)
        unpacking.main(assignment, ["tools"], base64.b64encode(zip_bytes(files)).decode())
        return read_tree(type(home).cwd(), [".*", "*-files"]), capsys.readouterr().out

    return in_a_new_kernel


def test_unpacking_renews_helpers_and_keeps_what_the_student_changed(unpack, tmp_path):
    unpack("one", {"tools/a.py": b"old", "mine.py": b"stub"})
    (tmp_path / "home/mine.py").write_bytes(b"my work")
    for _ in range(2):
        files, said = unpack("one", {"tools/a.py": b"new", "mine.py": b"better stub"})
        assert files == {"tools/a.py": b"new", "mine.py": b"my work"} and "kept of: mine.py" in said


def test_two_assignments_in_one_folder_each_get_their_own_data(unpack, tmp_path):
    one, two = {"tools/a.py": b"old", "data.csv": b"1"}, {"tools/a.py": b"new", "data.csv": b"2"}
    assert [unpack(*pair)[0] for pair in [("one", one), ("two", two)] * 2] == [one, two] * 2
    assert read_tree(tmp_path / "home", [".*", "two-files"]) == one
    assert unpack("three", {"tools/a.py": b"new"})[0] == one | {"tools/a.py": b"new"}


def test_a_folder_that_cannot_be_written_to_is_no_obstacle(unpack, tmp_path):
    (tmp_path / "home/tools").write_text("A file in the way stops even root.")
    files, said = unpack("one", {"tools/a.py": b"a"})
    assert files == {"tools/a.py": b"a"} and "cannot be written to" in said and sys.path[0] == os.getcwd()
