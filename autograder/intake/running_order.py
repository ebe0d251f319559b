"""The cells in the order in which they will run, and how to run one of them at another place.

A cell's *rank* is its place in this order, and its *position* is its place in the student's notebook. The
repairs change ranks, and never positions.

`run_before` moves a cell where that changes nothing else. Otherwise the cell stays, and a copy with the
statements that are needed runs early. Here the first test needs `square`, but `cube` must wait for `DEPTH`:

    before                          after
    test of square                  def square(x): ...      (a copy)
    DEPTH = 3                       test of square
    def square(x): ...              DEPTH = 3
    cube = square(2) * DEPTH        def square(x): ...
                                    cube = square(2) * DEPTH
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from autograder.analysis.names import identifiers
from autograder.analysis.statements import Statement, free_names, names_used_by, needed_for
from autograder.intake.restoring import Layout
from autograder.intake.source_index import SourceCell, SourceIndex
from autograder.intake.submitted_cell import SubmittedCell, statements_of
from autograder.notes import Notes

MAX_STEPS = 1_000_000  # cells and statements looked at; ordinary repairs take a few hundred


class TooManySteps(Exception):
    """Following the cells' dependencies any further would hold up the class."""


class RunningOrder:
    """One alignment in the making, which each repair changes in place.

    Where a method takes a `target`, that is the cell before which something is to run. None is the end.
    """

    def __init__(self, index: SourceIndex, layout: Layout, notes: Notes, in_notebook_order: bool) -> None:
        self.index = index
        self.cells = layout.cells
        self.reserve = layout.reserve
        self.notes = notes
        self.in_notebook_order = in_notebook_order  # repairs only fill gaps, and overrule nothing that runs
        self.is_guess = False  # a cell was taken for a newer answer by its content alone
        has_moved_cell = any(cell.matched_to and not cell.is_in_order for cell in self.cells)
        self.is_rearranged = has_moved_cell or bool(self.reserve)
        self.answers_by_position = _answers_by_position(self.cells)
        self._ranks: dict[SubmittedCell, int] = {}  # empty until needed, and after each change
        self._steps = 0

    def count_steps(self, steps: int) -> None:
        """Count work done, and raise `TooManySteps` beyond the limit."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooManySteps

    def rank(self, cell: SubmittedCell | None) -> int:
        """Return where a cell runs. None, and a cell that does not run, come after the last."""
        if not self._ranks:
            self.count_steps(len(self.cells))
            self._ranks = {other: rank for rank, other in enumerate(self.cells)}
        if cell is None:
            return len(self.cells)
        return self._ranks.get(cell, len(self.cells))

    def replace_range(self, start: int, end: int, cells: list[SubmittedCell]) -> None:
        """Put `cells` in the place of those from rank `start` up to `end`."""
        self.cells[start:end] = cells
        self._ranks = {}

    def insert(self, rank: int, cell: SubmittedCell) -> None:
        """Run a cell at this rank, ahead of the one that has it now."""
        self.replace_range(rank, rank, [cell])

    def remove(self, cell: SubmittedCell) -> None:
        """Take a cell out of the order."""
        rank = self.rank(cell)
        self.replace_range(rank, rank + 1, [])

    def between(self, cell: SubmittedCell, target: SubmittedCell | None) -> list[SubmittedCell]:
        """Return the cells that `cell` would pass on its way to just before `target`."""
        start = self.rank(cell)
        end = self.rank(target)
        passed = self.cells[start + 1 : end] if start < end else self.cells[end:start]
        self.count_steps(sum(1 + len(other.statements) for other in passed))
        return passed

    def run_before(
        self,
        cell: SubmittedCell,
        target: SubmittedCell | None,
        *,
        for_names: Collection[str],
        protected: set[str],
    ) -> SubmittedCell:
        """Run `cell` or a copy of it just before `target`, and return the one that runs there.

        All that `for_names` need runs there. The rest of the cell comes along where it can run yet, and
        leaves the `protected` names alone.
        """
        self.is_rearranged = True
        self.count_steps(len(cell.statements))
        is_free = cell.is_own and cell not in self.answers_by_position
        is_movable = is_free and self.rank(cell) < len(self.cells)  # a cell in reserve is only ever copied
        statements = self._statements_to_run_early(cell, target, for_names, protected)
        passed = self.between(cell, target)
        is_whole = statements == cell.statements
        if is_movable and is_whole and not any(cell.binds & other.touches for other in passed):
            self.remove(cell)
            placed = cell
        else:
            placed = self._copy(cell, statements)
        self.insert(self.rank(target), placed)
        return placed

    def _statements_to_run_early(
        self,
        cell: SubmittedCell,
        target: SubmittedCell | None,
        for_names: Collection[str],
        protected: set[str],
    ) -> list[Statement]:
        needed = needed_for(cell.statements, for_names)
        unready = self._not_yet_defined(target) - set(for_names)
        read_on_the_way = self._read_on_the_way(cell, target) if self.in_notebook_order else set()
        if not cell.has_student_text:
            return needed
        return [
            statement
            for statement in _with_harmless_statements(needed, cell.statements, unready, protected)
            if statement in needed or not self._overrules(statement, read_on_the_way, target)
        ]

    def _copy(self, cell: SubmittedCell, statements: list[Statement]) -> SubmittedCell:
        """Return a cell of the student's own with these statements, or with all the text of a broken cell."""
        if cell.code.parses:
            copy = cell.excerpt(statements)
        else:
            copy = replace(cell, matched_to=None, labelled_as=None)
        copy.copy_of = cell.original
        for name in copy.touches:
            self._cells_by_name.setdefault(name, []).append(copy)
        return copy

    def would_disturb(
        self, cell: SubmittedCell, target: SubmittedCell | None, for_names: Collection[str]
    ) -> bool:
        """Whether running what `for_names` need of `cell` early would change what other cells work with."""
        read_on_the_way = self._read_on_the_way(cell, target).difference(for_names)
        needed = needed_for(cell.statements, for_names)
        return any(self._overrules(statement, read_on_the_way, target) for statement in needed)

    def _read_on_the_way(self, cell: SubmittedCell, target: SubmittedCell | None) -> set[str]:
        """Return the names that the cells from `target` down to `cell` may read, but for `target`'s tests."""
        if self.rank(cell) <= self.rank(target):
            return set()
        question = target.matched_to.planned.question if target and target.matched_to else None
        names: set[str] = set()
        for other in self.between(cell, target):
            if not (other.matched_to and other.matched_to.is_test):
                names |= free_names(other.statements)
            elif other.matched_to.planned.question != question:
                names |= other.matched_to.reads
        # They may also call any function from further up.
        above = statements_of(self.cells[: self.rank(target)])
        self.count_steps(len(above))
        return names | names_used_by(statement for statement in above if statement.is_definition)

    def _overrules(self, statement: Statement, names: set[str], target: SubmittedCell | None) -> bool:
        """Whether running a statement before `target` would change what one of `names` is there."""
        for name in statement.changes & names:
            binders = self.cells_binding(name, before=target)
            if not binders:
                continue
            last_binding = [other for other in binders[-1].statements if name in other.binds][-1]
            only_calls_module = last_binding.is_import and name not in statement.binds  # as `random.seed(1)`
            if last_binding.key != statement.key and not only_calls_module:
                return True
        return False

    def _not_yet_defined(self, target: SubmittedCell | None) -> set[str]:
        """Return the names that setup cells and answers define only from `target` on."""
        later_cells = self.cells[self.rank(target) :]
        self.count_steps(len(self.cells))
        names: set[str] = set()
        for cell in later_cells:
            if cell.matched_to and not cell.is_test:
                names |= cell.matched_to.answer_names | cell.matched_to.binds
        return {name for name in names if not self.cells_binding(name, before=target)}

    def cells_touching(self, name: str) -> list[SubmittedCell]:
        """Return the cells that bind or may change a name, those in reserve too."""
        return self._cells_by_name.get(name, [])

    def cells_binding(self, name: str, before: SubmittedCell | None) -> list[SubmittedCell]:
        """Return the cells that bind a name and run before the given one, in the order in which they run."""
        touching = self.cells_touching(name)
        limit = self.rank(before)
        self.count_steps(len(touching))
        binders = [cell for cell in touching if name in cell.binds and self.rank(cell) < limit]
        return sorted(binders, key=self.rank)

    @cached_property
    def _cells_by_name(self) -> dict[str, list[SubmittedCell]]:
        """The cells that touch each name when this is first needed. `run_before` adds its copies."""
        cells_by_name: dict[str, list[SubmittedCell]] = {}
        for cell in (*self.cells, *self.reserve):
            for name in cell.touches:
                cells_by_name.setdefault(name, []).append(cell)
        return cells_by_name

    @cached_property
    def has_late_definitions(self) -> bool:
        """A quick look at whether any code mentions a name that a student's own cell defines further down."""
        mentioned: set[str] = set()
        for cell in self.cells:
            if cell.is_code and cell.has_student_text:
                if cell.is_own and not mentioned.isdisjoint(cell.binds):
                    return True
                mentioned |= identifiers(cell.source)
        return False


