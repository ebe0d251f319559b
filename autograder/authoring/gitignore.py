"""The .gitignore of a new course, which keeps students' work, grades and tokens out of git."""

import os
from collections.abc import Callable, Iterator

from autograder.course import CourseFolder
from autograder.files import write_atomically

_TEMPLATE = """\
# Students' work, grades and feedback
{configured}
/collected/
/downloaded/
/reports/
/backups/
/demo-lms/
*.log

# Downloads from the LMS, rosters, exports, marking sheets, lists of links, and drafts of mail
/submissions*/
/*.zip
/*.csv
/*.tsv
/*.xls
/*.xlsx
*.eml

# The tokens in people's links, the cache and the locks
/.pokergrade*

.ipynb_checkpoints/
__pycache__/
"""


def write_gitignore(course: CourseFolder, tell: Callable[[str], None]) -> None:
    """Write the course's .gitignore. One that exists stays as it is, and staff are told what it lacks."""
    path = course.root / ".gitignore"
    text = _TEMPLATE.format(configured="\n".join(_configured_patterns(course)))
    if not os.path.lexists(path):
        write_atomically(path, text)
        return
    # It is read as git reads it: a line in any other encoding protects nothing.
    present = path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []
    patterns = [line for line in text.splitlines() if line and not line.startswith("#")]
    if missing := [pattern for pattern in patterns if pattern not in present]:
        advice = "Kept your own .gitignore. To keep students' work, grades and links out of git, add:"
        tell("\n  ".join([advice, *missing]))


def _configured_patterns(course: CourseFolder) -> Iterator[str]:
    """Yield the patterns for the folders and the gradebook, whose places nbgrader_config.py can change."""
    for step in ("submitted", "autograded", "feedback"):
        folder = course.path(step, assignment="*", student="*")
        while folder.name == "*":
            folder = folder.parent
        if course.root in folder.parents:
            yield f"/{folder.relative_to(course.root).as_posix()}/"
    gradebook = course.gradebook
    if gradebook and course.root in gradebook.parents:
        yield f"/{gradebook.relative_to(course.root).as_posix()}*"  # The star covers SQLite's journal.
