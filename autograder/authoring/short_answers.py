"""Searching visible tests and hints for a short answer: a letter, a word, a truth value or a small number.

`leaked_numbers` finds a long number wherever it stands. A short answer turns up by chance, so it counts only
where code compares a variable with it (see `comparisons`), or where a sentence calls it the answer:

>>> calls_it_the_answer("No. The answer is b.", "choice", "b")
True
>>> calls_it_the_answer("The answer is a letter. Expected a, b or c.", "choice", "a")
False

Only a variable that the solution sets is an answer. A call of the student's function is an example.
"""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.analysis.names import DEFINITIONS, assigned_names
from autograder.analysis.parsing import parse
from autograder.authoring.comparisons import UNKNOWN, compared_values, literal_of
from autograder.authoring.leaks import Leak, hint_texts
from autograder.authoring.likely_mutants import other_choice
from autograder.grading.answer_values import Numbers, Words
from autograder.grading.trials import Trials
from autograder.model import Plan, PlanCell, PlanNotebook, Role

_QUOTE = "[\"'`*“”‘’]*"
_COMMENT = re.compile(r"(?m)(?:^|\s)#(.*)$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.?!]\s+|\n\s*\n")
# A sentence with one of these names a value as one possibility.
_HYPOTHETICAL = re.compile(r"(?i)\b(?:e\.g|example|instance|such as|like|if|whether|either|suppose|say)\b")
# What follows a value that stands alone, and is neither the article "a" nor the first of several options.
# A text that ends in a space is a piece of an f-string, and goes on.
_THEN_THE_END = r"(?=$|[.!;](?:\s|$)|,? (?:not|but|because|since|got)\b|(?<! a) \((?!\w\)))"
_IS = r"(?: is| was| should be| must be| ?:| ==?)"
_VERBS_THAT_HAND_OVER = (
    r"to|be|value|value of|assign|store|put|string|text|integer|float|list|holds?|contains?"
)


@dataclass(frozen=True)
class _Variable:
    """A variable that a question asks for."""

    question: str
    name: str
    value: Any  # the reference's, or UNKNOWN
    instructions: str  # the prose above its answer cell, and that cell as it is handed out

    def is_handed_over(self, value: Any) -> bool:
        """Whether the question itself says what to set it to, as in "Set `n` to 7"."""
        before = rf"\b(?:{_VERBS_THAT_HAND_OVER}):? +|\b{self.name} *= *"
        pattern = re.compile(rf"(?i)(?:{before}){_pattern_of(value)}(?![\w']|\.\d|[,/] ?{_QUOTE}\w\b)")
        for sentence in _SENTENCE_END.split(self.instructions):
            match = pattern.search(sentence)
            if not match or not re.search(rf"\b{self.name}\b", sentence):
                continue
            is_article = match[0].lower().endswith(" a")
            if not (is_article or _HYPOTHETICAL.search(sentence) or " or " in sentence):
                return True
        return False


def stated_short_answers(plan: Plan, numbers: Numbers, words: Words) -> Iterator[Leak]:
    """Yield each place where visible code, a comment or a hint states a short answer.

    `numbers` and `words` are the reference's values.
    """
    hints = hint_texts(plan)
    for notebook in plan.notebooks:
        for index, cell, variables in _cells_with_variables(notebook, numbers, words):
            is_test = cell.role is Role.TEST
            place = f"The test {cell.label}" if is_test else notebook.place_of(index)
            known_values = {name: variable.value for name, variable in variables.items()}
            for name, value in compared_values(cell.released, known_values):
                if not variables[name].is_handed_over(value):
                    advice = (
                        "Move that check among the hidden tests, and let the visible one look at the form."
                    )
                    text = f"{place} shows students the value of `{name}`, which is the answer. {advice}"
                    yield Leak(variables[name].question, name, text)
            if is_test:
                remarks = "\n".join([_comments_in(cell.released), hints[cell.grade_id]])
                for variable in _called_the_answer(remarks, cell, variables):
                    text = f"A hint or comment of {cell.label} states the value of `{variable.name}`"
                    yield Leak(variable.question, variable.name, f"{text}, which is the answer. Take it out.")


def computed_short_answers(trials: Trials) -> Iterator[Leak]:
    """Yield each test whose message works a textual answer out, as in f"Expected {right}".

    No search of the source can find those. So the reference is graded with another text in each one's place.
    """
    plan = trials.plan
    variables = {}
    for notebook in plan.notebooks:
        for _, cell, in_reach in _cells_with_variables(notebook, {}, trials.baseline.words):
            for variable in in_reach.values():
                is_own_test = cell.role is Role.TEST and cell.question == variable.question
                if is_own_test and _texts_in(variable.value) and variable.name in cell.source:
                    variables[variable.question, variable.name] = variable

    jobs = {}
    for (key, name), variable in variables.items():
        wrong_answer = f"{plan.reference_answers[key]}\n{name} = {_wrong_value_for(variable, plan)}"
        jobs[variable.question, name] = trials.short_job({key: wrong_answer}, key)
    for (key, name), outcome in trials.run(jobs).items():
        variable = variables[key, name]
        for part in outcome.result.question(key).failed:
            is_told = calls_it_the_answer(part.message, name, variable.value, is_about_it=True)
            if is_told and not variable.is_handed_over(variable.value):
                text = f"{part.grade_id} tells a wrong answer the value of `{name}`: {part.message}"
                yield Leak(key, name, text)


