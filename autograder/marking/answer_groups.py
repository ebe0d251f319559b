"""One question's answers, with identical ones in one pile: who gets which next, and saving a mark."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, cached_property, partial

from autograder.errors import Conflict
from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.marking.decisions import clean_comment, last_marker, require_range, require_same_points
from autograder.marking.questions import HandQuestion, Reading, reading_of
from autograder.marking.rubrics import award_for, put_award, starting_mark
from autograder.model import RubricItem
from autograder.store.hand_marks import set_mark
from autograder.store.records import AnswerLock, AuditEntry, Mark, StudentState

HOLD_SECONDS = 300  # an open page renews it each minute


@dataclass(frozen=True)
class Given:
    """What a marker gave. Without a `score`, the items decide it."""

    score: float | None = None
    items: tuple[RubricItem, ...] = ()
    comment: str = ""


@dataclass(frozen=True)
class AnswerGroup:
    students: list[str]  # whose answers are identical, and marked alike so far
    reading: Reading
    given: Given
    version: str  # of the answer and its mark, to tell a stale save
    by: str  # who marked it last, as far as the log knows


@cache
def alias_of(assignment: str, student: str) -> str:
    """It stands for a student where names are hidden. It starts with a letter, for spreadsheets."""
    return f"s{digest(assignment, student)[:10]}"


class AnswerGroups:
    """`identities` remembers each student's `Reading.identity`. It is checked before anything rests on it."""

    def __init__(self, students: ClassList, question: HandQuestion, identities: dict[str, str]) -> None:
        self._students, self.question, self._identities = students, question, identities
        self._book = students.book

    @cached_property
    def marks(self) -> dict[str, Mark]:
        """Of those whose work counts, in an order that tells nothing of their names."""
        students, marks = self._students, self._book.marks_of(self.question.cell)
        excused = {
            one for one in (*students.rulings, *students.enrolment.excused) if students.ruling(one).excused
        }
        groups = students.enrolment.groups
        left_out = excused - students.enrolment.group_of.keys()
        left_out |= {one for group in groups if excused >= {*group.members} for one in group.everyone}
        counted = filter(students.can_grade, marks.keys() - left_out)
        return {one: marks[one] for one in sorted(counted, key=partial(alias_of, students.assignment))}

    @cached_property
    def comments(self) -> dict[str, str]:
        return self._book.comments_on(self.question.cell)

    @property
    def unmarked(self) -> list[str]:
        return [one for one, mark in self.marks.items() if mark.manual is None and mark.auto is None]

    def reusable_comments(self) -> list[str]:
        """Each paragraph that has been written, commonest first."""
        written = Counter(part.strip() for text in self.comments.values() for part in text.split("\n\n"))
        return [text for text, _ in written.most_common() if text]

    def rubric(self) -> list[RubricItem]:
        return self._book.teamwork().rubric(self.question.key, self.question.scheme.items)

    def start(self) -> float:
        return starting_mark(self.question, self.rubric())

    def is_sum(self, given: Given) -> bool:
        """Whether its items alone come to its score."""
        return bool(given.items) and award_for(self.question, given.items, self.start()).score == given.score

    def grouped(self) -> list[list[str]]:
        groups = defaultdict(list)
        for student, mark in self.marks.items():
            groups[self._identity(student), mark.manual, self.comments.get(student, "")].append(student)
        return list(groups.values())

    def _identity(self, student: str) -> str:
        return self._identities.get(student) or self._read(student).identity

    def _read(self, student: str) -> Reading:
        reading = reading_of(self.question, self._students.work(student))
        # Work that cannot be shown is like no other.
        self._identities[student] = reading.identity if reading.answer or reading.leaned_on else student
        return reading

    def pile(self, student: str) -> AnswerGroup:
        state = self._students.fetch(student)
        if self.question.cell not in state.marks or not self._students.is_current(student):
            raise Conflict(
                f"This work, or the question, has changed since grading. {self._students.run_grade}"
            )
        require_same_points(self._students, state, self.question.cell)
        reading, given = self._read(student), self._given(state)
        identity = self._identities[student]
        alike = (one for one in self.marks if self._identity(one) == identity and one != student)
        marked = given.score, given.comment
        others = [one for one in alike if (self.marks[one].manual, self.comments.get(one, "")) == marked]
        # Some may have been graded anew. A save checks them all, which is too slow for a page.
        others[:10] = [one for one in others[:10] if self._read(one).identity == identity]
        by = last_marker(self._students, student, self.question.key)
        return AnswerGroup([student, *others], reading, given, self._version(student, state), by)

    def _given(self, state: StudentState) -> Given:
        cell, award = self.question.cell, state.award(self.question.cell)
        return Given(state.marks[cell].manual, award.items if award else (), state.comments.get(cell, ""))

    def _version(self, student: str, state: StudentState) -> str:
        """A change to an item's points is no reason to refuse a save."""
        given, award = self._given(state), state.award(self.question.cell)
        mark = ([item.id for item in award.items], award.offset) if award else given.score
        return f"{digest(self._identities[student])[:8]}.{digest(mark, given.comment)[:8]}"

    def given_to_twin(self, student: str) -> Given | None:
        """What an identical answer already has, for one that came later."""
        for one, mark in self.marks.items():
            if mark.manual is not None and self._identity(one) == self._identities[student]:
                return self._given(self._students.fetch(one))
        return None

    def next_unmarked(self, by: str, after: str = "") -> str | None:
        """The first one beyond that student's pile which nobody else has open. It is then held for `by`."""
        groups = self.grouped()
        at = next((number + 1 for number, group in enumerate(groups) if after in group), 0)
        waiting = set(self.unmarked)
        with self._book.writing():
            for student in (one for group in groups[at:] + groups[:at] for one in group if one in waiting):
                mark = self._students.fetch(student).marks.get(self.question.cell)
                if mark and mark.manual is None and self._students.is_current(student):
                    self._read(student)
                    if not self.hold(student, by):
                        return student
        return None

    def holders(self) -> list[str]:
        """The markers who have an unmarked answer open."""
        waiting = set(map(self._identity, self.unmarked))
        return [hold.by for hold in self._holds() if hold.answer in waiting]

    def _holds(self) -> list[AnswerLock]:
        holds = self._book.teamwork().holds
        return [hold for hold in holds if hold.question == self.question.key and hold.until > time.time()]

    def hold(self, student: str, by: str) -> str:
        """Keep this answer for `by`, in place of their last. Returns who has it instead, if anyone."""
        wanted = AnswerLock(by, self.question.key, self._identity(student), time.time() + HOLD_SECONDS)
        with self._book.writing():
            for hold in self._holds():
                if hold.answer == wanted.answer and (hold.by != by or hold.until > wanted.until - 30):
                    return "" if hold.by == by else hold.by
            teamwork = self._book.teamwork()
            kept = [h for h in teamwork.holds if (h.by, h.question) != (by, wanted.question)]
            self._book.write_teamwork(replace(teamwork, holds=[*kept, wanted]))
        return ""

    def save(
        self, student: str, version: str, ids: Collection[str], score: float | None, comment: str, by: str,
        alone: bool = False, out_of: float | None = None,
    ) -> list[str]:  # fmt: skip
        """Mark the pile, and return who is in it. With neither items nor a score, the mark is taken back.

        `out_of` is the maximum that the marker saw.
        """
        question, comment = self.question, clean_comment(comment)
        if out_of is not None and round(out_of, 6) != round(question.points, 6):
            raise Conflict(f"It was marked out of {out_of:g}, and is now worth {question.points:g}.")
        require_range(question.key, score, question.points)
        with self._book.writing():
            teamwork = self._book.teamwork()
            rubric = teamwork.rubric(question.key, question.scheme.items)
            if len(items := tuple(item for item in rubric if item.id in ids)) < len(set(ids)):
                raise Conflict("One of these rubric items has been removed meanwhile.")
            award = award_for(question, items, starting_mark(question, rubric))
            if score is not None and score != award.score:
                award = award_for(question, items, round(score - sum(item.points for item in items), 6))
            wanted = Given(award.score if items else score, items, comment)
            if (pile := self.pile(student)).version.partition(".")[0] != version.partition(".")[0]:
                raise Conflict("The answer, or what it leans on, has changed since. It needs a new look.")
            if pile.given == wanted and not self._students.states[student].is_unsettled(question.cell):
                return []  # as when a reply was lost, and it is sent again
            if pile.version != version:
                raise Conflict(_instead(pile), pile.version)
            if items and teamwork.rubrics.get(question.key) != rubric:
                teamwork.keep_rubric(question.key, question.scheme.items, rubric)
                self._book.write_teamwork(teamwork)
            members = [student] if alone else [one for one in pile.students if self._is_in(pile, one)]
            for member in members:
                with self._students.editing(member) as state:
                    self._give(member, state, wanted, award.offset, by)
        for member in members:
            self.marks[member] = self._students.states[member].marks[question.cell]
            self.comments[member] = comment
        return members

    def _is_in(self, pile: AnswerGroup, student: str) -> bool:
        state = self._students.fetch(student)
        self._read(student)
        return self._students.is_current(student) and self._version(student, state) == pile.version

    def _give(self, student: str, state: StudentState, given: Given, offset: float, by: str) -> None:
        cell, before = self.question.cell, self._given(state)
        set_mark(state, cell, given.score)
        state.comments[cell] = given.comment
        put_award(state, award_for(self.question, given.items, offset, state.grading.answer_to(cell)))
        change = f"from {_in_words(before)} to {_in_words(given)}"
        change += f"; the comment was {before.comment!r}" if before.comment not in given.comment else ""
        self._book.log(
            AuditEntry(datetime.now(UTC), by, "mark", student, self.question.key, change, given.comment)
        )


def _instead(pile: AnswerGroup) -> str:
    comment = f', with the comment "{pile.given.comment}"' if pile.given.comment else ""
    return f"{pile.by or 'Someone'} has meanwhile given this answer {_in_words(pile.given)}{comment}."


def _in_words(given: Given) -> str:
    items = f" ({'; '.join(item.text for item in given.items)})" if given.items else ""
    return "no mark" if given.score is None else f"{given.score:g}{items}"
