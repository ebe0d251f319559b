"""Which answers hand their job to a library."""

from autograder.model import Plan, Submission
from autograder.names import words


def borrowed(plan: Plan, submission: Submission) -> list[str]:
    doubts = []
    for notebook in plan.notebooks:
        answers = {
            notebook.cells[c.plan_index].question: c.source
            for c in submission.notebooks[notebook.name]
            if c.role == "answer" and c.plan_index is not None
        }
        for question in notebook.questions:
            used = words(answers.get(question.key, ""))
            doubts += [
                f"The answer to {question.key} uses {name}."
                for name in question.review_if_uses
                if set(name.split(".")) <= used
            ]
    return doubts
