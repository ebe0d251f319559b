import pytest

from autograder.lms import transport
from tests.lms.lti.stand_in import ConnectedTerm, Platform, Served


@pytest.fixture
def platform(monkeypatch):
    monkeypatch.setattr(transport, "WAITS", [0] * len(transport.WAITS))
    with Platform() as served:
        yield served


@pytest.fixture
def term(tmp_path, platform):
    return ConnectedTerm(tmp_path, platform)


@pytest.fixture
def elsewhere():
    """A server that is not the LMS's."""
    with Served() as served:
        yield served
