"""Scoring how much two works share, counting each trait by how rare it is.

*Evidence* is in units of "enough for a look", so a pair with 1 or more is reported. It has two parts.

The *body* of a work is its code's structure and its wording. Going through one work's traits in order, each
that the other shares gains its weight, and each that it lacks loses a little. The evidence is the best
unbroken stretch, so honest answers do not hide a copied one:

    gains   +0.03  -0.01  -0.01  -0.01  -0.01  +0.03  +0.03  -0.01  +0.03  -0.01
                                               |--- best stretch: 0.08 ---|

*Clues* are the other traits, such as spellings and numbers. They are added wherever they stand, up to a cap
for each kind.

A class has millions of traits, so they are held in NumPy arrays. Each distinct trait has an *id*, which is
its index in the sorted array of keys, and a work is the array of its traits' ids.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autograder.similarity.traits import Kind, Passage, traits_of


class _Weighting(NamedTuple):
    weight: float  # of a trait that only the two works have
    cap: float = 0.0  # the most that a kind of clue can add; 0 for the body, which has no cap


_WEIGHTINGS = {
    Kind.SHAPE: _Weighting(1 / 29),
    Kind.FLOW: _Weighting(1 / 29),
    Kind.WORDING: _Weighting(1 / 20),
    # No kind of clue is enough alone.
    Kind.COMMENT: _Weighting(1 / 40, cap=0.3),
    Kind.NAME: _Weighting(1 / 50, cap=0.2),
    Kind.NUMBER: _Weighting(1 / 6, cap=0.8),  # These may be right values that few wrote down.
    Kind.OUTPUT: _Weighting(1 / 12, cap=0.5),  # Two students may have chosen one seed.
    Kind.RESULT: _Weighting(1 / 8, cap=0.25),  # They may well make one mistake.
}
_WEIGHT_BY_KIND = np.array([_WEIGHTINGS[kind].weight for kind in Kind])
_CAP_BY_KIND = np.array([_WEIGHTINGS[kind].cap for kind in Kind])

_PENALTY_FOR_DIFFERENCE = 0.3  # what a trait that the other lacks takes off, as a share of its weight
_FREE_TRAITS = 10  # shared traits of each passage that count for nothing, since a short answer has few forms
_MIN_NOTABLE_EVIDENCE = 0.15  # for a passage to be named

# A whole copy shares this much of the smaller work's code and of the larger's, and at least so many traits.
_WHOLE_SHARE_OF_SMALLER = 0.9
_WHOLE_SHARE_OF_LARGER = 0.7
_MIN_TRAITS_OF_WHOLE = 75

_IMAGINED_CLASSMATES = 20  # They share nothing. Without them, a class of three would have nothing rare.
_RELIABLE_CLASS_SIZE = 100  # A smaller class says less about what is rare.

# These two keep the time linear in the size of the class.
_MAX_PARTNERS = 15  # that are scored for each work
_MAX_LOOKUPS = 20_000  # of other works that have one of its rarest traits


@dataclass(frozen=True)
class Likeness:
    """What one work shares with another. The arrays have an entry for each of its traits, in order."""

    keys: np.ndarray
    passages: np.ndarray  # the index of the passage in which each first occurs
    gains: np.ndarray  # positive for what is shared, and negative for the rest of the body
    is_body: np.ndarray
    is_evidence: np.ndarray  # shared, and neither common nor in the answer bank
    is_whole_copy: bool  # Nearly all of their code agrees.

    def clue_evidence(self, within: np.ndarray | bool = True) -> float:
        """Add up the shared clues, each kind up to its cap. `within` is a mask of the traits to count."""
        clue_gains = self.gains * (within & ~self.is_body)
        by_kind = np.bincount(self.keys % len(Kind), weights=clue_gains, minlength=len(Kind))
        return float(np.minimum(by_kind, _CAP_BY_KIND).sum())

    def body_evidence(self, within: np.ndarray | bool = True) -> float:
        """Find the largest sum of gains over an unbroken stretch of the body."""
        running_total = np.cumsum(np.append(0.0, self.gains[self.is_body & within]))
        lowest_so_far = np.minimum.accumulate(running_total)
        return float((running_total - lowest_so_far).max())

    def notable_passages(self) -> list[int]:
        """List the passages that hold a fair part of the evidence, or else the one that holds most."""
        evidence = {}
        for passage in np.unique(self.passages[self.is_evidence]):
            within = self.passages == passage
            evidence[int(passage)] = self.body_evidence(within) + self.clue_evidence(within)
        if self.is_whole_copy:
            threshold = 0.0
        else:
            threshold = min(_MIN_NOTABLE_EVIDENCE, max(evidence.values(), default=0))
        return [passage for passage, amount in evidence.items() if amount >= threshold]


class _Overlap(NamedTuple):
    """How many traits of some kinds two works share, and how many the smaller and the larger have."""

    shared: int
    smaller: int
    larger: int


class TraitIndex:
    """All the traits of a class's works, with the weight of each. A work is known by its index."""

    def __init__(
        self,
        works: Sequence[Sequence[Passage]],
        class_size: int,
        handed_out: Sequence[Passage],
        bank: Sequence[Passage],
    ) -> None:
        """Index `works`, of which the first `class_size` are the class's and the rest are from outside.

        Traits of what was `handed_out` are dropped. Those of the answer `bank` count only in a whole copy.
        """
        self._class_size = class_size
        # A small class cannot show what is common, so more of its traits are free.
        self._free_traits = _FREE_TRAITS + 600 / (class_size + 10)

        ignored_keys = set(_distinct_traits(handed_out, set()).keys.tolist())
        distinct = [_distinct_traits(work, ignored_keys) for work in works]

        # By trait id.
        all_keys = np.concatenate([traits.keys for traits in distinct])
        self._keys, self._work_counts = np.unique(all_keys, return_counts=True)
        self._kinds = self._keys % len(Kind)
        self._is_body = _CAP_BY_KIND[self._kinds] == 0
        self._is_in_bank = np.isin(self._keys, _distinct_traits(bank, set()).keys)
        self._scratch_mask = np.zeros(len(self._keys), bool)  # It is all false between calls.

        # By work.
        self._trait_ids = [np.searchsorted(self._keys, traits.keys).astype(np.int32) for traits in distinct]
        self._passages = [traits.passages for traits in distinct]

        # Files from outside may show that a trait is common, but must not make the class's habits look rare.
        rarity = np.minimum(self._rarity(self._trait_ids[:class_size]), self._rarity(self._trait_ids))
        self._weights = _WEIGHT_BY_KIND[self._kinds] * rarity

    def _rarity(self, works: list[np.ndarray]) -> np.ndarray:
        """Rate each trait's rarity among `works`, from at most 1 for a trait of two works down to 0.

        It is an inverse document frequency, which falls slowly, so that a ring does not excuse itself.
        """
        size = sum(bool(self._is_body[ids].any()) for ids in works)  # Empty works do not count.
        counts = np.bincount(np.concatenate(works), minlength=len(self._keys)).clip(2)
        highest = np.log((max(size, _RELIABLE_CLASS_SIZE) + _IMAGINED_CLASSMATES) / 2)
        rarity = (np.log((size + _IMAGINED_CLASSMATES) / counts) / highest).clip(0)

        # Past the size of any likely ring it fades, and at twice that size it is gone.
        largest_ring = 12 + size / 20
        rarity *= (2 - counts / largest_ring).clip(0, 1)

        # Right answers give the same numbers, so those count only where most of the others differ.
        works_with_output = sum(bool((self._kinds[ids] == Kind.OUTPUT).any()) for ids in works)
        comparable_works = np.where(self._kinds == Kind.OUTPUT, works_with_output, size)
        is_common_value = (self._kinds >= Kind.NUMBER) & (counts > comparable_works / 3)
        return np.where(is_common_value, 0.0, rarity)

    def candidates(self, min_weight: float = 0) -> Iterator[tuple[int, int]]:
        """Pair each student's work with the few that share most of its rare traits, by weight.

        This is a quick filter, so that not every pair need be scored.
        """
        # An inverted index: `postings` lists the works that have trait 0, then those with trait 1, and so on.
        work_count = len(self._trait_ids)
        works = np.repeat(np.arange(work_count, dtype=np.int32), [len(ids) for ids in self._trait_ids])
        postings = works[np.argsort(np.concatenate(self._trait_ids), kind="stable")]
        posting_starts = np.cumsum(self._work_counts) - self._work_counts

        for work, ids in enumerate(self._trait_ids[: self._class_size]):
            rare_ids = self._rarest_shared_traits(ids)
            counts = self._work_counts[rare_ids]
            sharers = postings[_concatenated_ranges(posting_starts[rare_ids], counts)]
            weights = np.repeat(self._weights[rare_ids], counts)
            shared_weight = np.bincount(sharers, weights=weights, minlength=work_count)
            shared_weight[work] = 0
            for other in np.argsort(-shared_weight, kind="stable")[:_MAX_PARTNERS]:
                if shared_weight[other] > min_weight:
                    yield work, int(other)

    def _rarest_shared_traits(self, ids: np.ndarray) -> np.ndarray:
        """Pick those of a work's traits that have weight and that another has too, rarest first."""
        ids = ids[(self._work_counts[ids] > 1) & (self._weights[ids] > 0)]
        ids = ids[np.argsort(self._work_counts[ids], kind="stable")]
        return ids[np.cumsum(self._work_counts[ids]) <= _MAX_LOOKUPS]

    def works_with(self, key: int) -> int:
        """Count the works that have the trait with this key. At least one must."""
        return int(self._work_counts[np.searchsorted(self._keys, key)])

    def evidence(self, work: int, other: int) -> float:
        """Score a pair of works.

        Lines that were added to a copy weaken the likeness only as seen from the copy, so the better of the
        two views counts.
        """
        forward = self.likeness(work, other)
        backward = self.likeness(other, work)
        return max(forward.body_evidence(), backward.body_evidence()) + forward.clue_evidence()

    def likeness(self, work: int, other: int) -> Likeness:
        """Work out what each of one work's traits gains or loses against another work."""
        ids = self._trait_ids[work]
        other_ids = self._trait_ids[other]
        is_shared = self._is_among(ids, other_ids)
        is_body = self._is_body[ids]
        weights = self._weights[ids]

        # Only code decides this, since whoever copies the code may write their own text.
        code = self._overlap(ids, other_ids, is_shared, last_kind=Kind.FLOW)
        is_whole_copy = code.shared >= max(
            _WHOLE_SHARE_OF_SMALLER * code.smaller, _WHOLE_SHARE_OF_LARGER * code.larger, _MIN_TRAITS_OF_WHOLE
        )
        typed = self._overlap(ids, other_ids, is_shared, last_kind=Kind.NAME)
        is_identical = typed.shared == typed.larger

        # An answer that is short, or that staff foresaw, is natural. To agree in every answer is less so.
        if is_identical:
            free_traits = 0.0
        elif is_whole_copy:
            free_traits = _FREE_TRAITS
        else:
            free_traits = self._free_traits
            weights = weights * ~self._is_in_bank[ids]

        gains = weights * np.where(is_shared, 1, -_PENALTY_FOR_DIFFERENCE * is_body)
        is_evidence = gains > 0
        gains[self._first_of_each_passage(work, is_shared & is_body, free_traits)] = 0
        return Likeness(self._keys[ids], self._passages[work], gains, is_body, is_evidence, is_whole_copy)

    def _is_among(self, ids: np.ndarray, other_ids: np.ndarray) -> np.ndarray:
        """Do what `np.isin` does, but without sorting or allocating a table."""
        self._scratch_mask[other_ids] = True
        found = self._scratch_mask[ids]
        self._scratch_mask[other_ids] = False
        return found

    def _overlap(
        self, ids: np.ndarray, other_ids: np.ndarray, is_shared: np.ndarray, last_kind: Kind
    ) -> _Overlap:
        """Count two works' traits of every kind up to `last_kind`."""
        is_counted = self._kinds[ids] <= last_kind
        count = int(is_counted.sum())
        other_count = int((self._kinds[other_ids] <= last_kind).sum())
        shared = int((is_counted & is_shared).sum())
        return _Overlap(shared, min(count, other_count), max(count, other_count))

    def _first_of_each_passage(self, work: int, mask: np.ndarray, count: float) -> np.ndarray:
        """Find the positions of the first `count` traits in each passage, among those that `mask` selects.

        Prose has more forms than code, so it gets a third as many.
        """
        positions = np.flatnonzero(mask)
        passages = self._passages[work][positions]  # They are in order.
        rank_in_passage = np.arange(len(positions)) - np.searchsorted(passages, passages)
        is_prose = self._kinds[self._trait_ids[work][positions]] == Kind.WORDING
        return positions[rank_in_passage < np.where(is_prose, count / 3, count)]


def _concatenated_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Join several ranges of integers into one array, without a loop.

    >>> _concatenated_ranges(np.array([10, 50]), np.array([2, 3])).tolist()
    [10, 11, 50, 51, 52]
    """
    starts_in_result = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) + np.repeat(starts - starts_in_result, lengths)


class _DistinctTraits(NamedTuple):
    """A work's traits, each once, in the order in which they first occur."""

    keys: np.ndarray
    passages: np.ndarray  # the index of the passage in which each first occurs


def _distinct_traits(passages: Sequence[Passage], ignored_keys: set[int]) -> _DistinctTraits:
    first_passage: dict[int, int] = {}
    for key, passage, _start, _end in traits_of(passages):
        if key not in ignored_keys:
            first_passage.setdefault(key, passage)
    return _DistinctTraits(
        np.fromiter(first_passage, np.int64), np.fromiter(first_passage.values(), np.int32)
    )
