"""Putting in a good copy of one student's work."""

import json

import pytest

from autograder import Course, UserError
from tests.lms.helpers import zipped
from tests.support import QUIZ_ANSWERS, answer, checks, handout, make_course, save_notebook


def test_a_good_copy_keeps_its_time_and_other_files_and_outlasts_the_same_download(tmp_path):
    course = make_course(
        tmp_path / "course", settings="[assignments.quiz]\ndue = 2026-01-01\nlate_percent_per_day = 10"
    )
    download = tmp_path / "all.zip"
    download.write_bytes(zipped({"ada_1_7_quiz.ipynb": '{"cells": [', "ada_1_8_mine.py": "half = 0.5"}))
    (quiz := Course(course).assignment("quiz")).collect(download)
    (course / "submitted/1/quiz/timestamp.txt").write_text("2026-01-02 08:00:00")
    copy = handout(
        course, "quiz", QUIZ_ANSWERS | {"halve": "from mine import half\nhalve = lambda x: x * half"}
    )
    save_notebook(tmp_path / "mail/Untitled.ipynb", copy)

    earlier = quiz.replace_work("1", tmp_path / "mail")
    assert (earlier / "quiz.ipynb").read_text() == '{"cells": ['
    assert quiz.collect(download).unchanged == ["1"]
    assert [(one.raw_score, one.late_penalty) for one in quiz.grade(jobs=1)] == [(7, 1)]
    for day, penalty in (("09", 7), ("02", 1)):  # The damaged files' time is no other attempt's.
        (tmp_path / "times.csv").write_text(f"Student,Time\n1,2026-01-{day} 08:00\n")
        quiz.collect(times=tmp_path / "times.csv")
        assert [one.late_penalty for one in quiz.grade(jobs=1)] == [penalty]
    (tmp_path / "mail/Untitled.ipynb").write_text('{"cells": [')
    with pytest.raises(UserError, match="no notebook"):
        quiz.replace_work("1", tmp_path / "mail")


def test_a_good_copy_of_one_notebook_leaves_the_other_and_mends_a_refused_file(tmp_path):
    course = make_course(tmp_path / "course")
    save_notebook(
        course / "source/quiz/second.ipynb",
        [answer("more", "more = 1"), checks("test_more", 4, "assert more")],
    )
    first, second = (
        handout(course, "quiz", QUIZ_ANSWERS),
        handout(course, "quiz", {"more": "more = 1"}, notebook=1),
    )
    download = tmp_path / "all.zip"
    download.write_bytes(
        zipped({"ada_1_7_Ada quiz.ipynb": json.dumps(first), "ada_1_8_rest.zip": b"PK\3\4 cut"})
    )
    (quiz := Course(course).assignment("quiz")).collect(download)
    quiz.replace_work("1", save_notebook(tmp_path / "mail/mine.ipynb", second).parent)
    quiz.collect(download)
    assert [(one.status, one.score) for one in quiz.grade(jobs=1)] == [("graded", 11)]
