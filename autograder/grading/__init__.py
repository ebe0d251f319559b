"""Who needs grading, and saving each result."""
