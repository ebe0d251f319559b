"""Random numbers that stay the same on a regrade, and that two processes can draw alike."""

import functools
import importlib
import os
import random
import sys
from typing import Any

_entropy = random.Random()  # for generators that are made without a seed
_seed = random.Random.seed
_as_seeded: list[Any] = []


def _seed_from_entropy(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(generator, _entropy.getrandbits(128) if a is None else a, version)


def seed_random(seed: int) -> None:
    random.Random.seed = _seed_from_entropy  # type: ignore[method-assign, assignment]
    random._urandom = _entropy.randbytes  # type: ignore[attr-defined]  # NumPy asks `secrets`, which asks this
    _entropy.seed(f"entropy {seed}")
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
    _as_seeded[:] = random_state()


def has_drawn() -> bool:
    """Since `seed_random`."""
    return random_state() != _as_seeded


def _reseed_child() -> None:
    """Each of a pool's processes draws numbers of its own, and the same ones on a regrade."""
    _entropy.seed(_entropy.getrandbits(128))
    random.seed(_entropy.getrandbits(128))


if sys.platform != "win32":
    os.register_at_fork(after_in_parent=_entropy.random, after_in_child=_reseed_child)


def random_state() -> list[Any]:
    """As JSON."""
    state: list[Any] = [generator.getstate() for generator in (random, _entropy)]
    if numpy_random := sys.modules.get("numpy.random"):
        kind, keys, *rest = numpy_random.get_state()
        state.append((kind, keys.tolist(), *rest))
    return state


def set_random_state(state: list[Any]) -> None:
    if state[2:]:
        importlib.import_module("numpy.random").set_state(tuple(state[2]))
    for set_state, (version, keys, spare) in zip((random.setstate, _entropy.setstate), state, strict=False):
        set_state((version, tuple(keys), spare))


class Seedings:
    """Counts the times that code seeds a global stream, which its state alone would not tell."""

    count = 0

    @classmethod
    def watch(cls) -> None:
        for module in filter(None, (random, sys.modules.get("numpy.random"))):
            module.seed = cls._counting(getattr(module.seed, "__wrapped__", module.seed))  # type: ignore[attr-defined]

    @classmethod
    def _counting(cls, seed: Any) -> Any:
        @functools.wraps(seed)
        def counted(*arguments: Any, **keywords: Any) -> None:
            cls.count += 1
            seed(*arguments, **keywords)

        return counted
