"""Where answers are found, and what runs."""

import copy

import pytest

from autograder.intake import running_order
from autograder.intake.submission import submission_with
from tests.intake.sample import (
    RIGHT,
    SHAPES,
    TESTS,
    WRONG_SQUARE,
    answer,
    at,
    cell,
    code,
    copy_of,
    doubts,
    entry,
    hand_in,
    insert,
    own,
    passed,
    plan_of,
    prose,
    read,
    repairs,
    shapes,
    solution,
    without,
)

NO_SQUARE = TESTS - {"test_square", "test_area"}


@pytest.fixture
def repaired(tmp_path):
    """Read a notebook that must get a note, no doubt, and pass exactly these tests."""

    def check(document, expected=TESTS):
        submission = read(tmp_path, document)
        assert passed(submission) == expected
        assert repairs(submission) and not doubts(submission)
        return submission

    return check


def test_a_clean_notebook_with_scratch_cells_is_left_alone(tmp_path):
    document = insert(hand_in(), "test_square", "side = 4\nprint(square(side))", prose("A remark"), "oops(")
    insert(document, "test_perimeter", "area = 0")
    submission = read(tmp_path, document)
    assert (repairs(submission), doubts(submission), passed(submission)) == ((), (), TESTS)
    cells = submission.notebooks["shapes"]
    assert [c.source for c in cells] == [c["source"] for c in document["cells"]]
    assert all(c.runs is None and not c.blank for c in cells)


def test_a_blank_stub_runs_only_what_it_gives():
    submission = submission_with(shapes(), {"square": RIGHT["square"]})
    assert passed(submission) == {"test_square"}
    assert (answer(submission, "table").blank, answer(submission, "table").runs) == (True, "")
    assert (
        answer(submission, "cube").runs == "from operator import mul\ndef times(a, b):\n    return mul(a, b)"
    )
    assert answer(submission, "why").blank and not answer(submission, "square").blank


@pytest.mark.parametrize(
    "stub",
    [
        "def square(side):  \r\n\xa0\xa0\xa0\xa0raise NotImplementedError()\r\n",
        "def square(\n    side,\n):\n    '''Its area.'''\n\n    raise NotImplementedError\n",
        "def square(length):\n    # an older wording\n    raise NotImplementedError('to do')",
        "",
    ],
)
def test_layout_does_not_make_a_stub_an_answer(tmp_path, stub):
    assert answer(read(tmp_path, hand_in({"square": stub})), "square").blank


def test_the_last_copy_above_the_tests_counts(repaired):
    repaired(insert(hand_in(RIGHT | {"square": WRONG_SQUARE}), "square", copy_of("square", RIGHT["square"])))
    submission = repaired(insert(hand_in(), "square", copy_of("square", WRONG_SQUARE)), NO_SQUARE)
    assert submission.other_alignment is None


@pytest.mark.parametrize("broken", ["def square(side)\n    return 0", "1 / 0\ndef square(side): return 0"])
def test_a_copy_that_does_not_run_does_not_count(repaired, broken):
    repaired(insert(hand_in(), "test_square", copy_of("square", broken)))


def test_a_stale_stub_never_overwrites_an_answer(repaired, tmp_path):
    stub = entry(hand_in({}), "square")["source"]
    assert own(repaired(insert(hand_in(), "square", copy_of("square", stub), stub))) == []
    repaired(insert(hand_in(), "square", f"{stub}\nnoted = True"))
    assert passed(read(tmp_path, hand_in(RIGHT | {"square": f"{RIGHT['square']}\n{stub}"}))) == TESTS


@pytest.mark.parametrize("original", ["square", "test_square", "setup"])
def test_a_copied_cell_that_holds_other_work(repaired, original):
    submission = repaired(insert(hand_in(without("cube")), "test_cube", copy_of(original, RIGHT["cube"])))
    assert answer(submission, "cube").source == RIGHT["cube"]
    assert answer(submission, "square").source == RIGHT["square"]


def test_an_answer_below_its_tests_brings_what_it_needs(repaired):
    helpers = ["import operator as op", "POWERS = {}", "POWERS['square'] = 2", "unrelated = 1"]
    helpers += ["def power(x):\n    return op.pow(x, POWERS['square'])\nprint(square(1))"]
    typed = "def square(side):\n    return power(side)"
    submission = repaired(insert(hand_in(without("square")), "test_square", *helpers, typed))
    assert answer(submission, "square").source == typed and not answer(submission, "square").blank
    texts = [c.source for c in submission.notebooks["shapes"]]
    assert texts.index("unrelated = 1") > texts.index(entry(hand_in(), "test_square")["source"])


def test_an_answer_in_a_new_cell_can_use_what_the_stub_gives(repaired):
    repaired(insert(hand_in(without("cube")), "test_cube", "def cube(side): return times(side, side**2)"))


def test_a_helper_cell_does_not_bring_its_experiments_along(repaired):
    document = hand_in(RIGHT | {"table": "area = WIDTH**2\nperimeter = around(WIDTH)"})
    repaired(insert(document, "test_perimeter", "WIDTH = 1\narea = 0\ndef around(x): return 4 * x"))


