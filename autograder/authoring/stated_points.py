"""Comparing the points that the prose and the tests' titles state with those of the cells.

A notebook is read as an *outline*: its marks (see `course.point_phrases`), answers, tests and tasks, in
order. A mark's *scope* is the run of the outline that it speaks of. Prose seldom says just where that ends:

    **Question 1 (3 points).**      its scope is all up to Question 2, however many answer cells that is
    Name it `total`. (2 pts)        all up to the next mark, or else only the next question

So a mark has a likeliest scope and some others, and it is wrong only if it fits none. Each counts with and
without its bonus points.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.course.point_phrases import Kind, Mark, marks_in, mentions_bonus, points_in_title
from autograder.model import Plan, PlanCell, PlanNotebook, Role

_DIVIDERS = (Kind.HEADING, Kind.LABEL, Kind.ASIDE)


@dataclass(eq=False)
class _Entry:
    """One entry of an outline: a mark in a cell, or else the cell itself, as part of a question."""

    place: str  # in words for staff
    cell: PlanCell
    mark: Mark | None = None
    is_bonus: bool = False


_Scope = list[_Entry]


def misstated_points(plan: Plan) -> Iterator[str]:
    """Describe each place that states other points than the cells give."""
    outlines = [_Outline(notebook) for notebook in plan.notebooks]
    everything = [entry for outline in outlines for entry in outline.entries]
    for outline in outlines:
        yield from outline.misstatements(everything)


class _Outline:
    """One notebook's marks, answers, tests and tasks."""

    def __init__(self, notebook: PlanNotebook) -> None:
        self.entries: list[_Entry] = []
        for index, cell in enumerate(notebook.cells):
            place = notebook.place_of(index)
            if cell.cell_type == "markdown":
                self.entries += [_Entry(place, cell, mark) for mark in marks_in(cell.released)]
            if cell.question:
                is_bonus = mentions_bonus(f"{cell.grade_id} {cell.first_comment}")
                self.entries.append(_Entry(place, cell, is_bonus=is_bonus))
        for index, entry in enumerate(self.entries):
            if entry.mark and entry.mark.is_bonus:
                for inner in self._scopes_of_divider(index, entry.mark)[0]:
                    inner.is_bonus = True

    def misstatements(self, everything: _Scope) -> Iterator[str]:
        """Describe each wrong figure. `everything` is the outline of all the assignment's notebooks."""
        for index, entry in enumerate(self.entries):
            if entry.mark:
                yield from self._misstated_by_mark(index, entry.mark, everything)
            elif entry.cell.role is Role.TEST:
                yield from self._misstated_by_title(entry)

    def _misstated_by_title(self, entry: _Entry) -> Iterator[str]:
        title = entry.cell.first_comment
        stated = points_in_title(title)
        if stated is None or _fits(stated, [[entry]]):
            return
        # "# Question 2 (3 points)" may head the first of that question's tests.
        question = [other for other in self.entries if other.cell.question == entry.cell.question]
        names_question = any(mark.number for mark in marks_in(f"# {title}"))
        if not (names_question and _fits(stated, [question])):
            yield _complaint(entry, stated, "the test", [entry])

    def _misstated_by_mark(self, index: int, mark: Mark, everything: _Scope) -> Iterator[str]:
        if mark.points is None or mark.is_bonus:
            return
        what, scopes = self._subject_of(index, mark, wholes=[self.entries, everything])
        # A mark without cells is in an overview, or its work is handed in elsewhere.
        if not scopes or not _has_cells(scopes[0]):
            return
        if not any(_fits(figure, scopes) for figure in (mark.points, *self._sums_in_cell(index, mark))):
            yield _complaint(self.entries[index], mark.points, what, scopes[0])

    def _subject_of(self, index: int, mark: Mark, wholes: list[_Scope]) -> tuple[str, list[_Scope]]:
        """Say in words what a mark's points are probably for, and list the scopes that they may be for."""
        is_in_introduction = not any(map(_starts_questions, self.entries[:index]))
        if mark.kind is Kind.WHOLE:
            return "the notebook", wholes

        if mark.kind is Kind.PART:
            return "the question", self._scopes_of_aside(index) + self._scopes_around(index)
        if mark.kind in (Kind.TOTAL, Kind.OPENING) and is_in_introduction:
            return "the notebook", wholes + self._scopes_around(index)
        if mark.kind is Kind.OPENING:
            return "", []
        if mark.kind is Kind.TOTAL:
            nearby = self._scopes_around(index) + self._scopes_of_aside(index)
            is_at_end = not _has_cells(self.entries[index:])
            return ("the notebook", wholes + nearby) if is_at_end else ("its section", nearby + wholes)

        scopes = self._scopes_of_divider(index, mark)
        if is_in_introduction and self._is_title(index, mark):
            return "the notebook", [*wholes, self._section(index, mark)]
        if mark.kind is Kind.HEADING:
            return "the question" if mark.number else "its section", scopes
        if mark.kind is Kind.ASIDE and self._shares_cell_with_unread_figure(index):
            return "", []
        # A list of all the questions, or "(20 points)" under the title, may stand before the first answer.
        is_overview = is_in_introduction and (mark.kind is Kind.ASIDE or self._sums_in_cell(index, mark))
        return "the question", scopes + wholes if is_overview else scopes

    def _is_title(self, index: int, mark: Mark) -> bool:
        """Whether a mark in the introduction heads the whole notebook, rather than its first part."""
        if mark.kind is not Kind.HEADING:
            return False
        section = self._section(index, mark)
        later = self.entries[index + 1 + len(section) :]
        if not _has_cells(section):
            return mark.names_assignment or (index == 0 and mark.level == 1 and not mark.number)
        return index == 0 and not _has_cells(later) and (mark.level == 1 or mark.names_assignment)

    def _marks_in_cell(self, index: int) -> list[Mark]:
        """The marks of an entry's cell, up to that entry's own."""
        cell = self.entries[index].cell
        return [entry.mark for entry in self.entries[: index + 1] if entry.cell is cell and entry.mark]

    def _shares_cell_with_unread_figure(self, index: int) -> bool:
        cell = self.entries[index].cell
        marks = [entry.mark for entry in self.entries if entry.cell is cell and entry.mark]
        return any(mark.kind is Kind.ASIDE and mark.points is None for mark in marks)

    def _sums_in_cell(self, index: int, mark: Mark) -> list[float]:
        """Add up a run of like marks that ends with this one, as the parts (a) and (b) of one answer are."""
        earlier = reversed(self._marks_in_cell(index))
        alike = list(
            itertools.takewhile(lambda other: (other.kind, other.level) == (mark.kind, mark.level), earlier)
        )
        return [sum(other.points or 0 for other in alike)] if len(alike) > 1 else []

    # Scopes. Each method lists them with the likeliest first.

    def _scopes_of_divider(self, index: int, mark: Mark) -> list[_Scope]:
        if mark.kind is Kind.ASIDE:
            return self._scopes_of_aside(index)
        level = mark.level or self._level_above(index)

        def ends_it(other: Mark) -> bool:
            return _is_sibling(mark, other) or 0 < other.level <= level

        # Levels are often chosen for their looks: "## Solution" may stand under "### Question 1 (2 points)".
        def has_own_points(other: Mark) -> bool:
            states_points = other.kind in _DIVIDERS and other.points is not None
            return _is_sibling(mark, other) or states_points or other.kind is Kind.ASIDE

        scopes = [self._up_to(index, ends_it), self._up_to(index, has_own_points)]
        if mark.kind is Kind.LABEL:
            scopes.append(self._up_to(index, lambda other: ends_it(other) or other.kind is Kind.HEADING))
        return [scope for scope in scopes if _has_cells(scope)] or scopes

    def _scopes_of_aside(self, index: int) -> list[_Scope]:
        scope = self._up_to(index, lambda other: other.kind in _DIVIDERS)
        cells = [entry for entry in scope if not entry.mark]
        first_question = [entry for entry in cells if entry.cell.question == cells[0].cell.question]
        return [scope, first_question]

    def _scopes_around(self, index: int) -> list[_Scope]:
        """The scopes of the headings and labels above an entry that reach it, the innermost first."""
        scopes = []
        for start in reversed(range(index)):
            mark = self.entries[start].mark
            if mark and mark.kind in (Kind.HEADING, Kind.LABEL):
                scopes += [
                    scope for scope in self._scopes_of_divider(start, mark) if self.entries[index] in scope
                ]
        return scopes

    def _section(self, index: int, heading: Mark) -> _Scope:
        """The entries after a heading, up to the next that is at least as high."""
        return self._up_to(index, lambda other: 0 < other.level <= heading.level)

    def _up_to(self, index: int, is_end: Callable[[Mark], bool]) -> _Scope:
        """The entries after one, up to the first mark that `is_end` accepts."""
        later = self.entries[index + 1 :]
        return list(itertools.takewhile(lambda entry: not (entry.mark and is_end(entry.mark)), later))

    def _level_above(self, index: int) -> int:
        """The level of the last heading above an entry. Without one, any heading ends a question."""
        levels = [entry.mark.level for entry in self.entries[:index] if entry.mark and entry.mark.level]
        return levels[-1] if levels else 6


