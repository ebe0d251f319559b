"""What the use cases return, and how that and their progress show in a notebook."""

import html
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.listener import Listener
from autograder.model import Standing

if TYPE_CHECKING:
    import pandas


class Standings(list[Standing]):
    """A list, by student id, that a notebook shows as a table."""

    graded: tuple[str, ...] = ()  # the students whom this call graded afresh
    postponed: tuple[str, ...] = ()  # those whom trouble with the machine left for the next call

    def table(self) -> "pandas.DataFrame":
        """The standings as a table, with the plain CSV's columns. A score that is not given is NaN."""
        import pandas

        from autograder.lms.export import plain_table

        titles, *rows = plain_table(self)
        number_columns = titles[3:-1]  # between the status and the notes
        return pandas.DataFrame(rows, columns=titles).astype(dict.fromkeys(number_columns, float))

    def __repr__(self) -> str:
        return f"<Standings of {len(self)} students>"

    def _repr_html_(self) -> str:
        """The table that a notebook shows. Those who need a look come first, with their notes in full."""
        table = Standings(sorted(self, key=lambda standing: not standing.needs_person)).table()
        shown = table[["student", "name", "status", "score", "max_score", "notes"]]
        page = shown.to_html(index=False, na_rep="", float_format="{:g}".format, border=0)
        page = re.sub("<(t[dh])>", r'<\1 style="text-align: left">', page)
        # MathJax would obey TeX in a student's text.
        return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'


class Export(str):
    """The text of a CSV file."""

    warnings: tuple[str, ...] = ()  # to read before it is uploaded
    table: Sequence[Sequence[object]] = ()  # of the term's: its titles and rows, with scores as numbers


@dataclass(frozen=True)
class Feedback:
    """What `Assignment.feedback` wrote."""

    pages: dict[str, Path]  # by student
    archive: Path | None  # where the packed pages are, if they were packed
    behind: list[str]  # the students whose work or tests have changed since `grade`
    unreached: list[str]  # those who have a page that the chosen system will not bring them
    is_partial: bool = False  # whether it must be packed again, once extensions or slip days have run out

    @property
    def reached(self) -> list[str]:
        """The students who have a page, and are not `unreached`."""
        return [student for student in self.pages if student not in self.unreached]

    @property
    def needs_person(self) -> bool:
        return bool(self.behind or self.unreached)

    def __repr__(self) -> str:
        packed = f", ready in {self.archive}" if self.archive else ""
        return f"<Feedback: {len(self.pages)} pages{packed}>"


class _NotebookListener(Listener):
    """Shows messages and a progress bar below the running cell."""

    def message(self, text: str) -> None:
        from IPython.display import display

        display({"text/plain": text}, raw=True)

    def progress(self, label: str, done: int, total: int) -> None:
        from IPython.display import DisplayHandle

        bar = f'{html.escape(label)} <progress value="{done}" max="{total}"></progress> {done}/{total}'
        bundle = {"text/plain": f"{label} {done}/{total}", "text/html": bar}
        if done == 0:
            self._handle = DisplayHandle()
            self._handle.display(bundle, raw=True)
        else:
            self._handle.update(bundle, raw=True)


def default_listener() -> Listener:
    """One that shows in the notebook if we run in a kernel, and otherwise one that only logs."""
    ipython = sys.modules.get("IPython")  # it is slow to import, and a kernel has it already
    shell = ipython.get_ipython() if ipython else None
    return _NotebookListener() if hasattr(shell, "kernel") else Listener()
