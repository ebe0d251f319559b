"""Reading the source once for a whole class, before the checker forks.

What a fork works out is lost with it. The analyses of the staff's code are all cached, so asking for them in
the parent leaves them ready in every fork. No result depends on this.
"""

from autograder.analysis.names import cached_identifiers
from autograder.checker.carrier import SourceStatements
from autograder.checker.cutting import needed_by
from autograder.checker.job import Environment
from autograder.checker.wording import wording_of
from autograder.intake.source_index import index_of
from autograder.model import Plan


def read_ahead(plan: Plan, environment: Environment) -> None:
    """Work out what hints, carrying forward and second opinions need to know of the source."""
    for notebook in plan.notebooks:
        wording_of(plan, notebook, environment).read_ahead()
        SourceStatements(notebook)
        tests = [cell for cell in index_of(notebook).cells if cell.is_test]
        needed_by(notebook, [test.index for test in tests], with_visible=True)
        for test in tests:
            cached_identifiers(test.planned.source)
