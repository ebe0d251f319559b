"""A student's way in a real browser, on a phone: from the link to the reply to a request for a regrade."""

import hashlib
from pathlib import Path

import pytest

from autograder import Course
from tests.handin.term import WRONG_DOUBLE, ago, notebook_of, open_course
from tests.support import files_in
from tests.web.browsing import Server, asked, button, follow, press, push, unlabelled

pytestmark = pytest.mark.slow


def hand_in(page, data):
    page.locator("[type=file]").set_input_files(
        {"name": "quiz.ipynb", "mimeType": "text/plain", "buffer": data}
    )
    push(page, "Hand in")
    return page.locator("#attempts details").first


def fits(page):
    return not unlabelled(page) and page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).first.click()
    return Path(started.value.path()).read_bytes()


def test_from_the_link_to_the_reply(tmp_path, visit):
    open_course(tmp_path, settings="due = 2199-01-01\nlate_percent_per_day = 10")
    course = Course(tmp_path)
    course.assignment("quiz").release(zip=True)
    with Server(tmp_path, "serve") as server:
        ada = visit(next(iter(course.links().values())))
        ada.set_viewport_size({"width": 360, "height": 740})
        assert "token" not in ada.url and fits(ada)
        follow(ada, "quiz")
        assert "quiz/quiz.ipynb" in files_in(download(ada, "Download quiz.zip"))

        good = notebook_of(tmp_path, double=WRONG_DOUBLE)
        hand_in(ada, good[:400]).get_by_text("This could not be read.").wait_for()
        attempt = hand_in(ada, good)
        attempt.get_by_text("1 of 1 visible checks passed.").wait_for()
        attempt.locator(".badge", has_text="counts").wait_for()
        assert hashlib.sha256(good).hexdigest() in attempt.inner_text() and fits(ada)
        assert download(ada, "quiz.ipynb") == good

        ada.locator("[type=file]").set_input_files(
            {"name": "a.zip", "mimeType": "text/plain", "buffer": b"PK"}
        )
        button(ada, "Hand in").click()
        assert "Nothing was handed in. a.zip was refused" in ada.locator("#status.bad").inner_text()

        course.configure({("assignments", "quiz", "due"): ago(hours=1)})
        ada.reload()
        assert "An attempt now is 1 day late, which takes 10% of the maximum." in ada.inner_text("#hand-in")
        late = hand_in(ada, notebook_of(tmp_path, double=WRONG_DOUBLE, why="It settles."))
        late.locator(".badge", has_text="counts").wait_for()
        assert "It came 1 day late" in late.inner_text()

        ana = follow(visit(server.link), "quiz")
        push(ana, "Grade")
        ana.get_by_role("link", name="Return the grades and feedback").click()
        button(ana, "Return the feedback here").focus()
        assert "not final" in asked(ana, "Enter")
        push(ana, "Return it now")
        ana.get_by_text("Returned to 1 of 1").wait_for()

        ada.reload()
        assert "4 / 10" in ada.inner_text("#feedback")
        follow(ada, "Read your feedback")
        assert "Mind negative numbers." in ada.inner_text("body") and fits(ada)
        follow(ada, "← Back to quiz")
        ada.get_by_text("Ask for a regrade").click()
        ada.get_by_label("Question").first.select_option("double")
        ada.get_by_label("What do you think").fill("The question has no negative numbers.")
        assert fits(ada)
        push(ada, "Send the request")
        assert "Staff have yet to answer." in ada.inner_text("#feedback")

        follow(ana, "Reviews")
        assert "The question has no negative numbers." in ana.inner_text("main")
        press(ana, "n")
        ana.get_by_label("Your reply").fill("It says any number.")
        push(ana, "Send the reply")
        ada.reload()
        assert "Staff replied:\n\nIt says any number." in ada.inner_text("#feedback")

        push(ada, "Sign out")
        assert "needs your own link" in ada.inner_text("main")
    assert not visit.strays
