"""Finding the words that staff wrote in a test's message, which may also quote the student's values.

Only text that stands in the staff's code counts. Hidden cases stand there too, and an answer can hand them
back, so a message is credited with no more than one template and two pieces of advice:

    assert got == wanted, f"It gave {got}. {advice}"   # the template: "It gave"
    advice = "Sort the cards first."                   # the advice

Where the test was isolated, we also know what the student's process sent, and none of it is the staff's.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property, lru_cache

from autograder.analysis.expected import expected_nodes
from autograder.analysis.names import root_name
from autograder.analysis.parsing import parse
from autograder.checker.job import Environment
from autograder.model import Plan, PlanNotebook, Role
from autograder.text import decode_python

_PLACEHOLDER_OR_NEWLINE = re.compile(r"\{[^{}]*\}|%[-.\d]*[sdrfg]|\n")
_HAS_A_WORD = re.compile(r"[^\W\d_]{2}")
_READS_AS_PROSE = re.compile(r"[^\W\d_]{2} [^\W\dA-Z_]{2}|。")  # Chinese and Japanese have no spaces
_FINAL_SENTENCES = re.compile(r"(?s)(?:^\s*|[.?!]\s+)([A-Z`].* .*)")
_END_OF_SENTENCE = re.compile(r"(?:^|[.?!]\s|\n)\s*\Z")
_MIN_PHRASE_LENGTH = 3
_MAX_ADVICE_LENGTH = 2000
_MAX_REPEATS = 1000
_METHODS_OF_HINTS = ("format", "strip", "rstrip", "lstrip", "get", "items", "keys")  # or of a table of them
_TEXTLESS = (ast.Name, ast.expr_context, ast.operator, ast.cmpop)

Phrases = list[str]  # the fixed parts of one expression


def wording_of(plan: Plan, notebook: PlanNotebook, environment: Environment) -> "Wording":
    """The wording of a notebook and the staff's modules. Most of a class gets the very same one."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.role is not Role.ANSWER]
    sources = [cell.source for cell in cells]
    staff_modules = []
    for name, content in environment.helpers(plan).items():
        if name in environment.staff_files:
            staff_modules.append(decode_python(content))
        else:
            sources.append(decode_python(content))
    tested_names = frozenset(name for question in notebook.questions for name in question.tested_names)
    return _cached_wording(tuple(sources), tested_names, tuple(staff_modules))


class Wording:
    """The text in the staff's tests, setup cells and modules. They are parsed when first needed."""

    def __init__(
        self, sources: Iterable[str], tested_names: Collection[str], staff_modules: Iterable[str] = ()
    ) -> None:
        """`staff_modules` are the sources of the staff files' modules, and `sources` all the rest."""
        self._sources = list(sources)
        self._staff_modules = list(staff_modules)
        self._tested_names = tested_names
        self._leaves_out_expected = False

    def read_ahead(self) -> None:
        """Work out now what most messages need, so that forks find it done."""
        self.found_in("", ())
        self.staff_ending("")

    @cached_property
    def without_secrets(self) -> "Wording":
        """For code that could quote it all: no expected value, and of the staff's modules only checks."""
        trees = filter(None, map(parse, self._staff_modules))
        checks = [ast.unparse(node) for tree in trees for node in ast.walk(tree) if _is_check(node)]
        wording = Wording([*self._sources, *checks], self._tested_names)
        wording._leaves_out_expected = True
        return wording

    def found_in(self, message: str, sent_texts: Iterable[str]) -> Phrases:
        """The phrases of the template, and of the advice, that account for most of `message`.

        `sent_texts` are those that the student's process has sent.
        """
        sent_letters = cache(lambda: _letters("".join(sent_texts)))  # which takes seconds for a large table
        rest = message.replace("\n", " ")  # which `textwrap.fill` may have put in

        def present(phrases: Phrases) -> Phrases:
            return [phrase for phrase in phrases if phrase in rest and _letters(phrase) not in sent_letters()]

        found: Phrases = []
        for candidates in (self._templates, self._advice, self._advice):
            best = max(map(present, candidates), key=lambda phrases: sum(map(len, phrases)), default=[])
            for phrase in best:
                start = rest.find(phrase)
                if start >= 0:
                    found.append(message[start : start + len(phrase)])
                    rest = rest.replace(phrase, "\0" * len(phrase), 1)
        return found

    def closing_sentences(self, message: str, sent_texts: Iterable[str]) -> str:
        """The sentences that end both `message` and one of the staff's hints. They may be none."""
        return _longest_ending(message, self._endings, sent_texts)

    def advice_ending(self, message: str, cases: Iterable[str], is_from_toolkit: bool) -> str:
        """Like `closing_sentences`, but none that is among the texts of `cases`, or that a sentence quotes.

        nbchecks ends a message with its hint and never with a value, so there any string will do.
        """
        ending = _longest_ending(message, self._all_endings if is_from_toolkit else self._endings, cases)
        return ending if _END_OF_SENTENCE.search(message.removesuffix(ending)) else ""

    def ending_of_check(self, message: str) -> str:
        """The sentences that end `message`, if they are written out in an `assert` or a `raise`.

        This is for code that shares its process with a test, and so can end the message with any case.
        """
        written_out = (part for expression in self._check_messages for part in ast.walk(expression))
        endings = _final_sentences(part for part in written_out if part not in self._expected)
        return _longest_ending(message, endings, ())

    def staff_ending(self, message: str) -> str:
        """The sentences that end both `message` and any string of the staff's, even a secret one."""
        return _longest_ending(message, self._all_endings, ())

    @cached_property
    def _endings(self) -> list[str]:
        """The whole sentences that end each string, but for an expected value."""
        return _final_sentences(node for node in self._nodes if node not in self._expected)

    @cached_property
    def _all_endings(self) -> list[str]:
        return _final_sentences(self._nodes)

    @cached_property
    def _expected(self) -> set[ast.AST]:
        return expected_nodes(self._nodes)

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [node for source in (*self._sources, *self._staff_modules) for node in _nodes_in(source)]

    @cached_property
    def _check_messages(self) -> list[ast.expr]:
        """The message of each `assert`, and the exception of each `raise`."""
        return list(filter(None, map(_message_of, self._nodes)))

    @cached_property
    def _templates(self) -> list[Phrases]:
        """The phrases of each message of an `assert` or a `raise`, and of each f-string."""
        expressions = (node if isinstance(node, ast.JoinedStr) else _message_of(node) for node in self._nodes)
        return [_phrases(_texts_in(expression)) for expression in expressions if expression]

    @cached_property
    def _advice(self) -> list[Phrases]:
        """The phrases of each string that reads as prose, and that the tests do not plainly use as input."""
        inputs = self._inputs() | (self._expected if self._leaves_out_expected else set())
        texts = (_text_of(node) for node in self._nodes if node not in inputs)
        prose = (text for text in texts if len(text) <= _MAX_ADVICE_LENGTH and _READS_AS_PROSE.search(text))
        return [_phrases([text]) for text in prose]

    def _inputs(self) -> set[ast.AST]:
        """The nodes of all that is split up or passed to the student's code, directly or by its name."""
        used: list[ast.expr] = []
        for node in self._nodes:
            if isinstance(node, ast.Attribute) and node.attr not in _METHODS_OF_HINTS:
                used.append(node.value)
            elif isinstance(node, ast.Call) and self._calls_students_code(node):
                used += node.args
        names = {node.id for node in used if isinstance(node, ast.Name)}
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                assigned = {target.id for target in node.targets if isinstance(target, ast.Name)}
                if assigned & names:
                    used.append(node.value)
        return {part for node in used for part in ast.walk(node)}

    def _calls_students_code(self, call: ast.Call) -> bool:
        """By the name of an answer, or through `nbchecks.call` or `calls`."""
        is_by_name = getattr(call.func, "id", "") in self._tested_names
        return is_by_name or getattr(call.func, "attr", "") in ("call", "calls")


