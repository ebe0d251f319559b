"""Which answers leave their job to a library that the course wants a person to know about.

A question's `review_if_uses` lists *rules*: modules, or names in them. With the rule "statistics", this is
flagged for review, and scored as usual:

    from statistics import stdev as spread

An import that the answer does not lean on is not. `analysis.flow` follows the names without running the code.
"""

from collections.abc import Iterator

from autograder.analysis.flow import Modules, Scope, TooManySteps, staff_bindings
from autograder.analysis.imports import module_of
from autograder.analysis.names import identifiers
from autograder.analysis.references import Dotted, import_bindings
from autograder.analysis.statements import Statement, cached_code, join_statements, needed_for
from autograder.files import digest
from autograder.intake.notebook import MAX_CHARACTERS
from autograder.model import Cell, Plan, PlanNotebook, Question, Role, Submission
from autograder.notes import Audience, Note, Notes
from autograder.text import decode_python

_MAX_SCANNED_MODULES = 10  # with more of them, every question is checked in full
_MAX_PRIVATE_NAMES = 3  # in one note


def restricted_import_notes(plan: Plan, submission: Submission) -> list[Note]:
    """Return a doubt, for staff, for each answer that leans on something in its `review_if_uses`."""
    notes = Notes()
    student_modules = [data for name, data in submission.files.items() if name.endswith(".py")]
    for notebook in plan.notebooks:
        cells = submission.notebooks[notebook.name]
        questions = _questions_worth_checking(plan, notebook, cells, student_modules)
        if not questions:
            continue
        modules = Modules(plan.files, submission.files)
        try:
            for question, used in _restricted_uses(notebook, cells, questions, modules):
                notes.flag_for_review(
                    "borrowed",
                    f"The answer to {question.key} uses {used}, which may do the question's work for it. "
                    "It was scored as usual.",
                    audience=Audience.STAFF,
                    subject=question.key,
                    # A resolution then holds for as long as the code behind the answer stays the same.
                    basis=digest(used, _code_behind(question, notebook, cells), *student_modules),
                )
        except (TooManySteps, RecursionError):
            text = f"The code of {notebook.name} is too involved to check which libraries it uses."
            notes.flag_for_review("too_involved", text, audience=Audience.STAFF, subject=notebook.name)
    return notes


def _is_staff_code(notebook: PlanNotebook, cell: Cell) -> bool:
    """Whether a cell is a test or a setup cell, as it was handed out."""
    return cell.cell_type == "code" and cell.role is not Role.ANSWER and not cell.is_by_student(notebook)


def _is_student_code(notebook: PlanNotebook, cell: Cell) -> bool:
    return cell.cell_type == "code" and not _is_staff_code(notebook, cell)


def _code_behind(question: Question, notebook: PlanNotebook, cells: tuple[Cell, ...]) -> str:
    """Return the student's statements that an answer rests on, wherever they stand."""
    statements: list[Statement] = []
    for cell in cells:
        if _is_student_code(notebook, cell):
            statements += cached_code(cell.to_run).statements
    return join_statements(needed_for(statements, question.answer_names))


def _questions_worth_checking(
    plan: Plan, notebook: PlanNotebook, cells: tuple[Cell, ...], student_modules: list[bytes]
) -> list[Question]:
    """Return the questions with a rule that the student's code so much as mentions.

    Following names is slow, and this spares most submissions from it.
    """
    questions = [question for question in notebook.questions if question.review_if_uses]
    if not questions or len(student_modules) > _MAX_SCANNED_MODULES:
        return questions
    words = _words_in_reach(notebook, cells, student_modules)
    handout_modules = {module_of(name) for name in plan.files}

    def is_mentioned(rule: str) -> bool:
        parts = rule.split(".")
        if parts[0] in handout_modules:  # its private names count too, whatever they are
            return parts[0] in words
        return words.issuperset(parts)

    return [question for question in questions if any(map(is_mentioned, question.review_if_uses))]


def _words_in_reach(
    notebook: PlanNotebook, cells: tuple[Cell, ...], student_modules: list[bytes]
) -> set[str]:
    """Return the words of the student's code, and of those imports of the staff's that it may use."""
    words: set[str] = set()
    for cell in cells:
        if _is_student_code(notebook, cell):
            words |= identifiers(cell.to_run)
    for data in student_modules:
        words |= identifiers(decode_python(data)[:MAX_CHARACTERS])
    for question in notebook.questions:
        words.update(question.tested_names)

    for cell in cells:
        if _is_staff_code(notebook, cell):
            for node in staff_bindings(cell.source).imports:
                used_paths = [path for name, path in import_bindings(node) if name == "*" or name in words]
                words.update(*used_paths)
    return words


def _restricted_uses(
    notebook: PlanNotebook, cells: tuple[Cell, ...], questions: list[Question], modules: Modules
) -> Iterator[tuple[Question, str]]:
    """Yield each of `questions` whose answer uses something restricted, with what that is, as text.

    A question is judged where its tests stand, as its score is, and at its last cell.
    """
    unflagged = {question.key: question for question in questions}
    last_index_of = {cell.question: index for index, cell in enumerate(notebook.cells)}
    question_of = {}
    for question in notebook.questions:
        question_of.update(dict.fromkeys(question.tested_names, question.key))

    scope = Scope(modules, question_of)
    for cell in cells:
        key = None if cell.plan_index is None else notebook.cells[cell.plan_index].question
        if _is_student_code(notebook, cell):
            scope.run(cell.to_run, key)
        is_judged_here = cell.role is Role.TEST or last_index_of.get(key) == cell.plan_index
        if key in unflagged and is_judged_here:
            used = _restricted_origins(scope, unflagged[key])
            if used:
                yield unflagged.pop(key), ", ".join(used)
        if _is_staff_code(notebook, cell):
            scope.run_staff_cell(cell.source)


def _restricted_origins(scope: Scope, question: Question) -> list[str]:
    """Return the rules that an answer falls under or, failing those, the private names that it uses."""
    rules = question.review_if_uses
    # An unknown star import stands in for an answer only if a rule says that the module has the name.
    names = [
        name
        for name in question.answer_names
        if name in scope.values or any(rule.endswith(f".{name}") for rule in rules)
    ]
    origins = scope.origins(names)
    matched = [rule for rule in dict.fromkeys(rules) if any(_falls_under(path, rule) for path in origins)]
    if matched:
        return matched
    # The inner parts of a restricted package do the same work under other names.
    packages = {rule.partition(".")[0] for rule in rules}
    private = [path for path in origins if path and path[0] in packages and scope.modules.is_private(path)]
    return sorted(".".join(path) for path in private)[:_MAX_PRIVATE_NAMES]


def _falls_under(path: Dotted, rule: str) -> bool:
    """Whether `path` is what the rule names, something in it, or the same name by way of a submodule."""
    package, *parts = rule.split(".")
    if path[:1] != (package,):
        return False
    remaining = iter(path[1:])  # `in` uses this up as it goes, so the parts must come in order
    return all(part in remaining for part in parts)
