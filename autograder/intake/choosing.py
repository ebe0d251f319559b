"""Which of the notebooks in a folder is the student's work on a notebook of the plan.

A notebook is known by its content, whatever its name. Each file is aligned to the plan, and becomes a
`Candidate` whose `fit` says how surely it is this assignment's. The likeliest candidate is graded. Another
that holds different work is its *rival*, and is graded too:

    shapes.ipynb          the untouched hand-out    not graded
    shapes (1).ipynb      four answers              the likeliest
    old/shapes.ipynb      two answers               its rival
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from autograder.course.additions import LESSON_ENDING
from autograder.intake.align import Alignment, alignments
from autograder.intake.notebook import RawNotebook
from autograder.intake.source_index import index_of
from autograder.intake.submitted_cell import SubmittedCell
from autograder.intake.submitted_file import display_name, list_names
from autograder.model import PlanNotebook
from autograder.notes import Notes

CHECKPOINTS = ".ipynb_checkpoints"


class Fit(IntEnum):
    """How surely a file is work on a notebook of the plan."""

    NONE = 0
    DOUBTFUL = 1  # it has an answer, but may be a lesson or another assignment
    SURE = 2


class NameMatch(IntEnum):
    """How well a file's name matches a notebook of the plan."""

    NONE = 0
    CONTAINS = 1
    EXACT = 2


@dataclass(frozen=True, eq=False)
class Candidate:
    """One file, or one side of its git conflict, read as one notebook of the plan."""

    path: str  # within the student's folder
    raw: RawNotebook
    notebook: PlanNotebook
    alignment: Alignment  # following the latest work
    single_name: str = ""  # of that notebook as a single file

    @property
    def is_checkpoint(self) -> bool:
        return is_checkpoint(self.path)

    @property
    def has_handout_name(self) -> bool:
        """Whether it is named as it was handed out, and is in no subfolder."""
        return self.path in (f"{self.notebook.name}.ipynb", self.single_name)

    def choices(self) -> list["Choice"]:
        """Return its one or two alignments, the likelier first."""
        found = alignments(self.notebook, self.raw.cells, self.alignment)
        return [Choice(self, alignment) for alignment in found]

    @cached_property
    def fit(self) -> Fit:
        """How surely it is work on its notebook: by the staff's cells in it, or else by its answers."""
        index = index_of(self.notebook)
        evidence = self.alignment.evidence
        answers = self._answers_with_their_names()
        if evidence.foreign > evidence.recognised:
            # A hand-out from before much rewording still has the answers' own ids and names.
            labelled = [cell for cell in answers if cell.labelled_as is cell.matched_to]
            if 2 * len(labelled) > len(index.answers):
                return Fit.SURE
            return Fit.DOUBTFUL if answers else Fit.NONE

        if self._looks_like_handout():
            return Fit.SURE
        if 2 * len(answers) > len(index.answers):
            return Fit.SURE
        if name_match(self.path, self.notebook) and (
            answers or (index.lacks_answer_cells and self._fills_gap())
        ):
            return Fit.SURE
        # One variable may have an answer's name by chance.
        if len(answers) > 1 or (answers and self._defines_asked_function()):
            return Fit.DOUBTFUL
        return Fit.NONE

    def _looks_like_handout(self) -> bool:
        """Whether it has a question of the hand-out, or most of its fixed cells, or else its grade ids."""
        index = index_of(self.notebook)
        evidence = self.alignment.evidence
        fixed_cells = [
            cell
            for cell in index.cells
            if not (cell.is_answer or cell in index.gaps) and cell.planned.released.strip()
        ]
        if evidence.recognised_questions or 2 * evidence.recognised > len(fixed_cells):
            return True
        return not fixed_cells and any(cell.grade_id in index.by_grade_id for cell in self.raw.cells)

    def _answers_with_their_names(self) -> list[SubmittedCell]:
        """Return the answers of whose questions' names the student's code defines any."""
        defined: set[str] = set()
        for cell in self.alignment.submitted_cells:
            if cell.has_student_text and cell.is_code:
                defined |= cell.answered_names
        answered = self.alignment.answered
        return [cell for cell in answered if cell.matched_to and cell.matched_to.answer_names & defined]

    def _fills_gap(self) -> bool:
        return any(cell.matched_to and cell.matched_to.binds & cell.binds for cell in self.alignment.answered)

    def _defines_asked_function(self) -> bool:
        names = index_of(self.notebook).answer_names
        cells = self.alignment.submitted_cells
        return any(cell.has_student_text and cell.defines_function(names) for cell in cells)

    @property
    def notebook_score(self) -> tuple[int, ...]:
        """A key that is greatest for the notebook of the plan that this file is."""
        evidence = self.alignment.evidence
        recognised = evidence.recognised + evidence.recognised_questions
        return (self.fit, recognised, name_match(self.path, self.notebook))

    @property
    def file_score(self) -> tuple[int, ...]:
        """A key that is greatest for the file that is likeliest to be the student's work on this notebook."""
        answer_count = len(self.alignment.answered)
        depth = self.path.count("/")
        name = name_match(self.path, self.notebook)
        return (answer_count > 0, self.fit, not self.is_checkpoint, answer_count, name, -depth)


