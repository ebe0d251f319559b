"""Settings in course.toml for an assignment that does not exist."""

import pytest

from autograder import Course, Refused
from tests.support import Heard, hand_in, make_course


def test_staff_files_under_a_wrong_name_stop_every_hand_out(tmp_path):
    course = make_course(tmp_path, settings="[assignments.homework]\nstaff_files = ['expected.csv']\n")
    (course / "source/quiz/expected.csv").write_text("4")
    quiz = Course(course).assignment("quiz")
    for write in (quiz.release, quiz.gradescope):
        with pytest.raises(Refused, match=r"(?s)No option overrides.*assignments.homework.*expected.csv"):
            write(force=True)
    assert not [*course.glob("release"), *course.glob("*.zip")]
    assert any("expected.csv" in gap for gap in quiz.check(seeds=1).gaps)


def test_other_settings_are_warned_of_by_each_step(tmp_path):
    course = make_course(tmp_path, settings="[assignments.homework]\ndue = 2027-02-01\n")
    hand_in(course, "ada")
    opened = Course(course, heard := Heard())
    quiz = opened.assignment("quiz")
    for step in (quiz.release, lambda: quiz.check(seeds=1), quiz.grade, opened.export):
        heard.messages.clear()
        step()
        assert sum("[assignments.homework], but there is no such" in text for text in heard.messages) == 1

    (course / "course.toml").write_text("[term]\nnever_drop = ['exam', 'quiz']\n")
    heard.messages.clear()
    quiz.grade()
    assert [text for text in heard.messages if "never_drop" in text] == [
        "Warning: `never_drop` in course.toml names exam, which is no assignment. Mend or delete it."
    ]
