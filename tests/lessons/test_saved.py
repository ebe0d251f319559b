"""The lessons as committed: fit to read without running, and free of graded answers."""

import ast
import re
from itertools import pairwise
from math import comb

import nbformat
import pytest

from tests.lessons.lessons import LESSONS, ROOT, code_cells, is_figure, printed, read

each_lesson = pytest.mark.parametrize("lesson", LESSONS)

GRADED_COUNTS = [36, 624, 1_098_240, 1_302_540, 109_824]
GRADED_NAMES = (
    "parse_hand|hand_category|count_player1_wins|player1_wins|full_houses|two_pairs|count_flawed_three"
    "|(?:count|prob)_(?:straight_flush|four_of_a_kind|one_pair|high_card)|estimateOdds|monteCarloSimulation"
    "|compareTwoPlayers|generatePlayersCards|generateDealerCards"
    "|hit_chance|prob_given_\\w+|count_combos|read_hand|pot_share|equity_against|call_value|bluff_value"
    "|risk_of_ruin|win_rate_interval|kuhn_value|match_regrets|kuhn_strategy"
)
# Whoever adds a function to a lesson must list it here, and so decide that it answers no graded question.
HARMLESS_FUNCTIONS = {
    "1-cards-and-hands": "settled_by standing",
    "2-counting": "make_deck draw_card count probability suited has_ace rainbows is_rainbow draw_shares "
    "tally_short_deck strangers",
    "3-simulation": "heart_comes standard_error",
    "4-reading-a-hand": "chance turn_hits river_hits has_ace is_good shares bet_chance",
    "5-call-fold-or-bluff": "expected_value bluffer",
}


def leaks(text):
    """The graded names, counts and five-card probabilities that a text states."""
    text = re.sub(r"(?<=\d)[,_](?=\d{3})", "", text).replace("leaves 36 cards", "")
    text = re.sub(r"± [\d.]+", "", text)  # A standard error may match by chance.
    found = re.findall(rf"\b(?:{GRADED_NAMES})\b|\b(?:winner|whowin|posterior)\(", text)
    for number in re.findall(r"(?<![\w.#])\d+(?:\.\d+)?(?!\w)", text):
        decimals, digits = len(number.partition(".")[2]), len(number.replace(".", "").lstrip("0"))
        for count in GRADED_COUNTS:
            chance = count / comb(52, 5)
            forms = [round(form, decimals) for form in (chance, 100 * chance, 1 / chance - 1)]
            # A number such as 0.5 or 42 could be anything.
            if float(number) == count or (
                float(number) in forms and (digits >= 3 or (digits == 2 and decimals >= 3))
            ):
                found.append(number)
    return found


def arithmetic(cell):
    """The value of every sum or product of plain numbers and `comb` in a code cell."""
    for node in ast.walk(tree(cell)):
        if isinstance(node, ast.BinOp):
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            if names <= {"comb"}:
                yield eval(ast.unparse(node), {"comb": comb})


def tree(cell):
    return ast.parse(re.sub(r"(?m)^%.*", "", cell.source))


@pytest.mark.parametrize(
    "text",
    ["36 hands", "1,098,240", "1_302_540", "42.3%", "0.5012", "0.024%", "4164 to 1", "def winner(a, b):"],
)
def test_the_search_finds_a_planted_leak(text):
    assert leaks(text)


def test_the_search_works_out_a_planted_formula():
    assert 624 in arithmetic(nbformat.v4.new_code_cell("print(13 * comb(48, 1))"))


@each_lesson
def test_no_graded_answer_is_stated(lesson):
    notebook = read(lesson)
    for cell in notebook.cells:
        assert leaks(cell.source) == [], cell.id
    for cell in code_cells(notebook):
        assert leaks(printed(cell)) == [], cell.id
        assert [value for value in arithmetic(cell) if value in GRADED_COUNTS] == [], cell.id


@each_lesson
def test_no_graded_function_is_defined(lesson):
    nodes = [node for cell in code_cells(read(lesson)) for node in ast.walk(tree(cell))]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assert defined == set(HARMLESS_FUNCTIONS[lesson].split())


def test_the_exercises_checks_state_no_graded_answer():
    checks = [path.read_text("utf-8") for path in (ROOT / "poker_helpers" / "lessons").glob("*.py")]
    assert len(checks) > len(LESSONS) and leaks("\n".join(checks)) == []


def test_no_chart_of_categories_is_for_five_cards_of_the_full_deck():
    source = "\n".join(cell.source for lesson in LESSONS for cell in code_cells(read(lesson)))
    assert re.findall(r"(?m)^draw_shares\((\w+)", source) == ["short", "best_of_seven"]


def test_only_the_short_deck_is_dealt_in_fives_and_tallied():
    """Tallies of five cards from the full deck would be close to the assignment's answers."""
    cell = next(cell for cell in read("2-counting").cells if cell.id == "dealt")
    rows = printed(cell).splitlines()[1:]
    counted, dealt = ([int(row.split()[at].replace(",", "")) for row in rows] for at in (-3, -2))
    assert sum(counted) == sum(dealt) == comb(36, 5)


@each_lesson
def test_no_cell_waits_for_a_key_or_needs_a_widget_library(lesson):
    assert not re.search(r"\binput\(|widgets", "\n".join(cell.source for cell in code_cells(read(lesson))))


@each_lesson
def test_the_reader_is_told_to_run_folded_cells(lesson):
    """In a single file, a folded cell unpacks the helpers."""
    assert "folded to one line. Run those too" in read(lesson).cells[0].source


@each_lesson
def test_it_was_saved_after_one_clean_run(lesson):
    notebook = read(lesson)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert [cell.id for cell in cells if "execution" in cell.metadata] == []
    for cell in cells:
        assert not any(out.output_type == "error" or out.get("name") == "stderr" for out in cell.outputs)
        assert not re.search(r"(?<![\w)])/\w+/|[A-Z]:\\", cell.source + printed(cell)), cell.id
    assert (ROOT / "notebooks" / f"{lesson}.ipynb").stat().st_size < 620_000


@each_lesson
def test_every_figure_has_a_caption_and_shows_before_the_notebook_is_trusted(lesson):
    cells = read(lesson).cells
    figures = [
        (output, after)
        for cell, after in pairwise(cells)
        for output in cell.get("outputs", [])
        if is_figure(output)
    ]
    assert len(figures) >= 5
    for output, after in figures:
        assert after.cell_type == "markdown" and re.match(r"\*[^*]{40,}\*", after.source), after.id
        assert "image/png" in output.data or output.data["text/html"].startswith("<img ")
