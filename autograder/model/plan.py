"""The plan: what an assignment's source notebooks ask for. It never comes from a submission."""

import functools
import pickle
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Literal

from autograder.model.profile import TestProfile
from autograder.sandbox.limits import Limits

_POINTS_IN_TITLE = re.compile(r"\s*\([^()]*\bpoints?\b[^()]*\)\.?$")


class Role(StrEnum):
    """What a cell is for."""

    GIVEN = "given"  # prose and setup code
    ANSWER = "answer"
    TEST = "test"
    TASK = "task"
    OWN = "own"  # a cell that the student added


@dataclass(frozen=True)
class TextLine:
    """A line of a text source. Its `str` is how a message names it."""

    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.number}"

    def plus(self, lines: int) -> "TextLine":
        """The line that is so many further down."""
        return replace(self, number=self.number + lines)

    def of_words(self, source: str, words: str) -> "TextLine":
        """The line with `words`, in a `source` that starts here. If it lacks them, this one."""
        before, found, _ = source.partition(words) if words else ("", "", "")
        return self.plus(before.count("\n") if found else 0)


@dataclass(frozen=True)
class PlanCell:
    """One cell of a source notebook."""

    role: Role
    cell_type: str
    source: str  # with solutions and hidden tests: for staff only
    released: str  # as the hand-out has it
    cell_id: str | None = None
    grade_id: str | None = None
    points: float | None = None  # None unless the cell has a score box
    locked: bool = False
    question: str | None = None  # the key of the question that an answer, test or task belongs to
    metadata: dict[str, Any] = field(default_factory=dict)  # as released
    attachments: dict[str, Any] = field(default_factory=dict)
    is_skipped: bool = False  # a setup cell that the source tags as not to be run
    is_withheld: bool = False  # a wholly hidden test, which the hand-out leaves out
    line: TextLine | None = field(default=None, compare=False)  # where `source` starts, if it is from a text

    # The trial fills in the rest.
    profile: TestProfile = TestProfile()  # of a test
    output_digest: str = ""  # of what a setup cell showed for the reference, if anything
    in_process_reason: str = ""  # why this test runs in a process with the student's code, if it does
    in_process_source: str | None = None  # what such a process gets of this test. None: its released text.
    in_process_files: tuple[str, ...] = ()  # the staff files which that source names

    def filled_in(self, answers: Mapping[str, str]) -> str:
        """The cell's text in a hand-out with these answers, by question key."""
        if self.role is Role.ANSWER:
            return answers.get(str(self.question), self.released)
        return self.released

    @property
    def is_marked_by_hand(self) -> bool:
        """Whether it is an answer with points of its own, or a task."""
        return self.role in (Role.ANSWER, Role.TASK) and self.points is not None

    @property
    def label(self) -> str:
        """What messages for staff call it: its grade id and, if it is from a text, its line."""
        return f"{self.grade_id} ({self.line})" if self.line else str(self.grade_id)

    @property
    def first_comment(self) -> str:
        """A test's first line, if that is a comment that students see."""
        first_line = self.released.strip().partition("\n")[0]
        return first_line.lstrip("# ") if self.role is Role.TEST and first_line.startswith("#") else ""

    @property
    def title(self) -> str:
        """What feedback calls this score box: a test's first line, if a comment, less any "(2 points)"."""
        if self.role is not Role.TEST:
            return "Marked by hand"
        return _POINTS_IN_TITLE.sub("", self.first_comment) or str(self.grade_id)


@dataclass(frozen=True)
class Question:
    """An answer cell with the test cells that follow it, or a task."""

    key: str  # what settings, commands and reports call it
    grade_id: str
    names: tuple[str, ...] = ()  # what the reference answer defines, its own helpers included
    tested_names: tuple[str, ...] = ()  # those of `names` that a test mentions
    review_if_uses: tuple[str, ...] = ()
    heading: str = ""  # its number and title in the hand-out, if it has any
    prompt: str = ""  # the Markdown in which the hand-out asks it
    attachments: dict[str, Any] = field(default_factory=dict)  # the pictures that were pasted into that

    @property
    def answer_names(self) -> tuple[str, ...]:
        """The names that an answer is known by: those that are tested, or else all of the reference's."""
        return self.tested_names or self.names


