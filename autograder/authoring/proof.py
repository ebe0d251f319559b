"""What `check` found."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.model import Result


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


def shortfalls(result: Result) -> Iterator[str]:
    """Of work that should be right. Each completes a sentence."""
    for question in result.questions:
        yield from (f"fails {part.grade_id}: {part.message}" for part in question.failed)
    yield from (f"is marked for review: {note}" for note in result.notes if note.is_open)
