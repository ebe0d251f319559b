"""Stored records, with some of their cells under new names.

A cell's name is stored in many places: results, digests, rubric selections, what is set aside, the keys of
resolutions, the student's cells and the log. A `Renaming` makes renamed copies of each kind of record, and
`upkeep.renaming_cells` saves them.

>>> renaming = Renaming({("hw", "why"): ("hw", "reason")}, has_several_notebooks=False)
>>> renaming.question_keys
{'why': 'reason'}
>>> renaming.rename_work(Work({}, {"hw": {"why": "a digest"}})).digests
{'hw': {'reason': 'a digest'}}
"""

from dataclasses import dataclass, replace
from functools import cached_property

from autograder.model import QuestionResult, Result
from autograder.notes import Note
from autograder.store.log import AuditEntry, CellChange, GivenToCell
from autograder.store.records import CellKey, Digests, LastGrading, SetAside
from autograder.store.regrade_notes import note_on_request
from autograder.store.resolutions import resolution_keys
from autograder.store.work import GradedCell, Work


@dataclass(frozen=True)
class Renaming:
    """The new names of some cells of one assignment."""

    cells: dict[CellKey, CellKey]  # from old to new
    has_several_notebooks: bool

    def question_key(self, cell: CellKey) -> str:
        """What settings, rubrics and notes call a question with this cell."""
        notebook, grade_id = cell
        return f"{notebook}/{grade_id}" if self.has_several_notebooks else grade_id

    @cached_property
    def question_keys(self) -> dict[str, str]:
        """The keys that change, from old to new."""
        keys = {self.question_key(old): self.question_key(new) for old, new in self.cells.items()}
        return {old: new for old, new in keys.items() if old != new}

    @cached_property
    def _subjects(self) -> dict[str, str]:
        """The subjects of notes and of the log, from old to new. They name a test by its id alone."""
        ids = {old_id: new_id for (_, old_id), (_, new_id) in self.cells.items()}
        return ids | self.question_keys

    def rename_record(self, grading: LastGrading, work: str) -> LastGrading:
        """The renamed record. `work` is the digest of the student's files, on which resolutions rest."""
        scales = [
            replace(scale, question=self._new_id(scale.notebook, scale.question))
            for scale in grading.scales
            if scale.cell not in self.cells  # the new cell has its own scale, which the marks have followed
        ]
        selections = [replace(old, cell=self._new_cell(old.cell)) for old in grading.selections]
        grading = replace(
            grading.with_scales(scales).with_selections(selections),
            set_aside=tuple(self._rename_set_aside(item) for item in grading.set_aside),
            resolutions=grading.resolutions | self._renamed_resolutions(grading, work),
            requests=tuple(
                replace(request, question=self.question_keys.get(request.question, request.question))
                for request in grading.requests
            ),
        )
        if not grading.result or self._has_new_names(grading.answers):
            return grading
        result = self._rename_result(grading.result)
        return replace(grading, result=result, answers=self._rename_digests(grading.answers))

    def rename_work(self, work: Work) -> Work:
        if self._has_new_names(work.digests):
            return work
        moved = {old: new for (old, _), (new, _) in self.cells.items() if new not in work.notebooks}
        notebooks = {}
        for name, cells in work.notebooks.items():
            notebooks[moved.get(name, name)] = [self._rename_graded_cell(name, cell) for cell in cells]
        return Work(notebooks, self._rename_digests(work.digests))

    def rename_audit_entry(self, entry: AuditEntry) -> AuditEntry:
        revision = entry.revision
        if revision:
            cells = [
                CellChange(self._rename_given(change.before), self._rename_given(change.after))
                for change in revision.cells
            ]
            revision = replace(revision, cells=tuple(cells))
        return replace(entry, subject=self._subjects.get(entry.subject, entry.subject), revision=revision)

    def _rename_given(self, given: GivenToCell) -> GivenToCell:
        cell = self._new_cell(given.cell)
        original = given.original
        return replace(
            given,
            cell=cell,
            selections=tuple(replace(selection, cell=cell) for selection in given.selections),
            set_aside=tuple(self._rename_set_aside(item) for item in given.set_aside),
            original=original and original.with_scale(replace(original.scale, cell=cell)),
        )

    def _new_cell(self, cell: CellKey) -> CellKey:
        return self.cells.get(cell, cell)

    def _new_id(self, notebook: str, grade_id: str) -> str:
        _, new_id = self._new_cell((notebook, grade_id))
        return new_id

    def _has_new_names(self, digests: Digests) -> bool:
        """Whether the work was graded after the source was edited, and so needs no renaming."""
        return any(grade_id in digests.get(notebook, ()) for notebook, grade_id in self.cells.values())

    def _rename_set_aside(self, item: SetAside) -> SetAside:
        if item.cell not in self.cells:
            # A cell that is now known to be another's successor is not this one's.
            successors = [cell for cell in item.successors if cell not in self.cells.values()]
            return replace(item, successors=tuple(self._new_cell(cell) for cell in successors))
        new_cell = self.cells[item.cell]
        original = item.original
        if original:
            original = original.with_scale(replace(original.scale, cell=new_cell))
        notebook, grade_id = new_cell
        return replace(item, notebook=notebook, grade_id=grade_id, original=original, successors=())

    def _rename_digests(self, digests: Digests) -> Digests:
        renamed: Digests = {}
        for notebook, answers in digests.items():
            for grade_id, answer in answers.items():
                new_notebook, new_id = self._new_cell((notebook, grade_id))
                renamed.setdefault(new_notebook, {})[new_id] = answer
        return renamed

    def _rename_result(self, result: Result) -> Result:
        questions = [self._rename_question(question) for question in result.questions]
        notes = [
            replace(note, subject=self._subjects.get(note.subject, note.subject)) for note in result.notes
        ]
        return replace(result, questions=tuple(questions), notes=tuple(notes))

    def _rename_question(self, question: QuestionResult) -> QuestionResult:
        key = self.question_keys.get(question.key, question.key)
        notebook, grade_id = self._new_cell(question.cell)
        parts = []
        for part in question.parts:
            parts.append(replace(part, grade_id=self._new_id(question.notebook, part.grade_id)))
        return replace(question, key=key, notebook=notebook, grade_id=grade_id, parts=tuple(parts))

    def _rename_graded_cell(self, notebook: str, cell: GradedCell) -> GradedCell:
        if (notebook, cell.grade_id) not in self.cells:
            return cell
        return cell.with_grade_id(self._new_id(notebook, cell.grade_id))

    def _renamed_resolutions(self, grading: LastGrading, work: str) -> dict[str, str]:
        """The resolutions of notes on a renamed cell, under the keys that the notes will have."""

        def key_with_subject(note: Note, subject: str) -> str:
            key_by_kind, _ = resolution_keys(replace(note, subject=subject), work)
            return key_by_kind

        renamed = {}
        notes = grading.result.notes if grading.result else ()
        for note in (*notes, *map(note_on_request, grading.requests)):
            for old, new in self._subjects.items():
                if note.subject not in (old, new):
                    continue
                old_key = key_with_subject(note, old)
                if old_key in grading.resolutions:
                    renamed[key_with_subject(note, new)] = grading.resolutions[old_key]
        return renamed
