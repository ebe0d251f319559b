"""Classes of independent solutions to euler54, with copies planted among them."""

import ast
import random
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.files import digest
from benchmarks.copies.disguises import Disguise, comment, disguised, pad, rename, reorder, rewrite

_LEAST_LINES, _MOST_LINES = 15, 600
_EACH = 3  # copies of each kind in a class
_MOVED, _ALL, _PART = "Code moved to other cells", "All of those", "One function only, renamed and padded"
KINDS: dict[str, tuple[Disguise, ...]] = {
    "Unchanged": (),
    "Renamed": (rename,),
    "New comments and layout": (comment,),
    "Functions reordered": (reorder,),
    "Dead lines added": (pad,),
    _MOVED: (),
    _ALL: (rename, reorder, pad, comment),
    "All, and statements rewritten": (rename, rewrite, reorder, pad, comment),
    _PART: (rename, pad, comment),
}


@dataclass(frozen=True)
class Planted:
    cells: dict[str, list[str]]  # by student
    copies: dict[frozenset[str], str]  # the kind of each true pair


def model_written() -> dict[str, str]:
    parts = Path(__file__).with_name("model_written.txt").read_text("utf-8").split("# %%\n")[1:]
    return {f"model{number}": ast.unparse(ast.parse(part)) for number, part in enumerate(parts)}


def public_solutions(folder: Path) -> dict[str, str]:
    """Left out: stubs, files full of data, and a fork, which shares half of its long lines with another."""
    kept: dict[str, str] = {}
    long_lines: list[set[str]] = []
    for path in sorted(folder.glob("*.py")):
        text = path.read_text("utf-8-sig", "replace")
        code = re.sub(r'(?s)""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*', "", text)
        lines = [line for line in map(str.strip, code.splitlines()) if line]
        own = {line for line in lines if len(line) >= 20}
        is_fork = any(len(own & other) >= min(len(own), len(other)) / 2 for other in long_lines)
        if _LEAST_LINES <= len(lines) <= _MOST_LINES and own and not is_fork:
            kept[path.stem] = text
            long_lines.append(own)
    return kept


def half_of(solutions: dict[str, str], half: int) -> dict[str, str]:
    """Every second one, in the order of their names' digests."""
    return {name: solutions[name] for name in sorted(solutions, key=digest)[half::2]}


def in_cells(source: str, count: int, draws: random.Random | None = None) -> list[str]:
    """Cut between top-level definitions: in order, or with `draws` into any cell."""
    pieces, cells = re.split(r"(?m)^(?=def |class )", source), [""] * count
    for number, piece in enumerate(pieces):
        cells[draws.randrange(count) if draws else number * count // len(pieces)] += piece.rstrip() + "\n\n"
    return cells


def _longest_function(source: str) -> str:
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return max(map(ast.unparse, functions), key=len, default=source)


def _parses(source: str) -> bool:
    try:
        return bool(ast.parse(source))
    except SyntaxError:
        return False


def plant(solutions: dict[str, str], count: int, seed: int) -> Planted:
    """Only what parses can be disguised. Python 2 stays in the class, as honest work."""
    draws = random.Random(seed)
    cells = {name: in_cells(source, count) for name, source in solutions.items()}
    unused = [name for name, source in solutions.items() if _parses(source)]
    draws.shuffle(unused)
    copies = {}
    for number, (kind, steps) in enumerate(list(KINDS.items()) * _EACH):
        origin = unused.pop()
        if kind == _PART:
            copier = unused.pop()
            function = disguised(_longest_function(solutions[origin]), steps, draws)
            cells[copier][draws.randrange(count)] += function
        else:
            copier, is_moved = f"copier{number}", kind == _MOVED or kind.startswith("All")
            source = disguised(solutions[origin], steps, draws)
            cells[copier] = in_cells(source, count, draws if is_moved else None)
        copies[frozenset((origin, copier))] = kind
    return Planted(cells, copies)
