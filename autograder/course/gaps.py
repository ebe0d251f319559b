from autograder.course.placeholders import gap_cells, is_unsolved  # ALIAS  # noqa: F401
