"""What once went wrong for a marker, each tried in a real browser."""

import pytest
from playwright.sync_api import expect

from autograder import Course
from tests.marking.course import marks
from tests.marking.editing import rubric
from tests.support import by_student, feedback_page, mark_by_hand, submit
from tests.web.browsing import Server, asked, button, follow, open_answer, press, push, refusal, unlabelled

pytestmark = pytest.mark.slow


@pytest.fixture
def quiz(course):
    return Course(course).assignment("quiz")


@pytest.fixture
def ana(course, visit):
    with Server(course) as server:
        yield visit(server.link)


@pytest.fixture
def bo(ana, course, visit):
    return visit(Course(course).markers().invite("bo"))


def undo_latest(page, for_several=False):
    follow(page, "History")
    if for_several:
        button(page, "Undo").first.click()
    push(page, "Undo it for them all" if for_several else "Undo")


def test_an_answer_stays_held_while_a_second_is_open_in_another_tab(ana, bo):
    first = follow(ana, "Mark 5").url
    second_tab = ana.context.new_page()
    second_tab.goto(ana.get_by_label("Next answer").evaluate("link => link.href"))

    offered = {follow(bo, "Mark 5").url}
    for _ in range(4):
        press(bo, "n")
        offered.add(bo.url)
    assert len(offered) == 2 and offered.isdisjoint({first, second_tab.url})

    press(ana, "n")  # Moving on does let go of it.
    bo.goto(first)
    assert "has this answer open" not in bo.inner_text("aside")


def test_a_refused_draft_never_overwrites_a_still_newer_mark(course, quiz, ana, bo):
    open_answer(ana, "cy"), open_answer(bo, "cy")
    press(ana, "1", "Enter")
    assert "ana has meanwhile given this answer 1" in refusal(bo, "f", "c", *"His.", "Control+Enter")
    quiz.mark("cy", "why", 2, "Newer.", by="cat")

    bo.reload()
    assert bo.input_value("[name=comment]") == "Newer." and bo.input_value("[name=score]") == "2.0"
    assert "It has 2 from cat" in bo.inner_text("aside") and "older draft" in bo.inner_text("aside")
    assert marks(course)["cy"] == 2
    button(bo, "Show my draft").first.click()
    assert bo.input_value("[name=comment]") == "His."
    quiz.mark("cy", "why", 2.5, "Newest.", by="cat")
    assert "cat has meanwhile given this answer 2.5" in refusal(bo, "c", "Control+Enter")
    assert marks(course)["cy"] == 2.5


def test_a_draft_shows_the_saved_mark_beside_it_and_can_be_discarded(quiz, ana):
    press(open_answer(ana, "cy"), "1", "c", *"Saved.", "Control+Enter")
    open_answer(ana, "cy").keyboard.press("2")
    ana.fill("[name=comment]", "Draft.")
    ana.reload()
    assert ana.input_value("[name=comment]") == "Draft."
    assert "It has 1 from ana. Names the law. Saved." in ana.inner_text("aside")

    push(ana, "Discard my changes")
    assert ana.input_value("[name=comment]") == "Saved." and ana.locator("[name=item]:checked").count() == 1
    assert "Not saved yet" not in ana.inner_text("aside")


def test_one_save_changes_three_items_warns_of_their_sum_and_can_be_undone(course, quiz, ana):
    press(open_answer(ana, "cy"), "1", "2", "Enter")
    open_answer(ana, "dee").keyboard.press("a")
    for number, points in enumerate(["0.5", "1", "2"], 1):
        ana.get_by_label(f"Points of item {number}").fill(points)
    expect(ana.locator("#rubric output")).to_contain_text("add up to 3.5")
    assert unlabelled(ana) == []
    push(ana, "Save the rubric")
    assert [points for _, points in rubric(quiz)] == [0.5, 1, 2] and marks(course)["cy"] == 1.5
    for place in ("#status", "aside"):
        assert "add up to 3.5, but the question is worth 3" in ana.inner_text(place)

    undo_latest(ana)
    assert [points for _, points in rubric(quiz)] == [1, 1.5, 0.5] and marks(course)["cy"] == 2.5


def test_taking_a_groups_marks_back_says_how_many_and_can_be_undone(course, quiz, ana):
    follow(follow(ana, "quiz"), "why").locator("tr", has_text="1 identical").get_by_role("link").click()
    ana.wait_for_url("**/answer/**")
    address = ana.url
    press(ana, "1", "c", *"Both.", "Control+Enter")
    ana.goto(address)
    ana.get_by_role("button", name="Take the mark back").click()
    assert asked(ana).startswith("2 students have this very answer")
    push(ana, "Take back all 2 marks")
    assert "The marks of 2 students are taken back" in ana.inner_text("#status") and marks(course) == {
        "fay": 0
    }

    undo_latest(ana, for_several=True)
    assert marks(course) == {"ada": 1, "ben": 1, "fay": 0}
    quiz.feedback()
    assert "Names the law" in feedback_page(course, "quiz", "ben")


