"""The package in a clean venv, away from the checkout. Run by `make test-installed`."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.course.units import CODED_POINTS
from tests.support import REPO

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lays out a venv as Linux does")

NOBODY = 65534
# An ordinary user may be shut out of the folder that holds root's own Python.
PYTHON = "/usr/bin/python3" if sys.platform == "linux" and os.geteuid() == 0 else sys.executable


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def place():
    """A folder that any user can read, with a copy of the working tree and a venv that has its wheel."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        for file in run(
            "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPO
        ).split("\0"):
            if (REPO / file).is_file():
                (root / "checkout" / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(REPO / file, root / "checkout" / file)
        run(sys.executable, "-m", "build", "--wheel", "--outdir", root, root / "checkout")
        run(PYTHON, "-m", "venv", root / "venv")
        if find_spec("uv"):  # as in CI, where it has the libraries cached. pip adds any that are missing.
            wanted = ("-c", REPO / "constraints.txt", "-r", REPO / "pyproject.toml", "pytest")
            subprocess.run([sys.executable, "-m", "uv", "pip", "install", "-p", root / "venv", *wanted])
        pip_install(root, "--no-compile", *root.glob("*.whl"), "pytest")
        # Importing what is used compiles it, in far less time than compiling all of Jupyter.
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        modules = "pytest, pandas, typer, rich.progress, alembic.script, autograder.store.schema"
        run(root / "venv/bin/python", "-c", f"import {modules}", env=environment, cwd=root)
        yield root


def pip_install(place, *arguments):
    run(place / "venv/bin/python", "-m", "pip", "install", "-c", REPO / "constraints.txt", *arguments)


def test_the_demo_runs_from_the_wheel(place, tmp_path):
    printed = run(place / "venv/bin/pokergrade", "demo", "class", cwd=tmp_path)
    paths = [
        Path(line.split(": ", 1)[1].strip())
        for line in printed.partition("Open these:")[2].splitlines()
        if ": " in line
    ]
    assert len(paths) == 25 and all(path.is_file() for path in paths)
    for name, best in CODED_POINTS.items():
        rows = list(
            csv.DictReader((tmp_path / f"class/demo-lms/{name}-grades.csv").read_text("utf-8").splitlines())
        )
        handout = f"release/{name}/{name}.ipynb"
        assert (tmp_path / "class" / handout).read_bytes() == (REPO / handout).read_bytes()
        scored = [float(row["score"]) for row in rows if row["score"]]
        assert len(scored) == 10 and max(scored) == best and min(scored) < best
        assert {row["status"] for row in rows} == {"graded", "review", "unreadable", "missing"}
    with zipfile.ZipFile(tmp_path / "class/release/whowin.zip") as archive:
        assert b"No answer yet" in archive.read("whowin/HOW-TO.txt")
        assert b"compareTwoPlayers" in archive.read("whowin/poker-helpers.md")
    with zipfile.ZipFile(tmp_path / "class/release/decisions.zip") as archive:
        assert b"bestReply" in archive.read("decisions/poker_helpers/playing/kuhn.js")
    pages = " ".join(page.read_text("utf-8") for page in tmp_path.glob("class/feedback/*/*/*.html"))
    assert "BEGIN" not in pages and "_check_" not in pages


@pytest.mark.parametrize(("package", "user"), [("wheel", None), ("wheel", NOBODY), ("checkout", NOBODY)])
def test_confinement_holds(place, package, user):
    if user and os.geteuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        if user:
            os.chown(home, user, user)
        shutil.copytree(place / "checkout/tests", home / "tests")
        environment = {"PATH": "/usr/bin:/bin", "HOME": name}
        if package == "checkout":
            environment["PYTHONPATH"] = str(place / "checkout")
        options = {"cwd": home, "env": environment, "user": user, "group": user}
        python = place / "venv/bin/python"
        where = run(python, "-c", "import autograder; print(autograder.__file__)", **options)
        assert where.startswith(str(place / ("checkout" if package == "checkout" else "venv")))
        printed = run(python, "-m", "pytest", "-qrs", "tests/grading/test_confinement.py", **options)
    if "passed" not in printed:
        pytest.skip(printed.splitlines()[-2])


def test_a_gradescope_zip_made_from_the_wheel_holds_no_other_solution(place, tmp_path):
    for arguments in (("init", "."), ("gradescope", "euler54")):
        run(place / "venv/bin/pokergrade", *arguments, cwd=tmp_path)
    names = zipfile.ZipFile(tmp_path / "euler54-gradescope.zip").namelist()
    assert "package/autograder/backends/local.py" in names and not any("bundled" in name for name in names)


def test_a_course_is_released_from_a_git_url(place, tmp_path):
    git = ("git", "-C", place / "checkout", "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Copy")):
        run(*git, *arguments)
    pip_install(place, "--force-reinstall", "--no-deps", f"git+{(place / 'checkout').as_uri()}")
    assert "git+file" in run(place / "venv/bin/python", "-m", "pip", "freeze")
    for arguments in (("init", "."), ("release", "euler54", "--zip")):
        run(place / "venv/bin/pokergrade", *arguments, cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "release/euler54.zip") as archive:
        assert {"euler54/euler54.ipynb", "euler54/poker-helpers.md"} <= set(archive.namelist())
