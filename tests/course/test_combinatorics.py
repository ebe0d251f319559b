"""The combinatorics chapter: its counts by enumeration, its figures, and the fairness of its tests."""

import ast
import contextlib
import functools
import re
from collections import Counter
from itertools import chain, combinations, permutations, product
from math import prod
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbconvert import HTMLExporter

from tests.course import trials
from tests.support import REPO
from tools import draw_figures

NAME = "combinatorics"
FOLDER = REPO / "source" / NAME
NOTEBOOK = nbformat.read(FOLDER / f"{NAME}.ipynb", as_version=4)
ASKED = ["straight_flush", "four_of_a_kind", "one_pair", "high_card"]
FULL_MARKS = dict(zip([*ASKED, "summary", "overcount", "any_deck"], [1, 2, 3, 2, 3, 2, 4], strict=True))
CLASSIC_SLIP = 13 * 6 * 48 * 44 * 40  # One pair, with its singles chosen in order: more than all hands.
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
# The ten pairs of cards in a hand give its pattern away: this many of them match in kind.
MATCHES = {"one_pair": 1, "two_pair": 2, "three_of_a_kind": 3, "full_house": 4, "four_of_a_kind": 6}


def all_hands(n_cards):
    return np.fromiter(chain.from_iterable(combinations(range(n_cards), 5)), np.int8).reshape(-1, 5)


def matching_pairs(kinds):
    return sum((kinds[:, i] == kinds[:, j]).astype(np.int8) for i, j in combinations(range(5), 2))


def categories(hands):
    """For each category, which of the hands are in it. Cards are 4 * kind + suit, in rising order."""
    kinds, suits = np.divmod(hands, 4)
    matches = matching_pairs(kinds)
    plain, suited = matches == 0, (suits == suits[:, :1]).all(axis=1)
    run = plain & ((kinds[:, 4] - kinds[:, 0] == 4) | ((kinds[:, 3] == 3) & (kinds[:, 4] == 12)))
    royal = run & suited & (kinds[:, 0] == 8)
    return {name: matches == n for name, n in MATCHES.items()} | {
        "royal_flush": royal,
        "straight_flush": run & suited & ~royal,
        "flush": suited & ~run,
        "straight": run & ~suited,
        "high_card": plain & ~run & ~suited,
    }


def category_of(names):
    hand = sorted(4 * "23456789TJQKA".index(kind) + "cdhs".index(suit) for kind, suit in names.split())
    assert len(set(hand)) == 5
    (found,) = [name for name, inside in categories(np.array([hand])).items() if inside[0]]
    return found


@functools.cache
def routes(*sizes):
    """How often each hand is built by choosing kinds one after the other, with `sizes` cards of each."""
    suit_choices = list(product(*(combinations(range(4), size) for size in sizes)))
    return Counter(
        sum(1 << 4 * kind + suit for kind, suits in zip(kinds, choice, strict=True) for suit in suits)
        for kinds in permutations(range(13), len(sizes))
        for choice in suit_choices
    )


def snake(name):
    return re.sub("[ -]", "_", name.lower())


def staff_only_removed(source):
    return re.sub(r"(?s)### BEGIN (SOLUTION|HIDDEN TESTS).*?### END \1", "", source)


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def numbers_in(text):
    return [
        float(found.replace(",", "")) for found in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?", text)
    ]


def scores(answers, **options):
    return {question: result.score for question, result in trials.run_all(NAME, answers, **options).items()}


def with_counts(**counts):
    """Answers that give these counts, each with the probability that follows from it."""
    return {q: f"count_{q} = {n}\nprob_{q} = count_{q} / total_hands" for q, n in counts.items()}


def visible_messages(answers):
    """What each visible check says when it fails, by its id, with all cells run in order as in Jupyter."""
    names, messages = {}, {}
    for cell in trials.code_cells(NAME):
        if cell.role == "answer":
            with contextlib.suppress(NameError, NotImplementedError):
                exec(answers.get(cell.question, cell.source), names)
        elif not cell.is_withheld:
            try:
                exec(cell.source, names)
            except AssertionError as failure:
                (messages[cell.grade_id],) = failure._render_traceback_()
    return messages


@pytest.fixture(scope="module")
def counted():
    return {name: int(inside.sum()) for name, inside in categories(all_hands(52)).items()}


