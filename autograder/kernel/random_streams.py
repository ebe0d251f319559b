"""Letting a test in process draw the random numbers that it drew when isolated.

Isolated, a test and the student's code each have generators of their own. In one process they would draw from
the same ones, and a second opinion could differ by chance alone. So each draw looks at who is drawing, and
first swaps that one's state in:

    size = random.randint(1, 9)     # the test's stream
    assert len(deal(size)) == size  # `deal` shuffles, from the student's

A generator that the test has seeded is shared from then on, as under stock nbgrader.
"""

import contextlib
import functools
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from autograder.kernel.error_report import Author, acting_author
from autograder.kernel.seeding import RandomState, entropy, random_state, seed_random, set_random_state


class RandomStreams:
    """The states of the global generators, once for the running test and once for the student's code."""

    def __init__(self, authors: Mapping[str, Author]) -> None:
        """`authors` has the author of each cell that has run, by its code's file name."""
        self._authors = authors
        self._is_in_test = False
        self._is_tests_turn = False  # whether the generators hold the test's state
        self._waiting_state: RandomState = {}  # the other one's
        self._seeded: set[str] = set()  # the names of the generators that the test has seeded

    def split(self) -> None:
        """Start to watch draws.

        This must come before the notebook's imports, which may take the functions.
        """
        modules: list[Any] = [random, sys.modules.get("numpy.random")]
        for module in filter(None, modules):
            for name in module.__all__:
                function = getattr(module, name)
                if not isinstance(function, type) and not name.startswith(("get_", "set", "getstate")):
                    seeds = module.__name__ if name == "seed" else ""
                    setattr(module, name, self._watched(function, seeds))
        entropy.getrandbits = self._watched(entropy.getrandbits)  # type: ignore[method-assign]
        if sys.platform != "win32":
            os.register_at_fork(before=lambda: self._give_turn(to_test=False))

    @contextlib.contextmanager
    def in_test(self, seed: int) -> Iterator[None]:
        """The block in which to run a test, whose own numbers come from `seed`."""
        student_state = random_state()
        seed_random(seed)
        self._waiting_state = random_state()
        set_random_state(student_state)
        self._is_in_test = True
        try:
            yield
        finally:
            self._give_turn(to_test=False)
            self._is_in_test = False
            self._seeded.clear()

    def _watched(self, function: Callable[..., Any], seeds: str = "") -> Callable[..., Any]:
        """`seeds` names the generator, if the function is its `seed`."""

        @functools.wraps(function)
        def draw(*arguments: Any, **keywords: Any) -> Any:
            if self._is_in_test:
                is_by_test = acting_author(sys._getframe(1), self._authors) is Author.TEST
                self._give_turn(to_test=is_by_test)
                if seeds and is_by_test:
                    self._seeded.add(seeds)
            return function(*arguments, **keywords)

        return draw

    def _give_turn(self, to_test: bool) -> None:
        if to_test == self._is_tests_turn:
            return
        self._is_tests_turn = to_test
        state = random_state()
        set_random_state(
            {name: other for name, other in self._waiting_state.items() if name not in self._seeded}
        )
        self._waiting_state = state
