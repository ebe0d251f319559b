"""How each question stands, from the saved cells and one run of them."""

from __future__ import annotations

import ast
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from itertools import takewhile

from .copies import describe_second_version
from .explaining import Explainer, first_failure
from .forbidden import forbidden_helpers
from .handout import Question
from .layout import NOT_SAVED, Cell, Layout
from .messages import Cause
from .process import Run
from .syntax import names_bound_in, statements_in


class State(Enum):
    """The word that stands beside a question."""

    PASSED = "passed"
    FAILED = "failed"
    UNANSWERED = "unanswered"
    NOT_RUN = "not run"
    WRITTEN = "written"
    NO_CHECK = "no check"
    LOOK = "look"


@dataclass(frozen=True)
class Standing:
    """How one question stands."""

    state: State
    remark: str = ""

    @property
    def needs_work(self) -> bool:
        return self.state in (State.FAILED, State.UNANSWERED, State.NOT_RUN)


_NOT_REACHED = Standing(State.NOT_RUN, "The notebook was stopped before it got here.")


class Judge:
    """Judges one run. `files` are those that it had, and `kernel_names` exist in the student's own kernel."""

    def __init__(
        self, layout: Layout, run: Run, files: dict[str, bytes], kernel_names: Collection[str]
    ) -> None:
        self._layout = layout
        self._run = run
        self._files = files
        self._explainer = Explainer(layout, run, kernel_names)
        self.standings = [self._standing(question) for question in layout.handout.questions]
        self.remarks = self._remarks_on_cells()  # on what belongs to no question's standing

    def _standing(self, question: Question) -> Standing:
        if question.is_task:
            return Standing(State.LOOK, "A person marks this. See for yourself that you have done it.")
        if question.answer is None:
            return self._by_checks(question, None)
        answer_cell = self._layout.cell_at(question.answer)
        if answer_cell.role == "written answer":
            return self._written(answer_cell)
        answer = self._layout.answer_to(question)
        if answer is None:
            return Standing(State.UNANSWERED, self._where_to_answer(question, answer_cell))
        return self._coded(question, answer)

    # Written answers

    def _written(self, answer_cell: Cell) -> Standing:
        under = self._layout.own_cells_under(answer_cell)
        stray = next((cell for cell in under if _is_prose(cell)), None)
        if stray and answer_cell.position == NOT_SAVED:
            return Standing(State.WRITTEN, f"Its answer cell is gone, so the {stray.description} counts.")
        if stray and answer_cell.is_blank:
            return Standing(
                State.UNANSWERED,
                f"Your words are below the answer cell, in the {stray.description}. Double-click the answer "
                "cell, and move them into it.",
            )
        if answer_cell.is_blank:
            return Standing(State.UNANSWERED)
        stub = self._layout.handout.written_stub
        if stub and stub in answer_cell.source:
            return Standing(State.UNANSWERED, f'The answer still says "{stub}". Replace those words.')
        if stray:
            return Standing(
                State.WRITTEN,
                f"A person will mark the answer cell. If the {stray.description} is part of your answer, "
                "move its words into the answer cell.",
            )
        return Standing(State.WRITTEN, "A person will mark it.")

    # Answers in code

    def _where_to_answer(self, question: Question, answer_cell: Cell) -> str:
        for cell in self._layout.cells:
            if cell.original is None and names_bound_in(cell.source).intersection(question.names):
                return f"If the {cell.description} is your answer, move its code into the answer cell."
        if answer_cell.position == NOT_SAVED:
            return "Its answer cell is gone. Add a code cell right under the question, and answer there."
        return ""

    def _coded(self, question: Question, answer: Cell) -> Standing:
        if second_version := describe_second_version(question, answer, self._layout):
            return Standing(State.FAILED, second_version)
        if helpers := forbidden_helpers(question, self._layout, self._files):
            return Standing(
                State.FAILED,
                f"It uses `{helpers[0]}`, which this question does not allow. Write that part yourself, or "
                "your answer will be shown to staff.",
            )
        if answer not in self._run:
            return _NOT_REACHED
        outcome = self._run[answer]
        if outcome.failure and outcome.failure.cause is Cause.UNANSWERED:
            return Standing(State.UNANSWERED, self._explainer.explain(answer, "Its cell", outcome.failure))
        standing = self._by_checks(question, answer) if question.checks else self._unchecked(question, answer)
        if not standing.needs_work and (missing := self._explainer.explain_missing_name(answer)):
            return Standing(State.FAILED, missing)
        return standing

    def _unchecked(self, question: Question, answer: Cell) -> Standing:
        if first_failure(self._run[answer]):
            return Standing(State.FAILED, self._explainer.explain(answer, "Its answer cell"))
        if question.names and self._explainer.defined_names.isdisjoint(question.names):
            return Standing(State.FAILED, f"`{question.names[0]}` is not defined. Check its spelling.")
        return Standing(State.NO_CHECK, "It has no check that you can see. Try it on cases of your own.")

    def _by_checks(self, question: Question, answer: Cell | None) -> Standing:
        for place in question.checks:
            check = self._layout.cell_at(place)
            if check not in self._run:
                return _NOT_REACHED
            if failure := self._run[check].failure:
                state = State.UNANSWERED if failure.cause is Cause.UNANSWERED else State.FAILED
                if answer and self._run[answer].failure:
                    return Standing(state, self._explainer.explain(answer, "Its answer cell"))
                return Standing(state, self._explainer.explain(check, "When it is checked, your code"))
            for name in self._layout.handout.cells[place].given_names:
                if changer := self._cell_that_changed(name, check):
                    return Standing(
                        State.FAILED,
                        f"The {changer.description} changes `{name}`, but grading checks against the "
                        "course's own value. Work on a copy with another name.",
                    )
        return Standing(State.PASSED)

    def _cell_that_changed(self, name: str, check: Cell) -> Cell | None:
        """Find a cell of the student's by which a check met another value than the course's cells gave."""
        given = None  # These two are hashes.
        current = None
        changer = None
        for cell in takewhile(lambda cell: cell is not check, self._run):
            after = self._run[cell].given_values[name]
            if after != current and cell.is_students:
                changer = cell
            elif after != current:
                given = after
            current = after
        return changer if current != given else None

    # Other cells

    def _remarks_on_cells(self) -> list[str]:
        remarks = []
        for cell in self._layout.cells:
            is_stub = cell.role == "coded answer" and cell.is_blank
            is_accounted_for = is_stub or cell.role == "check" or cell in self._explainer.explained
            if cell in self._run and not is_accounted_for:
                remarks.append(self._explainer.explain(cell, f"The {cell.description}"))
            if cell.was_edited:
                remarks.append(f"You changed the locked {cell.description}. Grading puts it back.")
            if cell.was_moved and cell.is_code:
                remarks.append(f"You moved the {cell.description}. Grading puts it back, as this check did.")
            is_copy = cell.is_code and cell.copy_of is not None and cell.copy_of.role == "coded answer"
            if is_copy and not any(cell.description in standing.remark for standing in self.standings):
                remarks.append(f"The {cell.description} is a copy of an answer cell. Grading runs it too.")
        return list(dict.fromkeys(filter(None, remarks)))


def _is_prose(cell: Cell) -> bool:
    """Whether a cell may hold a written answer. In a code cell that is a comment, a string or an error."""
    if not cell.is_code:
        return True
    statements = statements_in(cell.source)
    return all(isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant) for one in statements)
