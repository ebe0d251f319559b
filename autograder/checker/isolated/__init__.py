"""Running tests in the checker, apart from the student's code."""
