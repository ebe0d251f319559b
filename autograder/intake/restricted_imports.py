"""Which answers hand their job to a library that the course wants a person to know about."""

from collections.abc import Iterator

from autograder.analysis.flow import Dotted, Modules, Scope, TooInvolved, given_names
from autograder.analysis.imports import module_of
from autograder.analysis.names import identifiers
from autograder.analysis.references import imported
from autograder.analysis.statements import code_of, joined, needed_for
from autograder.files import digest
from autograder.intake.notebook import MOST_CHARACTERS
from autograder.model import Cell, Plan, PlanNotebook, Question, Role, Submission
from autograder.notes import Audience, Note, Notes


def borrowed(plan: Plan, submission: Submission) -> list[Note]:
    """One doubt, for staff, for each question whose answer leans on something in its `review_if_uses`."""
    notes, modules = Notes(), [data for name, data in submission.files.items() if name.endswith(".py")]
    for notebook in plan.notebooks:
        cells, questions = submission.notebooks[notebook.name], _suspects(plan, notebook, submission)
        try:
            for question, used in _follow(notebook, cells, questions, Modules(plan.files, submission.files)):
                text = f"The answer to {question.key} uses {used}, which may do the question's work for it."
                basis = digest(used, _code_behind(question, notebook, cells), *modules)
                more = {"audience": Audience.STAFF, "subject": question.key, "basis": basis}
                notes.flag_for_review("borrowed", f"{text} It was scored as usual.", **more)
        except (TooInvolved, RecursionError):
            text = f"The code of {notebook.name} is too involved to check which libraries it uses."
            notes.flag_for_review("too_involved", text, audience=Audience.STAFF, subject=notebook.name)
    return notes


def _code_behind(question: Question, notebook: PlanNotebook, cells: tuple[Cell, ...]) -> str:
    """The student's statements that the answer rests on, wherever they stand."""
    own = [cell.to_run for cell in cells if cell.cell_type == "code" and not _is_given(notebook, cell)]
    statements = [statement for code in own for statement in code_of(code).statements]
    return joined(needed_for(statements, question.tested_names or question.names))


def _suspects(plan: Plan, notebook: PlanNotebook, submission: Submission) -> dict[str, Question]:
    """Following names is slow, so first see which rules the student's code so much as mentions."""
    if not any(question.review_if_uses for question in notebook.questions):
        return {}
    cells = [cell for cell in submission.notebooks[notebook.name] if cell.cell_type == "code"]
    modules = [data[:MOST_CHARACTERS] for name, data in submission.files.items() if name.endswith(".py")]
    mentioned = identifiers("\n".join(cell.to_run for cell in cells if not _is_given(notebook, cell)))
    mentioned.update(*(identifiers(data.decode("utf-8", "replace")) for data in modules[:10]))
    mentioned.update(name for question in notebook.questions for name in question.tested_names)
    for node in (node for cell in cells if _is_given(notebook, cell) for node in given_names(cell.source)[1]):
        mentioned.update(*(path for name, path in imported(node) if name == "*" or name in mentioned))
    given = {*map(module_of, plan.files)} & mentioned  # whose private names count too
    return {
        question.key: question
        for question in notebook.questions
        for rule in question.review_if_uses
        if modules[10:] or mentioned.issuperset(rule.split(".")) or rule.partition(".")[0] in given
    }


def _follow(
    notebook: PlanNotebook, cells: tuple[Cell, ...], questions: dict[str, Question], modules: Modules
) -> Iterator[tuple[Question, str]]:
    """Each question is judged where its tests stand, as its score is."""
    last = {cell.question: index for index, cell in enumerate(notebook.cells)}
    scope = Scope(modules, {name: q.key for q in notebook.questions for name in q.tested_names})
    for cell in cells if questions else ():
        key = None if cell.plan_index is None else notebook.cells[cell.plan_index].question
        if cell.cell_type == "code" and not _is_given(notebook, cell):
            scope.run(cell.to_run, key)
        is_due = cell.role is Role.TEST or last.get(key) == cell.plan_index
        if key in questions and is_due and (used := _rules_broken(scope, questions[key])):
            yield questions.pop(key), ", ".join(used)
        if cell.cell_type == "code" and _is_given(notebook, cell):
            scope.run_given(cell.source)


def _rules_broken(scope: Scope, question: Question) -> list[str]:
    rules = question.review_if_uses
    # An unknown star import stands in for an answer only if a rule says that the module has the name.
    names = [
        name
        for name in question.tested_names or question.names
        if name in scope.values or any(rule.endswith(f".{name}") for rule in rules)
    ]
    origins = scope.origins(names)
    broken = [rule for rule in dict.fromkeys(rules) if any(_falls_under(path, rule) for path in origins)]
    # The inner parts of a watched package do the same work under other names.
    watched = (path for path in origins if any(rule.split(".")[:1] == [*path[:1]] for rule in rules))
    return broken or sorted(".".join(path) for path in watched if scope.modules.is_private(path))[:3]


def _falls_under(path: Dotted, rule: str) -> bool:
    """Whether `path` is what the rule names, something in it, or the same name by way of a submodule."""
    package, *rest = rule.split(".")
    steps = iter(path[1:])
    return path[:1] == (package,) and all(part in steps for part in rest)


def _is_given(notebook: PlanNotebook, cell: Cell) -> bool:
    if cell.plan_index is None or cell.role is Role.ANSWER:
        return False
    return cell.source == notebook.cells[cell.plan_index].released
