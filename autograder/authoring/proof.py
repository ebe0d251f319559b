"""The result of the `check` command."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.model import Result
from autograder.store.records import CellKey


@dataclass(repr=False)
class Proof:
    """What `check` found of one assignment. It has passed if there are no `gaps`. Its repr is the report."""

    assignment: str
    gaps: list[str]  # the faults to be mended
    findings: list[str] = field(default_factory=list)  # lines that only inform, such as what caught an answer
    answers: int = 0  # how many of the bank's were graded

    def __repr__(self) -> str:
        verdict = (
            f"{len(self.gaps)} to mend" if self.gaps else f"passed, with {self.answers} answers from the bank"
        )
        lines = [*self.findings, f"\n{self.assignment}: {verdict}."]
        lines += [f"  - {gap}" for gap in self.gaps]
        return "\n".join(lines)


def shortfalls(result: Result, excepted: Collection[CellKey] = ()) -> Iterator[str]:
    """Say how work that should be right fell short, in words that complete "The reference ...".

    A failure of one of the `excepted` tests does not count.
    """
    for question in result.questions:
        for part in question.failed:
            if (question.notebook, part.grade_id) not in excepted:
                yield f"fails {part.grade_id}: {part.message}"
    for note in result.notes:
        if note.is_open:
            yield f"is marked for review: {note}"