_cached_wording = lru_cache(maxsize=32)(Wording)


@lru_cache(maxsize=1024)
def _nodes_in(source: str) -> list[ast.AST]:
    """The nodes of some code, but for names and operators, which are most of them and hold no text."""
    tree = parse(source)
    return [node for node in ast.walk(tree) if not isinstance(node, _TEXTLESS)] if tree else []


def _longest_ending(message: str, endings: Iterable[str], excluded_texts: Iterable[str]) -> str:
    """The longest of the `endings` that `message` has, and that stands in none of those texts."""
    found = [ending for ending in endings if message.endswith(ending)]
    excluded = _letters("".join(excluded_texts)) if found else ""
    return max((ending for ending in found if _letters(ending) not in excluded), key=len, default="")


def _final_sentences(nodes: Iterable[ast.AST]) -> list[str]:
    """The whole sentences that end each of these nodes that is a string."""
    return [ending for node in nodes for ending in _FINAL_SENTENCES.findall(_text_of(node).rstrip())]


def _message_of(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Assert):
        return node.msg
    return node.exc if isinstance(node, ast.Raise) else None


def _is_check(node: ast.AST) -> bool:
    """Whether a node is an `assert`, or raises an AssertionError."""
    return isinstance(node, ast.Assert) or (
        isinstance(node, ast.Raise) and root_name(node.exc) == "AssertionError"
    )


def _letters(text: str) -> str:
    """What is left of a text however a test has spaced, quoted or capitalised it."""
    return re.sub(r"\W+", "", text).casefold()


def _text_of(node: ast.AST) -> str:
    """The value of a string literal, or of one that is repeated as in `"-" * 40`. Otherwise empty."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.BinOp(ast.Constant(value=str(text)), ast.Mult(), ast.Constant(value=int(count))):
            return text * min(count, _MAX_REPEATS)
    return ""


def _texts_in(node: ast.AST) -> Iterator[str]:
    """The string literals in an expression."""
    if text := _text_of(node):
        yield text
    else:
        for child in ast.iter_child_nodes(node):
            yield from _texts_in(child)


def _phrases(texts: Iterable[str]) -> Phrases:
    """The fixed parts of some strings, line by line and without margins, which `dedent` may change."""
    parts = (part.strip() for text in texts for part in _PLACEHOLDER_OR_NEWLINE.split(text))
    return [part for part in parts if len(part) >= _MIN_PHRASE_LENGTH and _HAS_A_WORD.search(part)]
