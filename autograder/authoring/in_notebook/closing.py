"""Says how each question stands, and what to do next.

A check's last result counts until something that it rests on changes. Only then, or if it never ran, is it
run here: later cells may rightly have changed what an earlier check looked at.
"""

from __future__ import annotations

import ast
import contextlib
import hashlib
import json
import numbers
import os
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.utils.capture import capture_output

Question = dict[str, Any]
Error = tuple[str, str]  # its type and its message
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_FULL_PATH = r"""(?m)^[^#\n]*?["']((?:/|[A-Za-z]:[\\/])[^"'\n]+)["']"""
_TO_DO = ("failed", "unanswered", "not run")
_UNSAVED = "The saved notebook does not have this answer yet. Save it."
_BLANK = "The saved notebook has no answer here. If you have written one, save it."


def main(questions: list[Question], fixed: list[str], last_set: dict[str, int], words: list[str]) -> None:
    """`fixed` has a digest of each cell that is given, and `last_set` the last cell that changes a name."""
    if os.getenv("NBGRADER_EXECUTION") or not (shell := get_ipython()):
        return
    kernel, saved = _Kernel(shell, fixed, last_set), _saved_answers(shell)
    rows = [(one["title"], *_standing(one, kernel, saved.get(one["id"]))) for one in questions]
    if not hasattr(shell, "pokergrade_runs"):
        print("The folded cell at the top has not run. Run it first, and then the cells below it.\n")
    if left := sum(state in _TO_DO for _, state, _ in rows):
        print(f"Not ready yet: {left} of {len(rows)} questions {'needs' if left == 1 else 'need'} work.\n")
    elif any(state == "look" or remark == _UNSAVED for _, state, remark in rows):
        print("Nearly ready: no check fails, but see the remarks below.\n")
    else:
        print("Ready to hand in, as far as the checks can tell.\n")
    for title, state, remark in rows:
        print(f"  {state:<12}{title}")
        if remark:
            print(textwrap.indent(textwrap.fill(textwrap.shorten(remark, 400), 86), " " * 14))
    if left:
        print("\nMend the first of them, and run this cell again. Unfinished work can be handed in too.")
    print("", *words, sep="\n")


def _standing(question: Question, kernel: _Kernel, saved: str | None) -> tuple[str, str]:
    is_blank = saved is not None and _squeezed(saved) in ("", _squeezed(question["stub"]))
    if question["kind"] == "task":
        return "look", "A person marks this. See for yourself that you have done it."
    if question["kind"] == "written":
        if saved is None:
            return "look", "This cell cannot read your written answer. See for yourself that it is there."
        return ("unanswered", _BLANK) if is_blank else ("written", "A person will mark it.")
    state, remark = kernel.standing(question)
    if is_blank and state == "look":
        return "unanswered", _BLANK
    if saved is None or (not is_blank and kernel.ran_last(saved, question)):
        return state, remark
    if is_blank or kernel.has_run(saved):  # the file is behind
        return (state, remark) if state in _TO_DO else (state, _UNSAVED)
    return "not run", "The answer in the saved notebook has not run. Save, and run it as a Code cell."


