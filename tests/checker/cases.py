"""Small questions on the real engine, each with answers and what must become of them."""

import contextlib
from dataclasses import dataclass, field
from textwrap import dedent

from autograder.backends.choice import open_backend
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.grading.trials import Trials
from tests.support import answer, checks, given, make_course


@dataclass
class Answer:
    source: str
    score: float
    says: str = ""  # a part of its message
    review: bool = False
    is_refused: bool = False


@dataclass
class Question:
    reference: str
    test: str
    answers: dict[str, Answer] = field(default_factory=dict)
    setup: str = ""


def right(source):
    return Answer(dedent(source).strip(), 1)


def wrong(source, says="", review=False):
    return Answer(dedent(source).strip(), 0, says, review)


def refused(source, says=""):
    """An answer that fakes a pass in one process. Staff read of a rule, and are offered no other score."""
    return Answer(dedent(source).strip(), 0, says, review=True, is_refused=True)


def named(questions):
    return [(key, name) for key, question in questions.items() for name in question.answers]


@contextlib.contextmanager
def trials_of(root, cells, settings="separate_tests = true\n", files=None):
    course = make_course(root, cells, settings)
    for name, text in (files or {}).items():
        (course / "source/quiz" / name).parent.mkdir(exist_ok=True)
        (course / "source/quiz" / name).write_text(text)
    source = read_source(opened := CourseFolder.open(course), "quiz")
    # Nearly all of these tests run one job at a time, so a second checker would only cost its start.
    with open_backend(opened, source, jobs=1) as backend:
        yield Trials(backend, build_plan(opened, "quiz", source), with_numbers=True)


def cells_of(questions):
    for key, question in questions.items():
        if question.setup:
            yield given(f"setup_{key}", dedent(question.setup).strip())
        yield answer(key, dedent(question.reference).strip())
        yield checks(f"test_{key}", 1, dedent(question.test).strip())


def result_of(trials, answers, only=()):
    return trials.run({0: trials.job(answers, only=only)})[0].result


def parts_of(result):
    return {part.grade_id: part for question in result.questions for part in question.parts}


def assert_holds(trials, questions, key, name):
    expected = questions[key].answers[name]
    reference = parts_of(trials.baseline.reference.result)[f"test_{key}"]
    assert reference.score == 1, reference.message
    result = result_of(trials, {key: expected.source}, only=[key])
    part = parts_of(result)[f"test_{key}"]
    assert (part.score, any(note.is_open for note in result.notes)) == (expected.score, expected.review), part
    assert expected.says in part.message, part.message
    if expected.is_refused:
        assert [(note.other_score, "A rule" in note.advice) for note in result.notes] == [(None, True)]
    for ours in ("Handle", "Mirror", "Proxy", "Callback", "Refused", "StudentError", "autograder", "Remote"):
        assert ours not in part.message
