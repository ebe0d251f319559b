"""The data that passes between the stages of grading.

    plan        what the source notebooks ask for, with each test's `profile`
    submission  a student's cells, aligned to the plan, and what is known of their arrival
    result      what the tests found, and the standing that it comes to

The gradebook stores some of these by their field names, and a renamed field with a default loads as empty.
"""

from autograder.model.plan import (
    STOCK_NBGRADER_POLICIES,
    Plan,
    PlanCell,
    PlanNotebook,
    Policies,
    Question,
    Role,
    SharedData,
    TextLine,
)
from autograder.model.profile import Behaviour, Gauge, TestProfile
from autograder.model.result import (
    NO_ANSWER,
    Credit,
    Output,
    Part,
    QuestionResult,
    Result,
    RubricItem,
    Standing,
    Status,
    Verdict,
    has_lost,
)
from autograder.model.submission import Arrival, Cell, HandedIn, Person, Submission, code_in

__all__ = [
    "NO_ANSWER", "STOCK_NBGRADER_POLICIES", "Arrival", "Behaviour", "Cell", "Credit", "Gauge", "HandedIn",
    "Output", "Part", "Person", "Plan", "PlanCell", "PlanNotebook", "Policies", "Question", "QuestionResult",
    "Result", "Role", "RubricItem", "SharedData", "Standing", "Status", "Submission", "TestProfile",
    "TextLine", "Verdict", "code_in", "has_lost",
]  # fmt: skip
