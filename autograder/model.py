"""The data that passes between the stages: plan, submission, result and standing."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from autograder.notes import Note
from autograder.sandbox.limits import Limits

Output = dict[str, Any]  # one entry of a code cell's `outputs`, in the notebook format
# What a test needed of the reference's process in a trial, by kind. Students' code is allowed no more.
Needs = dict[str, tuple[str, ...]]
NO_ANSWER = "No answer was found for this question."
_POINTS_IN_TITLE = re.compile(r"\s*\([^()]*\bpoints?\b[^()]*\)\.?$")


class Role(StrEnum):
    GIVEN = "given"  # prose and setup code
    ANSWER = "answer"
    TEST = "test"
    TASK = "task"
    OWN = "own"  # a cell that the student added


class Status(StrEnum):
    GRADED = "graded"
    REVIEW = "review"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    UNGRADED = "ungraded"  # handed in, or changed, since `grade` last ran
    EXCUSED = "excused"


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    BLANK = "blank"
    MANUAL = "manual"


_FAILURES = (Verdict.TIMEOUT, Verdict.ERROR, Verdict.FAILED)  # worst first

# The plan: what the source notebooks ask for.


@dataclass(frozen=True)
class PlanCell:
    role: Role
    cell_type: str
    source: str  # with solutions and hidden tests: for staff only
    released: str
    cell_id: str | None = None
    grade_id: str | None = None
    points: float | None = None  # None unless the cell has a score box
    locked: bool = False
    question: str | None = None  # the key of the question that an answer, test or task belongs to
    metadata: dict[str, Any] = field(default_factory=dict)  # as released
    attachments: dict[str, Any] = field(default_factory=dict)
    needs: Needs = field(default_factory=dict)
    in_process_reason: str = ""  # why this test runs in a process with the student's code, if it does
    is_skipped: bool = False  # a setup cell that the source tags as not to be run
    is_withheld: bool = False  # a wholly hidden test, which the hand-out leaves out

    def filled_in(self, answers: Mapping[str, str]) -> str:
        """Its text in a hand-out with these answers, by question key."""
        return answers.get(str(self.question), self.released) if self.role is Role.ANSWER else self.released

    @property
    def title(self) -> str:
        """What feedback calls this score box: a test's first line, if a comment, less any "(2 points)"."""
        if self.role is not Role.TEST:
            return "Marked by hand"
        first_line = self.released.strip().partition("\n")[0]
        comment = first_line.lstrip("# ") if first_line.startswith("#") else ""
        return _POINTS_IN_TITLE.sub("", comment) or str(self.grade_id)


@dataclass(frozen=True)
class Question:
    """An answer cell with the test cells that follow it, or a task."""

    key: str
    grade_id: str
    names: tuple[str, ...] = ()  # what the reference answer defines, its own helpers included
    tested_names: tuple[str, ...] = ()  # those of `names` that a test mentions
    review_if_uses: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlanNotebook:
    name: str  # the file name without .ipynb
    cells: tuple[PlanCell, ...]
    questions: tuple[Question, ...]
    metadata: dict[str, Any] = field(default_factory=dict)

    def needed(self, kind: str) -> set[str]:
        """By any of its tests."""
        return {key for cell in self.cells for key in cell.needs.get(kind, ())}

    def is_by_student(self, cell: "Cell") -> bool:
        return cell.plan_index is None or cell.source != self.cells[cell.plan_index].released


@dataclass(frozen=True)
class Policies:
    """The rules that a course is held to. The defaults are those of a course with a course.toml."""

    expects_complete_reference: bool = True  # the source's own answers must pass every test
    checks_tests: bool = True  # `check` holds test cells to our rules, and wants a wrong answer for each
    checks_leaked_numbers: bool = True  # prose, helpers and hints must not state a final answer
    refuses_faulty_release: bool = True  # without it, `release` only warns of a fault in the source
    confines_checker: bool = False  # tests are kept from the course folder, as students' code is


