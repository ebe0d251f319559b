"""A text holds the solutions, so neither we nor stock nbgrader may hand it out."""

import shutil

import pytest

from autograder import Course
from autograder.errors import UserError
from autograder.files import read_tree
from tests.support import automatic_scores, files_in, hand_in, handout, make_course, nbgrader, submit
from tests.texts.samples import PERCENT, cells_of, text_course

COPIES = ["hw.py~", "hw.py.orig", ".hw.py.swp", "#hw.py#"]


def test_our_hand_outs_have_neither_the_text_nor_an_editors_copy(tmp_path):
    text = text_course(tmp_path)
    for name in COPIES:
        text.with_name(name).write_text(PERCENT)
    text.with_name("helper.py").write_text("# %%\nlimit = 3\n")
    folder, archive = Course(tmp_path).assignment("hw").release(zip=True)
    assert sorted(read_tree(folder)) == ["helper.py", "hw.ipynb"]
    assert sorted(files_in(archive)) == ["hw/HOW-TO.txt", "hw/helper.py", "hw/hw.ipynb"]


@pytest.mark.slow
@pytest.mark.parametrize("config", [None, "c.CourseDirectory.ignore = ['*.log']"])
def test_stock_nbgrader_leaves_the_text_out_and_gives_the_same_scores(tmp_path, config):
    root = tmp_path / "ours"
    text = text_course(root)
    (root / "nbgrader_config.py").unlink()
    if config:
        (root / "nbgrader_config.py").write_text(config)
    for name in COPIES:
        text.with_name(name).write_text(PERCENT)
    for student, body in [("ada", "max(n) - min(n)"), ("ben", "n[-1] - n[0]")]:
        submit(root, "hw", student, handout(root, "hw", {"spread": f"def spread(n):\n    return {body}"}))

    stock = shutil.copytree(root, tmp_path / "stock")
    nbgrader(stock, "generate_assignment", "hw")
    assert list(read_tree(stock / "release")) == ["hw/hw.ipynb"]
    assert b"max(numbers)" not in (stock / "release/hw/hw.ipynb").read_bytes()
    if config:
        nbgrader(stock, "autograde", "hw")
        assert [standing.score for standing in Course(root).assignment("hw").grade()] == [2, 0]
        assert automatic_scores(stock, "hw") == automatic_scores(root, "hw")
        assert not list(stock.glob("autograded/**/hw.py*"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("nbgrader_config.py", "c.CourseDirectory.ignore = ('feedback',)"),
        ("nbgrader_config.py", "c.GenerateAssignmentApp.CourseDirectory.ignore = ['feedback']"),
        ("nbgrader_config.json", '{"CourseDirectory": {"ignore": ["feedback"]}}'),
    ],
)
def test_where_the_setting_cannot_be_added_no_notebook_is_written(tmp_path, name, content):
    text = text_course(tmp_path)
    (tmp_path / name).write_text(content)
    before = read_tree(tmp_path)
    with pytest.raises(UserError, match='Add "hw.py" to that list'):
        cells_of(text)
    assert read_tree(tmp_path) == before


def test_the_setting_is_added_once_and_only_where_it_is_needed(tmp_path):
    text = text_course(tmp_path)
    config = tmp_path / "nbgrader_config.py"
    Course(tmp_path).assignment("hw").release()
    assert config.read_text().count("'hw.py'") == 1
    config.write_text("c.CourseDirectory.ignore = ['*.py']")
    cells_of(text)
    assert config.read_text() == "c.CourseDirectory.ignore = ['*.py']"


def test_a_new_text_changes_nothing_for_other_assignments(tmp_path):
    root = make_course(tmp_path)
    path = hand_in(root, "ada", double="from mine import double")
    path.with_name("mine.py").write_text("def double(x):\n    return 2 * x\n")
    course = Course(root)
    course.assignment("quiz").grade()
    course.new("mine")
    [standing] = course.assignment("quiz").standings()
    assert not standing.outdated
    assert [standing.score for standing in course.assignment("quiz").grade(force=True)] == [7]
