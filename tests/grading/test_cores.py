"""How many checkers a command starts."""

import pytest

from autograder import UserError
from autograder.backends.local import available_cores


def test_the_variable_says_how_many_cores_to_use(monkeypatch):
    monkeypatch.setenv("POKERGRADE_CORES", "37")
    assert available_cores() == 37


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "all"])
def test_any_other_value_is_refused(monkeypatch, value):
    monkeypatch.setenv("POKERGRADE_CORES", value)
    with pytest.raises(UserError, match="POKERGRADE_CORES"):
        available_cores()