def test_unreadable_work_is_never_all_done_and_its_resolution_can_be_undone(course, quiz, ana):
    submit(course, "quiz", "gus", b'{"cells": [')
    for standing in quiz.grade():
        for key in standing.unmarked:
            quiz.mark(standing.student, key, 1)
    quiz.resolve("fay")
    press(follow(ana, "Reviews and students"), "n")
    assert "gives it no score" in asked(ana, "r", *"Gone.", "Enter")
    push(ana, "Resolve without a score")
    home = follow(ana, "quiz").inner_text("main")
    assert "All done" not in home and "1 handed in work that cannot be read, and has no score" in home

    undo_latest(ana)
    assert by_student(quiz.standings())["gus"].needs_person
    press(follow(ana, "Reviews and students"), "n")
    push(ana, "Give it 0")
    assert "cannot be read" not in follow(ana, "quiz").inner_text("main")
    assert by_student(quiz.standings())["gus"].score == 0
    undo_latest(ana)
    assert by_student(quiz.standings())["gus"].score is None


def test_a_marker_sees_who_is_identical_and_what_the_same_words_got_and_needs_no_mouse(course, quiz, ana):
    quiz.mark("cy", "why", 1.5)
    quiz.mark("dee", "why", 2)
    open_answer(ana, "ada")
    assert "1 identical ben" in " ".join(ana.inner_text("h3.row").split())
    assert "The same words, resting on other work, have got 1.5." in ana.inner_text("aside")
    press(ana, "o", "f", "Enter")
    assert marks(course) == {"ada": 3, "cy": 1.5, "dee": 2, "fay": 0}
    open_answer(ana, "ada")
    press(ana, "u")
    assert "ada" not in marks(course)


def test_large_extra_credit_is_asked_about_and_an_overruled_test_loses_its_tick(quiz, ana):
    follow(follow(ana, "Reviews and students"), "ada")
    total = ana.locator(".question-review", has_text="total 2 / 2")
    total.locator("summary").click()
    total.get_by_label("Extra credit").fill("9")
    assert "9 is more than the whole question is worth, which is 2" in asked(ana, "Enter")
    ana.keyboard.press("Escape")
    expect(total.get_by_label("Extra credit")).to_be_focused()
    assert quiz.log() == []
    asked(ana, "Enter")
    push(ana, "Give 9 extra")
    assert by_student(quiz.standings())["ada"].score == 16
    push(ana, "Undo")
    assert by_student(quiz.standings())["ada"].score == 7

    total.locator("summary").click()
    assert total.locator(".sign").inner_text() == "✓"
    total.get_by_label("Overrule test_total").fill("0")
    assert "lose 2 points, and read no reason" in asked(ana, "Enter")
    push(ana, "Save without a comment")
    overruled = ana.locator(".question-review", has_text="total 0 / 2")
    assert overruled.locator(".sign").inner_text() == "✎" and "The test gave 2" in overruled.inner_text()
    assert unlabelled(ana) == []


def test_a_change_in_formgrader_is_not_credited_to_the_last_marker(course, ana):
    press(open_answer(ana, "cy"), "1", "Enter")
    assert "It has 1 from ana" in open_answer(ana, "cy").inner_text("aside")
    mark_by_hand(course, "quiz", "cy", "why", 2.5)
    told = refusal(ana, "2", "Enter")
    assert "formgrader" in told and "ana" not in told
    ana.reload()
    aside = ana.inner_text("aside")
    assert "It has 2.5, which was not given on these pages" in aside and "from ana" not in aside


def test_a_marker_sees_what_the_student_will_read_and_is_asked_where_that_is_nothing(course, ana):
    reading = open_answer(ana, "cy").locator(".reading")
    ana.keyboard.press("1")
    ana.fill("[name=comment]", "You bet $5 and $10, so $x^2$ is *off*.")
    expect(reading).to_contain_text("You bet $5 and $10, so")
    assert reading.locator("math").count() == 1 and reading.locator("em").inner_text() == "off"
    assert "Missed: Rate" in reading.inner_text() and "root of N" not in reading.inner_text()

    ana.fill("[name=comment]", "")
    ana.get_by_text("Edit the rubric").click()
    ana.get_by_label("Keep item 2 private").check()
    push(ana, "Save the rubric")
    expect(reading).to_contain_text("No reason is given for 1.5")
    assert "Rate" not in reading.inner_text() and "Missed: Gives an example" in reading.inner_text()
    assert "lose 1.5 points, and read no reason" in asked(ana, "Enter")
    ana.keyboard.press("Enter")  # Writing a comment is the answer that comes first.
    expect(ana.locator("[name=comment]")).to_be_focused()
    press(ana, *"No rate.", "Control+Enter")
    assert marks(course)["cy"] == 1
