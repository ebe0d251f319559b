"""Marks from a rubric, as the pages give them."""

import json
import time

import pytest

from autograder import UserError
from autograder.errors import Conflict
from tests.marking.course import DOT, hand_in, marks
from tests.marking.rubrics import change_item
from tests.support import code, feedback_page, mark_by_hand, save_notebook


@pytest.fixture
def marking(quiz):
    return quiz.marking()


def version(marking, student):
    with marking.session() as session:
        return session.questions["why"].group_of(student).version


def give(marking, student, items=(), score=None, comment="", by="ana", seen=None, alone=False):
    seen = seen or version(marking, student)
    with marking.session() as session:
        ids = [session.questions["why"].rubric()[number].id for number in items]
        return session.questions["why"].save(student, seen, ids, score, comment, by, alone)


def change(marking, number, points, text="Reworded"):
    with marking.session() as session:
        old = None if number is None else session.questions["why"].rubric()[number]
        return change_item(session, "why", old, text, points, "ana")


def test_answers_are_marked_once_only_if_all_that_they_lean_on_is_identical(course, marking):
    with marking.session() as session:
        assert sorted(map(sorted, session.questions["draw"].grouped())) == [
            ["ada", "ben", "dee", "fay"],
            ["cy"],
            ["eve"],
        ]
        assert sorted(session.questions["why"].unmarked) == ["ada", "ben", "cy", "dee", "eve"]
    assert give(marking, "ada", [0, 1]) == ["ada", "ben"]
    assert marks(course) == {"ada": 2.5, "ben": 2.5, "fay": 0}
    assert give(marking, "ben", [0], alone=True) == ["ben"] and give(marking, "ada", [2]) == ["ada"]
    assert marks(course) == {"ada": 0.5, "ben": 1, "fay": 0}


def test_a_regrade_while_marking_never_puts_a_mark_on_an_answer_that_nobody_saw(course, quiz, marking):
    seen = {student: version(marking, student) for student in ("ada", "cy", "dee")}
    for student in ("ben", "cy"):
        hand_in(course, student, why="Something else.")
    with pytest.raises(Conflict, match="changed since grading"):
        give(marking, "cy", score=1, seen=seen["cy"])
    hand_in(course, "gus")
    quiz.grade(jobs=1)
    with pytest.raises(Conflict, match="needs a new look") as refused:
        give(marking, "cy", score=1, seen=seen["cy"])
    assert not refused.value.version
    assert give(marking, "ada", score=3, seen=seen["ada"], alone=True) == ["ada"]
    with marking.session() as session:
        assert session.questions["why"].group_of("gus").students == ["gus"]
        assert session.questions["why"].assessment_of_identical("gus").score == 3


def test_a_members_changed_answer_leaves_the_group_before_it_is_marked(course, quiz, marking):
    seen = version(marking, "ada")
    hand_in(course, "ben", why="Something else.")
    quiz.grade(jobs=1)
    assert give(marking, "ada", score=3, seen=seen) == ["ada"]


def test_changing_an_item_reaches_everyone_who_has_it_and_nobody_else(course, quiz, marking):
    give(marking, "ada", [0, 1])
    give(marking, "cy", [0], 0.75)
    give(marking, "dee", [0])
    give(marking, "eve", [2])
    mark_by_hand(course, "quiz", "dee", "why", 2)  # as in formgrader, which knows no items
    assert change(marking, 0, 2) == 3
    assert marks(course) == {"ada": 3, "ben": 3, "cy": 1.75, "dee": 2, "eve": 0.5, "fay": 0}
    change(marking, 0, None)
    assert marks(course) == {"ada": 1.5, "ben": 1.5, "cy": 0, "dee": 2, "eve": 0.5, "fay": 0}
    assert [entry.change for entry in quiz.log("ben")][1] == "from 2.5 to 3, as the rubric changed"
    with pytest.raises(UserError, match="from -3 to 3"):
        change(marking, None, 4)


def test_items_are_set_aside_with_their_answer_and_return_at_todays_points(course, quiz, marking):
    give(marking, "dee", [0])
    hand_in(course, "dee", why="Another try.")
    quiz.grade(jobs=1)
    change(marking, 0, 0.25)
    assert "dee" not in marks(course) and "Names the law" not in feedback_page(course, "quiz", "dee")
    hand_in(course, "dee")
    quiz.grade(jobs=1)
    assert marks(course)["dee"] == 0.25 and "Reworded" in feedback_page(course, "quiz", "dee")


