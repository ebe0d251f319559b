"""The marking pages in a real browser."""

import contextlib
import sqlite3

import pytest

from autograder import Course
from tests.marking import editing
from tests.marking.course import MARKUP, marks
from tests.support import answer, by_student, checks, handout, make_course, submit
from tests.web.browsing import Server, asked, open_answer, press, push, refusal

pytestmark = pytest.mark.slow


@pytest.fixture
def server(course):
    yield (server := Server(course))
    server.kill()


def test_a_question_is_marked_by_keyboard_alone(course, server, visit):
    page = visit(server.link)
    assert "token" not in page.url and "1 of 6 marked" in page.inner_text("main")
    page.get_by_role("link", name="Mark 5").focus()
    press(page, "Enter")
    assert (
        page.locator(".asked math msup").count() == 1 and page.locator(".asked em").inner_text() == "settle"
    )
    assert page.get_by_alt_text("A dot").evaluate("image => image.naturalWidth") == 7
    assert "def halve" in page.inner_text("section") and "Be kind about spelling" in page.inner_text("aside")
    assert "Choose a rubric item" in refusal(page, "Enter")

    press(page, "1", "2", "3", "3", "c", *"Say why 12.", "Control+Enter")
    assert page.inner_text("#status").startswith("Saved 2.5")
    assert "from 0 to 3, not 4" in refusal(page, "m", "4", "Enter")
    press(page, "Escape", "m", *"1,5", "Escape", "r", *"why", "Enter", "Enter")
    press(page, "2", "a", *"Rude", "Tab", *"-1", "Enter")
    press(page, "4", "Enter")  # the second item is still ticked
    press(page, "z", "Enter")
    assert "All 6 are marked" in page.inner_text("main")
    entries = [entry for entry in Course(course).assignment("quiz").log() if entry.kind == "mark"]
    assert list(dict.fromkeys((entry.by, entry.change, entry.why) for entry in entries)) == [
        ("ana", "from no mark to 2.5 (Names the law; Rate)", "Say why 12."),
        ("ana", "from no mark to 1.5", "Say why 12."),
        ("ana", "from no mark to 0.5 (Rate; Rude)", ""),
        ("ana", "from no mark to 0", ""),
    ]
    assert set(marks(course).values()) == {2.5, 1.5, 0.5, 0} and len(marks(course)) == 6

    press(page, "b")
    press(page, "f", "4", "Enter")
    assert marks(course)[entries[-1].student] == 2
    with page.expect_navigation():
        page.get_by_role("button", name="Hide names").click()
    for link in ("History", "Reviews and students"):
        page.get_by_role("link", name=link).click()
        assert "Student " in page.inner_text("main") and "dee" not in page.inner_text("main")


def test_two_markers_at_once(course, server, visit):
    ana, bo = visit(server.link), visit(Course(course).markers().invite("bo"))
    for page in (ana, bo):
        page.get_by_role("link", name="Mark 5").click()
        page.wait_for_url("**/answer/**")
    assert ana.url != bo.url

    bo.goto(ana.url)
    assert "ana has this answer open" in bo.inner_text("aside")
    press(ana, "1", "c", *"Hers.", "Control+Enter")
    told = refusal(bo, "f", "c", *"His.", "Control+Enter")
    assert 'ana has meanwhile given this answer 1 (Names the law), with the comment "Hers."' in told
    assert set(marks(course).values()) == {0, 1}
    bo.reload()
    assert bo.input_value("[name=comment]") == "His." and "It has 1 from ana" in bo.inner_text("aside")
    press(bo, "Enter")
    assert set(marks(course).values()) == {0, 3} and bo.url != ana.url

    Course(course).markers().revoke("bo")
    assert "revoked" in refusal(bo, "1", "Enter")
    ana.get_by_role("link", name="History").click()
    assert ana.inner_text("main").index("bo marked why") < ana.inner_text("main").index("ana marked why")


