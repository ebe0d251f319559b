"""The help that goes with a hand-out. It is made from pages of the manual, which the wheel carries."""

import re
import textwrap
from collections.abc import Iterable

from autograder.analysis.imports import module_of
from autograder.course import CourseFolder, bundled_course
from autograder.model import Plan

_HOW_TO = """\
How to do {assignment}

1. Install Python 3.11 or later. Then, in a terminal:

       python -m pip install {libraries}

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


def how_to(plan: Plan, libraries: Iterable[str], pages: Iterable[str], lesson: str = "") -> str:
    """Write the HOW-TO.txt of a hand-out's zip.

    Students are to install `libraries`. `pages` and `lesson` name the helpers' pages and what to read first.
    """
    notebooks = " and ".join(f"{notebook.name}.ipynb" for notebook in plan.notebooks)
    first = f"Read {lesson} first; it is not graded.\n   " if lesson else ""
    to_install = " ".join(["jupyterlab", *libraries])
    steps = _HOW_TO.format(assignment=plan.assignment, libraries=to_install, notebooks=notebooks, first=first)
    paragraphs = [steps]
    paragraphs += [f"{name} describes the helpers.\n" for name in pages]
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


def page_name(package: str) -> str:
    """The name in docs/ of a handed-out package's reference."""
    return f"{package.replace('_', '-')}.md"


def helper_pages(course: CourseFolder, files: Iterable[str] | None = None) -> dict[str, bytes]:
    """Read the page in docs/ of each handed-out package that has one, or of those among `files`.

    The course's own page wins over ours.
    """
    packages = set(course.settings.hand_out)
    if files is not None:
        packages &= set(map(module_of, files))
    pages = {}
    for package in sorted(packages):
        name = page_name(package)
        for folder in (bundled_course(), course.root):
            path = folder / "docs" / name
            if path.is_file():
                pages[name] = path.read_bytes()
    return pages