class Choice(NamedTuple):
    """What to grade for one notebook of the plan: a file, and one of its alignments."""

    candidate: Candidate
    alignment: Alignment


def is_checkpoint(path: str) -> bool:
    """Whether a file is one of Jupyter's automatic copies, by its folder or its name."""
    return _is_in_checkpoint_folder(path) or path.lower().endswith("-checkpoint.ipynb")


def _is_in_checkpoint_folder(path: str) -> bool:
    return CHECKPOINTS in path.split("/")


def name_match(path: str, notebook: PlanNotebook) -> NameMatch:
    """Return how well a file's name matches a notebook's. That of the notebook's lesson does not."""
    name = path.rpartition("/")[2]
    if name == f"{notebook.name}.ipynb":
        return NameMatch.EXACT
    if notebook.name.lower() in name.lower() and not name.endswith(LESSON_ENDING):
        return NameMatch.CONTAINS
    return NameMatch.NONE


def choose(candidates: list[Candidate]) -> list[Choice]:
    """Return the likeliest choice, and one other if there is one: of the same file, or else of a rival."""
    best = max(candidates, key=lambda candidate: candidate.file_score)
    choices = best.choices()
    rivals = _rivals(candidates, best)
    if not rivals:
        return choices
    # The file that is named as handed out is the one that stock nbgrader would grade.
    rival = max(rivals, key=lambda candidate: (candidate.has_handout_name, candidate.file_score))
    if len(choices) == 1 or (rival.has_handout_name and not best.has_handout_name):
        return [choices[0], rival.choices()[0]]
    return choices


def _others(candidates: list[Candidate], graded: Candidate) -> list[Candidate]:
    """Return the candidates worth a mention beside the graded one. Checkpoints are so only beside another."""
    others = [candidate for candidate in candidates if candidate is not graded]
    if graded.is_checkpoint:
        return others
    return [candidate for candidate in others if not candidate.is_checkpoint]


def _rivals(candidates: list[Candidate], graded: Candidate) -> list[Candidate]:
    """Return the others that fit as well as the graded candidate, and hold different work."""
    return [
        other
        for other in _others(candidates, graded)
        if other.alignment.answered
        and other.fit >= graded.fit
        and other.alignment.work != graded.alignment.work
    ]


def note_choice(candidates: list[Candidate], graded: Candidate, notes: Notes) -> None:
    """Say which file was graded where that is not obvious, and ask a person where it may be the wrong one."""
    name = display_name(graded.path)
    handout_name = f"{graded.notebook.name}.ipynb"
    others = _others(candidates, graded)
    rivals = _rivals(candidates, graded)

    if any(rival.path == graded.path for rival in rivals):
        text = f"{name} holds a git conflict between different answers. One side was graded."
        notes.flag_for_review("git_conflict", text)
    rival_paths = [rival.path for rival in rivals if rival.path != graded.path]
    other_paths = [other.path for other in others if other.path != graded.path]
    if rival_paths:
        text = f"{name} was graded, but there is different work in {list_names(rival_paths)}."
        notes.flag_for_review("several_notebooks", text)
    elif other_paths:
        notes.note("file_not_graded", f"{name} was graded, and not {list_names(other_paths)}.")

    if graded.fit is Fit.DOUBTFUL:
        text = f"{name} was graded, but it does not look like the hand-out {handout_name}."
        notes.flag_for_review("unlike_handout", text)

    # A file that is only named like a checkpoint, and handed in by itself, is just a renamed notebook.
    if _is_in_checkpoint_folder(graded.path) or (graded.is_checkpoint and others and not rivals):
        if all(other.alignment.work != graded.alignment.work for other in others):
            text = f"Only Jupyter's checkpoint {name} holds answers, and it may be out of date."
            notes.flag_for_review("only_checkpoint", text)
    elif not graded.has_handout_name:
        notes.note("notebook_renamed", f"{name} was read as {handout_name}.")
