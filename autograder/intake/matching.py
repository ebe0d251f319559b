"""Which of a student's cells is which cell of the source: by metadata, cell id, content and position.

1. Each cell is *labelled* by its grade id or its cell id, and merged cells are taken apart.
2. A cell *claims* the source's cell that its label names, or else those that have its text. Where several
   claim the same cell, only the best claims stay.
3. A cell with neither a label nor a claim gets *guesses*, from the names that it defines and from its words.
4. As many cells as can stand in the source's order are matched first. The rest were moved, and take what is
   still free.

With a source of `setup, square, test_square`:

    the student's cells           matched to     in order
    square, still the stub
    square, a copy with work      square         yes
    test_square                   test_square    yes
    setup                         setup          no
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from autograder.analysis.statements import keys_of
from autograder.intake.comparing import NEARLY_SAME, SIMILAR, is_stub, similarity, word_overlap
from autograder.intake.merged_cells import split_merged_cells
from autograder.intake.notebook import RawCell
from autograder.intake.source_index import SourceCell, SourceIndex, vocabulary
from autograder.intake.submitted_cell import SubmittedCell
from autograder.notes import Notes

_Claims = dict[SourceCell, list[SubmittedCell]]  # the cells with the best claim to each cell of the source
_Options = dict[SubmittedCell, list[SourceCell]]  # what each cell may be, in the student's order


class _AnswerClaim(IntEnum):
    """How good a cell's claim to an answer cell is, from the weakest up."""

    TEXT_ONLY = 1  # it has the stub's text, but not its label
    LABEL_ONLY = 2  # it has the label, but holds other work: it may be a copy that was used for scratch
    LABEL_AND_STUB = 3
    LABEL_AND_ATTEMPT = 4  # it sets out to define the question's names, but would not run
    LABEL_AND_ANSWER = 5


class _Guess(NamedTuple):
    """A cell of the source that an unlabelled cell may be."""

    source_cell: SourceCell
    holds_out_of_order: bool = False  # whether it is sure enough to hold wherever the cell stands


def match_intact(index: SourceIndex, raw_cells: Sequence[RawCell]) -> list[SubmittedCell] | None:
    """Match the cells one to one if they are the hand-out's and only answers were typed, whatever those hold.

    For any other notebook this returns None.
    """
    source_cells = [cell for cell in index.cells if not cell.is_empty]
    if len(source_cells) != len(raw_cells):
        source_cells = [cell for cell in source_cells if not cell.is_withheld]
    if len(source_cells) != len(raw_cells):
        return None
    cells = []
    for position, (raw, source_cell) in enumerate(zip(raw_cells, source_cells, strict=True)):
        planned = source_cell.planned
        if raw.cell_type != planned.cell_type or raw.grade_id != planned.grade_id:
            return None
        if planned.cell_id not in (None, raw.cell_id):
            return None
        cell = SubmittedCell(
            index,
            raw.cell_type,
            raw.source,
            position,
            labelled_as=source_cell,
            matched_to=source_cell,
            is_in_order=True,
            as_released=raw.as_released,
            attachments=raw.attachments,
        )
        if not (source_cell.is_answer or cell.bare_text in source_cell.bare_texts):
            return None
        cells.append(cell)
    return cells


def match_cells(index: SourceIndex, raw_cells: Sequence[RawCell], notes: Notes) -> list[SubmittedCell]:
    """Return the cells in the student's order, each matched to the source's cell that it is, if any."""
    cells = split_merged_cells(index, _label_cells(index, raw_cells, notes), notes)
    options: _Options = {cell: [] for cell in cells}
    claims = _best_claims(cells)
    for source_cell, claimants in claims.items():
        for cell in claimants:
            options[cell].append(source_cell)

    only_in_order = set()
    guesser = _Guesser(index, claims)
    for cell in cells:
        if not options[cell] and not cell.labelled_as:
            for guess in guesser.guesses(cell):
                options[cell].append(guess.source_cell)
                if not guess.holds_out_of_order:
                    only_in_order.add(cell)

    for cell, source_cell in _longest_ordered_matching(options):
        cell.matched_to = source_cell
        cell.is_in_order = True
    _match_moved_cells(options, only_in_order)
    _note_replaced_answer_cells(cells, notes)
    for cell in cells:
        cell.clear_cache()
    return cells