def test_the_rubric_follows_the_source_until_it_is_used(course, marking):
    def rubric_after(old, new):
        (source := course / "source/quiz/quiz.ipynb").write_text(source.read_text().replace(old, new))
        with marking.session() as session:
            return [item.text for item in session.questions["why"].rubric()]

    assert rubric_after("Names the law", "Knows it") == ["Knows it", "Rate", "Gives an example"]
    change(marking, 1, None)
    assert rubric_after("Be kind about spelling.", "-1 Rude") == ["Knows it", "Gives an example", "Rude"]


def test_a_stale_save_shows_the_other_mark_but_a_repeated_one_is_no_conflict(course, quiz, marking):
    seen = version(marking, "cy")
    give(marking, "cy", [1], comment="Nearly.", by="bo", seen=seen)
    give(marking, "cy", [1], comment="Nearly.", by="bo", seen=seen)
    with pytest.raises(
        Conflict, match=r'bo has meanwhile given this answer 1.5 \(Rate\), .* "Nearly."'
    ) as refused:
        give(marking, "cy", score=3, seen=seen)
    assert marks(course)["cy"] == 1.5 and len(quiz.log()) == 1
    give(marking, "cy", score=3, seen=refused.value.version)
    assert (marks(course)["cy"], quiz.log()[-1].change) == (
        3,
        "from 1.5 (Rate) to 3; the comment was 'Nearly.'",
    )


def test_next_gives_each_answer_to_one_marker_until_their_page_has_gone_quiet(quiz, monkeypatch):
    def take(by):
        with quiz.marking().session() as session:  # as if each had a server of their own
            return session.questions["why"].next_unmarked(by)

    quiz.excuse("eve", "Ill.")
    taken = [take(by) for by in "abcd"]
    assert {"cy", "dee", None} < set(taken) and len(set(taken)) == 4 and "eve" not in taken
    assert take("b") == taken[1]
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    assert take("d") == taken[0]


def test_the_page_tells_of_items_overruling_and_extra_credit_and_starts_with_what_went_wrong(
    course, quiz, marking
):
    give(marking, "dee", [0, 2], 2, "Mind $\\sqrt{N}$, *please*.")
    with marking.session() as session:
        seen = {review.question.key: review.version for review in session.review("cy").questions}
        session.overrule("cy", "halve", seen["halve"], {"test_halve": 2}, 0, "", "ana")
        session.overrule("cy", "total", seen["total"], {}, 0.5, "Neat.", "ana")
        with pytest.raises(Conflict, match="ana has changed this question meanwhile. It now has 2"):
            session.overrule("cy", "halve", seen["halve"], {"test_halve": 1}, 0, "", "bo")
        with pytest.raises(UserError, match="from 0 to 2"):
            session.overrule("cy", "double", seen["double"], {"test_double_negative": 2.5}, 0, "", "bo")
    quiz.feedback()
    page = feedback_page(course, "quiz", "dee")
    assert page.index("<span>why") < page.index("<span>draw") < page.index("<span>double")
    assert all(
        text in page for text in ("Names the law", "Gives an example", "Adjustment", "<em>please", DOT)
    )
    assert "<msqrt>" in page and "<mfrac>" in page and "<strong>roughly" in page
    assert "large numbers" not in page and "root of N" not in page
    page = feedback_page(course, "quiz", "cy")
    assert "overruled this test, which gave 0" in page and "Do not round" not in page
    assert "includes 0.5 of extra credit" in page and "7.5 / 12" in page


def test_a_new_picture_or_added_cell_is_a_new_answer(course, quiz, marking):
    def continued(text):
        notebook = json.loads((path := course / "submitted/cy/quiz/quiz.ipynb").read_text())
        at = 1 + [cell.get("id") for cell in notebook["cells"]].index("why")
        notebook["cells"][at : at + (text != "First")] = [code(text, "markdown") | {"id": "more"}]
        save_notebook(path, notebook)

    continued("First")
    quiz.grade(jobs=1)
    for student in ("cy", "dee", "eve"):
        give(marking, student, [0])
    continued("Second")
    for student in ("dee", "eve"):  # only dee's answer shows it
        (course / f"submitted/{student}/quiz/sketch.png").write_bytes(b"another")
    assert [s.student for s in quiz.grade(jobs=1) if s.needs_person] == ["cy", "dee", "fay"]
    assert marks(course) == {"eve": 1, "fay": 0}


def test_deductions_alone_count_down_and_a_capped_sum_is_no_adjustment(course, quiz, marking):
    change(marking, None, 3, "All of it")
    give(marking, "dee", [0, 3])
    quiz.feedback()
    assert (
        "gives no more than 3" in (page := feedback_page(course, "quiz", "dee")) and "Adjustment" not in page
    )
    for _ in range(4):
        change(marking, 0, None)
    change(marking, None, -0.5, "Typos")
    give(marking, "cy", [0])
    quiz.feedback()
    assert marks(course)["cy"] == 2.5 and "Before deductions" in feedback_page(course, "quiz", "cy")