@pytest.fixture(scope="module")
def chapter():
    """The names that the worked cells and the reference answers define."""
    names = {}
    for cell in trials.code_cells(NAME):
        if cell.role != "test":
            exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def graded_numbers_in(counted):
    counts = [counted[name] for name in ASKED]
    total = sum(counted.values())
    ratios = [ratio for n in counts for ratio in (n / total, 100 * n / total, total / n - 1)]

    def find(text):
        numbers = numbers_in(text)
        exact = [n for n in numbers if n in (*counts, routes(3, 1, 1).total())]
        return exact + [n for n in numbers if np.isclose(n, ratios, rtol=1e-3, atol=0).any()]

    assert len(find("36 hands, 1,098,240 hands, 109824, 0.000240, 1.385e-05 and 50.12%")) == 6
    return find


def test_every_count_and_probability_agrees_with_enumeration(chapter, counted):
    assert chapter["total_hands"] == sum(counted.values()) == 2_598_960
    assert chapter["suited_runs"] == counted["royal_flush"] + counted["straight_flush"]
    for name, count in counted.items():
        assert chapter[f"count_{name}"] == count
        assert chapter[f"prob_{name}"] == count / 2_598_960


def test_the_summary_agrees_with_enumeration(chapter, counted):
    rows = chapter["summary"].itertuples(index=False)
    rarest_first = sorted(counted.items(), key=lambda item: item[1])
    assert [(snake(hand), *rest) for hand, *rest in rows] == [
        (name, n, n / 2_598_960, (2_598_960 - n) / n) for name, n in rarest_first
    ]


@pytest.mark.parametrize(
    ("variable", "sizes", "category", "times"),
    [
        ("count_full_house", (3, 2), "full_house", 1),
        ("tempting_two_pair", (2, 2, 1), "two_pair", 2),
        ("count_flawed_three", (3, 1, 1), "three_of_a_kind", 2),
    ],
)
def test_choosing_kinds_in_turn_builds_each_hand_as_often_as_the_text_says(
    chapter, counted, variable, sizes, category, times
):
    assert chapter[variable] == routes(*sizes).total()
    assert Counter(routes(*sizes).values()) == {times: counted[category]}


