"""Finding the notebooks in a student's folder, whatever they are called, and saying why there are none."""

import re
from collections.abc import Iterable

from autograder.course.additions import single_file_name
from autograder.errors import Unreadable
from autograder.intake.align import align
from autograder.intake.choosing import Candidate, Fit, is_checkpoint, name_match
from autograder.intake.listing import Listing
from autograder.intake.notebook import RawNotebook, read_notebook
from autograder.intake.submitted_file import SubmittedFile, display_name, list_names, read_file, read_start
from autograder.model import Plan, PlanNotebook
from autograder.notes import Note, Notes, listed

MAX_SPARE_NOTEBOOKS = 12  # read beside those of the plan
MAX_SNIFFED_FILES = 500  # that are opened to see whether they are notebooks under another name
_SNIFFED_BYTES = 8192

_NOTEBOOK_START = re.compile(rb'(?s)[^{"]{0,8}\{.*"(cell_type|nbformat|kernelspec|worksheets)"\s*:')


def required_notebooks(plan: Plan) -> list[PlanNotebook]:
    """Return the notebooks to hand in. One with no questions is only to be read, unless none has any."""
    return [notebook for notebook in plan.notebooks if notebook.questions] or list(plan.notebooks)


class SubmissionFolder:
    """A student's folder, with each notebook in it read and aligned."""

    def __init__(self, plan: Plan, listing: Listing) -> None:
        self._plan = plan
        self._links = listing.links
        self._candidates: list[Candidate] = []
        # Files are known by their relative POSIX paths.
        self._files = listing.files
        self.notebook_files = self._find_notebook_files()
        self.unreadable: dict[str, Unreadable] = {}
        self.unrelated: list[str] = []  # notebooks, but not of this assignment
        self.notes = Notes()
        self._read_notebook_files()

    def candidates_for(self, notebook: PlanNotebook) -> list[Candidate]:
        """Return the files that may be the student's work on one notebook of the plan."""
        return [candidate for candidate in self._candidates if candidate.notebook is notebook]

    def other_files(self) -> dict[str, SubmittedFile]:
        """Return the files that are neither notebooks nor checkpoints."""
        notebooks = set(self.notebook_files)
        return {
            name: file for name, file in self._files.items() if not (name in notebooks or is_checkpoint(name))
        }

    def _find_notebook_files(self) -> list[str]:
        """Return the files that are notebooks by their names or by how they start, the likeliest first."""
        named = [name for name in self._files if ".ipynb" in name.rpartition("/")[2].lower()]
        others = sorted(self._files.keys() - self._plan.files.keys() - set(named))
        others.sort(key=self._priority)
        sniffed = [
            name for name in others[:MAX_SNIFFED_FILES] if _starts_like_a_notebook(name, self._files[name])
        ]
        return sorted([*named, *sniffed], key=self._priority)

    def _priority(self, name: str) -> tuple[bool, int, int]:
        """Return a key that is least for the file to read first."""
        best_match = max(name_match(name, notebook) for notebook in self._plan.notebooks)
        return (is_checkpoint(name), -best_match, name.count("/"))

    def _read_notebook_files(self) -> None:
        limit = MAX_SPARE_NOTEBOOKS + len(self._plan.notebooks)
        for count, name in enumerate(self.notebook_files):
            if is_checkpoint(name) and self._has_all_answers():
                break  # checkpoints come last, and are not needed
            if count == limit:
                unread = list_names(self.notebook_files[limit:])
                text = f"There are more than the limit of {limit} notebooks. Not read: {unread}."
                self.notes.flag_for_review("too_many_notebooks", text)
                break
            try:
                versions = read_notebook(read_file(self._files[name], self._plan.limits.notebook_mb))
            except Unreadable as error:
                # A new exception holds no frames, and so none of their data.
                self.unreadable[name] = type(error)(f"{display_name(name)} {error}")
                continue
            for version in versions:
                self._classify(name, version)

    def _has_all_answers(self) -> bool:
        """Whether each notebook to hand in has a sure candidate with answers."""
        for notebook in required_notebooks(self._plan):
            candidates = self.candidates_for(notebook)
            if not any(
                candidate.alignment.answered and candidate.fit is Fit.SURE for candidate in candidates
            ):
                return False
        return True

    def _classify(self, name: str, raw: RawNotebook) -> None:
        """Record a notebook as a candidate where it fits best, or else as unreadable or unrelated."""
        plan = self._plan
        candidates = []
        for notebook in plan.notebooks:
            as_single_file = single_file_name(plan.assignment, notebook.name, len(plan.notebooks) == 1)
            candidates.append(Candidate(name, raw, notebook, align(notebook, raw.cells), as_single_file))
        best = max(candidates, key=lambda candidate: candidate.notebook_score)
        doubts = _doubts(raw.notes)
        if best.fit is not Fit.NONE:
            self._candidates.append(best)
        elif doubts or not raw.cells:
            cause = doubts[0] if doubts else "It has no cells with any text."
            self.unreadable[name] = Unreadable(f"{display_name(name)} holds nothing to grade. {cause}")
        else:
            self.unrelated.append(name)

    def why_nothing_to_grade(self) -> str:
        """Return the message for a folder with no candidate: what was found instead, and what to hand in."""
        wanted = listed(f"{notebook.name}.ipynb" for notebook in required_notebooks(self._plan))
        causes = [str(error) for error in self.unreadable.values()][:3]
        if self.unrelated:
            causes.append(
                f"{list_names(self.unrelated)} holds none of the questions of {self._plan.assignment}: it "
                f"seems to be the notebook of another assignment. Hand in {wanted}."
            )
        if causes:
            return " ".join([*causes, *_doubts(self.notes)])

        links = sorted(f"{display_name(name)} (a link, which is not followed)" for name in self._links)
        contents = listed([*links, *map(display_name, self._files)], most=8)
        if contents:
            return f"No notebook was handed in, only {contents}. Hand in {wanted}."
        return f"No notebook was handed in. Hand in {wanted}."


def _starts_like_a_notebook(name: str, file: SubmittedFile) -> bool:
    if name.endswith(".py"):
        return False
    try:
        start = read_start(file, _SNIFFED_BYTES)
    except Unreadable:
        return False
    return _NOTEBOOK_START.match(start.replace(b"\0", b"")) is not None  # UTF-16 and UTF-32 have NULs


def _doubts(notes: Iterable[Note]) -> list[str]:
    """Return the texts of the notes that need a person."""
    return [note.text for note in notes if note.needs_person]
