"""A student's cell while it is being aligned."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.analysis.statements import Code, Statement, code_of, joined
from autograder.intake.outline import Outline, Slot, unspaced
from autograder.model import Role

_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)\w*+[ \t]*+$", re.MULTILINE)


@dataclass(eq=False)
class Piece:
    outline: Outline = field(repr=False)
    cell_type: str
    source: str
    position: float = -1  # in the student's notebook; -1 for a cell that was restored
    label: Slot | None = None  # the cell of the plan that its metadata names
    slot: Slot | None = None  # the cell of the plan that it is
    locked: bool = False
    as_released: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    cut_from: Slot | None = None  # the cell of the plan whose text stood in one cell with this
    in_order: bool = False  # it holds its slot, and stands where the plan has it
    part: list[Statement] | None = None  # the statements to run, if not all
    blank: bool = False
    was_text: bool = False  # a code cell of the plan that the student had switched off
    stub_of: Slot | None = None  # it runs nothing but what this stub gives
    origin: "Piece | None" = None  # the cell of which it is an early copy

    @cached_property
    def form(self) -> str:
        return self.outline.form_of.get(self.source) or unspaced(self.source)

    @cached_property
    def code(self) -> Code:
        return code_of(self.source if self.cell_type == "code" else _FENCE.sub("", self.source))

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"

    @property
    def is_own(self) -> bool:
        return self.slot is None and self.stub_of is None

    @property
    def is_students(self) -> bool:
        """Whether it runs the student's text rather than the staff's."""
        if self.slot is None or self.slot.is_answer:
            return self.stub_of is None
        return self.source != self.slot.cell.released

    @property
    def is_answered(self) -> bool:
        """Whether it is an answer cell or a gap that was filled in, or other code where there is neither."""
        if self.slot is None:
            return self.outline.lacks_answer_cells and self.is_code and bool(self.work)
        if self.slot.is_answer:
            return not self.blank
        return self.slot in self.outline.gaps and self.is_students

    @property
    def statements(self) -> list[Statement]:
        if self.stub_of:
            return [s for s in self.stub_of.code.statements if not self.outline.is_placeholder(s)]
        if not self.is_code:
            return []
        return self.code.statements if self.part is None else self.part

    @cached_property
    def work(self) -> list[Statement]:
        """The statements that neither a stub nor the cell as handed out holds, were it run as code."""
        statements = self.code.statements if self.part is None else self.part
        if (was := self.slot or self.label) and was.cell.role is Role.GIVEN:
            statements = [statement for statement in statements if not was.holds(statement)]
        return [s for s in statements if not (self.outline.is_placeholder(s) or self.outline.is_assumed(s))]

    @cached_property
    def defines(self) -> frozenset[str]:
        """The names that it answers, or sets out to."""
        if not self.code.parses:
            return self.code.attempts & self.outline.names
        bound = (name for s in self.work if not self.outline.is_lent(s) for name in s.binds)
        return self.outline.names.intersection(bound)

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.binds)

    @cached_property
    def touches(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.touches)

    @cached_property
    def changes(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.changes)

    @property
    def assigns(self) -> set[str]:
        """The names that it sets outright, and not in a loop or under a condition."""
        outright = (s for s in self.work if s.is_definition or isinstance(s.node, ast.Assign | ast.AnnAssign))
        return {name for statement in outright for name in statement.binds}

    def definitions(self, names: Iterable[str]) -> dict[str, tuple[object, ...]]:
        """How it defines each of `names`, in a form to compare."""
        found = {name: tuple(s.key for s in self.work if name in s.binds) for name in names}
        return {name: keys for name, keys in found.items() if keys}

    def defines_function(self, names: Iterable[str]) -> bool:
        return any(s.is_definition and not s.binds.isdisjoint(names) for s in self.work)

    def excerpt(self, statements: list[Statement]) -> "Piece":
        """A cell of the student's own that holds these statements of this one."""
        piece = Piece(self.outline, "code", joined(statements), self.position)
        piece.part = statements
        return piece

    def become_code(self) -> None:
        self.source, self.cell_type = self.code.source, "code"
        self.reconsider()

    def reconsider(self) -> None:
        """Forget what was worked out before its type, label or slot changed."""
        for cached in ("work", "defines", "binds", "touches", "changes"):
            vars(self).pop(cached, None)


def restored(outline: Outline, slot: Slot, position: float = -1, in_order: bool = False) -> Piece:
    """The plan's own cell: a blank one if it is an answer."""
    cell = slot.cell
    piece = Piece(outline, cell.cell_type, cell.released, position, slot=slot, in_order=in_order)
    piece.code, piece.attachments = slot.code, cell.attachments
    if slot.is_answer:
        piece.blank, piece.stub_of = True, slot
    return piece
