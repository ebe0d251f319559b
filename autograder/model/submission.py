"""A student's work, aligned to the plan, and what is known of who handed it in and when."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from autograder.model.plan import PlanCell, PlanNotebook, Role
from autograder.notes import Note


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
        """The code that runs for this cell."""
        return self.source if self.runs is None else self.runs

    def is_by_student(self, notebook: PlanNotebook) -> bool:
        """Whether the student has added this cell to the plan's notebook, or changed it."""
        return self.plan_index is None or self.source != notebook.cells[self.plan_index].released


@dataclass(frozen=True)
class Submission:
    """A student's notebooks, aligned to the plan.

    Each has every cell of the plan's notebook once and in order, with the student's own cells between them.
    """

    notebooks: dict[str, tuple[Cell, ...]]
    files: dict[str, bytes] = field(default_factory=dict)  # other files handed in, by relative POSIX path
    notes: tuple[Note, ...] = ()
    other_alignment: "Submission | None" = None  # as likely as this one, with notes of its own
    # Whether the two differ only in where tests run that the hand-out never showed.
    only_moves_withheld_tests: bool = False
    notes_if_points_lost: tuple[Note, ...] = ()  # doubts that matter only if a test costs points

    @property
    def cells(self) -> list[Cell]:
        """The cells of all the notebooks, in order."""
        return [cell for cells in self.notebooks.values() for cell in cells]


def code_in(cells: Iterable[Cell | PlanCell]) -> str:
    """The text of the code cells among these, joined."""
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

    @property
    def label(self) -> str:
        """What staff know them by: any name, and the id."""
        return f"{self.name} ({self.id})" if self.name else self.id


@dataclass(frozen=True)
class HandedIn:
    """A student's folder in submitted/, as far as can be told without opening a notebook."""

    person: Person
    assignment: str
    arrival: Arrival
    files: str  # a digest of all that is in it
    work: str  # a digest of that, less what tells of its arrival
    error: str = ""  # why it cannot be read
