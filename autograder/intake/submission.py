"""Reading a student's folder into a `Submission`: the aligned notebooks, the other files and the notes."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.errors import NotANotebook, Unreadable
from autograder.intake.align import align
from autograder.intake.choosing import CHECKPOINTS, Candidate, Choice, choose, is_checkpoint, note_choice
from autograder.intake.folder import SubmissionFolder, required_notebooks
from autograder.intake.listing import Listing, list_folder
from autograder.intake.notebook import RawCell
from autograder.intake.restricted_imports import restricted_import_notes
from autograder.intake.side_files import read_side_files
from autograder.intake.submitted_file import display_name, list_names
from autograder.model import Cell, Plan, PlanNotebook, Submission, code_in
from autograder.notes import Note, Notes

_EXPORT_ENDINGS = (".py", ".pdf", ".html", ".htm", ".zip", ".rar", ".7z", ".gz", ".docx")
_ANALYSIS_LOCK = threading.Lock()  # parsed code is cached, and filled in as it is used

# This is added only if a test costs points, since a misread character may be the cause.
_NOT_UNICODE = Note(
    "not_unicode",
    "The file was not saved as UTF-8, so accented letters and symbols in it may have been misread. "
    "That may have cost points.",
    needs_person=True,
    advice="Look for garbled characters in the answers that failed. If there are any, correct them, "
    "save the notebook as UTF-8 and grade again.",
)


def read_submission(plan: Plan, folder: Path) -> Submission:
    """Read a student's folder. It is never changed, and no link in it is followed.

    Raises `Unreadable`, with the cause, if it holds nothing to grade.
    """
    return read_listing(plan, list_folder(folder))


def read_listing(plan: Plan, listing: Listing) -> Submission:
    """Read the files of a student's folder. Raises `Unreadable` as `read_submission` does."""
    with _ANALYSIS_LOCK:
        found = SubmissionFolder(plan, listing)
        if not any(found.candidates_for(notebook) for notebook in required_notebooks(plan)):
            raise Unreadable(found.why_nothing_to_grade())

        first_choices = {}
        second_choices = {}
        for notebook in plan.notebooks:
            if candidates := found.candidates_for(notebook):
                first_choices[notebook.name], *others = choose(candidates)
                if others:
                    second_choices[notebook.name] = others[0]

        submission = _assemble(plan, found, first_choices)
        if not second_choices:
            return submission
        # There are two alignments at most, each of the whole submission.
        other = _assemble(plan, found, first_choices | second_choices)
        only_moves_tests = all(
            choice.alignment.only_moves_withheld_tests for choice in second_choices.values()
        )
        return replace(submission, other_alignment=other, only_moves_withheld_tests=only_moves_tests)


def notebooks_by_file(plan: Plan, folder: Path) -> dict[str, str]:
    """Say which of the plan's notebooks each notebook in a folder is work on, by path. It is "" for none."""
    with _ANALYSIS_LOCK:
        found = SubmissionFolder(plan, list_folder(folder))
    names = dict.fromkeys(found.notebook_files, "")
    for notebook in plan.notebooks:
        names |= {candidate.path: notebook.name for candidate in found.candidates_for(notebook)}
    return names


def submission_with(plan: Plan, answers: Mapping[str, str]) -> Submission:
    """Return the hand-out with the answer cells of these questions filled in, and the others blank."""
    with _ANALYSIS_LOCK:
        notebooks = {notebook.name: _filled_in(notebook, answers) for notebook in plan.notebooks}
        return _with_restricted_import_notes(plan, Submission(notebooks))


def _filled_in(notebook: PlanNotebook, answers: Mapping[str, str]) -> tuple[Cell, ...]:
    """Return the aligned cells of a hand-out with these answers, by question."""
    cells = [
        RawCell(cell.cell_type, cell.filled_in(answers), cell.cell_id, cell.grade_id)
        for cell in notebook.cells
    ]
    not_empty = [cell for cell in cells if cell.grade_id or cell.source.strip()]
    return align(notebook, not_empty).cells


def _with_restricted_import_notes(plan: Plan, submission: Submission) -> Submission:
    unique_notes = dict.fromkeys(submission.notes)
    return replace(submission, notes=(*unique_notes, *restricted_import_notes(plan, submission)))


