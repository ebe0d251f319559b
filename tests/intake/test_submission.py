"""Finding the notebook in a folder, and the files beside it."""

import functools
import os
from dataclasses import replace

import pytest

from autograder.errors import Unreadable
from autograder.intake import side_files
from autograder.intake.arrival import RECEIPT_FILE
from autograder.intake.submission import read_submission
from autograder.sandbox.limits import Limits
from tests.intake.damage import NAMES
from tests.intake.sample import (
    RIGHT,
    SHAPES,
    TESTS,
    WRONG_SQUARE,
    answer,
    as_bytes,
    cell,
    code,
    doubts,
    hand_in,
    notebook,
    passed,
    plan_of,
    prose,
    read,
    repairs,
    shapes,
    solution,
)

LESSON = notebook([prose("# A lesson on areas"), code("import math"), code("area = math.pi")])
CHECKPOINT = ".ipynb_checkpoints/shapes-checkpoint.ipynb"
SUMS = [
    cell("code", "import math\nfrom math import floor\n\nSIDE = 3", "setup", "setup"),
    cell("markdown", "Add up the numbers from one to ten.", "ask", "setup"),
    cell("code", solution("total = 55"), "square", "answer"),
    cell("code", "assert total == 55", "test_square", "test", 1),
]
needs_links = pytest.mark.skipif(os.name == "nt", reason="Windows needs a privilege to make links")


@functools.cache
def two_notebooks():
    return plan_of({"shapes": SHAPES, "sums": SUMS})


@pytest.mark.parametrize("name", [*(name.format("shapes") for name in NAMES[1:]), "homework"])
def test_any_name_beside_the_hand_out_a_lesson_and_a_checkpoint(tmp_path, name):
    files = {"shapes.ipynb": hand_in({}), "lesson.ipynb": LESSON, name: hand_in()}
    submission = read(tmp_path, files | {CHECKPOINT: hand_in({"square": WRONG_SQUARE})})
    assert (passed(submission), doubts(submission), submission.files) == (TESTS, (), {})
    assert any(name in note for note in repairs(submission))


def test_a_checkpoint_and_the_hand_out_s_files_are_no_repair(tmp_path):
    files = {"shapes.ipynb": hand_in(), CHECKPOINT: hand_in({}), "sizes.txt": b"1 2 3\r\n"}
    assert repairs(read(tmp_path, files | {"timestamp.txt": b"x", ".DS_Store": b"x"})) == ()


def test_a_copy_that_differs_only_in_scratch_is_no_doubt(tmp_path):
    other = hand_in()
    other["cells"].append(code("print(area)"))
    assert not doubts(read(tmp_path, {"shapes.ipynb": hand_in(), "shapes (1).ipynb": other}))


def test_of_two_with_different_work_the_fuller_is_graded_with_a_doubt(tmp_path):
    submission = read(tmp_path, {"shapes.ipynb": hand_in({"square": WRONG_SQUARE}), "new.ipynb": hand_in()})
    assert passed(submission) == TESTS
    assert doubts(submission) == ("new.ipynb was graded, but there is different work in shapes.ipynb.",)


def test_a_git_conflict_between_answers_is_a_doubt(tmp_path):
    line = next(line for line in as_bytes(hand_in()).split(b"\n") if b"side * side" in line)
    sides = b"<<<<<<< HEAD\n%s\n=======\n%s\n>>>>>>> main" % (line, line.replace(b"*", b"+"))
    assert "git conflict" in doubts(read(tmp_path, as_bytes(hand_in()).replace(line, sides)))[0]


def test_the_untouched_hand_out_is_readable_and_blank(tmp_path):
    submission = read(tmp_path, hand_in({}))
    assert all(answer(submission, key).blank for key in RIGHT)
    assert repairs(submission) == doubts(submission) == ()


def test_answers_in_a_fresh_notebook(tmp_path):
    fresh = notebook([code(RIGHT[key]) for key in ("square", "table", "cube")])
    submission = read(tmp_path, {"Untitled.ipynb": fresh})
    assert (passed(submission), doubts(submission)) == (TESTS, ())


def test_a_strange_notebook_with_one_answer_is_a_doubt(tmp_path):
    submission = read(tmp_path, {"notes.ipynb": notebook([code(RIGHT["square"])])})
    assert passed(submission) == {"test_square"} and "does not look like" in doubts(submission)[0]


@pytest.mark.parametrize("main", [hand_in({}), as_bytes(hand_in())[:500]], ids=["blank", "truncated"])
def test_work_that_only_the_checkpoint_holds_is_a_doubt(tmp_path, main):
    submission = read(tmp_path, {"shapes.ipynb": main, CHECKPOINT: hand_in()})
    assert passed(submission) == TESTS and "checkpoint" in doubts(submission)[0]


def test_a_broken_file_is_never_a_silent_zero(tmp_path):
    broken = as_bytes(hand_in())[:500]
    with pytest.raises(Unreadable, match="mine.ipynb is cut off"):
        read(tmp_path, {"shapes.ipynb": hand_in({}), "mine.ipynb": broken})
    assert "mine.ipynb is cut off" in doubts(read(tmp_path, hand_in()))[0]


def test_a_blank_notebook_beside_a_script_is_a_doubt(tmp_path):
    submission = read(tmp_path, {"shapes.ipynb": hand_in({}), "shapes.py": RIGHT["square"].encode()})
    assert "shapes.py" in doubts(submission)[0]


