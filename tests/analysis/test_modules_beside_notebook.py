"""However a module beside the notebook was saved, its first import is seen."""

import pytest

from autograder.analysis.aliases import Aliases
from autograder.analysis.flow import Modules, Scope
from autograder.analysis.imports import outside_imports
from autograder.analysis.statements import Code

SOURCE = "from geo import area  # café\n"
SAVED = {
    "byte-order mark": SOURCE.encode("utf-8-sig"),
    "coding line": f"# coding: latin-1\n{SOURCE}".encode("latin-1"),
    "stray byte in a comment": SOURCE.encode("cp1252"),
}


@pytest.fixture(params=SAVED)
def files(request):
    return {"mine.py": SAVED[request.param]}


def test_outside_imports(files):
    assert outside_imports("import mine", files, ["geo", "mine", "other"]) == ["geo"]


def test_aliases(files):
    [statement] = Code("mine.area").statements
    assert ("geo", "area") in Aliases(files).used_by(statement)


def test_flow(files):
    scope = Scope(Modules(handout_files={}, student_files=files), question_of={})
    scope.run("from mine import area", question=None)
    assert ("geo", "area") in scope.origins(["area"])
