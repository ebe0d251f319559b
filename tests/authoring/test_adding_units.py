"""`init` in a course that is there already adds the units that it lacks."""

import shutil
import tomllib

import pytest

from autograder import Course
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import read_tree
from tests.course.units import ASSIGNMENTS
from tests.support import REPO, Heard, git, make_course

NEW_UNITS = ("ranges", "decisions")
OURS = CourseFolder.open(REPO).settings


def earlier_course(root, commit):
    """What the `init` of that commit wrote."""
    parts = ["source", "answers", "notebooks", "course.toml", "nbgrader_config.py"]
    for name in git("ls-tree", "-r", "--name-only", commit, *parts).decode().splitlines():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(git("show", f"{commit}:{name}"))
    return root


def assert_has_new_units(root):
    settings = CourseFolder.open(root).settings
    assert "poker_helpers" in settings.hand_out
    for name in NEW_UNITS:
        ours, theirs = OURS.of(name), settings.of(name)
        assert (theirs.lesson, theirs.questions) == (ours.lesson, ours.questions)
        assert (root / theirs.lesson).is_file() and (root / "answers" / name).is_dir()
        assert f"'{name}.py'" in (root / "nbgrader_config.py").read_text()


@pytest.mark.parametrize("commit", ["91cd5ce", "e233630", "184908f"])
def test_an_earlier_course_gains_the_new_units_and_nothing_else_changes(tmp_path, commit):
    before = read_tree(earlier_course(tmp_path, commit))
    Course.create(tmp_path, heard := Heard())
    assert_has_new_units(tmp_path)
    assert CourseFolder.open(tmp_path).assignments() == sorted(ASSIGNMENTS)
    assert "Added decisions, ranges, with settings in course.toml." in heard.messages

    after = read_tree(tmp_path)
    for name in ("course.toml", "nbgrader_config.py"):
        assert after.pop(name).startswith(before.pop(name))
    assert before.items() <= after.items()
    added = {name.split("/")[1] for name in after.keys() - before if name.startswith(("source", "answers"))}
    assert added == set(NEW_UNITS)

    files = read_tree(tmp_path)
    Course.create(tmp_path)
    assert read_tree(tmp_path) == files


@pytest.mark.parametrize(
    "settings",
    [
        b"",
        b"# Mine\nhand_out = []  # none yet\n[limits]\nseconds = 5",
        "# Zürich\r\n[assignments.quiz]\r\nweight = 1\r\n[term]\r\ndrop_lowest = 1\r\n".encode("utf-16"),
        b"assignments = { quiz = { weight = 1 } }\n",
        b"[assignments.ranges]\nweight = 2\n[limits]\nseconds = 5\n[assignments.quiz]\nweight = 1\n",
    ],
)
def test_any_course_toml_keeps_what_it_says(tmp_path, settings):
    path = make_course(tmp_path) / "course.toml"
    path.write_bytes(settings)
    text = settings.decode("utf-16" if settings.startswith(b"\xff") else "utf-8")
    Course.create(tmp_path)
    assert_has_new_units(tmp_path)

    def holds(table, earlier):
        return all(
            holds(table[key], value) if isinstance(value, dict) else key == "hand_out" or table[key] == value
            for key, value in earlier.items()
        )

    changed = path.read_text("utf-8")
    assert holds(tomllib.loads(changed), tomllib.loads(text))
    assert all(line.partition("#")[2] in changed for line in text.splitlines())


def test_settings_that_would_be_garbled_stay_and_the_lines_to_add_are_given(tmp_path):
    root = make_course(tmp_path, settings=(settings := "assignments.quiz.weight = 1\ntimezone = 'UTC'\n"))
    with pytest.raises(UserError, match="Add these settings yourself") as refusal:
        Course.create(root)
    assert (root / "course.toml").read_text() == settings and not (root / "source/ranges").exists()
    (root / "course.toml").write_text(settings + str(refusal.value).partition("again:")[2])
    Course.create(root)
    assert_has_new_units(root)


def test_an_assignment_of_ones_own_with_the_same_name_is_left_alone(tmp_path):
    make_course(tmp_path, assignment="decisions")
    Course.create(tmp_path, heard := Heard())
    assert "Kept your own decisions." in heard.messages
    assert list(read_tree(tmp_path / "source/decisions")) == ["decisions.ipynb"]
    assert not (tmp_path / "answers/decisions").exists()
    assert "decisions" not in CourseFolder.open(tmp_path).settings.assignments


def test_a_broken_course_toml_is_named_before_anything_is_added(tmp_path):
    (make_course(tmp_path) / "course.toml").write_text("format = ")
    with pytest.raises(UserError, match="not valid TOML"):
        Course.create(tmp_path)
    assert not (tmp_path / "source/ranges").exists()


def test_an_init_that_was_cut_short_is_finished_and_an_edited_lesson_gets_no_rival(tmp_path):
    Course.create(tmp_path)
    shutil.rmtree(tmp_path / "answers/decisions")
    (tmp_path / "source/decisions/results.csv").unlink()
    (tmp_path / "notebooks/4-reading-a-hand.py").unlink()
    (tmp_path / "notebooks/4-reading-a-hand.ipynb").write_text("{}")
    Course.create(tmp_path)
    for folder in ("source", "answers"):
        assert read_tree(tmp_path / folder) == read_tree(REPO / folder)
    assert not (tmp_path / "notebooks/4-reading-a-hand.py").exists()


def test_a_unit_that_was_renamed_or_dropped_stays_out(tmp_path):
    Course.create(tmp_path).rename("ranges", "hw4")
    shutil.rmtree(tmp_path / "source/euler54")
    Course.create(tmp_path, heard := Heard())
    assert CourseFolder.open(tmp_path).assignments() == ["combinatorics", "decisions", "hw4", "whowin"]
    assert sum(message.startswith("Left out") for message in heard.messages) == 2


def test_the_units_go_where_the_course_keeps_its_sources_and_staff_hear_what_is_left_to_do(tmp_path):
    make_course(tmp_path, settings="[assignments.quiz]\nweight = 2\n")
    (tmp_path / "source").rename(tmp_path / "masters")
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.source_directory = 'masters'\n")
    (tmp_path / "poker_helpers").mkdir()
    Course.create(tmp_path, heard := Heard())
    assert CourseFolder.open(tmp_path).assignments() == sorted([*ASSIGNMENTS, "quiz"])
    assert not (tmp_path / "source").exists()
    assert any("`weight`" in message and "own copy" in message for message in heard.messages)