def _assemble(plan: Plan, found: SubmissionFolder, choices: dict[str, Choice]) -> Submission:
    """Make a submission out of one choice for each notebook that was handed in, by the notebook's name."""
    notebooks: dict[str, tuple[Cell, ...]] = {}
    notes = Notes(found.notes)
    notes_if_points_lost = []
    for notebook in plan.notebooks:
        if notebook.name not in choices:
            if notebook.questions:
                text = f"No readable {notebook.name}.ipynb was found, so its answers count as blank."
                notes.flag_for_review("notebook_missing", text)
            notebooks[notebook.name] = _filled_in(notebook, {})
            continue
        candidate, alignment = choices[notebook.name]
        notebooks[notebook.name] = alignment.cells
        note_choice(found.candidates_for(notebook), candidate, notes)
        notes += _about(plan, notebook, [*candidate.raw.notes, *_kernel_notes(candidate), *alignment.notes])
        if not candidate.raw.is_unicode:
            notes_if_points_lost += _about(plan, notebook, [_NOT_UNICODE])

    graded = [choice.candidate for choice in choices.values()]
    _note_files_not_graded(plan, found, graded, notes)
    code = code_in(Submission(notebooks).cells)
    files = read_side_files(plan, found.other_files(), _notebook_folder(graded), code, notes)
    _note_answers_elsewhere(plan, files, graded, notes)
    submission = Submission(notebooks, files, tuple(notes), notes_if_points_lost=tuple(notes_if_points_lost))
    return _with_restricted_import_notes(plan, submission)


def _about(plan: Plan, notebook: PlanNotebook, notes: Iterable[Note]) -> list[Note]:
    """Return notes about one notebook, with its name in front if the assignment has several."""
    prefix = f"{notebook.name}: " if len(plan.notebooks) > 1 else ""
    return [replace(note, text=prefix + note.text, subject=prefix + note.subject) for note in notes]


def _kernel_notes(candidate: Candidate) -> list[Note]:
    """Return a note if the file names another kernel than the course's."""
    kernel = candidate.raw.kernel
    expected = candidate.notebook.metadata.get("kernelspec", {}).get("name")
    if kernel in ("", "python3", expected):
        return []
    return [
        Note("kernel_replaced", f"The kernel {display_name(kernel)!r} was replaced by the course's Python.")
    ]


def _notebook_folder(graded: list[Candidate]) -> str:
    """Return the folder in which the student ran their first notebook with questions."""
    main = next((candidate for candidate in graded if candidate.notebook.questions), graded[0])
    folder = main.path.rpartition("/")[0]
    return folder.removesuffix(CHECKPOINTS).rstrip("/")


def _note_files_not_graded(
    plan: Plan, found: SubmissionFolder, graded: list[Candidate], notes: Notes
) -> None:
    """Note the notebooks that could not be read, or are of another assignment.

    One that cannot be read may be the one that the student meant. So it needs a person, and beside a blank
    notebook it raises `Unreadable`.
    """
    required = {notebook.name for notebook in required_notebooks(plan)}
    optional_files = {
        f"{notebook.name}.ipynb" for notebook in plan.notebooks if notebook.name not in required
    }
    graded_required = [candidate for candidate in graded if candidate.notebook.name in required]
    errors = [
        error
        for name, error in found.unreadable.items()
        if not is_checkpoint(name) and name.rpartition("/")[2] not in optional_files
    ]
    if errors and len(required) == 1 and not graded_required[0].alignment.answered:
        raise Unreadable(f"{errors[0]} The notebook beside it holds no answers.")

    is_complete = len(graded_required) == len(required)
    for error in errors:
        is_harmless = is_complete and isinstance(error, NotANotebook)
        notes.note("file_not_graded", f"Not graded: {error}", needs_person=not is_harmless)
    unrelated = [name for name in found.unrelated if not is_checkpoint(name)]
    if unrelated:
        notes.note(
            "file_not_graded", f"Not part of this assignment, and not graded: {list_names(unrelated)}."
        )


def _note_answers_elsewhere(plan: Plan, files: Iterable[str], graded: list[Candidate], notes: Notes) -> None:
    """Ask a person to look if the notebooks are blank, and a script, PDF or archive lies beside them."""
    exports = [name for name in files if name.lower().endswith(_EXPORT_ENDINGS) and name not in plan.editable]
    if exports and not any(candidate.alignment.answered for candidate in graded):
        text = f"The notebook holds no answers, but they may be in {list_names(exports)}."
        notes.flag_for_review("answers_elsewhere", text)
