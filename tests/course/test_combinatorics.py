"""The combinatorics chapter: its counts by enumeration, its figures, and the fairness of its tests."""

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

from tests.course import mutation, trials
from tests.support import REPO
from tools import draw_figures

NAME = "combinatorics"
FOLDER = REPO / "source" / NAME
NOTEBOOK = nbformat.read(FOLDER / f"{NAME}.ipynb", as_version=4)
QUESTIONS = trials.questions(NAME)
ASKED = ["straight_flush", "four_of_a_kind", "one_pair", "high_card"]
# The ten pairs of cards in a hand give its pattern away: this many of them match in kind.
MATCHES = {"one_pair": 1, "two_pair": 2, "three_of_a_kind": 3, "full_house": 4, "four_of_a_kind": 6}
EQUIVALENT_MUTANTS = {
    "four_of_a_kind": [  # comb(4, 4) is 1
        "count_four_of_a_kind: comb(13, 1) * comb(4, 4) -> comb(13, 1) // comb(4, 4)",
        "count_four_of_a_kind: comb(13, 1) * comb(4, 4) -> comb(13, 1)",
    ]
}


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


def scores(answers):
    return {question: result.score for question, result in trials.run_all(NAME, answers).items()}


def with_counts(**counts):
    """Answers that give these counts, each with the probability that follows from it."""
    return {q: f"count_{q} = {n}\nprob_{q} = count_{q} / total_hands" for q, n in counts.items()}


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
@pytest.mark.parametrize("count", ["1", "40", "156", "1098240 * 6", "624 / 5", "-7", "np.int32(999)"])
def test_one_wrong_count_costs_its_points_once(question, count):
    answer = "import numpy as np\n" + with_counts(**{question: count})[question]
    assert scores({question: answer}) == scores({}) | {question: 0.25}


@pytest.mark.parametrize(
    "counts", [(0, 0, 0, 0), (1, 1, 1, 1), (1, 2, 3, 4), (13,) * 4, (1000,) * 4, (-13,) * 4]
)
@pytest.mark.parametrize("questions", [ASKED, ASKED[:3]], ids=["all four", "with their complement"])
def test_placeholders_earn_neither_the_complement_nor_the_summary(counts, questions):
    earned = scores(with_counts(**dict(zip(questions, counts, strict=False))))
    assert earned["summary"] == 0
    assert all(earned[question] <= 0.25 for question in ASKED)


def test_true_numbers_are_accepted_after_a_wrong_or_blank_count():
    direct = with_counts(high_card="(comb(13, 5) - 10) * (4**5 - 4)")
    table = trials.reference(NAME, "summary").replace("count_one_pair", "1098240")
    for one_pair in ["", "count_one_pair = 13\nprob_one_pair = 0.5"]:
        assert scores(direct | {"one_pair": one_pair, "summary": table}) == scores({}) | {"one_pair": 0}


@pytest.mark.parametrize("value", ["None", "'12'", "[1, 2]", "True", "1j", "float('inf')", "10**400", "comb"])
@pytest.mark.parametrize("question", ASKED)
def test_a_strange_value_gets_a_hint_and_no_points(question, value):
    result = trials.run(NAME, question, f"count_{question} = prob_{question} = {value}")
    assert result.score == 0
    assert all(re.match(f"(count|prob)_{question} ", message) for message in trials.hints(result))


def test_the_tests_leave_a_shared_namespace_as_they_found_it(chapter):
    names = dict(chapter, sum=0, max=0, min=0, abs=0, round=0, list=0, all=0, any=0)
    before = dict(names)
    for cell in trials.code_cells(NAME):
        if cell.role == "test":
            exec(cell.source, names)
    assert names.keys() == before.keys()
    assert all(names[name] is value for name, value in before.items())


@pytest.mark.parametrize("question", QUESTIONS)
def test_no_hint_states_a_graded_number(graded_numbers_in, question):
    wrong = [entry for entry in trials.bank(NAME, question) if entry.kind == "wrong"]
    messages = [
        message for entry in wrong for message in trials.hints(trials.run(NAME, question, entry.source))
    ]
    # A hint opens with the student's own value, and only what follows that is ours.
    ours = [re.sub(r"^.*? (is|Probability|Odds) [-\d.,e]+ ", "", message) for message in messages]
    assert graded_numbers_in(" ".join(ours)) == []


@pytest.mark.parametrize("question", ASKED)
@pytest.mark.parametrize(
    ("count", "prob", "blamed"),
    [
        (-7, "-7 / total_hands", "count"),
        (0, "0", "count"),
        (3_000_000, "0.5", "count"),
        (50, "100 * 50 / total_hands", "prob"),
        (10**6, "100 * 10**6 / total_hands", "prob"),
        (50, "50 / total_hands", None),
    ],
)
def test_the_visible_check_refuses_only_impossible_numbers(question, count, prob, blamed):
    failures = trials.failures(
        trials.run(NAME, question, f"count_{question} = {count}\nprob_{question} = {prob}")
    )
    assert failures.get(f"test_{question}_defined", "").partition("_")[0] == (blamed or "")


@pytest.mark.parametrize("counts", [(40, 156, 6_589_440), (40, 48, 84_480), (9, 625, 1_098_420), (1, 48, 50)])
def test_three_slips_are_all_carried_forward(counts):
    slips = with_counts(**dict(zip(ASKED, counts, strict=False)))
    assert scores(slips) == scores({}) | dict.fromkeys(slips, 0.25)


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_mutant_is_caught_or_equivalent(question):
    assert mutation.survivors(NAME, question) == EQUIVALENT_MUTANTS.get(question, [])


def test_fractions_of_numpy_integers_pass_in_a_shared_namespace_too():
    """Such a Fraction overflows when it is compared with a huge float."""
    exact = "\nimport numpy\nfrom fractions import Fraction\n"
    answers = {
        "one_pair": f"{exact}count_one_pair = Fraction(numpy.int64(2 * count_one_pair), numpy.int64(2))",
        "summary": f"{exact}summary['Odds'] = [Fraction(2_598_960 - n, n) for n in summary.Number.values]",
    }
    for question, ending in answers.items():
        engine = trials.engine(NAME)
        job = engine.job({question: trials.reference(NAME, question) + ending}, separate=False)
        [outcome] = [found for found in engine.run({0: job})[0].result.questions if found.key == question]
        assert outcome.score == outcome.max_score, trials.failures(outcome)