def test_another_assignment_with_the_same_ids_and_name(tmp_path):
    with pytest.raises(Unreadable, match="another assignment"):
        read(tmp_path, hand_in({"square": "total = 55"}, two_notebooks(), 1))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No notebook was handed in. Hand in shapes.ipynb"),
        ({"work.pdf": b"%PDF", "a/b.py": b""}, "only a/b.py, work.pdf"),
        ({"shapes.ipynb": b"%PDF"}, "shapes.ipynb is a PDF"),
        ({"shapes.ipynb": notebook([])}, "no cells"),
        ({"lesson.ipynb": LESSON}, "lesson.ipynb holds none of the questions"),
    ],
)
def test_unreadable_names_the_cause(tmp_path, files, cause):
    with pytest.raises(Unreadable, match=cause):
        read(tmp_path, files)


def test_the_size_limit_is_named(tmp_path):
    plan = replace(shapes(), limits=Limits(notebook_mb=1))
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        read(tmp_path, as_bytes(hand_in()) + b" " * 2**20, plan)


def test_too_many_notebooks_are_a_doubt(tmp_path):
    submission = read(tmp_path, {f"{n}.ipynb": LESSON for n in range(20)} | {"shapes.ipynb": hand_in()})
    assert passed(submission) == TESTS and "limit of 13 notebooks" in doubts(submission)[0]


def test_several_notebooks_are_told_apart_by_content(tmp_path):
    plan = two_notebooks()
    files = {"sums.ipynb": hand_in(RIGHT, plan), "shapes.ipynb": hand_in({"square": "total = 55"}, plan, 1)}
    submission = read(tmp_path, files, plan)
    assert not doubts(submission)
    assert submission.notebooks["sums"][2].source == "total = 55"
    assert submission.notebooks["shapes"][3].source == RIGHT["square"]


@pytest.mark.parametrize("other", [{}, {"sums.ipynb": b'{"cells": ['}])
def test_one_of_several_notebooks_missing_is_blank_with_a_doubt(tmp_path, other):
    submission = read(tmp_path, {"shapes.ipynb": hand_in()} | other, two_notebooks())
    assert submission.notebooks["sums"][2].blank and "sums.ipynb" in doubts(submission)[0]


def test_side_files(tmp_path):
    kept = {"mine.py": b"x = 1", "data/grid.json": b'{"cells": [1]}'}
    dropped = dict.fromkeys(["sizes.txt", "kit/extra.py", "__pycache__/mine.pyc", ".git/HEAD"], b"changed")
    files = {f"week/{name}": data for name, data in (kept | dropped).items()}
    submission = read(tmp_path, files | {"week/shapes.ipynb": hand_in(), "timestamp.txt": b"x"})
    assert submission.files == kept
    assert "The hand-out's own version was used of: sizes.txt." in repairs(submission)


@pytest.mark.parametrize("name", ["kit", "Sizes.TXT", "sizes.txt/inner"])
def test_side_files_cannot_collide_with_the_hand_out(tmp_path, name):
    assert read(tmp_path, {"shapes.ipynb": hand_in(), name: b"x"}).files == {}


def test_side_files_are_bounded_and_modules_come_first(tmp_path, monkeypatch):
    monkeypatch.setattr(side_files, "MAX_FILES", 2)
    monkeypatch.setattr(side_files, "MAX_TOTAL_MB", 1)
    files = {"a.csv": bytes(2**20), "b.csv": b"1", "c.csv": b"2", "z.py": b"x = 1"}
    submission = read(tmp_path, files | {"shapes.ipynb": hand_in()})
    assert list(submission.files) == ["b.csv", "z.py"] and "left out: a.csv, c.csv" in repairs(submission)[0]


@needs_links
def test_links_are_not_followed(tmp_path):
    read(tmp_path / "classmate", {"shapes.ipynb": hand_in(), "secret.py": b"x"})
    mine = tmp_path / "mine"
    mine.mkdir()
    for name in ("shapes.ipynb", "secret.py", ""):
        (mine / (name or "folder")).symlink_to(tmp_path / "classmate" / name)
    for folder in (mine, mine / "folder"):
        with pytest.raises(Unreadable, match="link"):
            read_submission(shapes(), folder)
    assert read(mine, {"blank.ipynb": hand_in({})}).files == {}


def test_the_folder_is_not_changed(tmp_path):
    def state():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in tmp_path.rglob("*")}

    (tmp_path / "Shapes (1).ipynb").write_bytes(b"\xef\xbb\xbf" + as_bytes(hand_in()))
    before = state()
    assert passed(read_submission(shapes(), tmp_path)) == TESTS and state() == before


def test_a_handout_from_before_every_fixed_cell_was_reworded_is_no_doubt(tmp_path):
    def reworded(number, old):
        if old["metadata"].get("nbgrader", {}).get("solution"):
            return old
        return old | {"source": f"# wording{number} now{number} quite{number} new{number}"}

    plan = plan_of({"shapes": [reworded(*pair) for pair in enumerate(SHAPES)]})
    submission = read(tmp_path, hand_in(), plan)
    assert doubts(submission) == ()
    assert sum("another version" in note for note in repairs(submission)) == 1
    assert not any(cell.blank for cell in submission.notebooks["shapes"])


def test_our_own_files_are_not_the_student_s(tmp_path):
    ours = dict.fromkeys([RECEIPT_FILE, f"week/{RECEIPT_FILE}", ".pokergrade.lock", "timestamp.txt"], b"{}")
    with pytest.raises(Unreadable, match=r"handed in, only work\.pdf\. "):
        read(tmp_path, ours | {"work.pdf": b"%PDF"})
    submission = read(tmp_path, hand_in())
    assert (list(submission.files), submission.notes) == (["work.pdf"], ())
