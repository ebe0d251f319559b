"""Read a student's folder: find the notebooks, align them to the plan, and gather the other files."""

import os
import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.course.additions import single_name
from autograder.errors import NotANotebook, Unreadable
from autograder.files import CLUTTER, list_files
from autograder.intake.align import Alignment, align
from autograder.intake.arrival import SECRET_FILE, TIMESTAMP_FILE
from autograder.intake.choosing import (
    CHECKPOINTS,
    Candidate,
    Fit,
    choose,
    is_checkpoint,
    name_likeness,
    note_choice,
)
from autograder.intake.notebook import RawCell, read_notebook
from autograder.intake.restricted_imports import borrowed
from autograder.intake.side_files import read_bounded, read_side_files, shown
from autograder.model import Cell, Plan, PlanNotebook, Submission, code_in
from autograder.notes import Note, Notes, listed

MOST_SPARE_NOTEBOOKS = 12  # read beside those of the plan
MOST_SNIFFED = 500

_IGNORED = (
    *(pattern for pattern in CLUTTER if pattern != CHECKPOINTS),
    *(".git", ".venv", "venv", "node_modules", ".idea", ".vscode", ".virtual_documents", ".*_cache"),
    *("Thumbs.db", "desktop.ini", "~$*", "*Zone.Identifier"),
    *(TIMESTAMP_FILE, SECRET_FILE, ".pokergrade.*"),  # ours, not the student's
)
_NOTEBOOK_START = re.compile(rb'(?s)[^{"]{0,8}\{.*"(cell_type|nbformat|kernelspec|worksheets)"\s*:')
_EXPORTS = (".py", ".pdf", ".html", ".htm", ".zip", ".rar", ".7z", ".gz", ".docx")
_ANALYSING = threading.Lock()  # parsed code is cached, and filled in as it is used


@dataclass
class _Folder:
    paths: dict[str, Path]
    candidates: list[Candidate] = field(default_factory=list)
    notebook_paths: list[str] = field(default_factory=list)
    failures: dict[str, Unreadable] = field(default_factory=dict)
    strangers: list[str] = field(default_factory=list)  # notebooks, but not of this assignment
    notes: Notes = field(default_factory=Notes)

    def of(self, notebook: PlanNotebook) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.notebook is notebook]


def read_submission(plan: Plan, folder: Path) -> Submission:
    """Raises `Unreadable` with the cause. The folder is never changed, and no link in it is followed."""
    with _ANALYSING:
        found = _Folder(_list(folder))
        _read_notebooks(plan, found)
        if not any(found.of(notebook) for notebook in _to_hand_in(plan)):
            raise Unreadable(_why_nothing(plan, folder, found))
        choices = {nb.name: choose(found.of(nb)) for nb in plan.notebooks if found.of(nb)}
        first = _reading(plan, found, {name: options[0] for name, options in choices.items()})
        if all(len(options) == 1 for options in choices.values()):
            return first
        other = _reading(plan, found, {name: options[-1] for name, options in choices.items()})
        seconds = [alignment for options in choices.values() for _, alignment in options[1:]]
        only_moves = all(alignment.only_moves_withheld_tests for alignment in seconds)
        return replace(first, other_alignment=other, only_moves_withheld_tests=only_moves)


def submission_with(plan: Plan, answers: Mapping[str, str]) -> Submission:
    """The hand-out with the answer cells of these questions filled in, and the others blank."""
    with _ANALYSING:
        return _checked(plan, Submission({nb.name: _filled(nb, answers) for nb in plan.notebooks}))


def _checked(plan: Plan, submission: Submission) -> Submission:
    return replace(submission, notes=(*dict.fromkeys(submission.notes), *borrowed(plan, submission)))


