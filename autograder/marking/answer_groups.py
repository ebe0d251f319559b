"""Marking one question for the whole class, with identical answers marked together.

An answer group is the students whose answers are identical, context and all, and who have the same mark and
comment so far. One save marks them all. A marker's round on a question goes like this:

    student = groups.next_unmarked("ana")  # whose answer is now locked for Ana
    group = groups.group_of(student)  # what the page shows, with its version
    groups.save(student, group.version, item_ids, None, "Good.", "ana")  # returns who was marked

`locks` keeps two markers from being sent to the same answer, and `versions` one from overwriting the other.

Reading every student's answer for each page would be slow, so their identities are remembered between
requests. A regrade can make those stale. So a page reads a few of the group again, and a save reads them all.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from autograder.errors import Conflict
from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.marking.history import marker_of
from autograder.marking.locks import AnswerLocks
from autograder.marking.questions import AnswerView, ManualQuestion, answer_view
from autograder.marking.rubrics import selection_of, starting_mark
from autograder.marking.validation import clean_comment, require_range, require_same_points, work_has_changed
from autograder.marking.versions import AnswerVersion, answer_version, require_version
from autograder.model import Credit, RubricItem
from autograder.store.hand_marks import current_selection, put_selection, set_comment, set_mark
from autograder.store.log import AuditEntry, audit_entry, revision_between
from autograder.store.reasons import Reasons, reasons_for
from autograder.store.records import Mark, RubricSelection, StudentState

_MAX_REREAD_FOR_PAGE = 10


@dataclass(frozen=True)
class Assessment:
    """What a marker gave to an answer. Its score is None while it has no mark."""

    score: float | None = None
    items: tuple[RubricItem, ...] = ()
    comment: str = ""


@dataclass(frozen=True)
class AnswerGroup:
    """Identical answers that are marked alike so far."""

    students: list[str]  # the one who was asked for comes first
    view: AnswerView
    assessment: Assessment
    version: str  # an `AnswerVersion`, as text
    by: str  # who gave it that, if the log knows


class AnswerDigests(NamedTuple):
    """The `identity` and the `words` of an `AnswerView`."""

    identity: str
    words: str


@cache
def alias_of(assignment: str, student: str) -> str:
    """What stands for a student where names are hidden. It starts with a letter, for spreadsheets."""
    return f"s{digest(assignment, student)[:10]}"


class AnswerGroups:
    """The class's answers to one question, for the length of one request.

    `digests` has those of each student's answer, as far as they are known. This fills it in, and the caller
    keeps it for the next request.
    """

    def __init__(
        self, class_list: ClassList, question: ManualQuestion, digests: dict[str, AnswerDigests]
    ) -> None:
        self.question = question
        self._class_list = class_list
        self._book = class_list.book
        self._digests = digests
        self._locks = AnswerLocks(self._book, question.key)

    # The whole class.

    @cached_property
    def marks(self) -> dict[str, Mark]:
        """The marks of those whose work counts, in an order that tells nothing of their names."""
        marks = self._book.marks_of(self.question.cell)
        counted = filter(self._class_list.can_grade, marks.keys() - self._excused_submitters())
        in_order = sorted(counted, key=lambda student: alias_of(self._class_list.assignment, student))
        return {student: marks[student] for student in in_order}

    def _excused_submitters(self) -> set[str]:
        """Those whose work needs no mark. A group's does, unless all its members are excused."""
        class_list = self._class_list
        class_record = class_list.class_record
        candidates = (*class_list.overrides, *class_record.excused)
        excused = {student for student in candidates if class_list.override(student).excused}
        submitters = excused - class_record.group_of.keys()
        for group in class_record.groups:
            if excused.issuperset(group.members):
                submitters.update(group.everyone)
        return submitters

    @cached_property
    def comments(self) -> dict[str, str]:
        return self._book.comments_on(self.question.cell)

    @property
    def needs_marks(self) -> bool:
        """Whether its marks count. They do not while it is dropped, or everyone gets full marks for it."""
        credits = self._class_list.course.settings.of(self._class_list.assignment).credits
        return credits.get(self.question.key) not in (Credit.DROPPED, Credit.EVERYONE)

    @property
    def unmarked(self) -> list[str]:
        """The students who wait for a mark. A blank answer does not, since it scores an automatic 0."""
        if not self.needs_marks:
            return []
        return [student for student, mark in self.marks.items() if mark.manual is None and mark.auto is None]

    def grouped(self) -> list[list[str]]:
        """The students of each answer group, by the identities that are remembered."""
        groups = defaultdict(list)
        for student, mark in self.marks.items():
            groups[self._identity(student), mark.manual, self.comments.get(student, "")].append(student)
        return list(groups.values())

    def reusable_comments(self) -> list[str]:
        """Each paragraph of the comments that have been written, commonest first."""
        paragraphs = Counter[str]()
        for comment in self.comments.values():
            paragraphs.update(paragraph.strip() for paragraph in comment.split("\n\n"))
        return [paragraph for paragraph, _ in paragraphs.most_common() if paragraph]

    def rubric(self) -> list[RubricItem]:
        return self._book.rubrics_and_locks().rubric(self.question.key, self.question.scheme.items)

    def starting_mark(self) -> float:
        """The mark that the rubric's items are added to."""
        return starting_mark(self.question, self.rubric())

    def is_sum_of_items(self, assessment: Assessment) -> bool:
        """Whether its items alone come to its score, so that the marker typed no number."""
        if not assessment.items:
            return False
        return selection_of(self.question, assessment.items, self.starting_mark()).score == assessment.score

    # One answer group.

    def group_of(self, student: str) -> AnswerGroup:
        """The student's answer group as it is now. Raises Conflict if the work must be graded again first."""
        state = self._class_list.fetch(student)
        if self.question.cell not in state.marks or not self._class_list.is_current(student):
            raise work_has_changed(self._class_list)
        require_same_points(self._class_list, state, self.question.cell)
        view = self._read_answer(student)
        assessment = self._assessment_in(state)
        others = self._others_like(student, assessment)
        by = marker_of(self._class_list, student, state, [self.question.cell])
        return AnswerGroup([student, *others], view, assessment, self._version(student, state), by)

    def reasons(self, student: str, item_ids: Collection[str], score: float | None) -> Reasons | None:
        """What the student would read if these items and this score were saved. None if they make no mark."""
        if score is None and not item_ids:
            return None
        require_range(self.question.key, score, self.question.points)
        rubric = self.rubric()
        return self._reasons_for(student, _chosen_items(self.question, rubric, item_ids, score), rubric)

    def reasons_as_saved(self, student: str) -> Reasons | None:
        """What the student reads of the mark that `group_of` found. None unless it was given here."""
        state = self._class_list.states[student]
        selection = current_selection(state, self.question.cell)
        if not selection:
            return None
        in_use = self._book.rubrics_and_locks().rubrics.get(self.question.key, [])
        return self._reasons_for(student, selection, [] if state.is_unsettled(self.question.cell) else in_use)

    def _reasons_for(self, student: str, selection: RubricSelection, rubric: list[RubricItem]) -> Reasons:
        is_blank = student in self.marks and self.marks[student].auto is not None
        return reasons_for(rubric, selection, self.question.points, is_blank)

    def _others_like(self, student: str, assessment: Assessment) -> list[str]:
        """The other students with the same answer, mark and comment."""
        identity = self._identity(student)
        others = []
        for other, mark in self.marks.items():
            if self._identity(other) != identity or other == student:
                continue
            if mark.manual == assessment.score and self.comments.get(other, "") == assessment.comment:
                others.append(other)
        # Some may have been graded anew. A save checks them all, which is too slow for a page.
        first_few, rest = others[:_MAX_REREAD_FOR_PAGE], others[_MAX_REREAD_FOR_PAGE:]
        return [other for other in first_few if self._read_answer(other).identity == identity] + rest

    def assessment_of_identical(self, student: str) -> Assessment | None:
        """What an identical answer already has, as a suggestion for one that came later."""
        for other, mark in self.marks.items():
            if mark.manual is not None and self._identity(other) == self._identity(student):
                return self._assessment_in(self._class_list.fetch(other))
        return None

    def marks_of_same_words(self, student: str) -> dict[float, str]:
        """The marks that this answer has got in other contexts, each with a student who has it."""
        own = self._digests_of(student)
        found: dict[float, str] = {}
        for other, mark in self.marks.items():
            theirs = self._digests_of(other)
            if mark.manual is not None and theirs.words == own.words and theirs.identity != own.identity:
                found.setdefault(mark.manual, other)
        return found

    def _identity(self, student: str) -> str:
        return self._digests_of(student).identity

    def _digests_of(self, student: str) -> AnswerDigests:
        if student not in self._digests:
            self._read_answer(student)
        return self._digests[student]

    def _read_answer(self, student: str) -> AnswerView:
        """Read the student's answer from the gradebook, and remember its digests."""
        view = answer_view(self.question, self._class_list.work(student))
        # Work that cannot be shown is like no other.
        identity = view.identity if view.answer or view.context else student
        self._digests[student] = AnswerDigests(identity, view.words if view.answer else student)
        return view

    def _assessment_in(self, state: StudentState) -> Assessment:
        cell = self.question.cell
        selection = current_selection(state, cell)
        items = selection.items if selection else ()
        return Assessment(state.marks[cell].manual, items, state.comments.get(cell, ""))

    def _version(self, student: str, state: StudentState) -> str:
        return str(answer_version(self._identity(student), state, self.question.cell))

    # Who marks what.

    def next_unmarked(self, by: str, after: str = "") -> str | None:
        """Lock the next unmarked answer that nobody else has open for `by`, and return its student.

        The search starts beyond the group of the student `after`, and wraps round.
        """
        candidates = list(self._unmarked_after(after))
        with self._book.writing():
            for student in candidates:
                mark = self._class_list.fetch(student).marks.get(self.question.cell)
                if mark and mark.manual is None and self._class_list.is_current(student):
                    self._read_answer(student)  # so that the lock is on today's answer
                    other_owner = self.lock(student, by)
                    if not other_owner:
                        return student
        return None

    def _unmarked_after(self, after: str) -> Iterator[str]:
        groups = self.grouped()
        start = next((index + 1 for index, group in enumerate(groups) if after in group), 0)
        unmarked = set(self.unmarked)
        for group in groups[start:] + groups[:start]:
            yield from (student for student in group if student in unmarked)

    def lock(self, student: str, by: str) -> str:
        """Lock this answer for `by`. Returns who has it instead, if anyone."""
        return self._locks.take(self._identity(student), by)

    def unlock(self, student: str, by: str) -> None:
        """End the lock that `by` has on this answer, as they move on from it."""
        self._locks.release(self._identity(student), by)

    def lock_owners(self) -> list[str]:
        """The markers who have an unmarked answer open."""
        return self._locks.owners({self._identity(student) for student in self.unmarked})

    # Saving.

    def save(
        self,
        student: str,
        version: str,
        item_ids: Collection[str],
        score: float | None,
        comment: str,
        by: str,
        alone: bool = False,
        out_of: float | None = None,
    ) -> list[str]:
        """Mark the student's answer group, or the student `alone`, and return who was marked.

        Without a `score`, the items decide it. With neither, the mark is taken back. `version` and `out_of`
        are the version and the maximum that the marker saw. Raises Conflict if they no longer hold.
        """
        question = self.question
        comment = clean_comment(comment)
        if out_of is not None and round(out_of, 6) != round(question.points, 6):
            raise Conflict(f"It was marked out of {out_of:g}, and is now worth {question.points:g}.")
        require_range(question.key, score, question.points)

        with self._book.writing():
            shared = self._book.rubrics_and_locks()
            rubric = shared.rubric(question.key, question.scheme.items)
            selection = _chosen_items(question, rubric, item_ids, score)
            wanted = Assessment(selection.score if selection.items else score, selection.items, comment)
            group = self.group_of(student)
            require_version(
                AnswerVersion.parse(version).answer,
                AnswerVersion.parse(group.version).answer,
                "The answer, or what it leans on, has changed since. It needs a new look.",
            )
            is_unsettled = self._class_list.states[student].is_unsettled(question.cell)
            if group.assessment == wanted and not is_unsettled:
                return []  # as when a reply was lost, and it is sent again
            require_version(version, group.version, _given_meanwhile(group), overwrite_with=group.version)

            # A mark of 0 uses the rubric too: it has missed every item.
            if rubric and (selection.items or score == 0):
                shared.keep_rubric(question.key, question.scheme.items, rubric)
                self._book.write_rubrics_and_locks(shared)
            self.unlock(student, by)
            members = [student] if alone else self._confirmed_members(group)
            entry = audit_entry(by, "mark", subject=question.key, why=comment)
            for member in members:
                self._give(member, wanted, selection.offset, entry)

        for member in members:
            self.marks[member] = self._class_list.states[member].marks[question.cell]
            self.comments[member] = comment
        return members

    def _confirmed_members(self, group: AnswerGroup) -> list[str]:
        """Those of the group whose answer and mark, when read again, are still the group's."""
        members = []
        for student in group.students:
            state = self._class_list.fetch(student)
            self._read_answer(student)
            if self._class_list.is_current(student) and self._version(student, state) == group.version:
                members.append(student)
        return members

    def _give(self, student: str, assessment: Assessment, offset: float, entry: AuditEntry) -> None:
        """Save one student's mark, rubric items and comment, and log that as part of the act of `entry`."""
        question = self.question
        with self._class_list.editing(student) as state:
            before = state.copy()
            set_mark(state, question.cell, assessment.score)
            answer = state.grading.answer_to(question.cell)
            selection = selection_of(question, assessment.items, offset, answer)
            put_selection(state, question.cell, None if assessment.score is None else selection)

            change = f"from {_in_words(self._assessment_in(before))} to {_in_words(assessment)}"
            change += set_comment(state, question.cell, assessment.comment, append=False)
            revision = revision_between(before, state)
            self._book.log(replace(entry, student=student, change=change, revision=revision))


def _chosen_items(
    question: ManualQuestion, rubric: list[RubricItem], item_ids: Collection[str], score: float | None
) -> RubricSelection:
    """The items with these ids. If a `score` was typed too, the offset makes them come to that."""
    items = [item for item in rubric if item.id in item_ids]
    if len(items) < len(set(item_ids)):
        raise Conflict("One of these rubric items has been removed meanwhile.")
    selection = selection_of(question, items, starting_mark(question, rubric))
    if score is None or score == selection.score:
        return selection
    offset = round(score - sum(item.points for item in items), 6)
    return selection_of(question, items, offset)


def _given_meanwhile(group: AnswerGroup) -> str:
    assessment = group.assessment
    comment = f', with the comment "{assessment.comment}"' if assessment.comment else ""
    who = group.by or "Someone, perhaps in formgrader,"
    return f"{who} has meanwhile given this answer {_in_words(assessment)}{comment}."


def _in_words(assessment: Assessment) -> str:
    if assessment.score is None:
        return "no mark"
    if not assessment.items:
        return f"{assessment.score:g}"
    return f"{assessment.score:g} ({'; '.join(item.text for item in assessment.items)})"
