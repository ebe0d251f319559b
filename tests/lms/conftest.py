import pytest

from tests.lms.helpers import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)
