"""Stored records, with some of their cells under new names."""

from dataclasses import dataclass, replace
from functools import cached_property

from autograder.model import QuestionResult, Result
from autograder.notes import Note
from autograder.store.records import AuditEntry, CellKey, Digests, LastGrading, SetAside
from autograder.store.standing import resolution_keys
from autograder.store.work import GradedCell, Work


@dataclass(frozen=True)
class Renaming:
    cells: dict[CellKey, CellKey]  # from old to new
    has_several_notebooks: bool

    def key_of(self, cell: CellKey) -> str:
        """What settings, rubrics and notes call a question with this cell."""
        return "/".join(cell) if self.has_several_notebooks else cell[1]

    @cached_property
    def keys(self) -> dict[str, str]:
        """From old to new, of those that differ."""
        keys = {self.key_of(old): self.key_of(new) for old, new in self.cells.items()}
        return {old: new for old, new in keys.items() if old != new}

    @cached_property
    def _subjects(self) -> dict[str, str]:
        """A note or a line of the log names a test by its id alone."""
        return {old[1]: new[1] for old, new in self.cells.items()} | self.keys

    def of_record(self, grading: LastGrading, work: str) -> LastGrading:
        """`work` is the digest of the student's files, on which their resolutions rest."""
        boxes = [
            replace(box, question=self._new((box.cell[0], box.question))[1])
            for box in grading.boxes
            if box.cell not in self.cells  # the new cell has a box of its own, which the marks have followed
        ]
        grading = replace(
            grading,
            set_aside=tuple(map(self._of_set_aside, grading.set_aside)),
            awards=tuple(replace(award, cell=self._new(award.cell)) for award in grading.awards),
            boxes=tuple(boxes),
            resolutions=grading.resolutions | self._resolutions(grading, work),
        )
        if not grading.result or self._knows_new_names(grading.answers):
            return grading
        return replace(
            grading, result=self._of_result(grading.result), answers=self._of_digests(grading.answers)
        )

    def of_work(self, work: Work) -> Work:
        if self._knows_new_names(work.digests):
            return work
        moved = {old[0]: new[0] for old, new in self.cells.items() if new[0] not in work.notebooks}
        notebooks = {
            moved.get(name, name): [self._of_graded_cell(name, cell) for cell in cells]
            for name, cells in work.notebooks.items()
        }
        return Work(notebooks, self._of_digests(work.digests))

    def of_act(self, act: AuditEntry) -> AuditEntry:
        return replace(act, subject=self._subjects.get(act.subject, act.subject))

    def _new(self, cell: CellKey) -> CellKey:
        return self.cells.get(cell, cell)

    def _knows_new_names(self, digests: Digests) -> bool:
        """Then it was graded after the source was edited."""
        return any(grade_id in digests.get(notebook, ()) for notebook, grade_id in self.cells.values())

    def _of_set_aside(self, item: SetAside) -> SetAside:
        if item.cell not in self.cells:
            # A cell that is now known to be another's successor is not this one's.
            successors = (cell for cell in item.successors if cell not in self.cells.values())
            return replace(item, successors=tuple(map(self._new, successors)))
        notebook, grade_id = cell = self.cells[item.cell]
        original = item.original and replace(item.original, box=replace(item.original.box, cell=cell))
        return replace(item, notebook=notebook, grade_id=grade_id, original=original, successors=())

    def _of_digests(self, digests: Digests) -> Digests:
        renamed: Digests = {}
        for name, own in digests.items():
            for grade_id, answer in own.items():
                notebook, new_id = self._new((name, grade_id))
                renamed.setdefault(notebook, {})[new_id] = answer
        return renamed

    def _of_result(self, result: Result) -> Result:
        notes = (
            replace(note, subject=self._subjects.get(note.subject, note.subject)) for note in result.notes
        )
        return replace(result, questions=tuple(map(self._of_question, result.questions)), notes=tuple(notes))

    def _of_question(self, question: QuestionResult) -> QuestionResult:
        notebook, grade_id = self._new(question.cell)
        parts = (
            replace(part, grade_id=self._new((question.notebook, part.grade_id))[1])
            for part in question.parts
        )
        key = self.keys.get(question.key, question.key)
        return replace(question, key=key, notebook=notebook, grade_id=grade_id, parts=tuple(parts))

    def _of_graded_cell(self, notebook: str, cell: GradedCell) -> GradedCell:
        new = self.cells.get((notebook, cell.marks.get("grade_id", "")))
        return replace(cell, marks=cell.marks | {"grade_id": new[1]}) if new else cell

    def _resolutions(self, grading: LastGrading, work: str) -> dict[str, str]:
        """Those of notes on a renamed cell, under the keys that the notes will have."""

        def key(note: Note, subject: str) -> str:
            return resolution_keys(replace(note, subject=subject), work)[0]

        return {
            key(note, new): grading.resolutions[key(note, old)]
            for note in (grading.result.notes if grading.result else ())
            for old, new in self._subjects.items()
            if note.subject in (old, new) and key(note, old) in grading.resolutions
        }
