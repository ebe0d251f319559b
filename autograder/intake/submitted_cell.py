"""A cell of the submission while it is being aligned.

Each stage of aligning changes these objects in place, or makes new ones. Two fields tie a cell to the source:
`labelled_as` is what its metadata claims, and `matched_to` is what aligning has decided. They differ for a
copy, since Jupyter copies the metadata too. In the end there are these kinds of cell:

    kind                                      matched_to   stub_of   is_own   has_student_text
    a test or a setup cell, as handed out     set                    no       no
    an answer, or an edited unlocked cell     set                    no       yes
    an answer cell that was left blank        set          set       no       no
    a stub whose answer stands elsewhere                   set       no       no
    a cell that the student added                                    yes      yes
"""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.analysis.statements import (
    Code,
    Statement,
    cached_code,
    join_statements,
    names_bound_by,
    names_changed_by,
)
from autograder.intake.source_index import SourceCell, SourceIndex, bare_text

NOT_SUBMITTED = -1  # the position of a cell that was missing, and has been restored

_CODE_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)\w*+[ \t]*+$", re.MULTILINE)


@dataclass(eq=False)
class SubmittedCell:
    """A student's cell, a part of one, or a cell of the source that stands in for one.

    Cells are equal only to themselves. What is worked out from the fields is cached: see `clear_cache`.
    """

    source_index: SourceIndex = field(repr=False)
    cell_type: str
    source: str
    position: int = NOT_SUBMITTED  # in the student's notebook
    labelled_as: SourceCell | None = None  # the cell that its metadata names
    matched_to: SourceCell | None = None  # the cell that it is
    is_in_order: bool = False  # it is matched, and stands where the source has it
    locked: bool = False  # as in `RawCell`
    as_released: bool = False  # as in `RawCell`
    attachments: dict[str, Any] = field(default_factory=dict)
    cut_from: SourceCell | None = None  # the cell of the source whose text stood in one cell with this
    selected: list[Statement] | None = None  # the statements to run, if not all
    is_blank: bool = False  # an answer cell that holds no answer
    was_retyped: bool = False  # a cell of the staff's whose type the student had changed, as to switch it off
    stub_of: SourceCell | None = None  # it runs nothing but what this stub gives
    copy_of: "SubmittedCell | None" = None  # the cell of which it runs some code at another place

    @classmethod
    def restored(
        cls,
        source_index: SourceIndex,
        source_cell: SourceCell,
        position: int = NOT_SUBMITTED,
        is_in_order: bool = False,
    ) -> "SubmittedCell":
        """Return a cell of the source as it was handed out, which is blank if it is an answer cell."""
        planned = source_cell.planned
        cell = cls(
            source_index,
            planned.cell_type,
            planned.released,
            position,
            matched_to=source_cell,
            is_in_order=is_in_order,
            attachments=planned.attachments,
        )
        cell.code = source_cell.code  # parsed once for the whole class
        if source_cell.is_answer:
            cell.is_blank = True
            cell.stub_of = source_cell
        return cell

    @cached_property
    def bare_text(self) -> str:
        """Its text without white space, by which it is compared with the source's cells."""
        return self.source_index.known_bare_texts.get(self.source) or bare_text(self.source)

    @cached_property
    def code(self) -> Code:
        """Its text read as code, even if it is a text cell. Markdown's code fences are left out."""
        if self.is_code:
            return cached_code(self.source)
        return cached_code(_CODE_FENCE.sub("", self.source))

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"

    @property
    def was_submitted(self) -> bool:
        """Whether it had a place in the student's notebook."""
        return self.position != NOT_SUBMITTED

    @property
    def is_own(self) -> bool:
        """Whether it is one of the student's own cells, with no counterpart in the source."""
        return self.matched_to is None and self.stub_of is None

    @property
    def is_test(self) -> bool:
        """Whether it is matched to a test."""
        return self.matched_to is not None and self.matched_to.is_test

    @property
    def is_answer_cell(self) -> bool:
        """Whether it is matched to an answer cell."""
        return self.matched_to is not None and self.matched_to.is_answer

    @property
    def has_student_text(self) -> bool:
        """Whether it runs the student's text rather than the staff's."""
        if self.matched_to is None or self.matched_to.is_answer:
            return self.stub_of is None
        return self.source != self.matched_to.planned.released

    @property
    def is_answered(self) -> bool:
        """Whether it is an answer cell or a gap that was filled in, or other code where there is neither."""
        if self.matched_to is None:
            return self.source_index.lacks_answer_cells and self.is_code and bool(self.work)
        if self.matched_to.is_answer:
            return not self.is_blank
        return self.matched_to in self.source_index.gaps and self.has_student_text

    @property
    def original(self) -> "SubmittedCell":
        """The cell of which it is a copy, or else itself."""
        return self.copy_of or self

    @property
    def statements(self) -> list[Statement]:
        """The statements that it would run. A text cell has none."""
        if self.stub_of:
            stub = self.stub_of.code.statements
            return [statement for statement in stub if not self.source_index.is_placeholder(statement)]
        if not self.is_code:
            return []
        return self._selected_or_all

    @property
    def _selected_or_all(self) -> list[Statement]:
        return self.code.statements if self.selected is None else self.selected

    @cached_property
    def work(self) -> list[Statement]:
        """The statements that the student wrote, were the cell run as code.

        They are those that neither a stub nor the cell as it was handed out holds.
        """
        statements = self._selected_or_all
        handed_out = self.matched_to or self.labelled_as
        if handed_out and handed_out.is_given:
            statements = [statement for statement in statements if not handed_out.contains(statement)]
        index = self.source_index
        return [
            statement
            for statement in statements
            if not (index.is_placeholder(statement) or index.is_in_a_stub(statement))
        ]

    @cached_property
    def answered_names(self) -> frozenset[str]:
        """Of the names that any question asks for, those that it defines, or sets out to."""
        index = self.source_index
        if not self.code.parses:
            return index.answer_names & self.code.attempted_names
        statements = [statement for statement in self.work if not index.is_library_import(statement)]
        return index.answer_names & names_bound_by(statements)

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that its statements bind."""
        return frozenset(names_bound_by(self.statements))

    @cached_property
    def touches(self) -> frozenset[str]:
        """The names that its statements bind or may change."""
        return frozenset(name for statement in self.statements for name in statement.touches)

    @cached_property
    def changes(self) -> frozenset[str]:
        """The names that its statements bind or plainly change."""
        return frozenset(names_changed_by(self.statements))

    @property
    def assigned_outright(self) -> set[str]:
        """The names that its work sets outright, and not in a loop or under a condition."""
        return names_bound_by(
            statement
            for statement in self.work
            if statement.is_definition or isinstance(statement.node, ast.Assign | ast.AnnAssign)
        )

    def definitions(self, names: Iterable[str]) -> dict[str, list[object]]:
        """Map those of `names` that its work binds to the keys of the statements that do, to compare them."""
        definitions = {}
        for name in names:
            keys: list[object] = [statement.key for statement in self.work if name in statement.binds]
            if keys:
                definitions[name] = keys
        return definitions

    def defines_function(self, names: Iterable[str]) -> bool:
        """Whether its work has a `def` or a `class` for any of `names`."""
        return any(
            statement.is_definition and not statement.binds.isdisjoint(names) for statement in self.work
        )

    def excerpt(self, statements: list[Statement]) -> "SubmittedCell":
        """Return a new cell of the student's own, at the same position, that holds just these statements."""
        source = join_statements(statements)
        return SubmittedCell(self.source_index, "code", source, self.position, selected=statements)

    def run_only(self, statements: list[Statement]) -> None:
        """Keep the cell's text, but run only these of its statements."""
        self.selected = statements
        self.clear_cache()

    def convert_to_code(self) -> None:
        """Make it a code cell, without any code fences."""
        self.source = self.code.source
        self.cell_type = "code"
        self.clear_cache()

    def clear_cache(self) -> None:
        """Forget what was worked out from its statements, after its type, label or match has changed."""
        for name in ("work", "answered_names", "binds", "touches", "changes"):
            vars(self).pop(name, None)


def by_source_cell(cells: Iterable[SubmittedCell]) -> dict[SourceCell, SubmittedCell]:
    """Map each cell of the source to the one of `cells` that is matched to it, if there is one."""
    return {cell.matched_to: cell for cell in cells if cell.matched_to}


def in_submitted_order(cells: Iterable[SubmittedCell]) -> list[SubmittedCell]:
    """Return the cells, each once, in the order of the student's notebook. Restored cells come first."""
    return sorted(dict.fromkeys(cells), key=lambda cell: cell.position)


def leading_unmatched(cells: Iterable[SubmittedCell]) -> list[SubmittedCell]:
    """Return the cells up to the first that is matched to a cell of the source."""
    leading = []
    for cell in cells:
        if cell.matched_to:
            break
        leading.append(cell)
    return leading


def statements_of(cells: Iterable[SubmittedCell]) -> list[Statement]:
    """Return the statements that the cells would run, in order."""
    return [statement for cell in cells for statement in cell.statements]


def names_bound_in(cells: Iterable[SubmittedCell]) -> set[str]:
    """Return the names that any of the cells binds."""
    return {name for cell in cells for name in cell.binds}
