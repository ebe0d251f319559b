"""The result of the `check` command."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.listener import is_warning
from autograder.model import Plan, Result
from autograder.store.records import CellKey


@dataclass(repr=False)
class Proof:
    """What `check` found of one assignment. It has passed if there are no `gaps`. Its repr is the report."""

    assignment: str
    gaps: list[str]  # the faults to be mended
    findings: list[str] = field(default_factory=list)  # lines that only inform, such as what caught an answer
    answers: int = 0  # how many of the bank's were graded
    advice: list[str] = field(default_factory=list)  # what may be worth mending, and fails nothing
    mutants: int = 0  # how many were graded in place of a bank

    def __repr__(self) -> str:
        return "\n".join([*self.findings, "", *self._conclusion()])

    @property
    def summary(self) -> str:
        """The report without the findings that call for nothing."""
        return "\n".join([*filter(is_warning, self.findings), *self._conclusion()])

    def _conclusion(self) -> Iterator[str]:
        if self.gaps:
            yield f"{self.assignment}: {len(self.gaps)} to mend."
        elif self.answers:
            yield f"{self.assignment}: passed, with {self.answers} answers from the bank."
        elif self.mutants:
            mutants = "1 mutant" if self.mutants == 1 else f"{self.mutants} mutants"
            yield f"{self.assignment}: passed, with the blank and {mutants}."
        else:
            yield f"{self.assignment}: passed, with the blank."
        for gap in self.gaps:
            yield f"  - {gap}"
        if self.advice:
            yield "Advice:"
        for line in self.advice:
            yield f"  - {line}"


def shortfalls(result: Result, excepted: Collection[CellKey] = (), plan: Plan | None = None) -> Iterator[str]:
    """Say how work that should be right fell short, in words that complete "The reference ...".

    A failure of one of the `excepted` tests does not count. With the `plan`, a test's line is named too.
    """
    labels = {(cell.question, cell.grade_id): cell.label for cell in plan.cells} if plan else {}
    for question in result.questions:
        for part in question.failed:
            if (question.notebook, part.grade_id) not in excepted:
                yield f"fails {labels.get((question.key, part.grade_id), part.grade_id)}: {part.message}"
    for note in result.notes:
        if note.is_open:
            yield f"is marked for review: {note}"