def _with_harmless_statements(
    needed: list[Statement], statements: list[Statement], unready: set[str], protected: set[str]
) -> list[Statement]:
    """Return the `needed` of a cell's `statements`, and those others that do no harm by running early.

    A statement must wait if it uses an `unready` name, binds one or a `protected` one, or is a check.
    """
    essential = set(needed)
    unready = set(unready)
    kept = []
    for statement in statements:
        cannot_run_yet = not statement.is_definition and not unready.isdisjoint(statement.uses)
        binds_too_much = not (protected.isdisjoint(statement.binds) and unready.isdisjoint(statement.binds))
        if statement in essential or not (cannot_run_yet or binds_too_much or statement.runs_assert):
            kept.append(statement)
            unready -= statement.binds
        else:
            unready |= statement.binds - protected
    return kept


def _answers_by_position(cells: list[SubmittedCell]) -> dict[SubmittedCell, SourceCell]:
    """Find the student's own cells that stand where a coded answer is missing.

    Such code may be that answer, whoever else could use it. This holds where the answer cell was deleted, and
    where no name could lead to the answer, as when a person marks it.
    """
    answered_in_place: set[str] = set()
    for cell in cells:
        if cell.matched_to and not cell.is_blank:
            answered_in_place |= cell.matched_to.answer_names & cell.answered_names

    found: dict[SubmittedCell, SourceCell] = {}
    ranks = [-1, *(rank for rank, cell in enumerate(cells) if cell.matched_to), len(cells)]
    for rank_above, rank, rank_below in zip(ranks, ranks[1:], ranks[2:], strict=False):
        stub = cells[rank]
        answer = stub.stub_of
        if not (answer and answer.is_code and stub.is_blank):
            continue
        if rank_above >= 0 and not cells[rank_above].is_in_order:
            continue
        goes_by_position = answer.is_marked_by_hand or not answer.answer_names
        if stub.was_submitted and not goes_by_position:
            continue

        fitting = []
        for cell in cells[rank_above + 1 : rank_below]:
            is_free_code = cell.is_own and cell.is_code and not cell.locked and cell not in found
            if not is_free_code or cell.position <= stub.position:
                continue
            # Code that defines a question's names is found by those, unless that question has its answer.
            if not cell.answered_names or (goes_by_position and cell.answered_names <= answered_in_place):
                fitting.append(cell)
        if fitting:
            found[fitting[-1]] = answer
    return found
