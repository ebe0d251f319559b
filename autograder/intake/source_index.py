"""What aligning needs to know about a source notebook, worked out once for the whole class.

A `SourceCell` is one cell of the plan, and a `SourceIndex` holds them all, with tables to look them up. Texts
are compared as *bare text*, which has no white space, since editors and formatters change that freely:

>>> bare_text("area = side  *  side\\r\\n")
'area=side*side'

Code is compared statement by statement, by `Statement.key`. An answer cell as it was handed out is its
*stub*. Of a stub's statements, those that the solution replaces are *placeholders*, and the rest are given:

    import math                       # given
    def area(radius):                 # a placeholder
        raise NotImplementedError()
"""

import ast
import re
import weakref
from collections import Counter
from functools import cached_property, lru_cache

from autograder.analysis.placeholders import fill_in_cells
from autograder.analysis.statements import Code, Statement, free_names, keys_of, names_bound_by, plain_spaces
from autograder.model import PlanCell, PlanNotebook, Question, Role, code_in

_QUOTED_WORD = re.compile(r"""["'](\w+)["']""")
_IMPORTED_PACKAGE = re.compile(r"(?m)^[ \t]*(?:from|import) +(\w+)")


def bare_text(text: str) -> str:
    """Return `text` without any white space or invisible characters."""
    return "".join(plain_spaces(text).split())


def vocabulary(text: str) -> frozenset[str]:
    """Return the words of `text`, in lower case."""
    return frozenset(re.findall(r"\w+", text.lower()))


class SourceCell:
    """One cell of the plan, to which a cell of the submission can be matched."""

    def __init__(
        self, index: int, planned: PlanCell, question: Question | None, names_in_tests: set[str]
    ) -> None:
        self.index = index  # in the plan's notebook
        self.planned = planned
        self.is_code = planned.cell_type == "code"
        self.is_answer = planned.role is Role.ANSWER
        self.is_test = planned.role is Role.TEST
        self.is_given = planned.role is Role.GIVEN  # setup code, or text
        self.is_editable = self.is_given and not planned.locked
        self.is_withheld = planned.is_withheld  # a test that the hand-out left out altogether
        self.is_marked_by_hand = self.is_answer and planned.points is not None
        self.code = Code(planned.released if self.is_code else "")  # as it was handed out
        self.title = question.grade_id if question else ""  # of its question, for messages
        self.answer_names: frozenset[str] = frozenset()  # the names by which an answer to it is known
        if question and self.is_answer:
            names = question.answer_names
            # A test's comment or own variable can match one by chance, so prefer those that it reads.
            self.answer_names = frozenset(names_in_tests.intersection(names) or names)

    @property
    def name(self) -> str:
        """What to call the cell in a message."""
        return self.planned.grade_id or f"cell {self.index + 1}"

    @property
    def is_empty(self) -> bool:
        """Whether it has neither text nor a grade id. Reading drops such a cell, so it is never missed."""
        return not (self.planned.grade_id or self.planned.released.strip())

    @cached_property
    def _spellings(self) -> tuple[str, ...]:
        """The text as the staff wrote it, and as it looks after a trip through the wrong encoding."""
        texts = [self.planned.released]
        if not self.is_answer:
            texts.append(self.planned.source)
        spellings = list(texts)
        for text in texts:
            spellings.append(text.encode("cp1252", "replace").decode("cp1252"))
            # One stray byte makes `autograder.text` read a file of UTF-8 in one of these.
            for encoding in ("cp1252", "latin-1"):
                spellings.append(text.encode("utf-8", "replace").decode(encoding, "replace"))
        return tuple(dict.fromkeys(spellings))

    @cached_property
    def bare_texts(self) -> frozenset[str]:
        """Each bare text that the cell can have if the student has not edited it."""
        return frozenset(bare_text(text) for text in self._spellings)

    @cached_property
    def bare_lines(self) -> frozenset[str]:
        """The same for each of its lines."""
        return frozenset(bare_text(line) for text in self._spellings for line in text.split("\n"))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of the cell as it was handed out."""
        return vocabulary(self.planned.released)

    @cached_property
    def _source_statements(self) -> list[Statement]:
        """The statements as the source has them, with solutions and hidden tests."""
        return Code(self.planned.source if self.is_code else "").statements

    @cached_property
    def _staff_statements(self) -> list[Statement]:
        """The statements that the staff wrote, less the solution."""
        if self.is_answer:
            return self.code.statements
        return self.code.statements + self._source_statements

    @cached_property
    def keys(self) -> frozenset[object]:
        """The keys of the statements that the staff wrote, less the solution."""
        return keys_of(self._staff_statements)

    @cached_property
    def _shapes(self) -> set[object]:
        return {statement.shape for statement in self._staff_statements}

    def contains(self, statement: Statement) -> bool:
        """Whether the staff wrote this statement in this cell. The solution does not count."""
        return statement.shape in self._shapes and statement.key in self.keys

    def is_contained_in(self, statements: list[Statement]) -> bool:
        """Whether the cell was handed out with code, and all of that is among `statements`."""
        return bool(self.code.statements) and keys_of(self.code.statements) <= keys_of(statements)

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it binds as it was handed out."""
        return frozenset(names_bound_by(self.code.statements))

    @cached_property
    def imported_names(self) -> frozenset[str]:
        """Those of `binds` that it imports."""
        imports = [statement for statement in self.code.statements if statement.is_import]
        return frozenset(names_bound_by(imports))

    @property
    def reads(self) -> frozenset[str]:
        """The names that it needs from other cells, or may look up by a string."""
        return names_read_by(self.planned.source)

    @cached_property
    def placeholder_keys(self) -> frozenset[object]:
        """The keys of the stub's statements that the solution replaces."""
        if not self.is_answer:
            return frozenset()
        return self.keys - keys_of(self._source_statements)