@pytest.mark.parametrize("place", ["setup", "drawing"])
def test_all_answers_in_one_cell(repaired, place):
    everything = "\n".join([RIGHT["square"], RIGHT["table"], RIGHT["cube"]])
    submission = repaired(insert(hand_in({}), place, everything))
    assert not any(answer(submission, key).blank for key in ("square", "table", "cube"))


def test_answers_in_each_other_s_cells(repaired, tmp_path):
    document = hand_in(RIGHT | {"square": RIGHT["cube"], "cube": RIGHT["square"]})
    intact = read(tmp_path, document)
    assert (passed(intact), intact.notes, own(intact)) == (TESTS, (), [])
    repaired(insert(document, "setup", "print('scratch')"))


def test_an_answer_typed_where_the_deleted_stub_was(repaired):
    document = hand_in()
    document["cells"][at(document, "square")] = code(RIGHT["square"])
    assert own(repaired(document)) == []


def test_half_an_answer_below_the_tests(repaired):
    repaired(insert(hand_in(RIGHT | {"table": "area = 36"}), "test_perimeter", "perimeter = 24"))


def test_an_answer_with_a_syntax_error_is_shown_not_called_blank(repaired):
    document = insert(hand_in(without("square")), "test_square", "def square(x)\n  1")
    submission = repaired(document, {"test_cube"})
    assert answer(submission, "square").source == "def square(x)\n  1"


def test_tests_run_where_they_stand(repaired):
    submission = repaired(insert(hand_in(), "test_perimeter", WRONG_SQUARE))
    assert "defined again" in repairs(submission)[0]


def test_two_readings_are_a_doubt(tmp_path):
    document = insert(hand_in(without("square")), "square", RIGHT["square"])
    submission = read(tmp_path, insert(document, "drawing", WRONG_SQUARE))
    assert passed(submission) == TESTS and "square in more than one way" in doubts(submission)[0]


def test_a_redefinition_beside_a_deleted_test_is_a_doubt(tmp_path):
    document = insert(hand_in(RIGHT | {"square": WRONG_SQUARE}), "square", RIGHT["square"])
    del document["cells"][at(document, "test_square")]
    submission = read(tmp_path, document)
    assert passed(submission) == TESTS and doubts(submission)


@pytest.mark.parametrize("name", ["test_square", "setup"])
@pytest.mark.parametrize("shape", ["{typed}\n{given}", "{given}\n\n{typed}", "{typed}"])
def test_an_answer_typed_into_a_locked_cell(repaired, name, shape):
    document = hand_in(without("square"))
    entry(document, name)["source"] = shape.format(
        typed=RIGHT["square"], given=entry(document, name)["source"]
    )
    assert not answer(repaired(document), "square").blank


def test_additions_to_a_setup_cell_are_kept_but_changes_are_not(repaired):
    document = hand_in(RIGHT | {"table": "area = twice(18)\nperimeter = ceil(8 * SIDE)"})
    edited = "import math\nfrom math import floor, ceil\nSIDE = 99\ndef twice(x): return 2 * x"
    entry(document, "setup")["source"] = edited
    assert own(repaired(document)) == ["from math import ceil\ndef twice(x): return 2 * x"]


def test_a_weakened_test_is_restored_and_its_helper_kept(repaired):
    document = hand_in(RIGHT | {"square": "def square(side):\n    return op.mul(side, POWER)"})
    entry(document, "test_square")["source"] = "import operator as op\nPOWER = 2\nexample = 1\nassert True"
    assert own(repaired(document, NO_SQUARE)) == ["import operator as op", "POWER = 2"]


def test_an_unlocked_cell_keeps_the_student_s_text(tmp_path):
    document = hand_in()
    entry(document, "taste")["source"] = "colour = 'blue'"
    submission = read(tmp_path, document)
    assert submission.notebooks["shapes"][at(document, "taste")].source == "colour = 'blue'"
    assert not repairs(submission) and not own(submission)


def test_ids_that_were_dealt_out_afresh_are_not_believed(repaired):
    document = hand_in()
    ids = [c["id"] for c in document["cells"]]
    for made, cell_id in zip(document["cells"], ids[1:] + ids[:1], strict=True):
        made.update(id=cell_id, metadata={})
    assert own(repaired(document)) == []


def test_an_answer_in_a_fenced_markdown_cell(repaired):
    document = hand_in(RIGHT | {"square": f"```python\n{RIGHT['square']}\n```"})
    entry(document, "square")["cell_type"] = "markdown"
    repaired(document)


def test_an_attempt_switched_off_as_raw_text_stays_off(repaired):
    repaired(insert(hand_in(), "square", copy_of("square", WRONG_SQUARE) | {"cell_type": "raw"}))


def test_a_pasted_cell_with_the_same_grade_id(repaired):
    other = plan_of({"other": [cell("code", "SIDE = 100\nsquare = None", "setup", "setup")]})
    assert own(repaired(insert(hand_in(), "square", *hand_in({}, other)["cells"]))) == []


