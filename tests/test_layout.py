"""What keeps the package safe to move code in."""

import shutil
import subprocess
import sys

import pytest

from autograder.files import _NOT_GRADING_CODE
from tests.support import REPO

PACKAGE = REPO / "autograder"


@pytest.mark.parametrize(
    ("file", "regrades"),
    [
        ("checker/job.py", True),
        ("model.py", True),
        ("moved/here.py", True),
        ("checker/views/here.py", True),
        ("views/report.py", False),
    ],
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


def test_every_name_that_is_exempt_from_regrading_is_a_top_level_package():
    packages = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert _NOT_GRADING_CODE - packages == set()
