from tests.lms.conftest import workspace  # noqa: F401
