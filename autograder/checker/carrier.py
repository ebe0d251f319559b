"""Feeding the reference's answers into a student's process, each once its question's tests are over.

    clean = raw.copy()                  # the student's answer
    assert len(clean) == 2              # its test fails
    clean = raw.drop_duplicates()       # so the reference's cell runs, and gives `clean`
    sums = clean.groupby("k").sum()     # the student's next answer

`carrying` decides which names may be carried, and `kernel.reference` is the other end.
"""

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from autograder.analysis.statements import (
    Statement,
    cached_code,
    free_names,
    names_bound_by,
    names_used_by,
    needed_for,
    source_statements,
)
from autograder.checker.session import Session
from autograder.kernel.cell_options import CellOptions
from autograder.kernel.error_report import Author
from autograder.model import Cell, Part, PlanNotebook, QuestionResult, Role


@dataclass(frozen=True)
class Carriable:
    """The names that a wrong or blank question asks for, and that a later answer uses."""

    question: str
    names: tuple[str, ...]
    answer: int  # the index in the plan of its answer cell


class SourceStatements:
    """The statements of a source notebook's setup cells and answers."""

    def __init__(self, notebook: PlanNotebook) -> None:
        self.by_index = {
            index: source_statements(index, cell.source)
            for index, cell in enumerate(notebook.cells)
            if cell.cell_type == "code" and cell.role in (Role.GIVEN, Role.ANSWER) and not cell.is_skipped
        }
        # What each cell binds without regard to any earlier value, as `x = 1` does and `x += 1` does not.
        self.fresh_names = {
            index: names_bound_by(statements) - free_names(statements)
            for index, statements in self.by_index.items()
        }
        self._answers_classes = {
            index: classes
            for index, statements in self.by_index.items()
            if notebook.cells[index].role is Role.ANSWER and (classes := _classes_in(statements))
        }

    def classes_behind(self, answer: int, names: Collection[str]) -> set[str]:
        """The classes of earlier answers that these names of an answer use, however indirectly."""
        earlier_classes: set[str] = set()
        for index, classes in self._answers_classes.items():
            if index < answer:
                earlier_classes |= classes
        if not earlier_classes:
            return set()
        statements = [
            statement for index, cell in self.by_index.items() if index <= answer for statement in cell
        ]
        return earlier_classes & names_used_by(needed_for(statements, names))


class Carrier:
    """Which answers enter one run. The first of its sessions decides that, and any others follow."""

    def __init__(
        self,
        notebook: PlanNotebook,
        source: SourceStatements,
        carriables: list[Carriable],
        first_results: Mapping[str, QuestionResult],
        tested_again: Collection[str],
    ) -> None:
        """`notebook` is cut to the tests of the questions that are `tested_again`."""
        self.notebook = notebook
        self.source = source
        self.carriables = {carriable.question: carriable for carriable in carriables}
        self.is_carried: dict[str, bool] = {}  # for each of those questions that the run has passed
        self.has_failed = False  # whether a cell of the reference's has
        self.last_cells = {cell.question: index for index, cell in enumerate(notebook.cells)}
        self.needed_cells = self._needed_cells()
        self._first_results = first_results
        self._tested_again = tested_again

    def feed(self, session: Session, parts: Mapping[str, Part]) -> "Feed":
        """Begin to follow a session. `parts` is to gain each test's result there, by its id."""
        return Feed(self, session, parts)

    def decide(self, question: str, parts: Mapping[str, Part]) -> bool:
        """Whether to carry a question whose tests are over: that is, whether it is still wrong."""
        if question not in self.is_carried:
            result = self._first_results[question]
            if question in self._tested_again:  # a test that falls back has yet to run, and counts as before
                result = replace(result, parts=tuple(parts.get(part.grade_id, part) for part in result.parts))
            self.is_carried[question] = result.is_wrong
        return self.is_carried[question]

    def _needed_cells(self) -> list[int]:
        """The indexes of the source's cells that make the carriable values, in order."""
        last_answer = max(carriable.answer for carriable in self.carriables.values())
        cells = {
            index: statements
            for index, statements in self.source.by_index.items()
            if index <= last_answer or self.notebook.cells[index].role is Role.GIVEN
        }
        statements = [statement for cell in cells.values() for statement in cell]
        names = {name for carriable in self.carriables.values() for name in carriable.names}
        while True:
            needed = set(needed_for(statements, names))
            changed = names_bound_by(needed)
            # Such a call may change its argument, as `shuffle(deck)` does.
            needed.update(statement for statement in statements if _arguments_of_call(statement) & changed)
            indexes = [index for index, cell in cells.items() if not needed.isdisjoint(cell)]
            # A cell runs whole, so what its other statements use is needed too.
            used = names_used_by(statement for index in indexes for statement in cells[index])
            if used <= names:
                return indexes
            names |= used


