"""Run a source notebook's tests in this process, with one answer replaced.

This is the quick stand-in for the grader that mutation testing needs. It runs our own code only.

    result = run("euler54", "winner", "def winner(hand1, hand2): return 1")
    result.score, result.max_score   # for that question
    result.failures                  # {test id: message}, also as the list `result.messages`
    run("euler54", "winner")         # the reference answer
    run_all("euler54", {"winner": code})   # {answer id: Result} for the whole notebook
    bank("euler54", "winner")        # the entries of answers/euler54/winner.py

As in the grader, each test cell gets a fresh namespace that holds only the names which the reference
answers above it define and which its text mentions. Values are copies, and functions take positional
arguments only. Unlike in the grader, arguments and results are not copied or limited to plain data.
"""

import ast
import contextlib
import copy
import functools
import io
import json
import random
import re
import signal
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
CPU_SECONDS = 5.0


@dataclass(frozen=True)
class Cell:
    kind: str  # "setup", "answer" or "test"
    id: str
    source: str
    points: float
    question: str | None  # the id of the nearest answer cell, at or above this one


@dataclass
class Result:
    max_score: float
    score: float = 0
    failures: dict[str, str] = field(default_factory=dict)
    calls: int = 0  # from the tests to the answers' functions

    @property
    def messages(self):
        return list(self.failures.values())


@dataclass(frozen=True)
class Entry:
    kind: str  # "right", "wrong" or "review"
    title: str
    code: str
    hint: str | None
    score: float | None


class OutOfTime(BaseException):
    """Not an Exception, so that neither an answer nor a test swallows it."""


@functools.cache
def cells(assignment):
    """The code cells of the source notebook, without their IPython magics."""
    path = ROOT / "source" / assignment / f"{assignment}.ipynb"
    found, question = [], None
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] != "code":
            continue
        meta = cell["metadata"].get("nbgrader", {})
        kind = "answer" if meta.get("solution") else "test" if meta.get("grade") else "setup"
        cell_id = meta.get("grade_id", cell["id"])
        if kind == "answer":
            question = cell_id
        source = re.sub(r"(?m)^%.*$", "", "".join(cell["source"]))
        found.append(Cell(kind, cell_id, source, meta.get("points", 0), question))
    return tuple(found)


def questions(assignment):
    """The ids of the coded questions, in order."""
    return [cell.id for cell in cells(assignment) if cell.kind == "answer"]


def reference(assignment, question):
    """The text of an answer cell, with its solution markers."""
    return {cell.id: cell.source for cell in cells(assignment) if cell.kind == "answer"}[question]


def bank(assignment, question):
    """The entries of a coded question's file in the answer bank."""
    text = (ROOT / "answers" / assignment / f"{question}.py").read_text(encoding="utf-8")
    parts = re.split(r"(?m)^# %% (right|wrong|review): (.*)\n", text)[1:]
    entries = []
    for kind, title, code in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        notes = dict(re.findall(r"(?m)^# (hint|score): (.*)$", code))
        score = float(notes["score"]) if "score" in notes else None
        entries.append(Entry(kind, title, code, notes.get("hint"), score))
    return entries


def run(assignment, question, answer=None, *, stop_early=False, seconds=CPU_SECONDS):
    """Score one question, with `answer` in place of its reference answer.

    `stop_early` stops at the first failure that costs points. `seconds` is the CPU limit for each cell.
    """
    answers = {} if answer is None else {question: answer}
    return run_all(assignment, answers, only=[question], stop_early=stop_early, seconds=seconds)[question]


def run_all(assignment, answers=None, *, only=None, stop_early=False, seconds=CPU_SECONDS):
    """Score every question, or those in `only`, with `answers` ({answer id: code}) swapped in."""
    answers, notebook = answers or {}, cells(assignment)
    if unknown := {*answers, *(only or ())} - set(questions(assignment)):
        raise KeyError(f"{assignment} has no coded question {sorted(unknown)}")
    results = {
        question: Result(sum(c.points for c in notebook if c.kind == "test" and c.question == question))
        for question in only or questions(assignment)
    }
    last = max(i for i, cell in enumerate(notebook) if cell.question in results)
    student, shared = {"__name__": "__main__", "display": print}, set()
    with _workplace(assignment):
        for cell in notebook[: last + 1]:
            if cell.kind != "test":
                _execute(answers.get(cell.id, cell.source), student, seconds)
                if cell.kind == "answer":
                    shared |= _defined_names(cell.source)
            elif result := results.get(cell.question):
                names = shared & _words(cell.source) & student.keys()
                namespace = {name: _fetch(student[name], result) for name in names}
                failure = _execute(cell.source, namespace, seconds)
                if failure is None:
                    result.score += cell.points
                    continue
                result.failures[cell.id] = failure
                if stop_early and cell.points:
                    break
    return results


@contextlib.contextmanager
def _workplace(assignment):
    """Work quietly in the assignment's folder, with seeded random numbers."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        with contextlib.chdir(ROOT / "source" / assignment), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _execute(source, namespace, seconds):
    """Run a cell and return None, or the message that it failed with."""
    try:
        with _cpu_limit(seconds):
            exec(_compile(source), namespace)
    except OutOfTime:
        return f"timeout: more than {seconds} s of CPU"
    except AssertionError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return f"{type(error).__name__}: {error}"
    return None


@contextlib.contextmanager
def _cpu_limit(seconds):
    if not hasattr(signal, "setitimer"):
        pytest.skip("this system has no CPU timer to stop an endless loop")

    def expire(*_):
        raise OutOfTime

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)  # repeats, in case of a bare `except`
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _fetch(value, result):
    if not callable(value):
        return copy.deepcopy(value)

    def stub(*args):
        result.calls += 1
        return value(*args)

    return stub


@functools.lru_cache(maxsize=256)
def _compile(source):
    return compile(source, "<cell>", "exec")


@functools.cache
def _words(source):
    return frozenset(re.findall(r"\w+", source))


@functools.cache
def _defined_names(source):
    """The names that a cell's top-level definitions and assignments bind."""
    names, pending = set(), [ast.parse(source)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending.extend(ast.iter_child_nodes(node))
    return frozenset(names)
