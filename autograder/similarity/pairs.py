"""The pairs of works that are worth a look, and the clusters that they form."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.similarity import gathering
from autograder.similarity.scoring import TraitIndex
from autograder.similarity.works import Reader


@dataclass(frozen=True)
class Pair:
    """Two works that are alike, as `similar` reports them."""

    students: tuple[str, str]  # The second may be from outside.
    score: float  # from 0.5, which is just worth a look, towards 1. It is no probability.
    questions: tuple[str, ...]  # the keys of those that hold the evidence


class Pairs(list[Pair]):
    """What `similar` returns: a list of pairs, most alike first, that also has the path of their page."""

    page: Path


class Comparison:
    """One assignment's works, read and indexed. A work is known by its author's index in `authors`."""

    def __init__(self, class_list: ClassList, against: Path | None) -> None:
        """Read the class's work, and any from the course or folder `against`."""
        plan = class_list.plan
        reader = Reader(plan)
        self.outside = gathering.outsiders(class_list, reader, against) if against else []
        self.inside = list(gathering.classmates(class_list, reader))
        if not self.inside:
            folder = class_list.course.path("submitted", class_list.assignment, "<student>")
            raise UserError(f"Nothing to compare in {folder}. Bring work in with `pokergrade collect`.")
        self.authors = [*self.inside, *self.outside]
        self.work_of = {author.id: work for work, author in enumerate(self.authors)}
        self._question_keys = [question.key for question in plan.questions]
        self.index = TraitIndex(
            [author.passages for author in self.authors],
            class_size=len(self.inside),
            handed_out=gathering.given_passages(class_list, reader),
            bank=gathering.foreseen_passages(class_list),
        )

    def pairs(self, min_evidence: float = 1.0) -> Pairs:
        """Find the pairs with at least this much evidence, most alike first."""
        candidates = {(min(works), max(works)) for works in self.index.candidates(min_evidence / 2)}
        found = []
        for first, second in sorted(candidates):
            have_a_student_in_common = self.authors[first].students & self.authors[second].students
            if have_a_student_in_common:
                continue
            evidence = round(self.index.evidence(first, second), 6)
            if evidence >= min_evidence:
                found.append((evidence, self._pair(first, second, evidence)))
        found.sort(key=lambda scored_pair: -scored_pair[0])  # Ties stay in the order of the works.
        return Pairs(pair for _evidence, pair in found)

    def _pair(self, first: int, second: int, evidence: float) -> Pair:
        questions = self._notable_questions(first, second)
        # An outside work need not answer our questions, so its labels are not trusted.
        if second < len(self.inside):
            questions |= self._notable_questions(second, first)
        return Pair(
            students=(self.authors[first].id, self.authors[second].id),
            score=round(evidence / (1 + evidence), 3),
            questions=tuple(key for key in self._question_keys if key in questions),
        )

    def _notable_questions(self, work: int, other: int) -> set[str]:
        passages = self.authors[work].passages
        return {passages[index].question for index in self.index.likeness(work, other).notable_passages()}


def clusters_in(pairs: list[Pair]) -> list[list[str]]:
    """Find the groups of three or more whom pairs join, in the order of their strongest pair."""
    cluster_of: dict[str, list[str]] = {}
    for pair in pairs:
        clusters = [cluster_of.setdefault(student, [student]) for student in pair.students]
        smaller, larger = sorted(clusters, key=len)
        if smaller is not larger:
            larger.extend(smaller)
            for student in smaller:
                cluster_of[student] = larger
    distinct = {id(cluster): cluster for cluster in cluster_of.values()}
    return [sorted(cluster) for cluster in distinct.values() if len(cluster) > 2]