class Feed:
    """Takes the reference through the notebook in one session, behind the student's cells."""

    def __init__(self, carrier: Carrier, session: Session, parts: Mapping[str, Part]) -> None:
        self._carrier = carrier
        self._session = session
        self._parts = parts
        self._cells_to_run = list(carrier.needed_cells)
        self._carried: set[str] = set()
        self._carried_code: set[str] = set()  # those of them that are functions or classes

    def after_cell(self, cell: Cell) -> None:
        """Follow one cell of the submission, which has just run."""
        carrier = self._carrier
        index = cell.plan_index
        if index is not None:
            self._carried_code -= names_bound_by(carrier.source.by_index.get(index, ()))
        if self._carried_code and cell.cell_type == "code" and cell.role is not Role.TEST:
            # Students paste an earlier answer into a later cell, and its slip with it.
            pasted = self._carried_code & names_bound_by(cached_code(cell.to_run).statements)
            self._apply(carried=pasted)
        if index is None:
            return

        question = carrier.notebook.cells[index].question
        is_over = question in carrier.carriables and carrier.last_cells[question] == index
        if is_over and carrier.decide(str(question), self._parts):
            self._catch_up(index, with_answers=True)
            self._carry(carrier.carriables[str(question)])
        elif self._carried and cell.role is Role.GIVEN:  # a carried function may need what it defines
            self._catch_up(index, with_answers=False)
        # A name that the source defines anew is another question's, which must not find it done.
        released = self._carried & carrier.source.fresh_names.get(index + 1, set())
        self._carried -= released
        self._carried_code -= released
        self._apply(released=released)

    def _catch_up(self, index: int, with_answers: bool) -> None:
        """Run the reference's cells up to this one. Without `with_answers`, stop at the first answer."""
        for next_index in [waiting for waiting in self._cells_to_run if waiting <= index]:
            cell = self._carrier.notebook.cells[next_index]
            is_setup = cell.role is Role.GIVEN
            if not (is_setup or with_answers):
                return
            self._cells_to_run.remove(next_index)
            run = self._session.run(
                cell.source,
                self._session.new_budget(),
                Author.SETUP if is_setup else Author.STUDENT,
                show=False,
                options=CellOptions(is_reference=True, setup_index=next_index if is_setup else None),
            )
            self._carrier.has_failed |= run.failure is not None and not is_setup

    def _carry(self, carriable: Carriable) -> None:
        statements = self._carrier.source.by_index[carriable.answer]
        self._carried.update(carriable.names)
        self._carried_code |= names_bound_by(filter(_defines_code, statements)) & set(carriable.names)
        self._apply(carried=carriable.names)

    def _apply(self, carried: Collection[str] = (), released: Collection[str] = ()) -> None:
        if carried or released:
            self._session.apply(CellOptions(carried_names=sorted(carried), released_names=sorted(released)))


def _classes_in(statements: list[Statement]) -> set[str]:
    return {statement.node.name for statement in statements if isinstance(statement.node, ast.ClassDef)}


def _defines_code(statement: Statement) -> bool:
    """Whether a statement binds a class or a function, by `def` or by `lambda`."""
    return statement.is_definition or isinstance(getattr(statement.node, "value", None), ast.Lambda)


def _arguments_of_call(statement: Statement) -> set[str]:
    """The names that a statement passes to a function, if it is nothing but such a call."""
    match statement.node:
        case ast.Expr(value=ast.Call(func=function, args=arguments)):
            if getattr(function, "id", "") not in ("print", "display"):
                return {argument.id for argument in arguments if isinstance(argument, ast.Name)}
    return set()
