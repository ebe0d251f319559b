"""A small marked class, and edits to its source."""

import functools
import json
import shutil

from autograder import Course
from tests.support import answer, by_student, checks, handout, make_course, submit, written

WRONG = "def double(x):\n    return x"


def scheme(*points):
    items = "".join(
        f"- {worth} points: {text}.\n" for text, worth in zip(("Law", "Rate"), points, strict=True)
    )
    block = f"=== BEGIN MARK SCHEME ===\n{items}=== END MARK SCHEME ==="
    return f"### BEGIN SOLUTION\nSo.\n{block}\n### END SOLUTION"


def cells():
    return [
        answer("double", "def double(x):\n    return 2 * x"),
        checks("test_double", 1, "assert double(2) == 4, 'Double it.'", "# Doubles"),
        written("why", 4, scheme(3, 1)),
    ]


def hand_in(course, student, why, double=WRONG, assignment="quiz"):
    submit(course, assignment, student, handout(course, assignment, {"double": double, "why": why}))


def give_items(quiz, student, numbers, key="why"):
    with quiz.marking().session() as session:
        groups = session.questions[key]
        ids = [groups.rubric()[number].id for number in numbers]
        groups.save(student, groups.group_of(student).version, ids, None, "", "ana")


@functools.cache
def _marked(folder):
    course = make_course(folder / "edited-course", cells())
    for student in ("ada", "ben", "cy"):
        hand_in(course, student, f"As {student} sees it.")
    quiz = Course(course).assignment("quiz")
    quiz.grade(jobs=1)
    quiz.mark("ada", "test_double", 1, by="ana")
    give_items(quiz, "ada", [0])
    quiz.mark("ben", "why", 2, "Half.", by="bo")
    return course


def marked_course(tmp_path):
    """Ada has her test overruled to 1, and the rubric's 3 of 4. Ben has a typed 2 of 4, and Cy no mark."""
    return shutil.copytree(_marked(tmp_path.parent), tmp_path / "course")


def edit(course, cell_id, source=None, path="source/quiz/quiz.ipynb", **metadata):
    """Change a cell's text or its nbgrader metadata, as in Jupyter."""
    notebook = json.loads((course / path).read_text())
    [cell] = [cell for cell in notebook["cells"] if cell["id"] == cell_id]
    cell["source"] = source or cell["source"]
    cell["metadata"]["nbgrader"].update(metadata)
    (course / path).write_text(json.dumps(notebook))


def outcomes(standings):
    """Each student's status, and their score on each question."""
    return {
        student: (standing.status, *(question.score for question in standing.questions))
        for student, standing in by_student(standings).items()
    }


def rubric(quiz, key="why"):
    with quiz.marking().session() as session:
        return [(item.text, item.points) for item in session.questions[key].rubric()]


AS_MARKED = {"ada": ("graded", 1, 3), "ben": ("graded", 0, 2), "cy": ("graded", 0, None)}
