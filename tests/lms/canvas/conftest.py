"""A stand-in for Canvas with a class in it, and a course that has collected and graded that class."""

import pytest

from autograder.lms import transport
from tests.lms.canvas.quiz_class import SETTINGS
from tests.lms.canvas.server import TOKEN, Canvas
from tests.lms.quiz import Quiz


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", f"{TOKEN}\n")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transport, "WAITS", [0] * len(transport.WAITS))
    yield (canvas := Canvas())
    canvas.close()


@pytest.fixture(scope="session")
def first_graded():
    return []


@pytest.fixture
def quiz(tmp_path, tmp_path_factory, canvas, first_graded):
    """Collected and graded. Grading takes a while, so later tests get a copy."""
    quiz = (
        first_graded[0]
        if first_graded
        else Quiz(tmp_path_factory.mktemp("graded"), SETTINGS.format(canvas.url))
    )
    for user, name in enumerate(["Lee, Sam", "Lee, Sam", "Núñez, José", "Red, Rita", "Red, Rob"], 11):
        canvas.enrol(user, name, group=9 if "Red" in name else None)
    canvas.enrol(16, "Ex, Eve", excused=True)
    canvas.enrol(17, "Gone, Gus")
    canvas.enrol(18, "Later, Lu")
    canvas.overrides[18] = "2026-09-30T00:00:00Z"
    for user, score, author in ((11, 5, "Sam"), (12, 3, "Namesake"), (15, 5, "Team"), (16, 7, "Eve")):
        canvas.hand_in(user, quiz.work(score, author))
    canvas.hand_in(13, quiz.work(7, "Jose"), "2026-09-26T08:00:00Z", "quiz-1.ipynb")
    canvas.hand_in(18, quiz.work(7, "Lu"), "2026-09-29T08:00:00Z")
    if not first_graded:
        quiz.hw.collect(from_="canvas")
        quiz.hw.grade()
        first_graded.append(quiz)
    (quiz := quiz.copy_to(tmp_path)).settings(SETTINGS.format(canvas.url))
    return quiz