def _is_sibling(mark: Mark, other: Mark) -> bool:
    """Whether `other` starts the next question, as 2 does after 1, and not a part of this one, as 1a does."""
    if not (mark.number and other.number) or mark.word[0] != other.word[0]:
        return False
    if mark.word != other.word and min(len(mark.word), len(other.word)) > 2:  # "Q" is "Question".
        return False
    if mark.number[0].isdigit() and other.number[0].isalpha():
        return False
    suffix = other.number.removeprefix(mark.number)
    is_part = suffix not in ("", other.number) and not suffix[0].isdigit() and mark.number[0].isdigit()
    return not is_part


def _starts_questions(entry: _Entry) -> bool:
    """Whether an entry shows that the introduction is over."""
    return not entry.mark or bool(entry.mark.number)


def _has_cells(scope: _Scope) -> bool:
    return any(not entry.mark for entry in scope)


def _points_in(scope: _Scope, with_bonus: bool = True) -> float:
    counted = [entry for entry in scope if not entry.mark and (with_bonus or not entry.is_bonus)]
    return sum(entry.cell.points or 0.0 for entry in counted)


def _fits(stated: float, scopes: list[_Scope]) -> bool:
    """Whether a figure is right for any of the scopes. A third of a point may be stated as 0.33."""
    real = [_points_in(scope, with_bonus) for scope in scopes for with_bonus in (True, False)]
    return any(math.isclose(stated, points, abs_tol=0.011) for points in real)


def _complaint(entry: _Entry, stated: float, what: str, scope: _Scope) -> str:
    unit = "point" if stated == 1 else "points"
    place = entry.place
    if entry.cell.line:
        figure = re.search(rf"(?i)(?<![\d.]){stated:g} ?(points?|pts?|marks?)\b", entry.cell.source)
        place = str(entry.cell.line.of_words(entry.cell.source, figure[0] if figure else ""))
    return f"{place} states {stated:g} {unit}, but {what} is worth {_points_in(scope):g}. Make them agree."
