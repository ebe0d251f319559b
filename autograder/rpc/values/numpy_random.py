"""NumPy's generators of random numbers, which are passed as their state.

A state is a nested dict. Only its leaves are sent, in order, and the first is the name of the bit
generator. The receiver makes a fresh generator of that name, and uses its state as the template that gives
the keys and the type of each leaf.
"""

from collections.abc import Iterator
from types import NoneType
from typing import Any

import numpy as np
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, Generator, Philox, RandomState, SeedSequence

from .registry import inline, register_type
from .validation import ANY, checked_builder, require, require_types

_MAX_NEW_CHILDREN = 10_000  # that one update may spawn from a seed sequence
_DEFAULT_POOL_SIZE = 4
_BIT_GENERATORS: dict[str, Any] = {cls.__name__: cls for cls in (MT19937, PCG64, PCG64DXSM, Philox, SFC64)}

# What a leaf must satisfy, by its key. NumPy checks none of these, and would read out of bounds, or draw
# zeros in a loop that never ends.
_LEAF_CHECKS = {
    "pos": lambda position: 0 <= position <= 624,
    "buffer_pos": lambda position: 0 <= position <= 4,
    "inc": lambda increment: increment % 2,
    "key": lambda words: len(words) != 624 or words[1:].any(),
}


def _leaves_of(state: dict[str, Any]) -> Iterator[Any]:
    for entry in state.values():
        if type(entry) is dict:
            yield from _leaves_of(entry)
        else:
            yield inline(entry)


def _reduce_state(state: dict[str, Any]) -> tuple[Any, ...]:
    require(state["bit_generator"] in _BIT_GENERATORS, "unknown bit generator")
    return tuple(_leaves_of(state))


def _build_state(template: Any, leaves: Iterator[Any], key: str = "") -> Any:
    """Make a state with the layout of `template` from `leaves`, checking each of them against it."""
    if type(template) is dict:
        return {inner_key: _build_state(inner, leaves, inner_key) for inner_key, inner in template.items()}
    leaf: Any = next(leaves, None)
    require_types([leaf], type(template))
    if type(leaf) is np.ndarray:
        require(leaf.dtype == template.dtype and leaf.shape == template.shape, "bad state")
    if key in _LEAF_CHECKS:
        require(_LEAF_CHECKS[key](leaf), "bad state")
    return leaf


def _reduce_seed_sequence(seeds: Any) -> tuple[Any, ...]:
    require(seeds.pool_size == _DEFAULT_POOL_SIZE, "unusual pool")
    entropy = int(seeds.entropy) if np.ndim(seeds.entropy) == 0 else tuple(map(int, seeds.entropy))
    return entropy, seeds.n_children_spawned, *map(int, seeds.spawn_key)


def _build_seed_sequence(entropy: Any, children_spawned: int, *spawn_key: int) -> SeedSequence:
    if type(entropy) is tuple:
        require_types(entropy, int)
    return SeedSequence(entropy, spawn_key=spawn_key, n_children_spawned=children_spawned)


def _reduce_bit_generator(generator: Any) -> tuple[Any, ...]:
    # The seed sequence goes too, because `spawn` draws on it and not on the state.
    return inline(generator.seed_seq), *_reduce_state(generator.state)


def _build_bit_generator(seeds: SeedSequence | None, name: str, *leaves: Any) -> Any:
    generator = _BIT_GENERATORS[name](seeds or 0)
    generator.state = _build_state(generator.state, iter((name, *leaves)))
    return generator


def _update_bit_generator(original: Any, changed: Any) -> None:
    type(changed).state.__set__(original, changed.state)
    if type(original.seed_seq) is SeedSequence and type(changed.seed_seq) is SeedSequence:
        new_children = changed.seed_seq.n_children_spawned - original.seed_seq.n_children_spawned
        require(new_children <= _MAX_NEW_CHILDREN, "too many children")
        original.seed_seq.spawn(max(new_children, 0))  # This is the only way to advance the count.


def _build_random_state(name: str, *leaves: Any) -> RandomState:
    value = RandomState(_BIT_GENERATORS[name](0))
    template = value.get_state(legacy=False)
    value.set_state(_build_state(template, iter((name, *leaves))))
    return value


register_type(
    SeedSequence,
    "numpy.random.seeds",
    reducer=_reduce_seed_sequence,
    builder=checked_builder(_build_seed_sequence, {int, tuple}, int, rest=int),
)
register_type(
    list(_BIT_GENERATORS.values()),
    "numpy.random.bits",
    reducer=_reduce_bit_generator,
    builder=checked_builder(_build_bit_generator, {SeedSequence, NoneType}, str, rest=ANY),
    updater=_update_bit_generator,
)
register_type(
    Generator,
    "numpy.random.Generator",
    reducer=lambda value: (inline(value.bit_generator),),
    builder=checked_builder(Generator, set(_BIT_GENERATORS.values())),
    updater=lambda original, changed: _update_bit_generator(original.bit_generator, changed.bit_generator),
)
register_type(
    RandomState,
    "numpy.random.RandomState",
    reducer=lambda value: _reduce_state(RandomState.get_state(value, legacy=False)),
    builder=checked_builder(_build_random_state, str, rest=ANY),
    updater=lambda original, changed: RandomState.set_state(original, changed.get_state(legacy=False)),
)