# A course without a course.toml never asked for our rules. Its tests were written to share the student's
# process, so they may run what a student gives them, such as SQL.
STOCK_NBGRADER_POLICIES = Policies(
    expects_complete_reference=False,
    checks_tests=False,
    checks_leaked_numbers=False,
    refuses_faulty_release=False,
    confines_checker=True,
)


@dataclass(frozen=True)
class Plan:
    assignment: str
    notebooks: tuple[PlanNotebook, ...]
    files: dict[str, bytes]  # the hand-out's other files, by relative POSIX path
    limits: Limits = Limits()
    separate: bool | Literal["auto"] = "auto"  # whether tests run apart from the student's code
    policies: Policies = Policies()
    staff_files: dict[str, bytes] = field(default_factory=dict)  # which only tests see
    editable: tuple[str, ...] = ()  # those of `files` of which a student's own version counts
    ignored: tuple[str, ...] = ()  # patterns of the names of submitted files and folders that do not count
    carry_forward: bool = False  # whether a wrong function is replaced for the later questions that use it

    @property
    def cells(self) -> list[PlanCell]:
        return [cell for notebook in self.notebooks for cell in notebook.cells]

    def without_files(self) -> "Plan":
        return replace(self, files={}, staff_files={})

    def with_tests(self, changed: Callable[["PlanNotebook", PlanCell], PlanCell]) -> "Plan":
        def cells(notebook: PlanNotebook) -> tuple[PlanCell, ...]:
            return tuple(changed(notebook, c) if c.role is Role.TEST else c for c in notebook.cells)

        return replace(self, notebooks=tuple(replace(nb, cells=cells(nb)) for nb in self.notebooks))

    @property
    def reference_answers(self) -> dict[str, str]:
        """By question key."""
        return {str(cell.question): cell.source for cell in self.cells if cell.role is Role.ANSWER}

    @property
    def max_score(self) -> float:
        return round(sum(cell.points or 0.0 for cell in self.cells), 6)


# A submission, aligned to the plan.


@dataclass(frozen=True)
class Cell:
    """One cell to show and, if it is code, to run. Given and test cells hold their released text."""

    role: Role
    cell_type: str
    source: str
    plan_index: int | None = None  # None for a cell of the student's own
    blank: bool = False  # an unanswered answer cell, whose `source` is the stub
    runs: str | None = None  # code to run instead of `source`
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def to_run(self) -> str:
        return self.source if self.runs is None else self.runs


@dataclass(frozen=True)
class Submission:
    """For each notebook of the plan, each of its cells once and in order, with the student's own between."""

    notebooks: dict[str, tuple[Cell, ...]]
    files: dict[str, bytes] = field(default_factory=dict)  # other files handed in, by relative POSIX path
    notes: tuple[Note, ...] = ()
    other_alignment: "Submission | None" = None  # as sensible as this one, with notes of its own
    # Whether the two differ only in where tests run that the hand-out never showed.
    only_moves_withheld_tests: bool = False
    notes_if_points_lost: tuple[Note, ...] = ()  # doubts that matter only where a test fails an answer

    @property
    def cells(self) -> list[Cell]:
        return [cell for cells in self.notebooks.values() for cell in cells]


def code_in(cells: Iterable[Cell | PlanCell]) -> str:
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


@dataclass(frozen=True)
class Arrival:
    """When a submission was handed in."""

    when: datetime | None = None  # aware
    marked_late: bool = False  # the LMS said so
    notes: tuple[Note, ...] = ()  # files that were refused, or a time that cannot be read
    by: datetime | None = None  # it was here by then, for late work whose time is not known


@dataclass(frozen=True)
class Person:
    """A student as the LMS knows them. `id` is the name of their folder in submitted/."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True)
class HandedIn:
    """A student's folder in submitted/, as far as can be told without opening a notebook."""

    person: Person
    assignment: str
    arrival: Arrival
    files: str  # a digest of all that is in it
    work: str  # a digest of that, less what tells of its arrival
    error: str = ""  # why it cannot be read


# What grading found.


@dataclass(frozen=True)
class RubricItem:
    id: str
    text: str  # students read it
    points: float


