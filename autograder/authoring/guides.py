"""The help that goes with a hand-out. It is made from pages of the manual, which the wheel carries."""

import re
import textwrap

from autograder.course import CourseFolder, bundled_course
from autograder.model import Plan

_HOW_TO = """\
How to do {assignment}

1. Install Python 3.11 or later. Then, in a terminal:

       python -m pip install jupyterlab numpy pandas matplotlib

2. Unzip this folder, and keep everything in it together. In a terminal in this folder, run:

       python -m jupyterlab

3. {first}Open {notebooks}. Write each answer in place of the lines that say
   YOUR CODE HERE or YOUR ANSWER HERE, and press Shift+Enter to run a cell. Add as many cells as you like.

4. Check your work. Run the checks below each answer; one that fails says what is wrong. Passing them is
   only a start: grading runs hidden tests too, so try cases of your own. When you are done, save.
   If the last cell is "Ready to hand in?", run it and do what it says: it runs your saved file from the
   top, as grading will. If not, choose Kernel > Restart Kernel and Run All Cells, and see that no cell fails.

5. Hand in {notebooks}: the notebook file itself, not a PDF or a link. If your code needs a
   file of your own, hand that in too.
"""
_TROUBLE_HEADING = "If something goes wrong"  # of a table in docs/students.md
_TABLE_ROW = re.compile(r"(?m)^\| (.*) \| (.*) \|$")


def how_to(course: CourseFolder, plan: Plan, lesson: str = "") -> str:
    """Write the HOW-TO.txt of a hand-out's zip. `lesson` is the name of the file to read first, if any."""
    notebooks = " and ".join(f"{notebook.name}.ipynb" for notebook in plan.notebooks)
    first = f"Read {lesson} first; it is not graded.\n   " if lesson else ""
    paragraphs = [_HOW_TO.format(assignment=plan.assignment, notebooks=notebooks, first=first)]
    paragraphs += [f"{name} describes the helpers.\n" for name in helper_pages(course)]
    paragraphs.append(f"{_TROUBLE_HEADING}\n")
    paragraphs += _troubleshooting()
    return "\n".join(paragraphs)


def _troubleshooting() -> list[str]:
    """Turn each row of the manual's table of symptoms and advice into a paragraph of plain text."""
    page = (bundled_course() / "docs" / "students.md").read_text(encoding="utf-8")
    section = page.partition(f"## {_TROUBLE_HEADING}")[2]
    _header, *rows = _TABLE_ROW.findall(section)
    paragraphs = []
    for symptom, advice in rows:
        wrapped = textwrap.indent(textwrap.fill(advice, 100), " " * 7)
        paragraphs.append(f"   {symptom}\n{wrapped}\n")
    return paragraphs


def helper_pages(course: CourseFolder) -> dict[str, bytes]:
    """Read the page in docs/ of each handed-out package that has one. The course's own wins over ours."""
    pages = {}
    for package in course.settings.hand_out:
        name = f"{package.replace('_', '-')}.md"
        for folder in (bundled_course(), course.root):
            path = folder / "docs" / name
            if path.is_file():
                pages[name] = path.read_bytes()
    return pages
