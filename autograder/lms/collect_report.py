"""What `collect` tells staff."""

from dataclasses import dataclass, field

from autograder.model import Person
from autograder.roster.accounts import FOLDER


@dataclass
class CollectReport:
    """The outcome of one `collect`. Students go by their folder ids."""

    assignment: str
    source: str  # the name of the LMS, or "folder"
    source_title: str = ""  # what messages call that LMS
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each needs a person
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)  # their members, by name
    has_download: bool = True  # false if only lists were given

    def __str__(self) -> str:
        lines = [self._headline()]
        if self.groups:
            lines.append(f"Groups: {len(self.groups)}.")
        missing = ", ".join(person.label for person in self.missing)
        if missing:
            lines.append(f"On the roster and missing: {missing}.")
        return "\n".join(lines)

    __repr__ = __str__

    def _headline(self) -> str:
        if not self.has_download:
            return f"Updated the class of {self.assignment}."
        source = "a plain folder" if self.source == FOLDER else f"a {self.source_title} download"
        counts = f"{len(self.new)} new, {len(self.replaced)} resubmitted, {len(self.unchanged)} unchanged"
        return f"Collected {self.assignment} from {source}: {counts}."
