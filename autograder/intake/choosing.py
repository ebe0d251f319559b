"""Which of the notebooks in a folder is the student's work on a notebook of the plan."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from autograder.course.additions import LESSON_ENDING
from autograder.intake.align import Alignment, alignments
from autograder.intake.notebook import RawNotebook
from autograder.intake.outline import outline_of
from autograder.intake.side_files import shown
from autograder.model import PlanNotebook
from autograder.notes import Notes, listed

CHECKPOINTS = ".ipynb_checkpoints"


class Fit(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # it has an answer, but may be a lesson or another assignment
    SURE = 2


@dataclass(frozen=True, eq=False)
class Candidate:
    """One file, or one side of its git conflict, read as one notebook of the plan."""

    path: str
    raw: RawNotebook
    notebook: PlanNotebook
    alignment: Alignment
    single_name: str = ""  # of that notebook as a single file

    @property
    def is_checkpoint(self) -> bool:
        return is_checkpoint(self.path)

    @property
    def is_as_named(self) -> bool:
        return self.path in (f"{self.notebook.name}.ipynb", self.single_name)

    def readings(self) -> list[tuple["Candidate", Alignment]]:
        return [(self, alignment) for alignment in alignments(self.notebook, self.raw.cells, self.alignment)]

    @cached_property
    def fit(self) -> Fit:
        outline, evidence = outline_of(self.notebook), self.alignment.evidence
        given = [slot for slot in outline.slots if not (slot.is_answer or slot in outline.gaps)]
        fixed = sum(bool(slot.cell.released.strip()) for slot in given)
        answers = [p for p in self.alignment.answered if p.slot and p.slot.names & self._defined]
        named = name_likeness(self.path, self.notebook) > 0
        if evidence.foreign > evidence.recognised:
            # A hand-out from before much rewording still has the answers' own ids and names.
            if 2 * sum(piece.label is piece.slot for piece in answers) > len(outline.answers):
                return Fit.SURE
            return Fit.DOUBTFUL if answers else Fit.NONE
        if evidence.recognised_questions or 2 * evidence.recognised > fixed:
            return Fit.SURE
        if not fixed and any(cell.grade_id in outline.by_grade_id for cell in self.raw.cells):
            return Fit.SURE
        if outline.lacks_answer_cells and named and self._fills_gap:
            return Fit.SURE
        if 2 * len(answers) > len(outline.answers) or (answers and named):
            return Fit.SURE
        functions = any(p.defines_function(outline.names) for p in self.alignment.pieces if p.is_students)
        return Fit.DOUBTFUL if len(answers) > 1 or (answers and functions) else Fit.NONE

    @property
    def _fills_gap(self) -> bool:
        return any(piece.slot and piece.slot.binds & piece.binds for piece in self.alignment.answered)

    @cached_property
    def _defined(self) -> set[str]:
        pieces = self.alignment.pieces
        return {name for piece in pieces if piece.is_students and piece.is_code for name in piece.defines}

    @property
    def affinity(self) -> tuple[int, ...]:
        """To tell which of several notebooks of the plan a file is."""
        evidence = self.alignment.evidence
        found = evidence.recognised + evidence.recognised_questions
        return (self.fit, found, name_likeness(self.path, self.notebook))

    @property
    def likelihood(self) -> tuple[int, ...]:
        answered = len(self.alignment.answered)
        name = name_likeness(self.path, self.notebook)
        return (answered > 0, self.fit, not self.is_checkpoint, answered, name, -self.path.count("/"))


def is_checkpoint(path: str) -> bool:
    return CHECKPOINTS in path.split("/") or path.lower().endswith("-checkpoint.ipynb")


def name_likeness(path: str, notebook: PlanNotebook) -> int:
    """2 for the name as handed out, 1 for a name that holds it."""
    name = path.rpartition("/")[2]
    if name == f"{notebook.name}.ipynb":
        return 2
    return int(notebook.name.lower() in name.lower() and not name.endswith(LESSON_ENDING))


def choose(candidates: list[Candidate]) -> list[tuple[Candidate, Alignment]]:
    """The likeliest reading, and one other if there is one: of the same file, or else of a rival."""
    best = max(candidates, key=lambda candidate: candidate.likelihood)
    found = best.readings()
    if rivals := _others(candidates, best)[1]:
        # The file that is named as handed out is the one that stock nbgrader would grade.
        rival = max(rivals, key=lambda candidate: (candidate.is_as_named, candidate.likelihood))
        if len(found) == 1 or rival.is_as_named > best.is_as_named:
            return [found[0], rival.readings()[0]]
    return found


def _others(candidates: list[Candidate], best: Candidate) -> tuple[list[Candidate], list[Candidate]]:
    """The files worth a mention beside `best`, and those of them that hold different work."""
    others = [c for c in candidates if c is not best and (best.is_checkpoint or not c.is_checkpoint)]
    rivals = [c for c in others if c.alignment.answered and c.fit >= best.fit]
    return others, [c for c in rivals if c.alignment.work != best.alignment.work]


def note_choice(candidates: list[Candidate], best: Candidate, notes: Notes) -> None:
    name, (others, rivals) = shown(best.path), _others(candidates, best)
    if any(rival.path == best.path for rival in rivals):
        text = f"{name} holds a git conflict between different answers. One side was graded."
        notes.flag_for_review("git_conflict", text)
    if paths := [shown(rival.path) for rival in rivals if rival.path != best.path]:
        text = f"{name} was graded, but there is different work in {listed(paths)}."
        notes.flag_for_review("several_notebooks", text)
    elif paths := [shown(other.path) for other in others if other.path != best.path]:
        notes.note("file_not_graded", f"{name} was graded, and not {listed(paths)}.")
    if best.fit is Fit.DOUBTFUL:
        text = f"{name} was graded, but it does not look like the hand-out {best.notebook.name}.ipynb."
        notes.flag_for_review("unlike_handout", text)
    if CHECKPOINTS in best.path.split("/") or (best.is_checkpoint and others and not rivals):
        if all(other.alignment.work != best.alignment.work for other in others):
            text = f"Only Jupyter's checkpoint {name} holds answers, and it may be out of date."
            notes.flag_for_review("only_checkpoint", text)
    elif not best.is_as_named:
        notes.note("notebook_renamed", f"{name} was read as {best.notebook.name}.ipynb.")
