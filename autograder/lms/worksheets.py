from autograder.lms.summaries import score_summary

summary = score_summary  # ALIAS
