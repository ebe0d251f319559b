"""Grading, marking, resubmitting and edits to the source in a random order, against a plain model.

The model knows each mark as it was given. After every grading, that mark must count at its share, or be in
front of a person. At every step, no score may pass its maximum.
"""

import random
from dataclasses import dataclass, field

import pytest

from autograder import Course, UserError
from tests.marking.editing import scheme
from tests.support import (
    answer,
    by_student,
    checks,
    given,
    handout,
    make_course,
    mark_by_hand,
    submit,
    written,
)

pytestmark = pytest.mark.slow

STUDENTS = ("ada", "ben")


@dataclass
class Cell:
    name: str  # which never changes, as Jupyter's own id of a cell does not
    grade_id: str
    points: float
    scheme: int = 0
    is_deleted: bool = False
    marked_as: str = ""  # the id that the gradebook has, while a renaming by hand has not been followed


@dataclass
class Given:
    score: float
    out_of: float
    scheme: int
    answer: int
    is_in_doubt: bool = False  # its mark scheme has changed since


@dataclass
class Machine:
    course: object
    random: random.Random
    cells: list = field(default_factory=lambda: [Cell(name, name, 4) for name in ("test", "why", "how")])
    answers: dict = field(default_factory=dict)  # the version of each, by student and cell
    marks: dict = field(default_factory=dict)
    checked: int = 0  # how often a mark was found at a share of other points

    def __post_init__(self):
        self.write_source()
        self.handout = handout(self.course, "quiz")
        self.quiz = Course(self.course).assignment("quiz")
        for student in STUDENTS:
            self.hand_in(student)
        self.grade()

    def write_source(self):
        test, *others = self.cells
        cells = [answer("double", "def double(x):\n    return 2 * x")]
        cells += [
            checks(test.grade_id, test.points, "assert double(2) == 4, 'Twice.'", "# Twice") | {"id": "test"}
        ]
        for cell in others:
            cells.append(given(f"ask-{cell.name}", f"Say {cell.name}.", "markdown"))
            if not cell.is_deleted:
                cells.append(written(cell.grade_id, cell.points, scheme(1, cell.scheme)) | {"id": cell.name})
        make_course(self.course, cells)

    def hand_in(self, student):
        for cell in self.handout["cells"]:
            if cell["id"] == "double":
                cell["source"] = f"def double(x):\n    return {self.answers.get((student, 'test'), 0)}"
            elif cell["id"] in ("why", "how"):
                cell["source"] = (
                    f"{student} on {cell['id']}, try {self.answers.get((student, cell['id']), 0)}."
                )
        submit(self.course, "quiz", student, self.handout)

    def any_cell(self):
        return self.random.choice([cell for cell in self.cells if not cell.is_deleted])

    def resubmit(self):
        student, name = self.random.choice(STUDENTS), self.any_cell().name
        self.answers[student, name] = 1 - self.answers.get((student, name), 0)
        self.hand_in(student)

    def mark(self):
        """After a grading, since only then does the model know which answer a marker sees."""
        self.grade()
        for student in STUDENTS:
            cell = self.any_cell()
            if not cell.points or cell.marked_as:
                continue
            score = cell.points * self.random.choice([0.25, 0.5, 1])
            earlier = self.marks.get((student, cell.name))
            if self.random.random() < 0.5 or earlier:
                self.quiz.mark(student, cell.grade_id, score)
            else:
                mark_by_hand(self.course, "quiz", student, cell.grade_id, score)
            version = self.answers.get((student, cell.name), 0)
            self.marks[student, cell.name] = Given(score, cell.points, cell.scheme, version)

    def change_points(self):
        self.any_cell().points = self.random.choice([0, 1, 2, 3, 4, 10])
        self.write_source()

    def change_scheme_and_points(self):
        cell = self.random.choice(self.cells[1:])
        cell.scheme += 1
        cell.points = self.random.choice([2, 4, 6])
        for (_, name), mark in self.marks.items():
            mark.is_in_doubt |= name == cell.name
        self.write_source()

    def delete_or_restore(self):
        self.cells[2].is_deleted = not self.cells[2].is_deleted
        self.write_source()

    def rename_by_hand(self):
        if not (cell := self.any_cell()).marked_as:
            cell.marked_as, cell.grade_id = cell.grade_id, f"{cell.grade_id}x"
            self.write_source()
            self.random.choice([self.grade, self.release, lambda: None])()
            self.rename(cell)

    def rename(self, cell=None):
        cell = cell or self.any_cell()
        old, new = (cell.marked_as, cell.grade_id) if cell.marked_as else (cell.grade_id, f"{cell.grade_id}y")
        try:
            Course(self.course).rename(f"quiz/{old}", new)
        except UserError as error:  # nothing was stored under an id that lasted so briefly
            assert "never had" in str(error)
        cell.marked_as, cell.grade_id = "", new

    def release(self):
        self.quiz.release(force=True)

    def grade_one(self):
        self.quiz.grade(self.random.choice(STUDENTS), jobs=1)

    def grade(self):
        standings = by_student(self.quiz.grade(jobs=1))
        for (student, name), mark in self.marks.items():
            [cell] = [cell for cell in self.cells if cell.name == name]
            self.check(standings[student], cell, mark, self.answers.get((student, name), 0))

    def check(self, standing, cell, mark, version):
        notes = [note for note in standing.notes if f"`{cell.marked_as or cell.grade_id}`" in note.text]
        if cell.is_deleted:
            assert notes
            return
        [part] = [part for q in standing.questions for part in q.parts if part.grade_id == cell.grade_id]
        is_asked = any(note.is_open for note in notes)
        if cell.marked_as:
            assert is_asked
        elif version != mark.answer:
            # An earlier mark for this very answer may have come back in its place.
            assert is_asked or (notes and (part.score is not None or not cell.points))
        elif mark.is_in_doubt and is_asked:
            assert part.score == min(mark.score, cell.points)
        else:
            assert part.score == pytest.approx(mark.score / mark.out_of * cell.points, abs=1e-6)
            self.checked += cell.points != mark.out_of

    def check_maxima(self):
        for standing in self.quiz.standings():
            assert (standing.score or 0) <= standing.max_score
            assert all((part.score or 0) <= part.points for q in standing.questions for part in q.parts)


STEPS = {
    Machine.mark: 4,
    Machine.change_points: 4,
    Machine.resubmit: 2,
    Machine.grade: 2,
    Machine.grade_one: 1,
    Machine.release: 1,
    Machine.change_scheme_and_points: 1,
    Machine.delete_or_restore: 1,
    Machine.rename: 1,
    Machine.rename_by_hand: 1,
}


@pytest.mark.parametrize("seed", range(2))
def test_no_mark_is_lost_unseen_and_no_score_passes_its_maximum(tmp_path, seed):
    machine = Machine(tmp_path, random.Random(seed))
    for step in machine.random.choices(list(STEPS), STEPS.values(), k=40):
        print(step.__name__)
        step(machine)
        machine.check_maxima()
    machine.grade()
    assert machine.checked
