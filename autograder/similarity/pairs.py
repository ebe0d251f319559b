"""The pairs that are worth a look, and the clusters that they form."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.similarity import gathering
from autograder.similarity.weighing import Scales
from autograder.similarity.works import Reader


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]  # the second may be from outside
    score: float  # from 0.5, which is just worth a look, towards 1. It is no probability.
    questions: tuple[str, ...]


class Pairs(list[Pair]):
    page: Path


class Comparison:
    def __init__(self, everyone: ClassList, against: Path | None) -> None:
        reader = Reader(everyone.plan)
        self.outside = gathering.outsiders(everyone, reader, against) if against else []
        self.inside = list(gathering.classmates(everyone, reader))
        if not self.inside:
            folder = everyone.course.path("submitted", everyone.assignment, "<student>")
            raise UserError(f"Nothing to compare in {folder}. Bring work in with `pokergrade collect`.")
        self.authors = [*self.inside, *self.outside]
        self.places = {author.id: place for place, author in enumerate(self.authors)}
        self._questions = [one.key for notebook in everyone.plan.notebooks for one in notebook.questions]
        given, foreseen = gathering.given_passages(everyone, reader), gathering.foreseen_passages(everyone)
        self.scales = Scales([author.passages for author in self.authors], len(self.inside), given, foreseen)

    def pairs(self, least: float = 1.0) -> Pairs:
        """Those with at least this much evidence, most alike first."""
        found = []
        for one, other in {(min(two), max(two)) for two in self.scales.candidates(least / 2)}:
            is_own = self.authors[one].students & self.authors[other].students
            if not is_own and (evidence := round(self.scales.evidence(one, other), 6)) >= least:
                found.append((-evidence, one, other))
        return Pairs(self._pair(one, other, -evidence) for evidence, one, other in sorted(found))

    def _pair(self, one: int, other: int, evidence: float) -> Pair:
        sides = [(one, other), (other, one)] if other < len(self.inside) else [(one, other)]
        named = {
            self.authors[a].passages[number].question
            for a, b in sides
            for number in self.scales.likeness(a, b).notable_passages()
        }
        questions = tuple(key for key in self._questions if key in named)
        return Pair(
            (self.authors[one].id, self.authors[other].id), round(evidence / (1 + evidence), 3), questions
        )


def clusters_in(pairs: list[Pair]) -> list[list[str]]:
    """Three or more who are joined by pairs, in the order of their strongest pair."""
    cluster_of: dict[str, list[str]] = {}
    for pair in pairs:
        small, large = sorted((cluster_of.setdefault(one, [one]) for one in pair.students), key=len)
        if small is not large:
            large += small
            cluster_of |= dict.fromkeys(small, large)
    distinct = {id(cluster): cluster for cluster in cluster_of.values()}
    return [sorted(cluster) for cluster in distinct.values() if len(cluster) > 2]
