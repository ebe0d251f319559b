"""Making random numbers repeat on a regrade, and letting two processes draw them alike.

Seeding `random` and NumPy's global generator is not enough. A generator that is made without a seed, as by
`random.Random()` or `numpy.random.default_rng()`, asks the operating system for entropy, and so does `random`
in a forked child. `seed_random` therefore replaces that source with a seeded generator of our own. Each such
generator still differs from the last, but the sequence of them is the same in every run.

Under stock nbgrader, a test that calls `random.seed(1)` also seeds the student's function, since they share
a process. Here they do not. So the checker notices the call with `SeedCounter`, and sends that generator's
state to the student's process.
"""

import functools
import importlib
import os
import random
import sys
from collections import Counter
from typing import Any, ClassVar

RandomState = dict[str, Any]  # of each global generator: "random", "numpy.random" and our "entropy"

entropy = random.Random()  # It stands in for the operating system's entropy.
_real_seed = random.Random.seed
_state_when_seeded: RandomState = {}


def _seed_from_entropy(generator: random.Random, a: Any = None, version: int = 2) -> None:
    """Replace `random.Random.seed`, with the same parameters, so that "no seed" means one from `entropy`."""
    if a is None:
        a = entropy.getrandbits(128)
    _real_seed(generator, a, version)


def seed_random(seed: int) -> None:
    """Make every later random number in this process depend on `seed` alone.

    NumPy's global generator is seeded only if `numpy.random` has been imported.
    """
    random.Random.seed = _seed_from_entropy  # type: ignore[method-assign, assignment]
    # NumPy gets its entropy from `secrets`, which calls this private name.
    random._urandom = entropy.randbytes  # type: ignore[attr-defined]
    entropy.seed(f"entropy {seed}")
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
    _state_when_seeded.update(random_state())


def has_drawn() -> bool:
    """Whether any code has used or seeded a global generator, or made a new one, since `seed_random`."""
    return random_state() != _state_when_seeded


def _reseed_child() -> None:
    """Give each of a pool's processes numbers of its own, and the same ones on a regrade."""
    entropy.seed(entropy.getrandbits(128))
    random.seed(entropy.getrandbits(128))


if sys.platform != "win32":
    # The parent draws a number after each fork, so that the next child starts from another state.
    os.register_at_fork(after_in_parent=entropy.random, after_in_child=_reseed_child)


def random_state() -> RandomState:
    """Return the states of `random`, of our entropy and, if it is imported, of NumPy, in a form for JSON."""
    states: RandomState = {"random": random.getstate(), "entropy": entropy.getstate()}
    if numpy_random := sys.modules.get("numpy.random"):
        algorithm, words, *rest = numpy_random.get_state()
        states["numpy.random"] = (algorithm, words.tolist(), *rest)
    return states


def set_random_state(states: RandomState) -> None:
    """Restore some or all of what `random_state` returned, even after JSON has made lists of tuples."""
    if "numpy.random" in states:
        importlib.import_module("numpy.random").set_state(tuple(states["numpy.random"]))
    if "random" in states:
        random.setstate(_with_tuples(states["random"]))
    if "entropy" in states:
        entropy.setstate(_with_tuples(states["entropy"]))


def _with_tuples(state: Any) -> tuple[Any, ...]:
    version, words, next_gauss = state
    return version, tuple(words), next_gauss


class SeedCounter:
    """Counts the calls to `random.seed` and `numpy.random.seed` in this process.

    The generators' states cannot tell. A test that seeds with 1 before each call leaves its own state the
    same each time, and yet the student's process must be seeded each time.
    """

    counts: ClassVar[Counter[str]] = Counter()  # by the name of the module

    @classmethod
    def watch(cls) -> None:
        """Start counting. Calling this again adds NumPy, if it has been imported since."""
        modules: list[Any] = [random, sys.modules.get("numpy.random")]
        for module in modules:
            if module:
                real_seed = getattr(module.seed, "__wrapped__", module.seed)
                module.seed = cls._counting(module.__name__, real_seed)

    @classmethod
    def _counting(cls, name: str, real_seed: Any) -> Any:
        @functools.wraps(real_seed)
        def counted(*arguments: Any, **keywords: Any) -> None:
            cls.counts[name] += 1
            real_seed(*arguments, **keywords)

        return counted
