"""Random numbers that differ between students and stay the same on a regrade."""

import random
import sys


def seed_random(seed: int) -> None:
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