class SourceIndex:
    """The cells of one notebook of the plan, and tables to look them up. Get one with `index_of`."""

    def __init__(self, notebook: PlanNotebook) -> None:
        self.cells = _source_cells(notebook)
        self.answers = [cell for cell in self.cells if cell.is_answer]
        self.setup = [cell for cell in self.cells if cell.is_code and cell.is_given]
        # The unlocked cells that students are to fill in.
        self.gaps = [self.cells[index] for index in sorted(fill_in_cells(notebook))]

        tests = [cell for cell in self.cells if cell.is_test]
        self.tests_of: dict[SourceCell, list[SourceCell]] = {}
        for answer in self.answers:
            self.tests_of[answer] = [
                test for test in tests if test.planned.question == answer.planned.question
            ]
        self.lacks_answer_cells = bool(tests) and not any(answer.is_code for answer in self.answers)

        self.by_grade_id = {cell.planned.grade_id: cell for cell in self.cells if cell.planned.grade_id}
        self.by_cell_id = {cell.planned.cell_id: cell for cell in self.cells if cell.planned.cell_id}
        self.by_bare_text: dict[str, list[SourceCell]] = {}
        for cell in self.cells:
            for text in cell.bare_texts:
                self.by_bare_text.setdefault(text, []).append(cell)
        # Most cells come back as they were handed out, so their bare texts are worked out once.
        self.known_bare_texts = {cell.released: bare_text(cell.released) for cell in notebook.cells}

        counts = Counter(name for answer in self.answers for name in answer.answer_names)
        self.answer_names = frozenset(counts)
        self.shared_names = frozenset(name for name in counts if counts[name] > 1)  # of several questions
        self.setup_names = frozenset(name for cell in self.setup for name in cell.binds)
        self._libraries = _course_libraries(notebook)

    def is_placeholder(self, statement: Statement) -> bool:
        """Whether a statement is a stub's placeholder, of this hand-out or of an older one."""
        if statement.is_not_implemented and statement.binds <= self.answer_names:
            return True
        return any(
            answer.contains(statement) and statement.key in answer.placeholder_keys for answer in self.answers
        )

    def is_in_a_stub(self, statement: Statement) -> bool:
        """Whether any stub holds this statement, which is then no sign of work."""
        return any(answer.contains(statement) for answer in self.answers)

    def is_library_import(self, statement: Statement) -> bool:
        """Whether a statement imports a module, or from a library of the course.

        Any other import may bring an answer in from the student's own module.
        """
        node = statement.node
        if isinstance(node, ast.ImportFrom):
            return (node.module or "").partition(".")[0] in self._libraries
        return statement.is_import


def _source_cells(notebook: PlanNotebook) -> list[SourceCell]:
    questions = {question.key: question for question in notebook.questions}
    names_in_tests: set[str] = set()
    for planned in notebook.cells:
        if planned.role is Role.TEST:
            names_in_tests |= names_read_by(planned.source)
    return [
        SourceCell(index, planned, questions.get(planned.question or ""), names_in_tests)
        for index, planned in enumerate(notebook.cells)
    ]


@lru_cache(maxsize=512)
def names_read_by(source: str) -> frozenset[str]:
    """Return the names that a cell needs from other cells, or may look up by a string."""
    return frozenset({*free_names(Code(source).statements), *_QUOTED_WORD.findall(source)})


def _course_libraries(notebook: PlanNotebook) -> set[str]:
    """Return the packages that the source imports, or that its `review_if_uses` names."""
    packages = set(_IMPORTED_PACKAGE.findall(code_in(notebook.cells)))
    for question in notebook.questions:
        packages.update(rule.partition(".")[0] for rule in question.review_if_uses)
    return packages


_indexes: dict[int, SourceIndex] = {}


def index_of(notebook: PlanNotebook) -> SourceIndex:
    """Return the index of a notebook of the plan. It is kept for as long as the notebook lives."""
    # A plan holds dicts, so it cannot be the key of a cache itself.
    key = id(notebook)
    if key not in _indexes:
        _indexes[key] = SourceIndex(notebook)
        weakref.finalize(notebook, _indexes.pop, key, None)
    return _indexes[key]
