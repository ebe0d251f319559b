"""What `check` found."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.model import Result
from autograder.store.records import CellKey


@dataclass(repr=False)
class Proof:
    assignment: str
    gaps: list[str]  # to be mended
    findings: list[str] = field(default_factory=list)  # which test catches each answer; what cannot run apart
    answers: int = 0

    def __repr__(self) -> str:
        passed = f"passed, with {self.answers} answers from the bank"
        verdict = f"\n{self.assignment}: {f'{len(self.gaps)} to mend' if self.gaps else passed}."
        return "\n".join([*self.findings, verdict, *(f"  - {gap}" for gap in self.gaps)])


def shortfalls(result: Result, excepted: Collection[CellKey] = ()) -> Iterator[str]:
    """Of work that should be right. Each completes a sentence."""
    for question in result.questions:
        for part in question.failed:
            if (question.notebook, part.grade_id) not in excepted:
                yield f"fails {part.grade_id}: {part.message}"
    yield from (f"is marked for review: {note}" for note in result.notes if note.is_open)
