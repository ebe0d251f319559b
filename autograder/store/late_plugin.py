"""The late penalty by the plugin that a course names in nbgrader_config.py."""

from typing import Any

from autograder.grades.deadline import Deadline
from autograder.model import Standing


def plugin_penalty(config: Any, standing: Standing, notebook: str, deadline: Deadline) -> float:
    """Ask the plugin what lateness costs one notebook. The result is between 0 and the notebook's score."""
    when = standing.submitted_at
    due = deadline.plugin_due
    if not standing.is_graded or when is None or due is None or not deadline.is_after(due, when):
        return 0.0

    # This imports nbgrader, which is slow, so only late work waits for it.
    from autograder.store.schema import ask_late_plugin

    score = sum(question.earned for question in standing.questions if question.notebook == notebook)
    seconds_late = when.timestamp() - due.timestamp()
    penalty = ask_late_plugin(config, standing.student, score, seconds_late)
    return min(max(penalty, 0.0), score)
