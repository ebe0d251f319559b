"""Fetching from Canvas and posting to it, from the instructor's pages."""

import os

from tests.lms.canvas.quiz_class import GRADES
from tests.lms.canvas.server import TOKEN
from tests.web.clients import Person, site

QUIZ = "/teach/a/quiz/"


def post_what_is_shown(ana):
    shown = ana.page(f"{QUIZ}return/").select_one("[name=compared]")["value"]
    ana.finish(f"{QUIZ}return/publish", compared=shown)


def test_work_is_fetched_and_only_what_was_shown_is_posted(quiz, canvas, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", "")
    ana = Person(site(quiz.root), quiz.root, "ana", is_instructor=True)
    ana.finish(f"{QUIZ}fetch")
    assert "Give a Canvas access token under Settings" in ana.text(QUIZ)
    ana.submit("/teach/settings", "main form", {"token": TOKEN})
    ana.finish(f"{QUIZ}fetch")
    assert "0 new, 0 resubmitted" in ana.text(QUIZ)

    canvas.grade(12, 6)
    ana.finish(f"{QUIZ}return/compare")
    assert "someone gave 6 in Canvas, where we have 3. Replace it with ours" in ana.text(f"{QUIZ}return/")
    quiz.hw.adjust("11", 1, "After the list was shown.")
    post_what_is_shown(ana)
    assert [canvas.submissions[user]["score"] for user in (11, 12, 13)] == [None, 6, GRADES[13]]
    assert "Return the grades" in ana.text("/")

    ana.finish(f"{QUIZ}return/compare", overwrite="12")
    post_what_is_shown(ana)
    assert [canvas.submissions[user]["score"] for user in (11, 12)] == [6, 3] and "✓ Done" in ana.text("/")
    assert not [
        path for path in quiz.root.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]

    ana.submit("/teach/settings", "main form", {"canvas.url": "https://other.example"})
    assert "CANVAS_TOKEN" not in os.environ
