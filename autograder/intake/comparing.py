"""How much a student's cell resembles a cell of the source, and whether it is still an unanswered stub."""

from autograder.analysis.statements import Statement
from autograder.intake.source_index import SourceCell, bare_text, vocabulary
from autograder.intake.submitted_cell import SubmittedCell

SIMILAR = 0.6  # the share of words in common from which a cell counts as an edit of another
NEARLY_SAME = 0.85


def word_overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """Return the share of all their words that two texts have in common (the Jaccard index)."""
    shared = len(first & second)
    if not shared:
        return 0
    return shared / (len(first) + len(second) - shared)


def similarity(cell: SubmittedCell, source_cell: SourceCell) -> float:
    """Return 1 for a cell that has the text of `source_cell`, and else the share of words in common."""
    if cell.bare_text in source_cell.bare_texts:
        return 1.0
    return word_overlap(vocabulary(cell.source), source_cell.vocabulary)


def are_similar(first: SubmittedCell, second: SubmittedCell) -> bool:
    """Whether one of the student's cells counts as an edit of another."""
    return word_overlap(vocabulary(first.source), vocabulary(second.source)) >= SIMILAR


def is_stub(cell: SubmittedCell, answer: SourceCell) -> bool:
    """Whether a cell holds no more of an answer than the stub of `answer` does."""
    if cell.source == answer.planned.released or not cell.bare_text:
        return True
    if answer.is_code:
        return _is_code_stub(cell, answer)
    return _is_written_stub(cell, answer)


def _is_written_stub(cell: SubmittedCell, answer: SourceCell) -> bool:
    if cell.bare_text in answer.bare_texts:
        return True
    # The checksum tells the stub of an older hand-out.
    lines = {bare_text(line) for line in cell.source.split("\n")} - {""}
    return cell.as_released and not lines.isdisjoint(answer.bare_lines)


def _is_code_stub(cell: SubmittedCell, answer: SourceCell) -> bool:
    # White space matters in code, so statements decide, unless there are none or an encoding may garble them.
    if cell.bare_text in answer.bare_texts and not (cell.code.parses and answer.planned.released.isascii()):
        return True
    if not cell.code.parses:
        return False
    is_older_stub = cell.as_released and any(
        statement.is_not_implemented for statement in cell.code.statements
    )
    if is_older_stub:
        return True

    # `in` uses this iterator up as it goes, so the statements must be in order: sorting them can be the task.
    given_keys = (statement.key for statement in answer.code.statements)
    return all(
        answer.contains(statement) and (statement.is_import or statement.key in given_keys)
        for statement in _without_placeholders_and_tests(cell, answer)
    )


def _without_placeholders_and_tests(cell: SubmittedCell, answer: SourceCell) -> list[Statement]:
    """Return the cell's statements, less any placeholders and the lines of a test that was merged in.

    One line of a test may be the whole answer. So a test counts as merged in only if all of it is there, or
    if a placeholder is there too.
    """
    index = cell.source_index
    statements = cell.code.statements
    remaining = [statement for statement in statements if not index.is_placeholder(statement)]
    has_placeholder = len(remaining) < len(statements)
    merged = [test for test in index.tests_of[answer] if has_placeholder or test.is_contained_in(statements)]
    return [statement for statement in remaining if not any(test.contains(statement) for test in merged)]
