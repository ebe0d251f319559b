"""How far the grading and marking of one assignment have come."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.marking.answer_groups import AnswerGroups
from autograder.model import Standing, Status


class QuestionProgress(NamedTuple):
    """How many answers to one question wait for a mark by hand, of how many."""

    key: str
    unmarked: int
    total: int
    needs_marks: bool  # false while it is dropped, or everyone gets full marks


@dataclass(frozen=True)
class Progress:
    """What is done, and what is left. Students go by their ids."""

    standings: list[Standing]
    questions: list[QuestionProgress]
    handed_in: int  # pieces of work
    reviews: int  # pieces of work that need a person
    has_similarity_page: bool
    graded_from: str  # a digest of the tests, and of the files that were graded

    @property
    def unmarked(self) -> int:
        return sum(question.unmarked for question in self.questions)

    @property
    def scored(self) -> int:
        return sum(standing.score is not None for standing in self.standings)

    @property
    def ungraded(self) -> int:
        """How many students' work must be graded, or graded again."""
        return sum(standing.status is Status.UNGRADED or standing.outdated for standing in self.standings)

    @property
    def unreadable(self) -> list[str]:
        """Those whose work cannot be read and has no score, whether or not their review is resolved."""
        return [one.student for one in self.standings if one.status is Status.UNREADABLE and one.lacks_score]

    @property
    def missing(self) -> list[str]:
        return [standing.student for standing in self.standings if standing.status is Status.MISSING]

    @property
    def unfinished(self) -> list[Standing]:
        """Those who handed in, and whose score is lacking or may still change."""
        return [standing for standing in self.standings if standing.unfinished or standing.lacks_score]

    @property
    def grades_version(self) -> str:
        """A digest that changes with any score or excusal."""
        return digest(
            [(one.student, one.score, one.max_score, one.status is Status.EXCUSED) for one in self.standings]
        )

    @property
    def feedback_version(self) -> str:
        """A digest that changes with anything that a student would read."""
        return digest(self.standings, self.graded_from)


def progress_of(class_list: ClassList, questions: Iterable[AnswerGroups]) -> Progress:
    """Work it out from a class list that has everyone's rows."""
    standings = class_list.standings()
    question_rows = []
    for groups in questions:
        if groups.unmarked:
            groups.grouped()  # reads all answers now, so that the first comes as quickly as the rest
        row = QuestionProgress(
            groups.question.key, len(groups.unmarked), len(groups.marks), groups.needs_marks
        )
        question_rows.append(row)
    in_review = {class_list.submitter(standing.student) for standing in standings if standing.needs_person}
    gradings = (class_list.states[student].grading for student in sorted(class_list.submitters))
    files_and_setups = [(grading.files, grading.setup) for grading in gradings]
    return Progress(
        standings,
        question_rows,
        handed_in=sum(student == class_list.submitter(student) for student in class_list.submitters),
        reviews=len(in_review),
        has_similarity_page=class_list.course.similarity_page(class_list.assignment).exists(),
        graded_from=digest(class_list.tests, files_and_setups),
    )
