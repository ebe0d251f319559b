"""The penalty of nbgrader's late plugin follows the dates, wherever they are moved."""

from datetime import datetime, timedelta

import pytest
from nbgrader.api import Gradebook

from tests.lms.quiz import Quiz
from tests.support import hand_in, records

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <SubmittedAssignment>")  # nbgrader's own


def gradebook(quiz):
    return Gradebook(f"sqlite:///{quiz.root}/gradebook.db")


def set_due(quiz, due):
    with gradebook(quiz) as book:
        book.update_or_create_assignment("quiz", duedate=due)


def extend(quiz):
    with gradebook(quiz) as book:
        book.find_submission("quiz", "ada").extension = timedelta(days=2)
        book.db.commit()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    quiz = Quiz(tmp_path_factory.mktemp("plugin"))
    (quiz.root / "nbgrader_config.py").write_text("c.LateSubmissionPlugin.penalty_method = 'zero'")
    hand_in(quiz.root, "ada").with_name("timestamp.txt").write_text("2026-03-02 10:00:00 UTC")
    quiz.hw.release()
    set_due(quiz, datetime(2026, 3, 1))
    assert quiz.hw.grade()[0].score == 0
    return quiz


@pytest.fixture
def quiz(graded, tmp_path):
    return graded.copy_to(tmp_path)


@pytest.mark.parametrize(
    "move",
    [
        lambda quiz: set_due(quiz, datetime(2026, 3, 5)),
        lambda quiz: set_due(quiz, None),
        extend,
        lambda quiz: quiz.settings("[assignments.quiz.extensions]\nada = 2026-03-05"),
    ],
    ids=["due date", "no due date", "extension", "extension in course.toml"],
)
def test_a_later_date_lifts_the_penalty_everywhere(quiz, move):
    move(quiz)
    assert quiz.results() == {"ada": 7}
    assert records(quiz.hw.export())[0]["score"] == records(quiz.course.export())[0]["quiz"] == "7"
    assert not quiz.hw.grade().graded
    assert "late penalty" not in quiz.page("ada")
    with gradebook(quiz) as book:
        assert book.find_submission_notebook("quiz", "quiz", "ada").late_submission_penalty is None


def test_an_earlier_date_brings_the_penalty_back(quiz):
    set_due(quiz, datetime(2026, 3, 5))
    quiz.hw.grade()
    set_due(quiz, datetime(2026, 3, 2))
    assert quiz.results() == {"ada": 0}
    quiz.hw.feedback()
    with gradebook(quiz) as book:
        assert book.find_submission_notebook("quiz", "quiz", "ada").late_submission_penalty == 7


def test_an_extension_outlasts_an_unreadable_attempt(quiz):
    extend(quiz)
    (quiz.root / "submitted/ada/quiz/quiz.ipynb").write_text("{")
    assert quiz.hw.grade()[0].status == "unreadable"
    hand_in(quiz.root, "ada")
    assert quiz.hw.grade()[0].score == 7


def test_the_grace_holds_for_the_plugin_too(quiz):
    set_due(quiz, datetime(2026, 3, 2, 9, 55))
    quiz.settings("[assignments.quiz]\ngrace_minutes = 15")
    assert quiz.results() == {"ada": 7}


def test_work_that_is_late_by_an_unknown_time_asks_a_person(quiz):
    quiz.collect({"bellbo_LATE_48213_9917001_quiz.ipynb": quiz.work(7, "Bo")})
    assert [note.code for note in quiz.hw.grade("48213")[0].notes if note.is_open] == ["late_untimed"]


def test_a_members_extension_outlasts_the_teammate_who_handed_in(quiz):
    hand_in(quiz.root, "ben").with_name("timestamp.txt").write_text("2026-03-02 11:00:00 UTC")
    (quiz.root / "submitted/ben/quiz/notes.txt").write_text("The later attempt.")
    quiz.hw.grade()
    extend(quiz)
    quiz.collect(groups="Student,Group\nada,Red\nben,Red\n")
    assert quiz.course.remove("ben", yes=True).heirs == {"quiz": "ada"}
    assert quiz.hw.grade()[0].score == 7