def _reading(plan: Plan, found: _Folder, choices: dict[str, tuple[Candidate, Alignment]]) -> Submission:
    notebooks: dict[str, tuple[Cell, ...]] = {}
    notes, chosen = Notes(found.notes), [candidate for candidate, _ in choices.values()]
    for notebook in plan.notebooks:
        if notebook.name in choices:
            best, alignment = choices[notebook.name]
            note_choice(found.of(notebook), best, notes)
            prefix = f"{notebook.name}: " if len(plan.notebooks) > 1 else ""
            for note in (*_file_notes(best), *alignment.notes):
                notes.append(replace(note, text=prefix + note.text, subject=prefix + note.subject))
            notebooks[notebook.name] = alignment.cells
        else:
            if notebook.questions:
                text = f"No readable {notebook.name}.ipynb was found, so its answers count as blank."
                notes.flag_for_review("notebook_missing", text)
            notebooks[notebook.name] = _filled(notebook, {})
    _account_for_failures(plan, found, chosen, notes)

    taken = {*found.notebook_paths}
    paths = {name: path for name, path in found.paths.items() if not (name in taken or is_checkpoint(name))}
    code = code_in(Submission(notebooks).cells)
    main = next((candidate for candidate in chosen if candidate.notebook.questions), chosen[0])
    home = main.path.rpartition("/")[0].removesuffix(CHECKPOINTS).rstrip("/")
    files = read_side_files(plan, paths, home, code, notes) if paths else {}
    exports = [shown(name) for name in files if name.lower().endswith(_EXPORTS) and name not in plan.editable]
    if exports and not any(candidate.alignment.answered for candidate in chosen):
        text = f"The notebook holds no answers, but they may be in {listed(exports)}."
        notes.flag_for_review("answers_elsewhere", text)
    return _checked(plan, Submission(notebooks, files, tuple(notes)))


def _filled(notebook: PlanNotebook, answers: Mapping[str, str]) -> tuple[Cell, ...]:
    cells = [RawCell(c.cell_type, c.filled_in(answers), c.cell_id, c.grade_id) for c in notebook.cells]
    return align(notebook, [cell for cell in cells if cell.grade_id or cell.source.strip()]).cells


def _list(folder: Path) -> dict[str, Path]:
    if os.path.islink(folder):
        raise Unreadable("The submission's folder is a link, which is not followed.", "Copy the files in.")
    try:
        return list_files(folder, _IGNORED)
    except OSError as error:
        advice = f"Check the permissions of {error.filename}."
        raise Unreadable(f"The submission's folder cannot be read: {error.strerror}.", advice) from None


def _read_notebooks(plan: Plan, found: _Folder) -> None:
    def urgency(name: str) -> tuple[bool, int, int]:
        return (is_checkpoint(name), -max(name_likeness(name, nb) for nb in plan.notebooks), name.count("/"))

    named = [name for name in found.paths if ".ipynb" in name.rpartition("/")[2].lower()]
    rest = sorted(found.paths.keys() - plan.files.keys() - {*named}, key=lambda name: (urgency(name), name))
    sniffed = [name for name in rest[:MOST_SNIFFED] if _starts_like_a_notebook(found.paths[name])]
    found.notebook_paths = sorted([*named, *sniffed], key=urgency)

    singles = {
        nb.name: single_name(plan.assignment, nb.name, len(plan.notebooks) == 1) for nb in plan.notebooks
    }
    most = MOST_SPARE_NOTEBOOKS + len(plan.notebooks)
    for count, name in enumerate(found.notebook_paths):
        answered = {c.notebook.name for c in found.candidates if c.alignment.answered and c.fit is Fit.SURE}
        if is_checkpoint(name) and answered >= {notebook.name for notebook in _to_hand_in(plan)}:
            break
        if count == most:
            unread = listed(map(shown, found.notebook_paths[most:]))
            text = f"There are more than the limit of {most} notebooks. Not read: {unread}."
            found.notes.flag_for_review("too_many_notebooks", text)
            break
        try:
            versions = read_notebook(read_bounded(found.paths[name], plan.limits.notebook_mb))
        except Unreadable as error:
            found.failures[name] = type(error)(f"{shown(name)} {error}")  # without the frames and their data
            continue
        for raw in versions:
            readings = [
                Candidate(name, raw, nb, align(nb, raw.cells), singles[nb.name]) for nb in plan.notebooks
            ]
            best = max(readings, key=lambda candidate: candidate.affinity)
            if best.fit:
                found.candidates.append(best)
            elif (doubts := _doubts(raw.notes)) or not raw.cells:
                cause = doubts[0] if doubts else "It has no cells with any text."
                found.failures[name] = Unreadable(f"{shown(name)} holds nothing to grade. {cause}")
            else:
                found.strangers.append(name)


