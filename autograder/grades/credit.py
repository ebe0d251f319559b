"""The setting `credit`: a question that is dropped, given to everyone, or a bonus.

It changes how a result counts, and not the result, so it needs no regrade and can be taken back. Here a
quiz has two questions of 4 points, and the student has failed the first:

>>> from autograder.model import Part, Person, Status, Verdict
>>> first = QuestionResult("q1", "hw", "q1", (Part("test_q1", "Adds", 4, 0, Verdict.FAILED),))
>>> second = QuestionResult("q2", "hw", "q2", (Part("test_q2", "Sorts", 4, 4, Verdict.PASSED),))
>>> standing = Standing(Person("ada"), Status.GRADED, 8.0, (first, second))
>>> for credits in ({"q1": Credit.DROPPED}, {"q1": Credit.EVERYONE}, {"q2": Credit.BONUS}):
...     counted = with_credits(standing, credits)
...     print(counted.score, counted.max_score)
4.0 4.0
8.0 8.0
4.0 4.0
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder.model import Credit, QuestionResult, Standing
from autograder.notes import Note


def with_credits(standing: Standing, credits: Mapping[str, Credit]) -> Standing:
    """Return the standing with each question's credit, by its key, and the maximum that then remains."""
    if not credits:
        return standing
    questions = tuple(replace(question, credit=credits.get(question.key)) for question in standing.questions)
    points = {question.key: question.points for question in questions}
    return replace(
        standing, questions=questions, max_score=counted_maximum(standing.max_score, points, credits)
    )


def counted_maximum(max_score: float, points: Mapping[str, float], credits: Mapping[str, Credit]) -> float:
    """Take the `points` of dropped and bonus questions out of an assignment's maximum."""
    outside = [points.get(key, 0.0) for key, credit in credits.items() if credit is not Credit.EVERYONE]
    return round(max_score - sum(outside), 6)


def without_needless_reviews(notes: Iterable[Note], questions: Iterable[QuestionResult]) -> list[Note]:
    """Let no note ask for a person if it is about a question whose answer can no longer change the score."""
    settled: set[str] = set()
    counting: set[str] = set()
    for question in questions:
        subjects = counting if question.answer_counts else settled
        subjects.update(question.subjects)
    needless = settled - counting  # two notebooks can have the same id
    return [replace(note, needs_person=False) if note.subject in needless else note for note in notes]
