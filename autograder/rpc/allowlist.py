"""What one test may do with a student's code: all that it needed on the reference's, and no more."""

from collections import defaultdict
from collections.abc import Collection

from autograder.model import Needs

ANY_KEY = "*"  # among the needs of a kind, it allows all of that kind


class Permits:
    """In a trial of the reference, everything is allowed and what is asked for is learnt."""

    def __init__(self, needs: Needs, learning: bool) -> None:
        self.learning = learning
        self._granted = defaultdict(set, {kind: set(keys) for kind, keys in needs.items()})

    def allow(self, kind: str, key: str) -> bool:
        if self.learning:
            self._granted[kind].add(key)
        return key in self._granted[kind] or ANY_KEY in self._granted[kind]

    def of(self, kind: str) -> Collection[str]:
        return self._granted[kind]

    @property
    def needs(self) -> Needs:
        return {kind: tuple(sorted(keys)) for kind, keys in self._granted.items() if keys}
