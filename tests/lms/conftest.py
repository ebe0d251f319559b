import pytest

from tests.lms.helpers import Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
