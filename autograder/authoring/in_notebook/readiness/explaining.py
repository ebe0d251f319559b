"""Putting the failures of a run into words that a student can act on."""

from __future__ import annotations

import ast
import builtins
import os
import re
from collections.abc import Collection

from .layout import Cell, Layout
from .messages import Cause, Failure, Outcome
from .process import Run
from .references import IMPORTED, references_in
from .syntax import DEFINITIONS, names_bound_in, statements_in, words_in

_UNDEFINED_NAME = re.compile(r"[`'](\w+)[`'] is not defined")


def first_failure(outcome: Outcome) -> Failure | None:
    """Return what first went wrong in a cell. Later errors often follow from it."""
    return outcome.skipped[0] if outcome.skipped else outcome.failure


class Explainer:
    """Explains the failures of one run. `kernel_names` are those that exist in the student's own kernel."""

    def __init__(self, layout: Layout, run: Run, kernel_names: Collection[str]) -> None:
        self.explained: set[Cell] = set()  # the cells whose failures have been put into words
        self.defined_names = {name for outcome in run.values() for name in outcome.defined}  # at any time
        self._layout = layout
        self._run = run
        self._kernel_names = kernel_names

    def explain(self, cell: Cell, subject: str, failure: Failure | None = None) -> str:
        """Say what went wrong in a cell, or by default what first did. `subject` starts the sentence."""
        self.explained.add(cell)
        failure = failure or first_failure(self._run[cell])
        if failure is None:
            return ""
        undefined = _UNDEFINED_NAME.search(failure.message)
        if undefined and (reason := self._why_undefined(undefined[1], cell)):
            return reason
        if cell.role == "check" and failure.cause is Cause.CHECK:
            return failure.message or "Its check fails."
        return f"{subject} {self._predicate(failure)}"

    def explain_missing_name(self, answer: Cell) -> str:
        """Tell of a name that an answer's functions use and that the run never defined, or return "".

        The visible checks may not reach the line that needs it, where the hidden tests will.
        """
        functions: dict[str, ast.stmt] = {}
        for cell in self._run:
            definitions = [one for one in statements_in(cell.source) if isinstance(one, DEFINITIONS)]
            functions.update({definition.name: definition for definition in definitions if cell.is_students})

        used = names_bound_in(answer.source) & functions.keys()
        pending = list(used)
        while pending:
            names = {reference[0] for reference in references_in(functions[pending.pop()])}
            pending += (names - used) & functions.keys()
            used |= names

        missing = used - self.defined_names - {IMPORTED, *dir(builtins)}
        for cell in self._layout.cells:
            if cell.is_code and cell not in self._run:  # The run was stopped above it.
                missing -= names_bound_in(cell.source)
        last_cell = self._layout.cells[-1]
        for name in sorted(missing):
            if reason := self._why_undefined(name, last_cell):
                return reason
        return ""

    def _why_undefined(self, name: str, cell: Cell) -> str:
        """Say why a name did not exist when a cell ran from the top, or return "" if it is a plain slip."""
        below = self._layout.cells_below(cell)
        for other, outcome in reversed(self._run.items()):
            # A cell with a syntax error binds no names, so its words must do.
            is_definer = name in (names_bound_in(other.source) or words_in(other.source))
            is_above = other is not cell and other not in below
            if is_definer and is_above and first_failure(outcome):
                return self.explain(other, f"`{name}` is not defined, because the {other.description}")
        for other in below:
            if other.is_code and other.is_students and name in names_bound_in(other.source):
                return (
                    f"`{name}` is defined only further down, in the {other.description}. Move that code "
                    "above the cell that needs it."
                )
        if name in self._kernel_names:
            return (
                f"`{name}` exists in your running kernel, but the saved notebook does not define it. Its "
                "cell was deleted or changed, or is not saved yet. Put the code back, and save."
            )
        return ""

    def _predicate(self, failure: Failure) -> str:
        """Return the rest of a sentence whose subject is the cell that failed."""
        handout = self._layout.handout
        subject = failure.subject
        cause = failure.cause
        if cause is Cause.FILE and not subject:  # NumPy names the file only in its message.
            cause = Cause.OTHER
        if cause is Cause.FILE and (os.path.isabs(subject) or ".." in subject):
            cause = Cause.OUTSIDE
        predicates = {
            Cause.UNANSWERED: "reaches a `raise NotImplementedError` line. Replace that line with your code.",
            Cause.MODULE: f"imports `{subject}`, which is not among the hand-out's files and libraries.",
            Cause.FILE: f"needs {subject}, which is not among the hand-out's files.",
            Cause.OUTSIDE: (
                f"uses {subject}, outside the notebook's folder. Grading will not have that. Keep the file "
                "beside the notebook, and open it by its name alone."
            ),
            Cause.KEYBOARD: "waits for `input()`, and nobody types in grading. Put the value in the code.",
            Cause.NETWORK: "uses the internet, which grading does not have.",
            Cause.CELL_TIME: (
                f"ran for more than the limit of {handout.cell_seconds:g} seconds, and was stopped. Look for "
                "a loop that cannot end, and make long experiments shorter."
            ),
            Cause.TOTAL_TIME: (
                f"was stopped, because the notebook had used up its {handout.total_seconds:g} seconds. Make "
                "its slowest cells shorter."
            ),
            Cause.CRASH: "made Python crash or exit.",
        }
        return predicates.get(cause, f"stops with an error. {failure.message or 'An assertion fails.'}")