def _saved_answers(shell: Any) -> dict[str, str]:
    """By their ids. Empty where the notebook cannot be read."""
    with contextlib.suppress(Exception):
        if colab := sys.modules.get("google.colab._message"):
            notebook = colab.blocking_request("get_ipynb", timeout_sec=10)["ipynb"]
        else:
            path = shell.user_ns.get("__vsc_ipynb_file__") or os.environ["JPY_SESSION_NAME"]
            notebook = json.loads(Path(path).read_bytes())
        marked = [cell for cell in notebook["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
        return {cell["metadata"]["nbgrader"]["grade_id"]: "".join(cell["source"]) for cell in marked}
    return {}


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _digest(text: str) -> str:
    return hashlib.sha256(_squeezed(text).encode("utf-8", "replace")).hexdigest()[:8]


class _Run:
    """One run of a cell, with the names that it may have changed, and those that its definitions use."""

    def __init__(self, shell: Any, text: str, cell_id: str | None, error: Error | None, value: Any) -> None:
        self.text, self.cell_id, self.error, self.value = text, cell_id, error, value
        self.place = -1  # in the notebook, for a cell that is given
        self.defines = set(re.findall(r"(?m)^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", text))
        self.changes = set(self.defines)
        self.uses: dict[str, set[str]] = {}
        with contextlib.suppress(Exception):
            body = ast.parse(shell.transform_cell(re.sub(r"\A%%.*", "", text))).body
            for statement in body[:-1] if value is not None else body:  # what shows a value only looks
                changed = set(_changed(statement))
                self.changes |= changed
                if any(isinstance(node, (*_FUNCTIONS, ast.Lambda)) for node in ast.walk(statement)):
                    self.uses |= dict.fromkeys(changed, _outer_names(statement))


def _changed(node: Any) -> Any:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
        return
    if isinstance(node, ast.alias):
        yield node.asname or node.name
    calls_method = isinstance(node, ast.Expr) and isinstance(getattr(node.value, "func", None), ast.Attribute)
    if calls_method or isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        yield from re.findall(r"^\w+", ast.unparse(node))
    for child in ast.iter_child_nodes(node):
        yield from [] if isinstance(child, ast.comprehension) else _changed(child)


def _outer_names(statement: ast.stmt) -> set[str]:
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    inner = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    inner |= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return {name.id for name in names} - inner


class _Kernel:
    """What has run since it started. Without the first cell nothing is known, and every check runs here."""

    def __init__(self, shell: Any, fixed: list[str], last_set: dict[str, int]) -> None:
        self.shell, self.last_set = shell, last_set
        self.runs = [_Run(shell, *run) for run in getattr(shell, "pokergrade_runs", ())]
        last = -1
        for run, text in ((run, _digest(run.text)) for run in self.runs):
            if places := [place for place, given in enumerate(fixed) if given == text]:
                run.place = last = next((place for place in places if place > last), places[0])

    def has_run(self, text: str) -> bool:
        texts = [*self.shell.history_manager.input_hist_raw, *(run.text for run in self.runs)]
        return _squeezed(text) in map(_squeezed, texts)

    def ran_last(self, text: str, question: Question) -> bool:
        own = [run.text for run in self.runs if run.cell_id and run.cell_id == question["cell_id"]]
        return _squeezed(own[-1]) == _squeezed(text) if own else self.has_run(text)

    def standing(self, question: Question) -> tuple[str, str]:
        names = {name for name in question["names"] if self.last_set.get(name, 0) <= question["place"]}
        # Only JupyterLab says which cell ran.
        runs = [run for run in self.runs if run.cell_id and run.cell_id == question["cell_id"]]
        runs = runs or [run for run in self.runs if run.place < 0 and run.defines & names]
        if runs and runs[-1].error and runs[-1].error[0] != "NotImplementedError":
            return "failed", "Its answer cell stops with an error. {}: {}".format(*runs[-1].error)
        is_stub = bool(runs) and _squeezed(runs[-1].text) == _squeezed(question["stub"])
        if is_stub or (runs and runs[-1].error):
            return "unanswered", "" if is_stub else "Delete the `raise NotImplementedError` line."
        if names and not runs and names.isdisjoint(self.shell.user_ns):
            return "unanswered", "If you have written an answer, run its cell."
        for check in question["checks"]:
            if standing := self._judged(check, set(question["names"])):
                return standing
        for path in filter(os.path.isfile, re.findall(_FULL_PATH, runs[-1].text) if runs else ()):
            return "failed", f"Grading will not have {path}. Open the hand-out's files by name alone."
        if question["checks"]:
            return "passed", ""
        if names or runs:
            return "no check", "It has an answer, but no check that you can see. Try it on cases of your own."
        return "look", "It has no check that you can see. See for yourself that it is answered."

    def _judged(self, check: dict[str, Any], names: set[str]) -> tuple[str, str] | None:
        """None for a check that passes."""
        at = max((at for at, run in enumerate(self.runs) if run.place == check["place"]), default=None)
        if at is not None and not self._is_outdated(at, names):
            error, value = self.runs[at].error, self.runs[at].value
        else:
            try:
                error, value = self._run(check["code"])
            except SyntaxError:  # such as `await`, which only a cell of its own can run
                return "not run", "Run its check."
            if at is None and error and error[0] == "NameError":
                return "not run", f"Run its check and the cells above it: {error[1]}."
        if error and error[0] == "NotImplementedError":
            return "unanswered", "A `raise NotImplementedError` line is left in it, or in code that it uses."
        if error:
            kind, message = error
            return "failed", (message or "Its check fails.") if kind == "AssertionError" else ": ".join(error)
        if isinstance(value, numbers.Real) and not isinstance(value, bool) and value < check["points"]:
            return "failed", f"Its check gives {float(value):g} of {check['points']:g} points."
        return None

    def _is_outdated(self, at: int, names: set[str]) -> bool:
        check, before = self.runs[at], [run for run in self.runs[:at] if run.place < 0]
        uses = {name: used for run in before for name, used in run.uses.items()}
        reach = names | set(re.findall(r"\w+", check.text))
        while more := {used for name in reach for used in uses.get(name, ())} - reach:
            reach |= more
        if not check.error:  # a failure may be for want of a name
            reach &= names.union(*(run.changes for run in before))
        went_on = False  # to a cell below the check, after the run in hand
        for run in reversed(self.runs[at + 1 :]):
            went_on |= run.place > check.place
            for name in run.changes & reach - {"_"}:
                if not (went_on and self.last_set.get(name, 0) > check.place):
                    return True
        return False

    def _run(self, code: str) -> tuple[Error | None, Any]:
        """Quietly, and with the notebook's names put back afterwards."""
        tree, names = ast.parse(self.shell.transform_cell(code)), self.shell.user_ns
        last: Any = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        steps = compile(tree, "<check>", "exec")
        value = compile(ast.Expression(last.value) if last else "None", "<check>", "eval")
        before = dict(names)
        try:
            with capture_output():
                exec(steps, names)
                return None, eval(value, names)
        except KeyboardInterrupt:
            return ("AssertionError", "Its check was stopped before it finished."), None
        except BaseException as error:
            return (type(error).__name__, " ".join([str(error), *getattr(error, "__notes__", ())])), None
        finally:
            for name in names.keys() - before.keys():
                del names[name]
            names.update(before)
