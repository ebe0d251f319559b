"""Each hand-out that `release` writes can be handed in again."""

import base64
import io
import json
import random

import pytest
from PIL import Image

from autograder import Course, Refused
from autograder.intake import decoding
from autograder.intake.notebook import read_notebook
from tests.support import QUIZ_ANSWERS, code, given, make_course, quiz_cells, save_notebook

pytestmark = pytest.mark.slow


def noise(side):
    picture = Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side * side))
    picture.save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def released_single(course):
    Course(course).assignment("quiz").release(single=True)
    notebook = json.loads((course / "release/quiz.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = QUIZ_ANSWERS.get(cell["id"], "".join(cell["source"]))
    return notebook


def test_a_single_file_with_much_data_is_collected_and_graded(tmp_path):
    course = make_course(tmp_path / "course")
    (course / "source/quiz/data.bin").write_bytes(random.Random(0).randbytes(13_000_000))
    path = save_notebook(tmp_path / "download/ada/quiz.ipynb", released_single(course))
    assert path.stat().st_size > decoding.MAX_CONTENT_MB * decoding.MB
    quiz = Course(course).assignment("quiz")
    assert not quiz.collect(tmp_path / "download").problems
    [ada] = quiz.grade()
    assert (ada.score, ada.notes) == (7, ())


def test_packed_files_and_pictures_do_not_count_but_an_edit_to_them_is_still_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_CONTENT_MB", 2)
    prose = "Un café: ![noise](noise.png)"
    course = make_course(tmp_path, [given("figure", prose, "markdown"), *quiz_cells()])
    (course / "source/quiz/noise.png").write_bytes(noise(800))
    text = json.dumps(released_single(course), ensure_ascii=False)
    [read] = read_notebook(text.encode())
    assert (read.cells[0].source, len(read.cells), read.notes) == (prose, 1 + len(quiz_cells()), ())
    [edited] = read_notebook(text.replace("import zipfile", "import zipfile, math").encode())
    assert [note.code for note in edited.notes] == ["added_cell_edited"]


def test_a_notebook_that_leaves_no_room_for_work_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_CONTENT_MB", 2)
    attached = {"a.png": {"image/png": base64.b64encode(noise(600)).decode()}}
    bulky = {
        "words and signs": code(f"DATA = {list(range(49_000))}"),
        "large pictures": code("![a](attachment:a.png)", "markdown") | {"attachments": attached},
    }
    for cause, cell in bulky.items():
        course = make_course(tmp_path / cause, [cell, *quiz_cells()], settings=None)
        with pytest.raises(Refused, match=f"leaves no room.*{cause}"):
            Course(course).assignment("quiz").release(force=True)
        assert not (course / "release").exists()
