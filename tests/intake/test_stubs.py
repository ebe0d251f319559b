"""What is left of a stub neither blocks an answer nor stands in for one."""

import functools

import pytest

from tests.intake.sample import answer, cell, code, entry, hand_in, insert, passed, plan_of, read, solution

RAISE = "raise NotImplementedError"
EXAMPLE = "def twice(x):\n    return 2 * x"


@functools.cache
def plan(role="setup"):
    """A worked example of `twice`, and two questions that ask for it."""
    cells = [cell("code", f"{EXAMPLE}\nprint(twice(1))", "example", role)]
    for name in ("first", "second"):
        cells.append(cell("code", "def twice(x):\n" + solution("return x + x", "    "), name, "answer"))
        cells.append(cell("code", f"assert twice(2) == 4, {name!r}", f"test_{name}", "test", 1))
    body = "def evens(xs):\n    found = []\n" + solution("found += xs[::2]", "    ") + "\n    return found"
    cells += [
        cell("code", body, "evens", "answer"),
        cell("code", "assert evens([]) == []", "empty", "test", 1),
    ]
    return plan_of({"shapes": cells})


def runs(tmp_path, source, key="first"):
    made = answer(read(tmp_path, hand_in({key: source}, plan()), plan()), key, plan())
    assert made.source == source
    return made.runs


@pytest.mark.parametrize(
    "source",
    [
        f"def twice(x):\n    # YOUR CODE HERE\n    {RAISE}()\n    return 2 * x",
        f"def twice(x):\n    '''Doc.'''\n    y = 'é'; {RAISE}; return 2 * x",
        f"def twice(x):\n    {RAISE}(\n        'to do'\n    )\n    return 2 * x",
        f"class A:\n    def go(self, x):\n        {RAISE}\n        return 2 * x\ntwice = A().go",
        f"def twice(x):\n    y = 0\n    for _ in 'ab':\n        {RAISE}\n        y += x\n    return y",
        f"# YOUR CODE HERE\n{RAISE}()\n\n# Mine\ndef twice(x):\n    {RAISE}()\n\n    return 2 * x",
    ],
)
def test_a_forgotten_raise_is_skipped_and_no_line_moves(tmp_path, source):
    text, names = runs(tmp_path, source), {}
    exec(text, names)
    assert names["twice"](2) == 4
    assert (text.count("\n"), text[-5:]) == (source.count("\n"), source[-5:])


@pytest.mark.parametrize(
    "source",
    [
        f"def twice(x):\n    if x < 0:\n        {RAISE}\n        print(x)\n    return 2 * x",
        f"def twice(x):\n    print(x)\n    {RAISE}",
        f"class A:\n    @abc.abstractmethod\n    def go(self):\n        {RAISE}\n        return 1",
        f"class A:\n    def __iter__(self):\n        {RAISE}\n        yield",
        f"def twice(x):\n    try:\n        {RAISE}\n        x = 0\n    except Exception:\n        return 4",
        f"{EXAMPLE}\n{RAISE}()\ndef twice(x):\n    return x",
    ],
)
def test_a_deliberate_raise_stays(tmp_path, source):
    assert runs(tmp_path, source) is None


def test_the_given_lines_below_a_stub_s_raise_earn_nothing(tmp_path):
    stub = entry(hand_in({}, plan()), "evens")["source"]
    for source, expected in ((f"{stub}\nnoted = 1", set()), (stub.replace("[]", "list(xs)"), {"empty"})):
        assert passed(read(tmp_path, hand_in({"evens": source}, plan()), plan()), plan()) == expected


def played_with(document):
    entry(document, "example")["source"] += "\nprint(twice(5))"


def played_with_and_stripped(document):
    played_with(document)
    document["cells"] = [cell(made["cell_type"], made["source"]) for made in document["cells"]]


def copied(document):
    insert(document, "example", entry(document, "example"))


def with_star_import(document):
    insert(document, "example", code("from pytest import *"))


@pytest.mark.parametrize("role", ["setup", None])
@pytest.mark.parametrize("change", [id, played_with, played_with_and_stripped, copied, with_star_import])
def test_a_worked_example_answers_nothing(tmp_path, role, change):
    change(document := hand_in({}, plan(role)))
    submission = read(tmp_path, document, plan(role))
    assert passed(submission, plan(role)) == set() and answer(submission, "first", plan(role)).blank


@pytest.mark.parametrize("place", ["example", "first", "test_first"])
def test_an_answer_in_a_cell_of_one_s_own_counts_though_it_equals_the_example(tmp_path, place):
    submission = read(tmp_path, insert(hand_in({}, plan()), place, EXAMPLE), plan())
    assert "test_first" in passed(submission, plan())


def test_an_earlier_answer_of_the_same_name_answers_nothing(tmp_path):
    assert passed(read(tmp_path, hand_in({"first": EXAMPLE}, plan()), plan()), plan()) == {"test_first"}


def test_an_answer_that_its_test_also_holds_is_not_blank(tmp_path):
    test = cell("code", "assert limit == 5\nlimit = 5", "test_limit", "test", 1)
    small = plan_of({"shapes": [cell("code", solution("limit = 5"), "limit", "answer"), test]})
    assert not answer(read(tmp_path, hand_in({"limit": "limit = 5"}, small), small), "limit", small).blank
