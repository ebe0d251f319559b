"""What carrying forward adds to the time of the same grading without it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import notebook_text
from autograder.files import write_atomically
from benchmarks.classes import plan_in, released_class, set_carrying, student_id
from benchmarks.grading import grade
from benchmarks.timing import Figure, Row, copy_of, pokergrade
from benchmarks.works import answer_cell, checking_cell, write_source

_CLASS_SIZE = 40
_STUDENTS_WHO_SLIP = 20


def in_class(work: str) -> Iterator[Row]:
    """An ordinary class."""
    with released_class(work, _CLASS_SIZE) as course:
        yield from _compared(course, work, title=work)


def under_chain(length: int) -> Iterator[Row]:
    """Each question calls the one before it, and every student has the first one wrong."""
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        write_atomically(course / "course.toml", "format = 1\ncarry_forward = false\n")
        cells = []
        for number in range(length + 1):
            earlier = f"add{number - 1}(x)" if number else "x"
            solution = f"### BEGIN SOLUTION\ndef add{number}(x):\n    return {earlier} + 1\n### END SOLUTION"
            cells.append(answer_cell(f"add{number}", solution))
            cells.append(checking_cell(f"test_add{number}", f"assert add{number}(0) == {number + 1}"))
        write_source(course, "chain", cells)

        plan = plan_in(course, "chain")
        for student in map(student_id, range(_STUDENTS_WHO_SLIP)):
            answers = plan.reference_answers | {"add0": f"# {student}\ndef add0(x):\n    return x"}
            path = course / "submitted" / student / "chain" / "chain.ipynb"
            write_atomically(path, notebook_text(plan.notebooks[0], answers))
        pokergrade(course, "release", "chain", "--force")
        yield from _compared(course, "chain", title=f"A slip under {length} questions")


def _compared(course: Path, work: str, title: str) -> Iterator[Row]:
    with copy_of(course) as carried:
        set_carrying(carried, True)
        pokergrade(carried, "release", work, "--force")
        while True:
            with copy_of(course) as copy:
                without = grade(copy, work).seconds
            with copy_of(carried) as copy:
                carrying = grade(copy, work).seconds
            yield {
                "Work": title,
                "Without, s": Figure(without),
                "With, s": Figure(carrying),
                "Ratio": Figure(carrying / without),
            }