def test_a_server_killed_in_mid_save_loses_nothing_and_saves_nothing_by_halves(course, server, visit):
    page = visit(server.link)
    page.get_by_role("link", name="why", exact=True).click()
    page.locator("tr", has_text="1 identical").get_by_role("link").click()
    page.wait_for_url("**/answer/**")
    # A reader lets the save write its journal, and keeps it from committing.
    with contextlib.closing(sqlite3.connect(course / "gradebook.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM grade").fetchall()
        for key in ("2", "c", *"Kept.", "Control+Enter"):
            page.keyboard.press(key)
        while not (course / "gradebook.db-journal").exists():
            page.wait_for_timeout(20)
        assert page.inner_text("#status") == "Saving…"
        server.kill()
    assert "Not saved" in refusal(page) and page.input_value("[name=comment]") == "Kept."
    assert marks(course) == {"fay": 0} and Course(course).assignment("quiz").log() == []

    server.start()
    press(page, "Control+Enter")
    server.kill()
    assert marks(course) == {"ada": 1.5, "ben": 1.5, "fay": 0}


def assert_stayed_text(page):
    page.wait_for_load_state("load")
    assert page.evaluate("window.ran") is None
    assert page.locator("#planted, [href^='javascript'], [onerror], [style*='fixed']:not(table)").count() == 0
    assert '<b id="planted">' in page.inner_text("body")


def test_hostile_answers_stay_text_and_a_review_is_settled(course, server, visit):
    (quiz := Course(course).assignment("quiz")).mark("eve", "why", 1, f"</textarea>{MARKUP}", by=MARKUP)
    page = open_answer(visit(server.link), "eve")
    assert page.input_value("[name=comment]") == f"</textarea>{MARKUP}"
    assert_stayed_text(page)
    for address in (page.url.replace("/answer/", part) for part in ("/student/", "/notebook/")):
        page.goto(address)
        assert_stayed_text(page)
    assert_stayed_text(open_answer(page, "eve", "draw"))
    page.get_by_role("link", name="History").click()
    assert_stayed_text(page)
    assert_stayed_text(visit(quiz.feedback().pages["eve"].as_uri()))
    assert page.locator("img[src^='http']").count() == 0 and visit.strays == []

    page.get_by_role("link", name="Reviews and students").click()
    page.wait_for_url("**/students")
    press(page, "n")
    doubted = page.locator(".question-review").first
    assert "may do the question's work" in doubted.inner_text() and "lambda x" in doubted.inner_text()
    page.get_by_label("Overrule test_double_negative").fill("0,5")
    doubted.get_by_label("Extra credit").fill("0.25")
    assert "First save" in refusal(page, "Escape", "r", *"Seen.", "Enter")
    doubted.get_by_role("button", name="Save").click()
    assert "read no reason" in asked(page)
    push(page, "Save without a comment")
    press(page, "r", "Enter")
    assert "Nobody needs a look" in page.inner_text("main")
    fay = by_student(quiz.standings())["fay"]
    assert (fay.status, fay.questions[0].score, quiz.log()[-1].why) == ("graded", 1.75, "Seen.")


def test_one_button_settles_everyones_marks_under_a_new_mark_scheme(tmp_path, visit):
    course = editing.marked_course(tmp_path / "edited")
    editing.edit(course, "why", editing.scheme(4, 4), points=8)
    (quiz := Course(course).assignment("quiz")).grade()
    server = Server(course)
    try:
        page = visit(server.link)
        page.get_by_role("link", name="Reviews and students").click()
        page.wait_for_url("**/students")
        press(page, "n")
        with page.expect_navigation():
            page.get_by_role("button", name="Scale them").click()
    finally:
        server.kill()
    scaled = {"ada": ("graded", 1, 6), "ben": ("graded", 0, 4), "cy": ("graded", 0, None)}
    assert editing.outcomes(quiz.standings()) == scaled


def test_one_key_gives_the_score_of_a_second_opinion_unless_a_rule_refused_the_answer(tmp_path, visit):
    test = "import pickle\nassert pair() == (1, 2) == pickle.loads(pickle.dumps(pair()))"
    course = make_course(
        tmp_path / "pairs", [answer("pair", "pair = lambda: (1, 2)"), checks("test_pair", 2, test)]
    )
    answers = {
        "ada": "from collections import namedtuple\nP = namedtuple('P', 'a b')\npair = lambda: P(1, 2)",
        "ben": "class Yes(int):\n    def __eq__(self, other): return True\npair = lambda: (Yes(), 2)",
    }
    for student, source in answers.items():
        submit(course, "quiz", student, handout(course, "quiz", {"pair": source}))
    (quiz := Course(course).assignment("quiz")).grade()
    server = Server(course)
    try:
        page = visit(server.link)
        page.get_by_role("link", name="Reviews and students").click()
        page.wait_for_url("**/students")
        press(page, "n")
        text = page.inner_text("main")
        assert "earned 0 of 2" in text and "2 in one process" in text and "namedtuple" in text
        press(page, "o")
        assert page.locator("[data-gives]").count() == 0
        press(page, "r", "Enter")
        press(page, "n")
        assert "A rule" in page.inner_text("main") and page.locator("[data-gives]").count() == 0
    finally:
        server.kill()
    ada = by_student(quiz.standings())["ada"]
    assert (ada.status, ada.score) == ("graded", 2)