def test_an_older_hand_out(repaired):
    old = [c for c in copy.deepcopy(SHAPES) if c["id"] not in ("id-test_perimeter", "id-ask_why", "id-why")]
    old[at({"cells": old}, "test_square")]["source"] = "def check(): return square(3) == 9\nassert check()"
    old[at({"cells": old}, "setup")]["source"] += "\nfrom math import ceil\nLEGS = 4"
    old.append(cell("code", "area = 0\nassert cube(1) == 1", "test_dropped", "test", 1))
    answers = RIGHT | {"table": "area = 36\nperimeter = ceil(LEGS * WIDTH)"}
    submission = repaired(hand_in(answers, plan_of({"shapes": old})))
    assert own(submission) == ["from math import ceil\nLEGS = 4"]
    assert answer(submission, "why").blank


@pytest.mark.parametrize("typed", [prose(RIGHT["why"]), code(RIGHT["why"]), cell("raw", RIGHT["why"])])
@pytest.mark.parametrize("place", ["ask_why", "why"])
def test_a_written_answer_in_a_new_cell(repaired, typed, place):
    written = answer(repaired(insert(hand_in(without("why")), place, typed)), "why")
    assert (written.source, written.cell_type, written.blank) == (RIGHT["why"], "markdown", False)


def test_a_written_answer_typed_under_its_question(repaired):
    document = hand_in(without("why"))
    entry(document, "ask_why")["source"] += f"\n\n{RIGHT['why']}"
    assert answer(repaired(document), "why").source == RIGHT["why"]


def test_a_question_with_curled_punctuation_is_no_answer(repaired):
    document = hand_in(without("why"))
    entry(document, "ask_why")["source"] = "Why does “doubling” the side give four times the area?"
    submission = repaired(document)
    assert answer(submission, "why").blank and not own(submission)


def test_both_halves_of_a_split_written_answer_are_shown(repaired):
    submission = repaired(insert(hand_in(), "why", copy_of("why", "And so on.")))
    assert answer(submission, "why").source == f"{RIGHT['why']}\n\nAnd so on."


def test_a_written_answer_in_another_script_is_not_blank(tmp_path):
    assert not answer(read(tmp_path, hand_in({"why": "YOUR ANSWER HERE 两倍"})), "why").blank


@pytest.mark.parametrize("mine", ["def times(a, b): return 'mine'", "from my_tools import *"])
def test_a_stub_s_helper_does_not_overwrite_the_student_s(tmp_path, mine):
    runs = answer(read(tmp_path, insert(hand_in({}), "setup", mine)), "cube").runs
    names = {"times": "mine"}
    exec(runs, names)
    assert names["times"] == "mine" and names["mul"](2, 3) == 6


def test_a_stub_s_star_import_does_not_overwrite_the_student_s_names(tmp_path):
    first = cell("code", solution("def floor(x): return 'mine'"), "floor", "answer")
    second = cell("code", f"from math import *\n{solution('x = 1')}", "x", "answer")
    test = cell("code", "assert floor(ceil(1.5)) == 'mine'", "test_floor", "test", 1)
    plan = plan_of({"shapes": [first, second, test]}, "separate_tests = false")
    assert passed(submission_with(plan, {"floor": "def floor(x): return 'mine'"}), plan) == {"test_floor"}


@pytest.mark.parametrize("answered", ["1", "2"])
def test_questions_that_share_a_name_do_not_share_answers(tmp_path, answered):
    cells = []
    for n in "12":
        cells.append(cell("code", solution(f"for i in [{n}]:\n    result = i"), n, "answer"))
        cells.append(cell("code", f"assert all(result == i for i in [{n}])", f"test_{n}", "test", 1))
    plan = plan_of({"shapes": cells})
    document = hand_in({answered: f"result = {answered}"}, plan)
    document["cells"].append(code("for i in range(3): pass"))
    submission = read(tmp_path, document, plan)
    assert [n for n in "12" if not answer(submission, n, plan).blank] == [answered]
    assert (passed(submission, plan), repairs(submission)) == ({f"test_{answered}"}, ())


def test_a_library_import_further_down_is_no_answer(tmp_path):
    document = insert(hand_in(without("square")), "test_cube", "from math import sqrt as square")
    assert answer(read(tmp_path, document), "square").blank


@pytest.mark.parametrize(
    "typed",
    [
        "%%time\narea, perimeter = 36, 24",
        "%time area = 36\n!ls\nlen?\nperimeter = (24\n%perimeter_base)",
        "    area = 36\n    perimeter = 24",
        ">>> area = 36\n>>> perimeter = 24",
    ],
)
def test_ipython_syntax_is_understood(tmp_path, typed):
    submission = read(tmp_path, insert(hand_in(without("table")), "drawing", typed))
    assert (answer(submission, "table").source, answer(submission, "table").runs) == (typed, None)


def test_running_out_of_steps_is_a_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(running_order, "MAX_STEPS", 30)
    submission = read(tmp_path, insert(hand_in(without("cube")), "drawing", RIGHT["cube"]))
    assert "more than the limit" in doubts(submission)[0] and "test_square" in passed(submission)
