"""How much two works share, counting each trait by how rare it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.similarity.traits import Kind, Passage, traits_of

# Evidence is in units of "enough for a look". For each kind: what a trait that only the two have is worth,
# and the most that the kind can add. The kinds without a limit are the body of the work; the rest are clues.
_WORTH = {
    Kind.SHAPE: (1 / 29, None),
    Kind.FLOW: (1 / 29, None),
    Kind.WORDING: (1 / 20, None),
    Kind.REMARK: (1 / 40, 0.3),
    Kind.NAME: (1 / 50, 0.2),
    Kind.NUMBER: (1 / 6, 0.8),  # no clue is enough alone: these may be right values that few wrote down
    Kind.OUTPUT: (1 / 12, 0.5),  # two students may have chosen one seed
    Kind.RESULT: (1 / 8, 0.25),  # and may well make one mistake
}
_EACH = np.array([_WORTH[kind][0] for kind in Kind])
_LIMITS = np.array([_WORTH[kind][1] or 0.0 for kind in Kind])
_DIFFERENCE = 0.3  # what a trait that the other lacks takes off, as a share of its worth
_NATURAL = 10  # shared traits of each passage that count for nothing, since a short answer has few forms
_NOTABLE = 0.15  # the evidence for which a passage is named
_NEARLY_ALL, _MOST = 0.9, 0.7  # of the smaller work's code and of the larger's, in a whole copy
_LEAST_WHOLE = 75  # traits in one
_UNSEEN = 20  # imagined classmates who share nothing, without whom a class of three has nothing rare
_SURE = 100  # a class smaller than this says less about what is rare
MOST_PARTNERS = 15  # weighed for each work
_MOST_LOOKED_UP = 20_000  # holders of a work's rarest traits. With the above, this keeps the time linear.


@dataclass(frozen=True)
class Likeness:
    """As seen from one of two works. The arrays have an entry for each of its traits."""

    keys: np.ndarray
    passages: np.ndarray  # in which each first occurs
    gains: np.ndarray  # positive for what is shared, and negative for the rest of the body
    is_body: np.ndarray
    is_telling: np.ndarray  # shared, and neither common nor foreseen
    is_whole: bool  # nearly all of their code agrees

    def clues(self, within: np.ndarray | bool = True) -> float:
        by_kind = np.bincount(self.keys % len(Kind), self.gains * (within & ~self.is_body), len(Kind))
        return float(np.minimum(by_kind, _LIMITS).sum())

    def stretch(self, within: np.ndarray | bool = True) -> float:
        """The evidence in the unbroken part that has most, so honest answers do not hide a copied one."""
        total = np.cumsum(np.append(0.0, self.gains[self.is_body & within]))
        return float((total - np.minimum.accumulate(total)).max())

    def notable_passages(self) -> list[int]:
        """Those that hold a fair part of the evidence, or else the one that holds most."""
        shared = {
            int(number): self.passages == number for number in np.unique(self.passages[self.is_telling])
        }
        evidence = {number: self.stretch(within) + self.clues(within) for number, within in shared.items()}
        least = 0 if self.is_whole else min(_NOTABLE, max(evidence.values(), default=0))
        return [number for number, amount in evidence.items() if amount >= least]


class Scales:
    """Works are known by their place. The first `size` are the class, and the rest came from outside."""

    def __init__(
        self,
        works: Sequence[Sequence[Passage]],
        size: int,
        given: Sequence[Passage],
        foreseen: Sequence[Passage],
    ) -> None:
        self._size = size
        self._natural = _NATURAL + 600 / (size + 10)  # a small class cannot show what is common
        handed_out = set(_first_traits(given, set())[0].tolist())
        keys, self._passages = zip(*(_first_traits(work, handed_out) for work in works), strict=True)
        self._keys, self._holders = np.unique(np.concatenate(keys), return_counts=True)
        self._kinds = self._keys % len(Kind)
        self._traits = [np.searchsorted(self._keys, own).astype(np.int32) for own in keys]
        self._is_body = _LIMITS[self._kinds] == 0
        self._is_foreseen = np.isin(self._keys, _first_traits(foreseen, set())[0])
        # Files from outside may show that a trait is common, but must not make the class's habits look rare.
        self._worth = _EACH[self._kinds] * np.minimum(
            self._rarity(self._traits[:size]), self._rarity(self._traits)
        )
        self._is_other = np.zeros(len(self._keys), bool)

    def _rarity(self, works: list[np.ndarray]) -> np.ndarray:
        """At most 1, for a trait of two works. It falls slowly, so that a ring does not excuse itself."""
        size = sum(bool(self._is_body[traits].any()) for traits in works)
        holders = np.bincount(np.concatenate(works), minlength=len(self._keys)).clip(2)
        rarity = (np.log((size + _UNSEEN) / holders) / np.log((max(size, _SURE) + _UNSEEN) / 2)).clip(0)
        rarity *= (2 - holders / (12 + size / 20)).clip(0, 1)  # too many for a ring
        # Right answers give the same numbers, so those count only where most of the others differ.
        with_output = sum(bool((self._kinds[traits] == Kind.OUTPUT).any()) for traits in works)
        others = np.where(self._kinds == Kind.OUTPUT, with_output, size)
        return np.where((self._kinds >= Kind.NUMBER) & (holders > others / 3), 0.0, rarity)

    def candidates(self, least: float = 0) -> Iterator[tuple[int, int]]:
        """Each student, with the few works that have most of their rare traits, and more than `least`."""
        owners = np.repeat(np.arange(len(self._traits), dtype=np.int32), list(map(len, self._traits)))
        owners = owners[np.argsort(np.concatenate(self._traits), kind="stable")]
        starts = np.cumsum(self._holders) - self._holders
        for one, traits in enumerate(self._traits[: self._size]):
            rare = traits[(self._holders[traits] > 1) & (self._worth[traits] > 0)]
            rare = rare[np.argsort(self._holders[rare], kind="stable")]
            rare = rare[np.cumsum(self._holders[rare]) <= _MOST_LOOKED_UP]
            counts = self._holders[rare]
            places = np.arange(counts.sum()) + np.repeat(starts[rare] - np.cumsum(counts) + counts, counts)
            shared = np.bincount(owners[places], np.repeat(self._worth[rare], counts), len(self._traits))
            shared[one] = 0
            best = np.argsort(-shared, kind="stable")[:MOST_PARTNERS]
            yield from ((one, int(other)) for other in best if shared[other] > least)

    def holders_of(self, key: int) -> int:
        return int(self._holders[np.searchsorted(self._keys, key)])

    def likeness(self, one: int, other: int) -> Likeness:
        traits, theirs = self._traits[one], self._traits[other]
        self._is_other[theirs] = True
        is_shared, is_body, worth = self._is_other[traits], self._is_body[traits], self._worth[traits]
        self._is_other[theirs] = False

        def sizes(last: Kind) -> list[int]:
            """Of the traits up to this kind: those shared, those of the smaller work, and of the larger."""
            own = self._kinds[traits] <= last
            return sorted(map(int, ((own & is_shared).sum(), own.sum(), (self._kinds[theirs] <= last).sum())))

        shared, smaller, larger = sizes(Kind.FLOW)  # whoever copies the code may write their own text
        is_whole = shared >= max(_NEARLY_ALL * smaller, _MOST * larger, _LEAST_WHOLE)
        # An answer that is short, or that staff foresaw, is natural. To agree in every answer is less so.
        if len(set(sizes(Kind.NAME))) == 1:
            natural = 0.0
        elif is_whole:
            natural = _NATURAL
        else:
            natural, worth = self._natural, worth * ~self._is_foreseen[traits]
        gains, passages = worth * np.where(is_shared, 1, -_DIFFERENCE * is_body), self._passages[one]
        is_telling, at = gains > 0, np.flatnonzero(is_shared & is_body)
        earlier = np.arange(len(at)) - np.searchsorted(passages[at], passages[at])  # in the same passage
        is_prose = self._kinds[traits[at]] == Kind.WORDING  # which has more forms than code
        gains[at[earlier < np.where(is_prose, natural / 3, natural)]] = 0
        return Likeness(self._keys[traits], passages, gains, is_body, is_telling, is_whole)

    def evidence(self, one: int, other: int) -> float:
        """Lines that were added to a copy weaken the likeness only as seen from the copy."""
        views = self.likeness(one, other), self.likeness(other, one)
        return max(view.stretch() for view in views) + views[0].clues()


def _first_traits(passages: Sequence[Passage], ignored: set[int]) -> tuple[np.ndarray, np.ndarray]:
    """The key and the passage of each trait, in the order in which they first occur."""
    first: dict[int, int] = {}
    for key, passage, _, _ in traits_of(passages):
        if key not in ignored:
            first.setdefault(key, passage)
    return np.fromiter(first, np.int64), np.fromiter(first.values(), np.int32)