def _label_cells(index: SourceIndex, raw_cells: Sequence[RawCell], notes: Notes) -> list[SubmittedCell]:
    """Return the cells, each labelled with the cell of the source that its metadata names, if any."""
    cells = [
        SubmittedCell(
            index,
            raw.cell_type,
            raw.source,
            position,
            locked=raw.locked,
            as_released=raw.as_released,
            attachments=raw.attachments,
        )
        for position, raw in enumerate(raw_cells)
    ]
    trusts_cell_ids = _are_cell_ids_kept(index, raw_cells, cells)
    if not trusts_cell_ids and index.by_cell_id:
        text = "The cells' ids were changed or removed, so they were not used to tell the cells apart."
        notes.note("metadata_lost", text)
    if index.by_grade_id and not any(raw.grade_id for raw in raw_cells):
        text = "The cells had lost the hidden labels that grading uses, and were recognised without them."
        notes.note("metadata_lost", text)

    for raw, cell in zip(raw_cells, cells, strict=True):
        label = index.by_grade_id.get(raw.grade_id or "")
        if label is None and trusts_cell_ids:
            label = index.by_cell_id.get(raw.cell_id or "")
        if label is None and raw.grade_id:
            text = "A cell came from another assignment, or from an older version of this one."
            notes.note("foreign_cell", text)
        cell.labelled_as = label
        if label and _content_overrules(cell, label):
            cell.labelled_as = None
            cell.clear_cache()
    return cells


def _are_cell_ids_kept(index: SourceIndex, raw_cells: Sequence[RawCell], cells: list[SubmittedCell]) -> bool:
    """Whether at least half of the cells that are known by their text have the id that the source gave them.

    An editor that numbers cells afresh can give one cell the id of another.
    """
    votes = []
    for raw, cell in zip(raw_cells, cells, strict=True):
        if same_text := index.by_bare_text.get(cell.bare_text):
            votes.append(any(source_cell.planned.cell_id == raw.cell_id for source_cell in same_text))
    return 2 * sum(votes) >= len(votes)


def _content_overrules(cell: SubmittedCell, label: SourceCell) -> bool:
    """Whether a cell has the text of another source cell than its label's, and is no answer to that."""
    text = cell.bare_text
    is_other_cell = bool(text) and text not in label.bare_texts and text in cell.source_index.by_bare_text
    return is_other_cell and not cell.answered_names & label.answer_names


def claimed_by(cell: SubmittedCell) -> list[SourceCell]:
    """Return the cell of the source that a cell's label names, or else those that have its text."""
    if cell.labelled_as:
        return [cell.labelled_as]
    return cell.source_index.by_bare_text.get(cell.bare_text, [])


def _best_claims(cells: list[SubmittedCell]) -> _Claims:
    """Return who claims each cell of the source best. Position decides later between equal claims."""
    claims: _Claims = {}
    for cell in cells:
        for source_cell in claimed_by(cell):
            claims.setdefault(source_cell, []).append(cell)
    for source_cell, rivals in claims.items():
        if len(rivals) > 1:
            strengths = {cell: _strength_of_claim(cell, source_cell) for cell in rivals}
            best = max(strengths.values())
            claims[source_cell] = [cell for cell in rivals if strengths[cell] == best]
    return claims


def _strength_of_claim(cell: SubmittedCell, source_cell: SourceCell) -> tuple[float, bool]:
    """Return how good a claim is, and what breaks a tie. It compares only with claims to the same cell."""
    has_label = cell.labelled_as is source_cell
    if not source_cell.is_answer:
        return similarity(cell, source_cell), has_label
    if not has_label:
        return _AnswerClaim.TEXT_ONLY, False
    if is_stub(cell, source_cell):
        return _AnswerClaim.LABEL_AND_STUB, False
    if not source_cell.answer_names:  # anything may answer such a question
        return _AnswerClaim.LABEL_AND_ANSWER, cell.is_code == source_cell.is_code
    if not cell.answered_names & source_cell.answer_names:
        return _AnswerClaim.LABEL_ONLY, False
    if cell.is_code and cell.code.parses:
        return _AnswerClaim.LABEL_AND_ANSWER, False
    return _AnswerClaim.LABEL_AND_ATTEMPT, False


