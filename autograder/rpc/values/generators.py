"""NumPy's generators of random numbers, by their state."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, Generator, Philox, RandomState, SeedSequence

from .form import NONE, checked, expect, nested, register_type, require

_MAX_CHILDREN = 10_000
_BITS: dict[str, Any] = {kind.__name__: kind for kind in (MT19937, PCG64, PCG64DXSM, Philox, SFC64)}
# NumPy checks none of these. It would read out of bounds, or draw zeros in a loop that never ends.
_SOUND = {
    "pos": lambda position: 0 <= position <= 624,
    "buffer_pos": lambda position: 0 <= position <= 4,
    "inc": lambda increment: increment % 2,
    "key": lambda words: len(words) != 624 or words[1:].any(),
}


def _leaves(state: dict[str, Any]) -> Iterator[Any]:
    """The first is the name of the bit generator."""
    for leaf in state.values():
        yield from _leaves(leaf) if type(leaf) is dict else [nested(leaf)]


def _take_state(state: dict[str, Any]) -> tuple[Any, ...]:
    require(state["bit_generator"] in _BITS, "unknown bit generator")
    return tuple(_leaves(state))


def _like(model: Any, leaves: Iterator[Any], name: str = "") -> Any:
    """A state with the layout and the types of a fresh one."""
    if type(model) is dict:
        return {key: _like(inner, leaves, key) for key, inner in model.items()}
    leaf = next(leaves, None)
    expect([leaf], type(model))
    require(
        type(leaf) is not np.ndarray or (leaf.dtype, leaf.shape) == (model.dtype, model.shape), "bad state"
    )
    require(name not in _SOUND or _SOUND[name](leaf), "bad state")
    return leaf


def _take_seeds(seeds: Any) -> tuple[Any, ...]:
    require(seeds.pool_size == 4, "unusual pool")
    entropy = int(seeds.entropy) if np.ndim(seeds.entropy) == 0 else tuple(map(int, seeds.entropy))
    return entropy, seeds.n_children_spawned, *map(int, seeds.spawn_key)


def _seeds(entropy: Any, spawned: int, *key: int) -> SeedSequence:
    expect(entropy if type(entropy) is tuple else (), int)
    return SeedSequence(entropy, spawn_key=key, n_children_spawned=spawned)


def _take_bits(bits: Any) -> tuple[Any, ...]:
    return nested(bits.seed_seq), *_take_state(bits.state)  # `spawn` draws on the seeds, not the state


def _bits(seeds: SeedSequence | None, *leaves: Any) -> Any:
    bits = _BITS[leaves[0]](seeds or 0)
    bits.state = _like(bits.state, iter(leaves))
    return bits


def _refill_bits(original: Any, changed: Any) -> None:
    type(changed).state.__set__(original, changed.state)
    if type(original.seed_seq) is type(changed.seed_seq) is SeedSequence:
        behind = changed.seed_seq.n_children_spawned - original.seed_seq.n_children_spawned
        require(behind <= _MAX_CHILDREN, "too many children")
        original.seed_seq.spawn(max(behind, 0))  # the only way to advance the count


def _legacy(*leaves: Any) -> RandomState:
    value = RandomState(_BITS[leaves[0]](0))
    value.set_state(_like(value.get_state(legacy=False), iter(leaves)))
    return value


register_type(SeedSequence, "numpy.random.seeds", _take_seeds, checked(_seeds, {int, tuple}, int, rest=int))
register_type(
    list(_BITS.values()),
    "numpy.random.bits",
    _take_bits,
    checked(_bits, {SeedSequence, NONE}, str, rest=object),
    _refill_bits,
)
register_type(
    Generator,
    "numpy.random.Generator",
    lambda value: (nested(value.bit_generator),),
    checked(Generator, set(_BITS.values())),
    lambda original, changed: _refill_bits(original.bit_generator, changed.bit_generator),
)
register_type(
    RandomState,
    "numpy.random.RandomState",
    lambda value: _take_state(RandomState.get_state(value, legacy=False)),
    checked(_legacy, str, rest=object),
    lambda original, changed: RandomState.set_state(original, changed.get_state(legacy=False)),
)
