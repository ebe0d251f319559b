"""Classes of independent solutions to euler54, with copies planted among them."""

import ast
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.files import digest
from benchmarks.copies.disguises import Disguise, comment, disguised, pad, rename, reorder, rewrite

# Of the code in a public solution.
_MIN_LINES = 15
_MAX_LINES = 600
_MIN_DISTINCTIVE_LINE_LENGTH = 20
_COMMENT_OR_DOCSTRING = re.compile(r'(?s)""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*')

_COPIES_OF_EACH_KIND = 3  # in a class


class _Recipe(NamedTuple):
    """How one kind of copy is made."""

    disguises: tuple[Disguise, ...] = ()
    moves_code: bool = False  # to other cells
    takes_one_function: bool = False  # and adds it to the copier's own solution


KINDS = {
    "Unchanged": _Recipe(),
    "Renamed": _Recipe((rename,)),
    "New comments and layout": _Recipe((comment,)),
    "Functions reordered": _Recipe((reorder,)),
    "Dead lines added": _Recipe((pad,)),
    "Code moved to other cells": _Recipe(moves_code=True),
    "All of those": _Recipe((rename, reorder, pad, comment), moves_code=True),
    "All, and statements rewritten": _Recipe((rename, rewrite, reorder, pad, comment), moves_code=True),
    "One function only, renamed and padded": _Recipe((rename, pad, comment), takes_one_function=True),
}


@dataclass(frozen=True)
class Planted:
    """A class's answers, and which of its pairs are really copies."""

    cells: dict[str, list[str]]  # by student
    copies: dict[frozenset[str], str]  # the kind of each true pair


def model_written() -> dict[str, str]:
    """Read the solutions that a language model wrote, by name, all in one layout."""
    text = Path(__file__).with_name("model_written.txt").read_text("utf-8")
    _preamble, *solutions = text.split("# %%\n")
    return {f"model{number}": ast.unparse(ast.parse(source)) for number, source in enumerate(solutions)}


def public_solutions(folder: Path) -> dict[str, str]:
    """Read a folder of solutions, by author.

    Stubs and files full of data are left out. So is a fork, which shares half of its long lines with another.
    """
    solutions = {}
    long_lines_of_kept: list[set[str]] = []
    for path in sorted(folder.glob("*.py")):
        # Some are in Python 2 and in no declared encoding, so `decode_python` would read them as empty.
        text = path.read_text("utf-8-sig", "replace")
        code = _COMMENT_OR_DOCSTRING.sub("", text)
        lines = [line.strip() for line in code.splitlines() if line.strip()]
        long_lines = {line for line in lines if len(line) >= _MIN_DISTINCTIVE_LINE_LENGTH}
        is_fork = any(_share_half(long_lines, other) for other in long_lines_of_kept)
        if _MIN_LINES <= len(lines) <= _MAX_LINES and long_lines and not is_fork:
            solutions[path.stem] = text
            long_lines_of_kept.append(long_lines)
    return solutions


def _share_half(lines: set[str], other_lines: set[str]) -> bool:
    return len(lines & other_lines) >= min(len(lines), len(other_lines)) / 2


def half_of(solutions: dict[str, str], half: int) -> dict[str, str]:
    """Take every second solution, in the order of their names' digests. `half` is 0 or 1."""
    return {name: solutions[name] for name in sorted(solutions, key=digest)[half::2]}


def in_cells(source: str, cell_count: int, rng: random.Random | None = None) -> list[str]:
    """Cut a solution into cells between its top-level definitions: in order, or with `rng` into any cell."""
    definitions = re.split(r"(?m)^(?=def |class )", source)
    cells = [""] * cell_count
    for number, definition in enumerate(definitions):
        index = rng.randrange(cell_count) if rng else number * cell_count // len(definitions)
        cells[index] += definition.rstrip() + "\n\n"
    return cells


def _longest_function(source: str) -> str:
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return max(map(ast.unparse, functions), key=len, default=source)


def _parses(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def plant(solutions: dict[str, str], cell_count: int, seed: int) -> Planted:
    """Make a class of these solutions, with copies of each kind. No solution is in two true pairs.

    Only what parses can be disguised. Python 2 stays in the class, as honest work.
    """
    rng = random.Random(seed)
    cells = {name: in_cells(source, cell_count) for name, source in solutions.items()}
    unused = [name for name, source in solutions.items() if _parses(source)]
    rng.shuffle(unused)
    copies = {}
    for number, (kind, recipe) in enumerate(list(KINDS.items()) * _COPIES_OF_EACH_KIND):
        author = unused.pop()
        if recipe.takes_one_function:
            copier = unused.pop()
            function = disguised(_longest_function(solutions[author]), recipe.disguises, rng)
            cells[copier][rng.randrange(cell_count)] += function
        else:
            copier = f"copier{number}"
            source = disguised(solutions[author], recipe.disguises, rng)
            cells[copier] = in_cells(source, cell_count, rng if recipe.moves_code else None)
        copies[frozenset((author, copier))] = kind
    return Planted(cells, copies)