class _Guesser:
    """Guesses which of the source's cells that are still open an unlabelled cell may be."""

    def __init__(self, index: SourceIndex, claims: _Claims) -> None:
        self._index = index
        # An answer cell stays open while it is claimed only by its stub's text.
        self._open_answers = [
            answer for answer in index.answers if not any(cell.labelled_as for cell in claims.get(answer, ()))
        ]
        self._open_others = [cell for cell in index.cells if not cell.is_answer and cell not in claims]
        self._open_gaps = [gap for gap in index.gaps if gap not in claims]

    def guesses(self, cell: SubmittedCell) -> list[_Guess]:
        """Return the guesses of the first rule that applies to a cell."""
        if not (self._open_answers or self._open_others):
            return []
        if cell.is_code and cell.answered_names:
            return self._by_answered_names(cell)
        if cell.cut_from or cell.bare_text in self._index.by_bare_text:
            return []
        return self._by_stub(cell) or self._by_words(cell) or self._by_gap(cell)

    def _by_answered_names(self, cell: SubmittedCell) -> list[_Guess]:
        """Guess the answer cells whose names it defines, and any worked example that defines them just so."""
        guesses = [
            _Guess(answer) for answer in self._open_answers if cell.answered_names & answer.answer_names
        ]
        # A worked example defines the name too, and may have been played with.
        definitions = [statement for statement in cell.work if statement.binds & cell.answered_names]
        if definitions:
            for source_cell in self._open_others:
                if source_cell in self._index.setup and all(map(source_cell.contains, definitions)):
                    guesses.append(_Guess(source_cell))
        return guesses

    def _by_stub(self, cell: SubmittedCell) -> list[_Guess]:
        """Guess the answer cells whose stubs have just its statements."""
        keys = keys_of(cell.statements)
        return [_Guess(answer) for answer in self._open_answers if keys and keys == answer.keys]

    def _by_words(self, cell: SubmittedCell) -> list[_Guess]:
        """Guess the staff's cells with which it has most words in common, if that is enough."""
        words = vocabulary(cell.source)
        overlaps = {other: word_overlap(words, other.vocabulary) for other in self._open_others}
        best = max(overlaps.values(), default=0)
        guesses = []
        for source_cell, overlap in overlaps.items():
            enough = SIMILAR if cell.is_code == source_cell.is_code else NEARLY_SAME
            if overlap == best and overlap >= enough:
                guesses.append(_Guess(source_cell, holds_out_of_order=overlap >= NEARLY_SAME))
        return guesses

    def _by_gap(self, cell: SubmittedCell) -> list[_Guess]:
        """Guess the gaps that ask for a name which it defines, or else those that name none."""
        if not cell.is_code:
            return []
        defined = cell.binds or cell.code.attempted_names
        asked = {gap: (gap.binds - gap.imported_names) or gap.code.attempted_names for gap in self._open_gaps}
        filled = [_Guess(gap) for gap in self._open_gaps if asked[gap] & defined]
        return filled or [_Guess(gap) for gap in self._open_gaps if not asked[gap]]


class _Link(NamedTuple):
    """The last match of a chain of matches that stand in the source's order."""

    cell: SubmittedCell
    source_cell: SourceCell
    previous: "_Link | None"


def _longest_ordered_matching(options: _Options) -> Iterator[tuple[SubmittedCell, SourceCell]]:
    """Yield the most cells that can each have one of their options and stand in the source's order.

    This is a longest common subsequence, by the method of Hunt and Szymanski.
    """
    # Entry n is the chain of n + 1 matches that ends earliest in the source.
    chains: list[_Link] = []
    for cell, source_cells in options.items():
        # Going backwards keeps a cell from extending a chain that it has just joined.
        for source_cell in sorted(source_cells, key=lambda option: -option.index):
            length = bisect_left(chains, source_cell.index, key=lambda link: link.source_cell.index)
            link = _Link(cell, source_cell, chains[length - 1] if length else None)
            if length == len(chains):
                chains.append(link)
            elif chains[length].source_cell is not source_cell:  # of two equal claims, the first stays
                chains[length] = link

    last = chains[-1] if chains else None
    while last is not None:
        yield last.cell, last.source_cell
        last = last.previous


def _match_moved_cells(options: _Options, only_in_order: set[SubmittedCell]) -> None:
    """Give each unmatched cell the first of its options that is free. An answer cell needs its label."""
    taken = {cell.matched_to for cell in options}
    for cell, source_cells in options.items():
        if cell.matched_to or cell in only_in_order:
            continue
        for source_cell in source_cells:
            if source_cell not in taken and (cell.labelled_as or not source_cell.is_answer):
                cell.matched_to = source_cell
                taken.add(source_cell)
                break


def _note_replaced_answer_cells(cells: list[SubmittedCell], notes: Notes) -> None:
    """Note each answer that stands in an unlabelled cell, unless all the labels were lost."""
    if not any(cell.labelled_as for cell in cells):
        return
    for cell in cells:
        answer = cell.matched_to
        if answer and answer.is_answer and not cell.labelled_as:
            text = f"The answer cell of {answer.title} was gone, and the cell in its place was graded."
            notes.note("answer_moved", text)