@dataclass(frozen=True)
class PlanNotebook:
    """One source notebook."""

    name: str  # the file name without .ipynb
    cells: tuple[PlanCell, ...]
    questions: tuple[Question, ...]
    metadata: dict[str, Any] = field(default_factory=dict)

    def place_of(self, index: int) -> str:
        """Tell staff where a cell is, as in "hw.py, line 12" or "hw.ipynb, cell 3 (spread)"."""
        cell = self.cells[index]
        if cell.line:
            return str(cell.line)
        return f"{self.name}.ipynb, cell {index + 1}" + (f" ({cell.grade_id})" if cell.grade_id else "")


@dataclass(frozen=True)
class Policies:
    """The rules that a course is held to. The defaults are those of a course with a course.toml."""

    expects_complete_reference: bool = True  # the source's own answers must pass every test
    checks_tests: bool = True  # `check` holds test cells to our rules, and wants a wrong answer for each
    checks_leaked_numbers: bool = True  # prose, helpers and hints must not state a final answer
    refuses_faulty_release: bool = True  # without it, `release` only warns of a fault in the source


# A course without a course.toml never asked for our rules.
STOCK_NBGRADER_POLICIES = Policies(
    expects_complete_reference=False,
    checks_tests=False,
    checks_leaked_numbers=False,
    refuses_faulty_release=False,
)


@dataclass(frozen=True)
class SharedData:
    """What can be read on the machine that grades, beyond Python and the hand-out. All paths are absolute.

    The trial finds the last three. A folder among those can be listed, which opens none of its files.
    """

    folders: tuple[str, ...] = ()  # the setting `shared_data`
    opened_by_setup: tuple[str, ...] = ()
    read_by_tests: tuple[str, ...] = ()  # which students' code cannot read
    used_in_folders: tuple[str, ...] = ()  # by the reference or the tests, so that scores rest on them


@dataclass(frozen=True)
class Plan:
    """All that is needed to grade one assignment."""

    assignment: str
    notebooks: tuple[PlanNotebook, ...]
    files: dict[str, bytes]  # the hand-out's other files, by relative POSIX path
    limits: Limits = Limits()
    separate: bool | Literal["auto"] = "auto"  # the setting `separate_tests`: whether tests are isolated
    policies: Policies = Policies()
    staff_files: dict[str, bytes] = field(default_factory=dict)  # which only tests see
    editable: tuple[str, ...] = ()  # those of `files` of which a student's own version counts
    ignored: tuple[str, ...] = ()  # patterns of the names of submitted files and folders that do not count
    carry_forward: bool = False  # whether a wrong answer is replaced for the later questions that use it
    shared: SharedData = SharedData()

    @property
    def cells(self) -> list[PlanCell]:
        """The cells of all the notebooks, in order."""
        return [cell for notebook in self.notebooks for cell in notebook.cells]

    @property
    def questions(self) -> list[Question]:
        """The questions of all the notebooks, in order."""
        return [question for notebook in self.notebooks for question in notebook.questions]

    @property
    def question_points(self) -> dict[str, float]:
        """What each question is worth, by key."""
        points = dict.fromkeys((question.key for question in self.questions), 0.0)
        for cell in self.cells:
            if cell.question and cell.points:
                points[cell.question] = round(points[cell.question] + cell.points, 6)
        return points

    @property
    def reference_answers(self) -> dict[str, str]:
        """The source's own answers, by question key."""
        return {str(cell.question): cell.source for cell in self.cells if cell.role is Role.ANSWER}

    @property
    def max_score(self) -> float:
        return round(sum(cell.points or 0.0 for cell in self.cells), 6)

    @functools.cached_property
    def without_files(self) -> "Plan":
        """A small copy, for a job or the cache. Checkers get the files once, for all their jobs."""
        return replace(self, files={}, staff_files={})

    def with_tests(self, change: Callable[[PlanNotebook, PlanCell], PlanCell]) -> "Plan":
        """A copy in which each test cell is replaced by what `change` makes of it."""
        notebooks = []
        for notebook in self.notebooks:
            cells = [change(notebook, cell) if cell.role is Role.TEST else cell for cell in notebook.cells]
            notebooks.append(replace(notebook, cells=tuple(cells)))
        return replace(self, notebooks=tuple(notebooks))

    def __reduce__(self) -> tuple[Any, ...]:
        """Every job of a class carries its plan, so that is pickled once, and unpickled once in a process.

        The jobs there then share one object, and with it all that has been worked out about it.
        """
        return _unpickled_plan, (self._pickled,)

    @functools.cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps([getattr(self, one.name) for one in fields(self)])


@functools.lru_cache(maxsize=8)
def _unpickled_plan(pickled: bytes) -> Plan:
    return Plan(*pickle.loads(pickled))
