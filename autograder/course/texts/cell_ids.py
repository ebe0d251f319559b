"""Ids for the cells of a notebook that is written from a text, which last through edits of that text.

A cell has Jupyter's id and, unless it is editable, nbgrader's `grade_id`. Hand-outs that are out carry both,
and grading finds a student's cells by them. A text states only the grade ids of questions. So each cell is
paired with the one that it was in the earlier notebook, and keeps that one's other ids. A new cell's are made
from its own grade id or text, and so depend on no neighbour.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from autograder.course.notebook_files import nbgrader_metadata
from autograder.course.texts.cell_options import AUTOMATIC_ID, KINDS, id_in, options_for
from autograder.files import digest

_Cell = dict[str, Any]  # as a notebook's JSON has it
_MAX_ID_LENGTH = 56  # Jupyter allows 64, and a number may be added.
_MIN_SIMILARITY = 0.5


@dataclass(frozen=True)
class _Traits:
    """What a cell can be known by."""

    kind: tuple[str, ...]  # its type, and whether it is an answer, a test or a task
    name: str | None  # the id that the text gives it
    source: str
    prompt: str | None  # the nearest prose above it, without its numbers; None if that is not unique

    @property
    def is_part_of_question(self) -> bool:
        return len(self.kind) > 1


# Ways to know a cell again, the surest first. Each gives None where it does not apply.
_KEYS: tuple[Callable[[_Traits], Hashable | None], ...] = (
    lambda cell: (cell.name, cell.source, cell.prompt),
    # A renumbered question. The source alone would not do: a corrected `answer = "b"` may equal another's.
    lambda cell: cell.prompt and (cell.source, cell.prompt),
    lambda cell: cell.name,
    lambda cell: cell.source.strip() or None,
)


def assign_ids(cells: list[_Cell], earlier_cells: Sequence[_Cell]) -> None:
    """Give each cell Jupyter's id, and a read-only one a grade id if it has none."""
    pairs = _pairs(_traits_of(cells), _traits_of(earlier_cells))
    # No new cell may take the id of a deleted one, which students' notebooks still have.
    ids_in_use = {cell.get("id") for cell in earlier_cells}
    grade_ids_in_use = {_grade_id(cell) for cell in (*cells, *earlier_cells)}
    given_ids = set()
    given_grade_ids = set()

    for index, cell in enumerate(cells):
        earlier = earlier_cells[pairs[index]] if index in pairs else {"metadata": {}}
        automatic_id = f"auto-{digest(cell['cell_type'], cell['source'])[:8]}"
        if "nbgrader" in cell["metadata"] and not _grade_id(cell):
            grade_id = _grade_id(earlier) or ""
            if not AUTOMATIC_ID.fullmatch(grade_id) or grade_id in given_grade_ids:
                grade_id = _unused(automatic_id, grade_ids_in_use)
            given_grade_ids.add(grade_id)
            cell["metadata"]["nbgrader"]["grade_id"] = grade_id

        cell_id = earlier.get("id")
        if not cell_id or cell_id in given_ids:
            cell_id = _unused((_grade_id(cell) or automatic_id)[:_MAX_ID_LENGTH], ids_in_use)
        given_ids.add(cell_id)
        cell["id"] = cell_id


def _grade_id(cell: _Cell) -> str | None:
    return nbgrader_metadata(cell).get("grade_id")


def _unused(wanted: str, in_use: set[str | None]) -> str:
    """Return `wanted`, with a number at its end if it is in use, and add that to those in use."""
    candidate = wanted
    number = 1
    while candidate in in_use:
        number += 1
        candidate = f"{wanted}-{number}"
    in_use.add(candidate)
    return candidate


def _traits_of(cells: Sequence[_Cell]) -> list[_Traits]:
    traits = []
    prompts = []
    for cell in cells:
        options = options_for(cell["metadata"])
        kind = (cell["cell_type"], *(name for name in KINDS if name in options))
        source = "".join(cell["source"])
        if kind == ("markdown",):
            prompts.append(re.sub(r"\d+", "", source))
        traits.append(_Traits(kind, id_in(options), source, prompts[-1] if prompts else None))
    counts: Counter[str | None] = Counter(prompts)
    return [cell if counts[cell.prompt] == 1 else replace(cell, prompt=None) for cell in traits]


def _pairs(new: list[_Traits], old: list[_Traits]) -> dict[int, int]:
    """Find the old position of each new cell that has one. Cells with the same key are paired in order."""
    pairs: dict[int, int] = {}
    for key in _KEYS:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in _unpaired(old, set(pairs.values())):
            if key(old[index]):
                waiting[old[index].kind, key(old[index])].append(index)
        for index in _unpaired(new, set(pairs)):
            if candidates := waiting.get((new[index].kind, key(new[index]))):
                pairs[index] = candidates.popleft()

    # What is left of the prose and the setup code has been edited, or is new.
    for index in _unpaired(new, set(pairs)):
        if new[index].is_part_of_question:
            continue
        left = [other for other in _unpaired(old, set(pairs.values())) if old[other].kind == new[index].kind]
        similarities = {other: _similarity(new[index].source, old[other].source) for other in left}
        best = max(similarities, key=similarities.__getitem__, default=None)
        if best is not None and similarities[best] >= _MIN_SIMILARITY:
            pairs[index] = best
    return pairs


def _unpaired(cells: list[_Traits], paired: set[int]) -> list[int]:
    return [index for index in range(len(cells)) if index not in paired]


def _similarity(first: str, second: str) -> float:
    """Compare two texts by their words and signs, from 0 to 1."""
    first_tokens, second_tokens = (re.findall(r"\w+|\S", text) for text in (first, second))
    return SequenceMatcher(None, first_tokens, second_tokens).ratio()
