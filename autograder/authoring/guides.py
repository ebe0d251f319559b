"""The help that goes with a hand-out. The manual's pages are its source, and the wheel carries them."""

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
   only a start: grading runs hidden tests too, so try cases of your own. When you are done, choose
   Kernel > Restart Kernel and Run All Cells, see that no cell fails, and save. If the last cell is
   "Ready to hand in?", do what it says.

5. Hand in {notebooks} only: the notebook file itself, not a PDF or a link.
"""
_TROUBLE = "If something goes wrong"


def how_to(course: CourseFolder, plan: Plan, lesson: str = "") -> str:
    notebooks = " and ".join(f"{notebook.name}.ipynb" for notebook in plan.notebooks)
    first = f"Read {lesson} first; it is not graded.\n   " if lesson else ""
    parts = [_HOW_TO.format(assignment=plan.assignment, notebooks=notebooks, first=first)]
    parts += [f"{name} describes the helpers.\n" for name in helper_pages(course)]
    page = (bundled_course() / "docs" / "students.md").read_text(encoding="utf-8")
    _, *rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", page.partition(f"## {_TROUBLE}")[2])
    indent = " " * 7
    rows = [f"   {seen}\n{textwrap.indent(textwrap.fill(advice, 100), indent)}\n" for seen, advice in rows]
    return "\n".join([*parts, f"{_TROUBLE}\n", *rows])


def helper_pages(course: CourseFolder) -> dict[str, bytes]:
    """The page of each handed-out package that has one. The course's own comes before ours."""
    found = {}
    for name in (f"{package.replace('_', '-')}.md" for package in course.settings.hand_out):
        for folder in (bundled_course(), course.root):
            if (page := folder / "docs" / name).is_file():
                found[name] = page.read_bytes()
    return found
