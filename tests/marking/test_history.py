"""Undoing what was done, and who a mark is credited to."""

import pytest

from autograder import Course, UserError
from autograder.errors import Conflict
from tests.marking import editing
from tests.marking.course import hand_in, marks
from tests.marking.editing import give_items, rubric
from tests.marking.rubrics import change_item
from tests.support import by_student, mark_by_hand


def undo(quiz, back=0):
    """Undo the latest act, or the one so many before it."""
    with quiz.marking().session() as session:
        return session.undo(session.history()[back].first.act, "ana")


def change(quiz, number, points):
    with quiz.marking().session() as session:
        item = session.questions["why"].rubric()[number]
        change_item(session, "why", item, item.text, points, "bo")


def marker(quiz, student):
    with quiz.marking().session() as session:
        return session.questions["why"].group_of(student).by


@pytest.mark.parametrize(
    "act",
    [
        lambda quiz: quiz.mark("cy", "why", 1, "Another."),
        lambda quiz: quiz.mark("cy", "why", None),
        lambda quiz: quiz.mark("cy", "halve", 1.5, "Nearly."),
        lambda quiz: give_items(quiz, "ada", [2]),
        lambda quiz: change(quiz, 0, 0.25),
        lambda quiz: change(quiz, 0, None),
        lambda quiz: quiz.resolve("fay", "Seen."),
        lambda quiz: quiz.excuse("cy", "Ill."),
        lambda quiz: quiz.adjust("cy", -2, "Late."),
    ],
)
def test_every_act_can_be_undone_and_so_can_the_undoing(quiz, act):
    give_items(quiz, "cy", [0, 1])
    quiz.adjust("cy", 1, "Neat.")
    before = quiz.standings(), rubric(quiz)
    act(quiz)
    after = quiz.standings(), rubric(quiz)
    assert after != before

    assert undo(quiz) == [] and (quiz.standings(), rubric(quiz)) == before
    with pytest.raises(Conflict, match="undone already"):
        undo(quiz, back=1)
    assert undo(quiz) == [] and (quiz.standings(), rubric(quiz)) == after


def test_later_work_is_never_overwritten(course, quiz):
    give_items(quiz, "ada", [0])
    mark_by_hand(course, "quiz", "ben", "why", 2)
    assert undo(quiz) == ["ben"] and marks(course) == {"ben": 2, "fay": 0}

    quiz.mark("cy", "why", 1)
    quiz.mark("cy", "why", 2)
    with pytest.raises(Conflict, match="changed since"):
        undo(quiz, back=1)
    undo(quiz)
    undo(quiz, back=2)
    assert "cy" not in marks(course)


def test_a_mark_never_comes_back_to_another_answer(course, quiz):
    quiz.mark("cy", "why", 3)
    quiz.mark("cy", "why", None)
    hand_in(course, "cy", why="Something else.")
    quiz.grade(jobs=1)
    with pytest.raises(Conflict, match="changed since"):
        undo(quiz)
    assert "cy" not in marks(course)


def test_a_mark_that_comes_back_follows_the_rubric_as_it_is_now(course, quiz):
    give_items(quiz, "dee", [0, 1, 2])
    give_items(quiz, "dee", [1])
    change(quiz, 0, 0.75)
    change(quiz, 2, None)
    undo(quiz, back=2)
    assert marks(course)["dee"] == 2.25


def test_undoing_a_rubrics_change_reaches_those_who_were_marked_since(course, quiz):
    give_items(quiz, "cy", [0])
    change(quiz, 0, 0.25)
    give_items(quiz, "dee", [0, 1])
    undo(quiz, back=1)
    assert (marks(course)["cy"], marks(course)["dee"]) == (1, 2.5)


def test_a_discarded_marking_comes_back(tmp_path):
    course = editing.marked_course(tmp_path)
    editing.edit(course, "why", editing.scheme(4, 4), points=8)
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)
    unsettled = editing.outcomes(quiz.standings())
    quiz.settle("why", "discard")
    undo(quiz)
    assert (
        editing.outcomes(quiz.standings()) == unsettled and by_student(quiz.standings())["ada"].needs_person
    )


def test_an_act_can_be_undone_after_its_cell_is_renamed(course, quiz):
    give_items(quiz, "cy", [0])
    quiz.mark("cy", "why", None)
    Course(course).rename("quiz/why", "reason")
    quiz.grade(jobs=1)
    undo(quiz, back=1)
    assert marks(course, "reason")["cy"] == 1


def test_an_unknown_act_is_refused(quiz):
    with quiz.marking().session() as session, pytest.raises(UserError, match="no such entry"):
        session.undo("", "ana")


def test_a_mark_stays_its_markers_until_it_is_changed_elsewhere(course, quiz):
    give_items(quiz, "cy", [0])
    change(quiz, 0, 0.5)
    editing.edit(course, "why", points=6)
    quiz.grade(jobs=1)
    assert marks(course)["cy"] == 1 and marker(quiz, "cy") == "ana"
    mark_by_hand(course, "quiz", "cy", "why", comment="From formgrader.")
    assert marker(quiz, "cy") == ""


def test_later_work_stays_though_it_gave_the_very_same_value(course, quiz):
    for score in (3, 1, 3):
        quiz.mark("cy", "why", score)
    with pytest.raises(Conflict, match="changed since"):
        undo(quiz, back=2)
    quiz.excuse("cy", "Ill.")
    quiz.excuse("cy", "In hospital.")
    with pytest.raises(Conflict, match="changed since"):
        undo(quiz, back=1)
    with pytest.raises(Conflict, match="cannot be undone"):
        undo(quiz)


def test_an_adjustment_goes_back_with_its_reason_and_leaves_an_excusal_alone(quiz):
    quiz.adjust("cy", 1, "Neat.")
    quiz.adjust("cy", 2, "Very neat.")
    quiz.excuse("cy", "Ill.")
    undo(quiz, back=1)
    assert by_student(quiz.standings())["cy"].status == "excused"
    undo(quiz, back=1)
    assert by_student(quiz.standings())["cy"].notes[-1].text.endswith("+1: Neat.")


def test_a_scaled_mark_that_comes_back_follows_the_rubric_too(course, quiz):
    give_items(quiz, "cy", [0])
    editing.edit(course, "why", points=6)
    quiz.grade(jobs=1)
    quiz.mark("cy", "why", None)
    change(quiz, 0, 1.25)
    undo(quiz, back=1)
    assert marks(course)["cy"] == 1.25
