"""Starting formgrader with our buttons, also on a course whose path nbgrader would misread."""

import contextlib
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir
from sqlalchemy import URL

from autograder.course import CourseFolder
from autograder.files import digest


def jupyter_options(course: CourseFolder) -> list[str]:
    """The command-line options for a Jupyter server that starts in the course's `home`."""
    options = ["--ServerApp.jpserver_extensions=autograder.web.formgrader=True"]
    root = _without_brackets(course.root)
    if root != course.home:
        options += [f"--ServerApp.root_dir={root}", f"--CourseDirectory.root={root}"]
    path = course.gradebook
    if path and not course.option("db_url", ""):
        # Relative where it can be, since nbgrader would put a `?` or `%` of the path into a URL as it is.
        if path.is_relative_to(course.home):
            path = path.relative_to(course.home)
        options.append(f"--CourseDirectory.db_url={URL.create('sqlite', database=str(path))}")
    return options


def _without_brackets(root: Path) -> Path:
    """A link to `root` if its path has a bracket, and otherwise `root` itself.

    nbgrader reads the path as a pattern, and would find no assignment.
    """
    if "[" not in str(root):
        return root
    link = Path(jupyter_runtime_dir(), f"pokergrade-{digest(str(root))}")
    with contextlib.suppress(OSError):
        link.parent.mkdir(0o700, parents=True, exist_ok=True)
        link.symlink_to(root, target_is_directory=True)
    return link if link.resolve() == root else root
