"""The command that opens nbgrader's own page for marking by hand."""

import os
import subprocess
import sys
import sysconfig

import typer

from autograder.cli.common import HERE, CourseOption, warn


def formgrader(context: typer.Context, course: CourseOption = HERE) -> None:
    """Open formgrader in your browser, to mark written answers. Other options go to Jupyter."""
    from autograder.course import CourseFolder

    root = CourseFolder.open(course).root
    warn("Mark under Manual Grading. Leave the Autograde buttons alone: they run students' code unconfined.")
    options = ["--ServerApp.default_url=/formgrader/gradebook", "--ServerApp.open_browser=True"]
    given = {argument.partition("=")[0] for argument in context.args}
    options = [option for option in options if option.partition("=")[0] not in given]
    if "--no-browser" in given:
        options = [option for option in options if "open_browser" not in option]
    command = [sys.executable, "-m", "jupyter_server", *options, *context.args]
    # nbgrader runs `alembic` by name, and the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    os.chdir(root)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(sys.executable, command)
