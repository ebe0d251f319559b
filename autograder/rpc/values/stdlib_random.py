"""`random.Random`, which is passed as its state."""

import random
import struct
from types import NoneType
from typing import Any

from .registry import register_type
from .validation import checked_builder, require

_MERSENNE_TWISTER = struct.Struct("<625I")  # 624 words, and the position among them


def _reduce_random(value: random.Random) -> tuple[Any, ...]:
    require(not isinstance(value, random.SystemRandom), "no state")
    version, words, next_gauss = random.Random.getstate(value)
    return version, _MERSENNE_TWISTER.pack(*words), next_gauss


def _build_random(version: int, data: bytes, next_gauss: float | None) -> random.Random:
    words = _MERSENNE_TWISTER.unpack(data)
    require(any(words[1:-1]), "a generator of zeros")  # It would draw 0 for ever.
    value = random.Random(0)
    value.setstate((version, words, next_gauss))
    return value


register_type(
    random.Random,
    "Random",
    reducer=_reduce_random,
    builder=checked_builder(_build_random, int, bytes, {float, NoneType}),
    updater=lambda original, changed: random.Random.setstate(original, changed.getstate()),
)