def calls_it_the_answer(text: str, name: str, value: Any, is_about_it: bool = False) -> bool:
    """Whether a text says that `value` is the answer, or is what the variable `name` should be.

    If the text is known to be `about` that variable, "Expected b" and the like count too.
    """
    openings = [rf"\b(?:answers?|solution){_IS}", r"\banswers are", rf"\b(?:right|correct) \w+{_IS}"]
    openings.append(rf"\b{name}`? (?:should|must) (?:be|equal)")
    if is_about_it:
        openings += [r"\bexpected:?", r"\b(?:should|must) be", r"\bit is", r"\b(?:choose|pick)", " !="]
    stated = _pattern_of(value)
    after_opening = rf"(?:{'|'.join(openings)}) +(?:option )?{stated}{_THEN_THE_END}"
    before_verdict = rf"(?:^|\boption |: ){stated} is (?:the )?(?:right|correct|answer)\b"
    for line in text.split("\n"):
        for sentence in _SENTENCE_END.split(line.lstrip()):
            match = re.search(f"{after_opening}|{before_verdict}", sentence, re.IGNORECASE)
            if match and not _HYPOTHETICAL.search(sentence[: match.start()]):
                return True
    return False


def _called_the_answer(remarks: str, test: PlanCell, variables: dict[str, _Variable]) -> Iterator[_Variable]:
    """Yield those of a test's own variables whose value its `remarks` call the answer."""
    for name, variable in variables.items():
        is_tested = variable.question == test.question and re.search(rf"\b{name}\b", test.source)
        if variable.value is UNKNOWN or not is_tested or variable.is_handed_over(variable.value):
            continue
        # "Expected 3" may be about a length or an example, but "Expected b" is hardly about anything else.
        if calls_it_the_answer(remarks, name, variable.value, is_about_it=bool(_texts_in(variable.value))):
            yield variable


def _comments_in(source: str) -> str:
    """Give each comment a line, but for one that goes on with the sentence of the last."""
    comments = "\n".join(comment.strip() for comment in _COMMENT.findall(source))
    return re.sub(r"\n(?=[a-z])", " ", comments)


def _pattern_of(value: Any) -> str:
    """A regular expression for a value as a sentence may give it: in quotes, in brackets, or bare."""
    if isinstance(value, list | tuple | set):
        items = [_pattern_of(item) for item in value]
        any_item = f"(?:{'|'.join(items)})"  # in any order
        return rf"{_QUOTE}[\[{{(]?{any_item}(?:(?:,? and |, ?){any_item}){{{len(items) - 1}}}[\]}})]?{_QUOTE}"
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return rf"{_QUOTE}\(?{re.escape(text)}\)?{_QUOTE}"


def _texts_in(value: Any) -> list[str]:
    """The texts that a value consists of, or none if it holds anything else."""
    items = list(value) if isinstance(value, list | tuple | set) else [value]
    return items if all(isinstance(item, str) and item for item in items) else []


def _wrong_value_for(variable: _Variable, plan: Plan) -> str:
    """Write an expression for a wrong value that should pass the tests of the answer's form."""
    name = variable.name
    if not isinstance(variable.value, str):
        first = _texts_in(variable.value)[0]
        return f"type({name})([*sorted({name})[1:]] or [{other_choice(first) or first + 'x'!r}])"
    tests = [cell for cell in plan.cells if cell.role is Role.TEST and cell.question == variable.question]
    trees = filter(None, (parse(test.source) for test in tests))
    for node in itertools.chain.from_iterable(map(ast.walk, trees)):
        options = _texts_in(literal_of(node))
        if variable.value in options and (others := sorted(set(options) - {variable.value})):
            return repr(others[0])
    return repr(other_choice(variable.value) or f"not {variable.value}"[::-1])


def _cells_with_variables(
    notebook: PlanNotebook, numbers: Numbers, words: Words
) -> Iterator[tuple[int, PlanCell, dict[str, _Variable]]]:
    """Yield each test and setup cell with its index, and the variables that still hold an answer there."""
    variables: dict[str, _Variable] = {}
    prose: list[str] = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type != "code":
            prose.append(cell.released)
        elif cell.role is Role.ANSWER:
            key = str(cell.question)
            # The trial reads values at the notebook's end, by when a later question may have used the name.
            rebound = _assignments("\n".join(later.source for later in _later_answers(notebook, index)))
            final_values = numbers.get(key, {}) | words.get(key, {})
            instructions = "\n\n".join([*prose, _comments_in(cell.released)])
            given = _assignments(cell.released)
            for name, statement in _assignments(cell.source).items():
                variables.pop(name, None)
                if name in given and ast.dump(given[name]) == ast.dump(statement):
                    continue
                value = _value_set_by(statement)
                if value is UNKNOWN and name not in rebound:
                    value = final_values.get(name, UNKNOWN)
                variables[name] = _Variable(key, name, value, instructions)
            prose = []
        else:
            for name, statement in _assignments(cell.released).items():
                if not _reads(statement, name):  # `answer = answer.lower()` leaves it the answer.
                    variables.pop(name, None)
            yield index, cell, dict(variables)


def _later_answers(notebook: PlanNotebook, index: int) -> list[PlanCell]:
    return [
        cell for cell in notebook.cells[index + 1 :] if cell.role is Role.ANSWER and cell.cell_type == "code"
    ]


def _assignments(source: str) -> dict[str, ast.stmt]:
    """Find the last top-level statement that assigns to each of a cell's variables."""
    assignments = {}
    for statement in (parse(source) or ast.Module([], [])).body:
        if not isinstance(statement, DEFINITIONS):
            for name in assigned_names(statement):
                assignments[name] = statement
    return assignments


def _value_set_by(statement: ast.stmt) -> Any:
    match statement:
        case ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(value=ast.expr() as value):
            return literal_of(value)
    return UNKNOWN


def _reads(statement: ast.stmt, name: str) -> bool:
    if not isinstance(statement, ast.Assign):
        return False
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement.value))
