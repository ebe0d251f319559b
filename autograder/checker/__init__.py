"""One job: the checker, and its session with a student's process."""
