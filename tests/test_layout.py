"""What keeps the package easy to find one's way in, and safe to move code in."""

import ast
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import REPO

PACKAGE = REPO / "autograder"


def test_no_two_public_classes_or_functions_share_a_name():
    files = [file for file in PACKAGE.rglob("*.py") if file.parent.name != "cli"]  # named as they are typed
    nodes = [node for file in files for node in ast.parse(file.read_bytes()).body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_" and name != "main"] == []


@pytest.mark.parametrize(
    ("file", "regrades"),
    [("engine/checker.py", True), ("model.py", True), ("moved/here.py", True), ("views/report.py", False)],
)
def test_a_change_to_grading_code_is_noticed_wherever_that_code_lies(tmp_path, file, regrades):
    copy = shutil.copytree(PACKAGE, tmp_path / "autograder")

    def digest():
        script = "from autograder.files import code_digest; print(code_digest())"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    before = digest()
    (copy / file).parent.mkdir(exist_ok=True)
    with (copy / file).open("a") as changed:
        changed.write("# Another release.\n")
    assert (digest() != before) == regrades
