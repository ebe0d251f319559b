"""Both ends of the protocol between a test and the student's process."""