def test_every_large_number_in_the_prose_is_confirmed(chapter, counted):
    suited_runs = counted["royal_flush"] + counted["straight_flush"]
    all_suited, all_runs = counted["flush"] + suited_runs, counted["straight"] + suited_runs
    one_in = sum(counted.values()) // counted["royal_flush"]
    assert chapter["full_house_with_slip"] == routes(2, 2).total() > counted["flush"]
    confirmed = {*counted.values(), sum(counted.values()), one_in, one_in - 1}
    confirmed |= {all_suited, all_suited // 4, all_runs, all_runs // 10}
    confirmed |= {routes(*sizes).total() for sizes in [(2, 2), (2, 2, 1), (3, 1, 1)]}
    prose = " ".join(cell.source for cell in NOTEBOOK.cells if cell.cell_type == "markdown")
    assert {n for n in numbers_in(prose) if n >= 1000} <= confirmed


@pytest.mark.parametrize("deck", [*product(range(2, 6), range(2, 7)), (2, 10), (3, 10), (20, 2), (9, 4)])
def test_any_deck_agrees_with_enumeration(chapter, deck):
    n_ranks, n_suits = deck
    matches = matching_pairs(all_hands(n_ranks * n_suits) // n_suits)
    assert chapter["full_houses"](*deck) == (matches == MATCHES["full_house"]).sum()
    assert chapter["two_pairs"](*deck) == (matches == MATCHES["two_pair"]).sum()


def test_the_committed_figures_are_the_ones_the_script_draws():
    on_disk = {path.name: path.read_text(encoding="utf-8") for path in draw_figures.FOLDER.iterdir()}
    assert on_disk == draw_figures.draw_all(), "run tools/draw_figures.py"


def test_the_ranking_shows_a_true_example_of_each_category_rarest_first(counted):
    assert [snake(name) for name, _, _ in draw_figures.RANKING] == sorted(counted, key=counted.get)
    assert [category_of(hand) for _, _, hand in draw_figures.RANKING] == sorted(counted, key=counted.get)


@pytest.mark.parametrize("name", draw_figures.MODELS)
def test_each_model_figure_and_its_alt_text_reach_the_enumerated_count(counted, name):
    model, category = draw_figures.MODELS[name], snake(name.removesuffix("-tempting"))
    expected = routes(2, 2, 1).total() if name.endswith("tempting") else counted[category]
    assert prod(step.ways for step in model.steps) - model.straight_flushes == expected
    assert numbers_in(words_of(draw_figures.draw_model(model)))[-1] == expected
    assert category_of(model.steps[-1].hand) == category
    (alt,) = re.findall(rf"!\[(.*)\]\(figures/{name}\.svg\)", "\n".join(c.source for c in NOTEBOOK.cells))
    assert numbers_in(alt)[: len(model.steps)] == [step.ways for step in model.steps]
    assert numbers_in(alt)[-1] == expected


def test_a_static_page_shows_every_figure_with_alt_text():
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(NOTEBOOK)
    images = [dict(re.findall(r'(\w+)="([^"]*)"', tag)) for tag in re.findall(r"<img [^>]*>", page)]
    assert sorted(image["src"] for image in images) == sorted(f"figures/{n}" for n in draw_figures.draw_all())
    assert all(len(image["alt"].split()) >= 15 for image in images)


def test_the_hand_out_states_no_graded_number(graded_numbers_in):
    texts = [staff_only_removed(cell.source) for cell in NOTEBOOK.cells]
    texts += [words_of(svg) for svg in draw_figures.draw_all().values()]
    assert graded_numbers_in(" ".join(texts)) == []


def test_the_points_are_the_ones_that_the_questions_announce():
    points = Counter()
    for cell in NOTEBOOK.cells:
        meta = cell.metadata.nbgrader
        if meta.solution:
            question = meta.grade_id
        if meta.grade:
            points[question] += meta.points
    prose = "\n".join(cell.source for cell in NOTEBOOK.cells)
    assert [int(n) for n in re.findall(r"### Question \d.*\((\d) points?\)", prose)] == list(points.values())
    assert points.total() == 20


@pytest.mark.parametrize("question", ASKED)
def test_one_wrong_count_costs_its_points_once_whatever_it_is(question):
    assert scores(with_counts(**{question: 999})) == FULL_MARKS | {question: 0.25}


@pytest.mark.parametrize(
    ("counts", "earned"),
    [
        # Slips are followed, whether or not a hint knows them.
        ((40, 156, 1_349_088), (0.25, 0.25, 0.25, 2, 3)),
        ((40, 48, 84_480), (0.25, 0.25, 0.25, 2, 3)),
        ((35, 13 * 47, 13 * 6 * 220 * 24), (0.25, 0.25, 0.25, 2, 3)),
        # Made-up counts earn their probabilities, and the table's two columns if they are in order.
        ((1, 1, 1), (0.25, 0.25, 0.25, 0.25, 0)),
        ((13, 13, 13), (0.25, 0.25, 0.25, 0.25, 0)),
        ((50, 500, 5_000), (0.25, 0.25, 0.25, 0.25, 0)),
        ((50, 500, 500_000), (0.25, 0.25, 0.25, 0.25, 2)),
        ((36, 156, 500_000, 900_000), (1, 0.25, 0.25, 0.25, 2)),
        # An impossible count or complement is not followed, but the counts beside it are.
        ((36, 624, -7), (1, 2, 0, 0.25, 2)),
        ((36, 624, 2_500_000), (1, 2, 0.25, 0, 2)),
        ((40, 156, 6_589_440), (0.25, 0.25, 0, 0, 2)),
        ((10.5, 99.5, 1234.5), (0, 0, 0, 0, 0)),
    ],
)
def test_which_counts_the_tests_follow_by_themselves(counts, earned):
    found = scores(with_counts(**dict(zip(ASKED, counts, strict=False))), carry_forward=False)
    assert tuple(found[question] for question in [*ASKED, "summary"]) == earned


def test_carrying_credits_right_working_on_any_counts_but_not_a_typed_number():
    slips = {"straight_flush": 10.5, "four_of_a_kind": 1, "one_pair": -7}
    lost = {"straight_flush": 0, "four_of_a_kind": 0.25, "one_pair": 0}
    assert scores(with_counts(**slips)) == FULL_MARKS | lost
    assert scores(with_counts(**slips, high_card=900_000)) == FULL_MARKS | lost | {"high_card": 0.25}


@pytest.mark.parametrize("question", ASKED)
@pytest.mark.parametrize("slip", ["count_{} = 52**5", "count_{} = comb(13)", BLANK])
def test_an_impossible_crashing_or_blank_count_costs_only_its_own_question(question, slip):
    assert scores({question: slip.format(question)}) == FULL_MARKS | {question: 0}


def test_slips_of_several_kinds_each_cost_only_their_own_question():
    answers = {"straight_flush": BLANK, "four_of_a_kind": "count_four_of_a_kind = comb(13)"}
    answers |= with_counts(one_pair=CLASSIC_SLIP)
    assert scores(answers) == FULL_MARKS | dict.fromkeys(answers, 0)
    answers |= with_counts(high_card=-1)
    assert scores(answers) == FULL_MARKS | dict.fromkeys(answers, 0)


@pytest.mark.parametrize(
    ("question", "right", "wrong", "earned"),
    [
        ("high_card", "count_royal_flush +", "", 0.25),
        ("high_card", "count_one_pair", str(CLASSIC_SLIP), 0),
        ("summary", '(total_hands - summary["Number"])', "total_hands", 2),
        ("summary", "count_one_pair", str(CLASSIC_SLIP), 2),
    ],
)
def test_a_later_answer_that_is_wrong_or_typed_gains_nothing_by_a_slip(question, right, wrong, earned):
    later = {question: trials.reference(NAME, question).replace(right, wrong)}
    assert scores(later)[question] == earned
    assert scores(later | with_counts(one_pair=CLASSIC_SLIP))[question] == earned


def test_feedback_on_the_classic_slip_blames_only_its_question():
    results = trials.run_all(NAME, with_counts(one_pair=CLASSIC_SLIP))
    assert [question for question, result in results.items() if result.failed] == ["one_pair"]


@pytest.mark.parametrize("count", [CLASSIC_SLIP, 2_500_000])
def test_the_check_of_a_negative_complement_points_to_the_earlier_counts(count):
    assert (
        "look at Questions 1 to 3" in visible_messages(with_counts(one_pair=count))["test_high_card_defined"]
    )


def test_right_answers_after_a_slip_pass_their_checks():
    direct = with_counts(one_pair=CLASSIC_SLIP, high_card="(comb(13, 5) - 10) * (4**5 - 4)")
    assert "test_high_card_defined" not in visible_messages(direct)


@pytest.mark.parametrize("one_pair", ["", "count_one_pair = 13\nprob_one_pair = 0.5"])
def test_true_numbers_are_accepted_after_a_wrong_or_blank_count(one_pair):
    direct = with_counts(high_card="(comb(13, 5) - 10) * (4**5 - 4)")
    table = trials.reference(NAME, "summary").replace("count_one_pair", "1098240")
    assert scores(direct | {"one_pair": one_pair, "summary": table}) == FULL_MARKS | {"one_pair": 0}


@pytest.mark.parametrize("value", ["[1, 2]", "True", "1j", "float('inf')", "10**400", "comb"])
def test_a_strange_value_gets_a_hint_and_no_points(value):
    result = trials.run(NAME, "one_pair", f"count_one_pair = prob_one_pair = {value}")
    assert result.score == 0
    assert all(re.match("`(count|prob)_one_pair` is ", message) for message in trials.hints(result))


@pytest.mark.parametrize(
    ("count", "prob", "blamed"),
    [
        (-7, "-7 / total_hands", "count"),
        (50.5, "50.5 / total_hands", "count"),
        (3_000_000, "0.5", "count"),
        (50, "100 * 50 / total_hands", "prob"),
        (50, "50 / total_hands", ""),
    ],
)
def test_the_visible_checks_refuse_only_impossible_numbers(count, prob, blamed):
    results = trials.run_all(NAME, {q: f"count_{q} = {count}\nprob_{q} = {prob}" for q in ASKED})
    for question in ASKED:
        message = trials.failures(results[question]).get(f"test_{question}_defined", "")
        assert message.partition("_")[0].strip("`") == blamed


def test_no_hint_states_a_graded_number(graded_numbers_in):
    trees = [ast.parse(cell.source) for cell in trials.code_cells(NAME) if cell.role == "test"]
    constants = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert graded_numbers_in(" ".join(text for text in constants if isinstance(text, str))) == []


def test_the_tests_pass_in_a_shared_namespace_and_leave_it_as_they_found_it(chapter):
    rebound = ["sum", "max", "min", "list", "set", "round", "abs", "all", "any", "type", "tuple", "comb"]
    names = chapter | dict.fromkeys(rebound, 0)
    before = dict(names)
    for cell in trials.code_cells(NAME):
        if cell.role == "test":
            exec(cell.source, names)
    assert all(name.startswith("_") for name in names.keys() - before.keys())
    assert all(names[name] is value for name, value in before.items())


def test_fractions_of_numpy_integers_pass_in_a_shared_namespace_too():
    """Such a Fraction overflows when it is compared with a huge float."""
    table = next(entry for entry in trials.bank(NAME, "summary") if "NumPy integers" in entry.title)
    count = "import numpy\nfrom fractions import Fraction\n"
    count += with_counts(one_pair="Fraction(numpy.int64(2 * 1_098_240), numpy.int64(2))")["one_pair"]
    engine = trials.engine(NAME)
    for answers in [{"summary": table.source}, {"one_pair": count}]:
        result = engine.run({0: engine.job(answers, separate=False)})[0].result
        assert [trials.failures(found) for found in result.questions if found.key in answers] == [{}]