@dataclass(frozen=True)
class Part:
    """One score box: a test, a written answer or a task."""

    grade_id: str
    title: str
    points: float
    score: float | None  # None until a person marks it
    verdict: Verdict
    message: str = ""
    cause: str = ""  # of an error or a timeout: the exception's type, or why the code was stopped
    overruled: float | None = None  # what a test gave, where staff gave another score
    extra_credit: float = 0.0  # `score` includes it
    rubric: tuple[RubricItem, ...] = ()  # the items behind a mark


@dataclass(frozen=True)
class QuestionResult:
    key: str
    notebook: str
    grade_id: str
    parts: tuple[Part, ...]
    blank: bool = False
    comment: str = ""  # given by hand

    @property
    def cell(self) -> tuple[str, str]:
        return self.notebook, self.grade_id

    @property
    def max_score(self) -> float:
        return round(sum((part.points for part in self.parts), 0.0), 6)

    @property
    def earned(self) -> float:
        """The points so far, counting nothing for what is not marked yet."""
        return round(sum((part.score or 0.0 for part in self.parts), 0.0), 6)

    @property
    def score(self) -> float | None:
        return None if any(part.score is None for part in self.parts) else self.earned

    @property
    def failed(self) -> list[Part]:
        return [part for part in self.parts if part.verdict in _FAILURES]

    @property
    def lost_points(self) -> bool:
        """To a test."""
        return any(part.points for part in self.failed)

    @property
    def verdict(self) -> Verdict:
        if self.blank and not self.earned:
            return Verdict.BLANK
        verdicts = {part.verdict for part in self.parts}
        if Verdict.MANUAL in verdicts:
            return Verdict.MANUAL
        if self.earned >= self.max_score > 0:
            return Verdict.PASSED
        return next((verdict for verdict in _FAILURES if verdict in verdicts), Verdict.PASSED)

    @property
    def message(self) -> str:
        if self.verdict is Verdict.BLANK:
            return NO_ANSWER
        return "\n".join(dict.fromkeys(part.message for part in self.parts if part.message))


def has_lost(questions: Iterable[QuestionResult]) -> bool:
    """Whether a test has failed an answer."""
    return any(question.failed and not question.blank for question in questions)


@dataclass(frozen=True)
class Result:
    max_score: float
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    protection: tuple[str, ...] = ()  # what the student process was really kept from
    unreadable: bool = False  # nothing could be graded, and a note says why

    @property
    def earned(self) -> float:
        return round(sum((question.earned for question in self.questions), 0.0), 6)

    def question(self, key: str) -> QuestionResult:
        return next(question for question in self.questions if question.key == key)


@dataclass(frozen=True)
class Standing:
    """A result as it counts today: with the marks given by hand and the late penalty."""

    person: Person
    status: Status
    max_score: float
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    protection: tuple[str, ...] = ()
    submitted_at: datetime | None = None
    late_penalty: float = 0.0
    outdated: bool = False  # the tests have changed since this was graded
    adjustment: float = 0.0  # by staff, for this student alone
    group: str = ""

    @property
    def student(self) -> str:
        return self.person.id

    @property
    def needs_person(self) -> bool:
        return any(note.is_open for note in self.notes)

    @property
    def raw_score(self) -> float | None:
        if self.status not in (Status.GRADED, Status.REVIEW):
            return None
        return round(sum((question.earned for question in self.questions), 0.0), 6)

    @property
    def score(self) -> float | None:
        raw = self.raw_score
        return None if raw is None else round(max(0.0, raw - self.late_penalty + self.adjustment), 6)

    @property
    def unfinished(self) -> str:
        """Why the score may still change, if it may."""
        causes = {
            "has answers that are not marked": self.unmarked,
            "has an open review": self.needs_person,
            "was scored by tests that have changed since": self.outdated,
        }
        return " and ".join(cause for cause, holds in causes.items() if holds)

    @property
    def unmarked(self) -> tuple[str, ...]:
        """The keys of the questions that still wait for a mark by hand."""
        waiting = () if self.status is Status.EXCUSED else self.questions
        return tuple(question.key for question in waiting if question.score is None)
