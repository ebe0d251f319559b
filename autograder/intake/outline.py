"""What aligning needs to know about a notebook of the plan, worked out once for the whole class."""

import ast
import re
import weakref
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from autograder.analysis.statements import Code, Statement, free_names, plain_spaces
from autograder.course.gaps import gap_cells
from autograder.model import PlanCell, PlanNotebook, Question, Role, code_in


def unspaced(text: str) -> str:
    """`text` without any white space: what is left when an editor has had its way."""
    return "".join(plain_spaces(text).split())


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def keys_of(statements: Iterable[Statement]) -> frozenset[object]:
    return frozenset(statement.key for statement in statements)


class Slot:
    """One cell of the plan: a place for a cell of the submission."""

    def __init__(self, index: int, cell: PlanCell, question: Question | None, asked: set[str]) -> None:
        self.index = index
        self.cell = cell
        self.is_code = cell.cell_type == "code"
        self.is_answer = cell.role is Role.ANSWER
        self.is_test = cell.role is Role.TEST
        self.is_editable = cell.role is Role.GIVEN and not cell.locked
        self.code = Code(cell.released if self.is_code else "")
        # The names by which an answer is known. A test's comment or own variable can match one by chance.
        names = (question.tested_names or question.names) if question and self.is_answer else ()
        self.names = frozenset(asked.intersection(names) or names)
        self.title = question.grade_id if question else ""

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """The text as released, and as it looks after a trip through the wrong encoding."""
        texts = [self.cell.released] if self.is_answer else [self.cell.released, self.cell.source]
        lossy = [text.encode("cp1252", "replace").decode("cp1252") for text in texts]
        garbled = [text.encode("utf-8", "replace").decode("cp1252", "replace") for text in texts]
        return tuple(dict.fromkeys([*texts, *lossy, *garbled]))

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(map(unspaced, self.spellings))

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset(unspaced(line) for text in self.spellings for line in text.split("\n"))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return vocabulary(self.cell.released)

    @cached_property
    def _reference(self) -> list[Statement]:
        return Code(self.cell.source if self.is_code else "").statements

    @cached_property
    def keys(self) -> frozenset[object]:
        """The statements that the staff wrote, less the solution."""
        return keys_of(self.code.statements) | keys_of([] if self.is_answer else self._reference)

    def holds(self, statement: Statement) -> bool:
        return statement.shape in self._shapes and statement.key in self.keys

    def is_within(self, statements: list[Statement]) -> bool:
        return bool(self.code.statements) and keys_of(self.code.statements) <= keys_of(statements)

    @cached_property
    def _shapes(self) -> set[object]:
        statements = self.code.statements + ([] if self.is_answer else self._reference)
        return {statement.shape for statement in statements}

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(name for statement in self.code.statements for name in statement.binds)

    @cached_property
    def asked(self) -> set[str]:
        return _asked(self.cell.source)

    @cached_property
    def imported(self) -> frozenset[str]:
        return frozenset(name for s in self.code.statements if s.is_import for name in s.binds)

    @cached_property
    def placeholders(self) -> frozenset[object]:
        """The statements of a stub that the solution replaces."""
        return self.keys - keys_of(self._reference) if self.is_answer else frozenset()


class Outline:
    def __init__(self, notebook: PlanNotebook) -> None:
        questions = {question.key: question for question in notebook.questions}
        asked = {name for cell in notebook.cells if cell.role is Role.TEST for name in _asked(cell.source)}
        cells = enumerate(notebook.cells)
        self.slots = [Slot(index, cell, questions.get(cell.question or ""), asked) for index, cell in cells]
        self.answers = [slot for slot in self.slots if slot.is_answer]
        self.gaps = [self.slots[index] for index in sorted(gap_cells(notebook))]  # unlocked, to be filled in
        self.by_grade_id = {slot.cell.grade_id: slot for slot in self.slots if slot.cell.grade_id}
        self.by_cell_id = {slot.cell.cell_id: slot for slot in self.slots if slot.cell.cell_id}
        self.form_of = {cell.released: unspaced(cell.released) for cell in notebook.cells}
        self.by_form: dict[str, list[Slot]] = {}
        for slot in self.slots:
            for form in slot.forms:
                self.by_form.setdefault(form, []).append(slot)
        tests = [slot for slot in self.slots if slot.is_test]
        self.tests = {one: [t for t in tests if t.cell.question == one.cell.question] for one in self.answers}
        self.lacks_answer_cells = bool(tests) and not any(slot.is_code for slot in self.answers)
        self.names = frozenset(name for slot in self.answers for name in slot.names)
        counts = Counter(name for slot in self.answers for name in slot.names)
        self.shared_names = frozenset(name for name in counts if counts[name] > 1)
        self.setup = [slot for slot in self.slots if slot.is_code and slot.cell.role is Role.GIVEN]
        self.setup_names = frozenset(name for slot in self.setup for name in slot.binds)
        self._libraries = _libraries(notebook)

    def is_placeholder(self, statement: Statement) -> bool:
        """Whether a statement comes from a stub, of this hand-out or of an older one."""
        if statement.is_unwritten and statement.binds <= self.names:
            return True
        return any(slot.holds(statement) and statement.key in slot.placeholders for slot in self.answers)

    def is_assumed(self, statement: Statement) -> bool:
        """Whether a statement is one that a stub gives, and so no sign of work."""
        return any(slot.holds(statement) for slot in self.answers)

    def is_lent(self, statement: Statement) -> bool:
        """Whether a statement imports from a library of the course, rather than from the student's module."""
        node = statement.node
        module = (node.module or "") if isinstance(node, ast.ImportFrom) else None
        return statement.is_import and (module is None or module.partition(".")[0] in self._libraries)


def _asked(test: str) -> set[str]:
    """The names that a test reads, or looks up by a string."""
    return free_names(Code(test).statements).union(re.findall(r"""["'](\w+)["']""", test))


def _libraries(notebook: PlanNotebook) -> set[str]:
    watched = {rule.partition(".")[0] for question in notebook.questions for rule in question.review_if_uses}
    return watched.union(re.findall(r"(?m)^[ \t]*(?:from|import) +(\w+)", code_in(notebook.cells)))


_outlines: dict[int, Outline] = {}


def outline_of(notebook: PlanNotebook) -> Outline:
    # A plan holds dicts, so it cannot be the key of a cache itself.
    if id(notebook) not in _outlines:
        _outlines[id(notebook)] = Outline(notebook)
        weakref.finalize(notebook, _outlines.pop, id(notebook), None)
    return _outlines[id(notebook)]
