from autograder.intake.source_index import index_of as outline_of  # ALIAS  # noqa: F401
