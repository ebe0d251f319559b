import pytest

from tests.handin.term import Term


@pytest.fixture
def new_term(tmp_path):
    terms = []

    def make(*arguments, **options):
        terms.append(Term(tmp_path / f"course{len(terms)}", *arguments, **options))
        return terms[-1]

    yield make
    for term in terms:
        term.service.stop()


@pytest.fixture
def term(new_term):
    return new_term()
