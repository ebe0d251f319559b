"""Telling sleep from a wait for a core where the system does not say, as on Windows and macOS."""

from types import SimpleNamespace

import psutil
import pytest

from autograder.sandbox.usage import InferredSleep

TICK = 0.1


@pytest.mark.parametrize(
    ("computed", "idle", "slept"),
    [
        pytest.param([0], [2 * TICK], 10, id="asleep on a quiet machine"),
        pytest.param([0], [0], 10, id="asleep on a busy machine"),
        pytest.param([TICK], [TICK], 0, id="computing"),
        pytest.param([0.095, 0.105], [TICK], 0, id="computing, by a coarse clock"),
        pytest.param([TICK / 2], [TICK], 5, id="computing and sleeping by turns"),
        pytest.param([0] * 39 + [0.02], [0], 0, id="getting a turn every four seconds"),
    ],
)
def test_ten_seconds_of(computed, idle, slept, monkeypatch):
    machine = SimpleNamespace(idle=0.0)
    monkeypatch.setattr(psutil, "cpu_times", lambda: machine)
    sleep, charged = InferredSleep(), 0
    for tick in range(100):
        machine.idle += idle[tick % len(idle)]
        charged += sleep.seconds([], TICK, computed[tick % len(computed)])
    assert charged == pytest.approx(slept, abs=0.02)
