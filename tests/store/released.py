"""Running the code of an earlier release, from the project's history."""

import contextlib
import io
import os
import sqlite3
import subprocess
import sys
import zipfile

from tests.support import git


def released_python(commit, folder):
    """A function that runs Python with these arguments on that commit's code, and returns what it prints."""
    zipfile.ZipFile(io.BytesIO(git("archive", "--format=zip", commit, "autograder"))).extractall(folder)
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}

    def run(*arguments):
        line = [sys.executable, *map(str, arguments)]
        done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    assert run("-c", "import autograder; print(autograder.__file__)").startswith(str(folder))
    return run


def formats(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return {number for (number,) in database.execute("SELECT format FROM pokergrade_record")}
