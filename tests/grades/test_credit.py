"""The setting `credit`, through every place where a score shows."""

import pytest

from autograder import Course, UserError
from tests.marking.course import graded_course
from tests.support import (
    answer,
    by_student,
    checks,
    feedback_page,
    hand_in,
    handout,
    make_course,
    pokergrade,
    records,
    submit,
)


@pytest.fixture
def course(tmp_path):
    return graded_course(tmp_path)


def credit(course, **credits):
    changes = {("assignments", "quiz", "questions", key, "credit"): value for key, value in credits.items()}
    Course(course).configure(changes, by="ana")
    return Course(course).assignment("quiz")


def scores(quiz, *students):
    standings = by_student(quiz.standings())
    return [(standings[student].score, standings[student].max_score) for student in students]


# Ada has 7 of 12 from the tests. Cy has failed `halve`, which is worth 2.
@pytest.mark.parametrize(
    ("value", "expected", "words"),
    [
        ("dropped", [(5, 10), (5, 10)], "Staff dropped this question"),
        ("everyone", [(7, 12), (7, 12)], "Staff gave everyone full marks"),
        ("bonus", [(7, 10), (5, 10)], "This is a bonus question"),
    ],
)
def test_it_counts_at_once_needs_no_regrade_and_can_be_taken_back(course, value, expected, words):
    quiz = credit(course, halve=value)
    assert scores(quiz, "ada", "cy") == expected
    assert not any(standing.outdated for standing in quiz.standings()) and quiz.grade(jobs=1).graded == ()
    assert words in feedback_page(course, "quiz", "cy") and "Do not round" in feedback_page(
        course, "quiz", "cy"
    )
    cy = next(row for row in records(quiz.export()) if row["student"] == "cy")
    assert (float(cy["score"]), float(cy["max_score"])) == expected[1]
    total = next(row["total"] for row in records(Course(course).export()) if row["student"] == "cy")
    assert float(total) == round(100 * expected[1][0] / expected[1][1], 2)

    assert scores(credit(course, halve=None), "ada", "cy") == [(7, 12), (5, 12)]
    assert "questions" not in (course / "course.toml").read_text()
    assert [entry.change for entry in quiz.log()] == [f"from not set to {value}", f"from {value} to not set"]


def test_a_blank_gets_everyones_credit_but_missing_and_unreadable_work_get_no_score(course):
    submit(course, "quiz", "gus", b"{")
    (course / "submitted/ben/quiz").rename(course / "elsewhere")
    quiz = credit(course, why="everyone", draw="dropped")
    standings = by_student(quiz.grade(jobs=1))
    assert scores(quiz, "fay", "gus", "ben") == [(10, 10), (None, 10), (None, 10)]
    assert standings["ada"].unmarked == () and "unmarked" not in " ".join(quiz.export().warnings)
    with quiz.marking().session() as session:
        assert session.questions["why"].next_unmarked("ana") is None


def test_a_review_of_a_question_lapses_while_its_answer_does_not_count(course):
    assert by_student(credit(course, double="bonus").standings())["fay"].needs_person
    assert by_student(credit(course, double="dropped").standings())["fay"].status == "graded"
    assert by_student(credit(course, double=None).standings())["fay"].status == "review"


def test_the_late_penalty_is_a_share_of_the_maximum_that_remains(course):
    (hand_in(course, "gus").parent / "timestamp.txt").write_text("2026-01-02 10:00:00")
    late = {"due": "2026-01-01", "late_percent_per_day": 10}
    Course(course).configure({("assignments", "quiz", name): value for name, value in late.items()})
    gus = by_student(credit(course, draw="dropped", why="everyone").grade(jobs=1))["gus"]
    assert (gus.raw_score, gus.late_penalty, gus.score) == (10, 1, 9)


def test_a_misspelt_question_or_value_is_refused(course):
    with pytest.raises(UserError, match="'dropped', 'everyone' or 'bonus'"):
        credit(course, halve="drop")
    credit(course, half="dropped")
    assert (
        "'half', which quiz does not have"
        in pokergrade("export", "quiz", "--course", course, expect=2).stderr
    )


def test_only_a_bonus_goes_on_to_the_next_term(course, tmp_path):
    credit(course, halve="dropped", total="everyone", why="bonus")
    assert Course(course).next_term(tmp_path / "next", 7).settings().of("quiz").credits == {"why": "bonus"}


def test_an_assignment_that_is_all_bonus_comes_on_top_of_the_term(course):
    cells = [answer("more", "more = 1"), checks("test_more", 3, "assert more == 1")]
    make_course(course, cells, '[assignments.extra.questions.more]\ncredit = "bonus"\n', "extra")
    submit(course, "extra", "ada", handout(course, "extra", {"more": "more = 1"}))
    Course(course).assignment("extra").grade(jobs=1)
    totals = {row["student"]: (row["total"], row["missing"]) for row in records(Course(course).export())}
    assert (totals["ada"], totals["ben"]) == (("83.33", ""), ("58.33", ""))


def test_moodle_is_not_sent_a_grade_above_its_maximum_without_a_warning(course, tmp_path):
    worksheet = tmp_path / "worksheet.csv"
    rows = "".join(
        f"Participant {n},{name},Submitted for grading,,5.00,Yes,-\n" for n, name in enumerate(["ada", "cy"])
    )
    titles = "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (grade)\n"
    worksheet.write_text(titles + rows)
    warnings = (
        credit(course, halve="bonus", why="dropped", draw="dropped")
        .export("moodle-worksheet", worksheet)
        .warnings
    )
    assert any(warning.startswith("Above the maximum of 5: ada. Moodle skips") for warning in warnings)


def test_a_table_that_is_left_empty_outdates_nothing(course):
    with (course / "course.toml").open("a") as settings:
        settings.write('# Too hard.\n[assignments.quiz.questions.halve]\ncredit = "dropped"\n')
    assert not any(standing.outdated for standing in credit(course, halve=None).standings())
