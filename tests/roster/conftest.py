from tests.lms.conftest import desk  # noqa: F401
