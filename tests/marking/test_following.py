"""Marks, overruled tests and rubrics through edits to the source."""

import shutil

import pytest
from nbgrader.api import Gradebook

from autograder import Course, UserError
from tests.marking.editing import (
    AS_MARKED,
    cells,
    edit,
    give_items,
    hand_in,
    marked_course,
    outcomes,
    rubric,
    scheme,
)
from tests.marking.rubrics import change_item
from tests.support import (
    Heard,
    checks,
    feedback_page,
    make_course,
    mark_by_hand,
    nbgrader,
    pokergrade,
    records,
    save_notebook,
    written,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    return marked_course(tmp_path)


def graded(quiz):
    return outcomes(quiz.grade(jobs=1))


def in_formgrader(course, student):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        grade = book.find_grade("why", "quiz", "quiz", student)
        return grade.manual_score, grade.max_score


def test_marks_overruled_tests_and_items_keep_their_share_and_grade_says_so(course):
    quiz = Course(course, heard := Heard()).assignment("quiz")
    edit(course, "why", points=2)
    edit(course, "test_double", points=5)
    assert graded(quiz) == {"ada": ("graded", 5, 1.5), "ben": ("graded", 0, 1), "cy": ("graded", 0, None)}
    assert any(
        "`why` has gone from 4 to 2 points" in line and "2 students" in line for line in heard.messages
    )
    changes = [entry.change for entry in quiz.log("ada") if entry.kind == "points"]
    assert changes == ["from 1 of 1 to 5 of 5", "from 3 of 4 to 1.5 of 2"]
    assert rubric(quiz) == [("Law", 1.5), ("Rate", 0.5)]
    page = feedback_page(course, "quiz", "ada")
    assert "Law" in page and "Adjustment" not in page

    with quiz.marking().session() as session:
        assert change_item(session, "why", session.questions["why"].rubric()[0], "Law", 1, "ana") == 1
    edit(course, "why", points=4)
    assert graded(quiz)["ada"] == ("graded", 5, 2) and rubric(quiz) == [("Law", 2), ("Rate", 1)]


def test_a_question_that_is_dropped_and_restored_loses_nothing(course, quiz):
    edit(course, "why", points=0)
    assert graded(quiz)["ada"] == ("graded", 1, 0)
    assert records(Course(course).export())[0]["total"] == "100"
    quiz.mark("ben", "why", 0, "Dropped for all.")
    edit(course, "why", points=4 / 3)
    assert graded(quiz)["ben"] == ("graded", 0, 0.666667)
    give_items(quiz, "cy", [0, 1])
    edit(course, "why", points=4)
    assert graded(quiz) == AS_MARKED | {"cy": ("graded", 0, pytest.approx(4, abs=1e-5))}
    assert rubric(quiz) == [("Law", 3), ("Rate", 1)]


def test_a_mark_out_of_no_points_is_no_share_of_any(course, quiz):
    edit(course, "why", points=0)
    graded(quiz)
    quiz.mark("cy", "why", 0)
    edit(course, "why", points=4)
    assert graded(quiz) == AS_MARKED


def test_between_release_and_grade_every_score_stands_against_its_own_maximum(course, quiz):
    edit(course, "why", points=2)
    with pytest.raises(UserError, match="points of why have changed since grading"):
        quiz.mark("cy", "why", 2)
    quiz.release(force=True)
    assert in_formgrader(course, "ada") == (1.5, 2)
    mark_by_hand(course, "quiz", "cy", "why", 2)
    assert outcomes(quiz.standings()) == AS_MARKED | {"cy": ("graded", 0, 4)}
    with pytest.raises(UserError, match="points of why have changed since grading"):
        give_items(quiz, "cy", [0])

    edit(course, "why", points=4)
    assert graded(quiz) == AS_MARKED | {"cy": ("graded", 0, 4)} and in_formgrader(course, "ada") == (3, 4)


def test_stock_nbgrader_may_be_the_first_to_see_the_new_points(course, quiz):
    edit(course, "why", points=2)
    nbgrader(course, "generate_assignment", "quiz", "--force")
    assert graded(quiz)["ada"] == ("graded", 1, 1.5)


def test_marks_on_what_stock_nbgrader_graded_follow_too(course, quiz):
    for name in ("autograded", "feedback", "submitted/ben", "submitted/cy"):
        shutil.rmtree(course / name)
    (course / "gradebook.db").unlink()
    hand_in(course, "ada", "So.", "double = lambda x: x + x")
    nbgrader(course, "generate_assignment", "quiz")
    nbgrader(course, "autograde", "quiz")
    mark_by_hand(course, "quiz", "ada", "why", 3)
    edit(course, "why", points=2)
    edit(course, "test_double", points=0.5)
    assert [(one.score, one.max_score) for one in quiz.standings()] == [(4, 5)]
    quiz.release(force=True)
    assert [(one.score, one.max_score) for one in quiz.standings()] == [(2, 2.5)]
    assert graded(quiz) == {"ada": ("graded", 0.5, 1.5)}


def test_a_mark_that_is_set_aside_returns_at_its_share(course, quiz):
    hand_in(course, "ada", "Another try.")
    graded(quiz)
    quiz.resolve("ada")
    edit(course, "why", points=8)
    assert graded(quiz)["ada"] == ("graded", 1, None)
    hand_in(course, "ada", "As ada sees it.")
    assert graded(quiz)["ada"] == ("graded", 1, 6) and "Law" in feedback_page(course, "quiz", "ada")


def test_a_mark_above_its_maximum_counts_as_that_and_asks_a_person(course, quiz):
    mark_by_hand(course, "quiz", "cy", "why", 6)
    assert outcomes(quiz.standings())["cy"] == ("review", 0, 4)


@pytest.fixture
def new_scheme(course, quiz):
    edit(course, "why", scheme(0.5, 2), points=2.5)
    assert graded(quiz) == {"ada": ("review", 1, 2.5), "ben": ("review", 0, 2), "cy": ("graded", 0, None)}
    assert rubric(quiz) == [("Law", 0.5), ("Rate", 2)]


@pytest.mark.parametrize(
    ("how", "ada", "ben"),
    [
        ("keep", ("graded", 1, 2.5), ("graded", 0, 2)),
        ("scale", ("graded", 1, 1.875), ("graded", 0, 1.25)),
        ("items", ("graded", 1, 0.5), ("review", 0, 2)),
        ("discard", ("graded", 1, None), ("graded", 0, None)),
    ],
)
def test_staff_say_once_what_follows_from_a_new_mark_scheme(course, quiz, new_scheme, how, ada, ben):
    pokergrade("settle", "quiz", "why", how, "--by", "ana", "--course", course, expect=int(how == "items"))
    assert outcomes(quiz.grade(jobs=1, force=True)) == AS_MARKED | {"ada": ada, "ben": ben}
    assert f"`settle {how}`" in quiz.log("ada")[-1].change


def test_the_old_points_and_scheme_bring_the_old_marks_and_rubric_back(course, quiz, new_scheme):
    quiz.settle("why", "keep")
    edit(course, "why", scheme(3, 1), points=4)
    assert graded(quiz) == AS_MARKED and rubric(quiz) == [("Law", 3), ("Rate", 1)]


def test_with_the_old_scheme_back_the_marks_are_scaled_after_all(course, quiz, new_scheme):
    edit(course, "why", scheme(3, 1))
    assert graded(quiz)["ada"] == ("graded", 1, 1.875) and rubric(quiz) == [("Law", 1.875), ("Rate", 0.625)]


def test_one_students_mark_is_settled_by_marking_or_resolving(quiz, new_scheme):
    quiz.resolve("ada")
    with quiz.marking().session() as session:
        groups = session.questions["why"]
        groups.save("ben", groups.group_of("ben").version, [], 2, "Half.", "ana")
    assert outcomes(quiz.standings()) == AS_MARKED | {"ada": ("graded", 1, 2.5)}
    with pytest.raises(UserError, match="No mark for 'why' in quiz waits"):
        quiz.settle("why", "scale")


def test_a_scheme_that_is_brought_in_line_later_doubles_no_item(course, quiz):
    edit(course, "why", points=2)
    graded(quiz)
    edit(course, "why", scheme(1.5, 0.5))
    assert graded(quiz)["ada"] == ("graded", 1, 1.5) and rubric(quiz) == [("Law", 1.5), ("Rate", 0.5)]
    edit(course, "why", points=8)
    assert graded(quiz)["ada"] == ("graded", 1, 6) and rubric(quiz) == [("Law", 6), ("Rate", 2)]


def test_a_marked_cell_that_may_have_been_renamed_asks_a_person(course, quiz):
    edit(course, "test_double", grade_id="test_twice")
    ada, ben, _ = quiz.grade(jobs=1)
    assert (ada.status, ben.status) == ("review", "graded")
    assert "pokergrade rename quiz/test_double test_twice" in str(ada.notes[0])
    with pytest.raises(UserError, match="can only be discarded"):
        quiz.settle("test_double", "keep")
    assert quiz.settle("test_double", "discard").students == ["ada"]
    assert graded(quiz) == AS_MARKED | {"ada": ("graded", 0, 3)}
    edit(course, "test_double", grade_id="test_double")
    assert graded(quiz) == AS_MARKED


def test_a_deleted_cell_asks_nobody_until_one_comes_that_may_be_it(course):
    quiz = Course(course, heard := Heard()).assignment("quiz")
    make_course(course, cells()[:-1])
    assert graded(quiz)["ben"] == ("graded", 0) and any("`why` is gone" in line for line in heard.messages)
    make_course(course, [*cells()[:-1], checks("test_zero", 1, "assert double(0) == 0, 'Zero.'", "# Zero")])
    assert graded(quiz)["ben"] == ("graded", 1)
    make_course(course, [*cells()[:-1], written("reason", 4) | {"id": "why"}])
    assert graded(quiz)["ben"] == ("review", 0, None)
    quiz.mark("ben", "reason", 1)
    assert outcomes(quiz.standings())["ben"] == ("graded", 0, 1)


def test_a_second_notebook_gives_a_rubric_a_new_key_and_no_more(course, quiz):
    with quiz.marking().session() as session:
        change_item(session, "why", None, "Neat", 1, "ana")
    save_notebook(course / "source/quiz/extra.ipynb", [written("more", 1)])
    graded(quiz)
    assert rubric(quiz, "quiz/why") == [("Law", 3), ("Rate", 1), ("Neat", 1)]


def test_what_was_marked_out_of_other_points_is_not_imported(course, quiz, tmp_path):
    quiz.write_sheet(sheet := tmp_path / "marks.csv")
    sheet.write_text(sheet.read_text("utf-8").replace(",4,,,", ",4,2,,"), "utf-8")
    edit(course, "why", points=2)
    graded(quiz)
    with pytest.raises(UserError, match="marked out of 4, and is now worth 2"):
        quiz.import_sheet(sheet)


@pytest.mark.parametrize(("points", "score"), [((3, 1), 2), ((5, 3), 4), ((1, 0), 0.5)])
def test_a_question_that_was_marked_as_a_whole_keeps_its_share(course, quiz, points, score):
    def save(first, second):
        test = "assert double(2) == 4"
        tests = [checks("test_double", first, test), checks("test_more", second, test)]
        make_course(course, [cells()[0], *tests])

    save(1, 3)
    quiz.grade("cy")
    quiz.mark("cy", "double", 2)
    save(*points)
    assert outcomes(quiz.grade("cy"))["cy"] == ("graded", score)
    save(1, 3)
    assert outcomes(quiz.grade("cy"))["cy"] == ("graded", 2)
