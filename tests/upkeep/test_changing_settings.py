"""Changing course.toml as people have written it."""

import re
import tomllib
from datetime import datetime

import pytest

from autograder import Course, UserError
from tests.support import make_course

DUE = datetime(2027, 2, 1, 23, 59)
QUIZ = ("assignments", "quiz")
CHANGES = {
    (*QUIZ, "due"): DUE,
    (*QUIZ, "extensions", 'ben"@example.edu'): DUE,
    (*QUIZ, "questions", "why", "credit"): "bonus",
    ("term", "missing"): "zero",
    ("timezone",): "Europe/Oslo",
}
LAYOUTS = [
    "",
    "format = 1  # one",
    "# one\n[assignments.quiz]  # two\nweight = 2\n\n# three\n[assignments.other]\nweight = 1\n",
    "[assignments.quiz.questions.why]  # one\nsolution_is_public = true\n[limits]\nseconds = 5\n",
    "[assignments.quiz]\ndue = 2026-01-01  # one\n[limits]\n"
    "[assignments.quiz.extensions]\nada = 2026-02-02  # two\n",
    "[assignments.quiz]\nextensions = {ada = 2026-02-02}  # one\n",
    "[assignments.quiz]\nextensions.ada = 2026-02-02  # one\nweight = 2\n",
    "[assignments]\nquiz = {weight = 2}  # one\n",
    "[assignments]\nquiz.weight = 2  # one\nother.weight = 1\n",
    "assignments.quiz.weight = 2  # one\n[limits]\nseconds = 5\n",
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_any_layout_gains_the_settings_and_keeps_all_else(tmp_path, text):
    course = Course(make_course(tmp_path, settings=text))
    before = course.settings().of("quiz")
    course.configure(CHANGES)
    settings = course.settings()
    quiz = settings.of("quiz")
    assert (quiz.due, quiz.credits, quiz.weight) == (DUE, {"why": "bonus"}, before.weight)
    assert quiz.extensions == before.extensions | {'ben"@example.edu': DUE}
    assert (settings.timezone, settings.term.missing) == ("Europe/Oslo", "zero")
    assert re.findall("#.*", (tmp_path / "course.toml").read_text()) == re.findall("#.*", text)

    course.configure(dict.fromkeys(CHANGES))
    changed = (tmp_path / "course.toml").read_text()
    assert course.settings().of("quiz") == before.model_copy(update={"due": None})
    assert tomllib.loads(changed).get("limits") == tomllib.loads(text).get("limits")


def test_a_change_that_would_break_the_file_changes_nothing(tmp_path):
    course = Course(make_course(tmp_path, settings="[assignments.quiz]\ndue = 2027-03-01\n"))
    with pytest.raises(UserError, match="`closes` before it is `due`"):
        course.configure({(*QUIZ, "weight"): 2, (*QUIZ, "closes"): DUE})
    assert (tmp_path / "course.toml").read_text() == "[assignments.quiz]\ndue = 2027-03-01\n"


def test_a_file_from_windows_keeps_its_line_ends_and_its_words(tmp_path):
    path = make_course(tmp_path) / "course.toml"
    path.write_bytes("# Zoë's course\r\n[assignments.quiz]\r\nweight = 2\r\n".encode("windows-1252"))
    Course(tmp_path).configure({(*QUIZ, "weight"): 3})
    assert path.read_bytes() == "# Zoë's course\r\n[assignments.quiz]\r\nweight = 3\r\n".encode()


def test_a_new_setting_goes_with_its_own_table_and_not_below_the_next_ones_comment(tmp_path):
    text = "[assignments.quiz]\nweight = 2\n\n# About why.\n[assignments.quiz.questions.why]\n\n[limits]\n"
    course = Course(make_course(tmp_path, settings=text))
    course.configure({(*QUIZ, "due"): DUE, (*QUIZ, "extensions", "ada"): DUE})
    with_due = text.replace("= 2\n", "= 2\ndue = 2027-02-01 23:59:00\n")
    extensions = "[assignments.quiz.extensions]\nada = 2027-02-01 23:59:00\n\n"
    assert (tmp_path / "course.toml").read_text() == with_due.replace("[limits]", f"{extensions}[limits]")
    course.configure({(*QUIZ, "due"): None, (*QUIZ, "extensions", "ada"): None})
    assert (tmp_path / "course.toml").read_text() == text