def _to_hand_in(plan: Plan) -> list[PlanNotebook]:
    """A notebook with no questions is only to be read."""
    return [notebook for notebook in plan.notebooks if notebook.questions] or list(plan.notebooks)


def _doubts(notes: Iterable[Note]) -> list[str]:
    return [note.text for note in notes if note.needs_person]


def _starts_like_a_notebook(path: Path) -> bool:
    if path.suffix == ".py":
        return False
    try:
        return _NOTEBOOK_START.match(read_bounded(path, 0, first=8192).replace(b"\0", b"")) is not None
    except Unreadable:
        return False


def _why_nothing(plan: Plan, folder: Path, found: _Folder) -> str:
    wanted = listed(f"{notebook.name}.ipynb" for notebook in _to_hand_in(plan))
    causes = [str(error) for error in found.failures.values()][:3]
    if found.strangers:
        causes.append(
            f"{listed(map(shown, found.strangers))} holds none of the questions of {plan.assignment}: it "
            f"seems to be the notebook of another assignment. Hand in {wanted}."
        )
    if causes:
        return " ".join([*causes, *_doubts(found.notes)])
    theirs = [p for p in folder.glob("*") if not any(p.match(pattern) for pattern in _IGNORED)]
    links = [f"{shown(p.name)} (a link, which is not followed)" for p in theirs if p.is_symlink()]
    there = listed([*sorted(links), *map(shown, found.paths)], most=8)
    return f"No notebook was handed in{f', only {there}' if there else ''}. Hand in {wanted}."


def _file_notes(candidate: Candidate) -> tuple[Note, ...]:
    kernel, expected = candidate.raw.kernel, candidate.notebook.metadata.get("kernelspec", {}).get("name")
    if kernel in ("", "python3", expected):
        return candidate.raw.notes
    text = f"The kernel {shown(kernel)!r} was replaced by the course's Python."
    return (*candidate.raw.notes, Note("kernel_replaced", text))


def _account_for_failures(plan: Plan, found: _Folder, chosen: list[Candidate], notes: Notes) -> None:
    """A file that cannot be read may be the one that the student meant."""
    wanted = {notebook.name for notebook in _to_hand_in(plan)}
    only_to_read = {f"{nb.name}.ipynb" for nb in plan.notebooks if nb.name not in wanted}
    graded = [candidate for candidate in chosen if candidate.notebook.name in wanted]
    failures = {
        name: error
        for name, error in found.failures.items()
        if not is_checkpoint(name) and name.rpartition("/")[2] not in only_to_read
    }
    if failures and len(wanted) == 1 and not graded[0].alignment.answered:
        raise Unreadable(f"{next(iter(failures.values()))} The notebook beside it holds no answers.")
    for error in failures.values():
        harmless = isinstance(error, NotANotebook) and len(graded) == len(wanted)
        notes.note("file_not_graded", f"Not graded: {error}", needs_person=not harmless)
    if strangers := [shown(name) for name in found.strangers if not is_checkpoint(name)]:
        text = f"Not part of this assignment, and not graded: {listed(strangers)}."
        notes.note("file_not_graded", text)
