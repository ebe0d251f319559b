"""What happens near the limits on what crosses: a warning from `check`, and beyond them a review."""

import json
import sys

import pytest

from autograder.authoring.near_limits import near_limits
from autograder.formats import from_json, to_json
from autograder.model import TestProfile
from tests.checker.cases import Question, assert_holds, cells_of, named, right, trials_of, wrong
from tests.support import make_course, pokergrade

QUESTIONS = {
    "small": Question("def small(): return bytes(10**6)", "assert len(small()) == 10**6"),
    "data": Question(
        "def data(): return bytes(30 * 2**20)",
        "assert not data()[0]",
        {
            "under_the_limit": right("def data(): return bytes(99 * 2**20)"),
            "over_the_limit": wrong(
                "def data(): return bytes(101 * 2**20)", "too large to check", review=True
            ),
            "no_memory_for_our_copy": wrong(
                "def data():\n    global kept\n    kept = bytearray(260 * 2**20), bytearray(90 * 2**20)\n"
                "    return kept[1]",
                "too large to check",
                review=True,
            ),
        },
    ),
    "argument": Question(
        "def length(data): return len(data)",
        "assert length(bytearray(60 * 2**20))",
        {
            f"no_memory_to_{step}_it": wrong(
                f"kept = bytes({megabytes} * 2**20)\nlength = len", "too large to check", review=True
            )
            for step, megabytes in (("receive", 360), ("build", 305))
        },
    ),
    "items": Question("def mixed(): return [0, 0.5] * 150_000", "assert mixed()"),
    "file": Question(
        "def save(): open('out', 'wb').write(bytes(2**20))", "save()\nassert open('out').read()"
    ),
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    settings = "separate_tests = true\n[limits]\nmemory_mb = 400\nfile_mb = 2\n"
    with trials_of(tmp_path_factory.mktemp("course"), list(cells_of(QUESTIONS)), settings) as trials:
        yield trials


def test_each_warning_names_the_test_the_limit_and_the_setting(trials):
    warnings = [warning for warning in near_limits(trials.plan) if "own memory" not in warning]
    assert warnings == [
        "In test_data, the reference passes 30 MB of data at once, and the limit is 100 MB. A right answer "
        "may need more. Raise `memory_mb` in course.toml: the limit is a quarter of it.",
        "In test_argument, the reference passes 60 MB of data at once, and the limit is 100 MB. A right "
        "answer may need more. Raise `memory_mb` in course.toml: the limit is a quarter of it.",
        "In test_items, the reference passes 300,001 separate items at once, and the limit is 1,000,000. "
        "A right answer may need more. No setting raises that, but arrays, tables and lists of one type do "
        "not count.",
        "In test_file, the reference shares a file of 1 MB, and the limit is 2 MB. A right answer may need "
        "more. Raise `file_mb` in course.toml.",
    ]


@pytest.mark.slow
def test_check_prints_the_warning(tmp_path):
    cells = list(cells_of({"data": QUESTIONS["data"]}))
    course = make_course(tmp_path, cells, "[limits]\nmemory_mb = 400\n")
    done = pokergrade("check", "--course", course, "--seeds", 1)
    assert "In test_data, the reference passes 30 MB of data at once" in " ".join(done.stdout.split())


def test_the_readings_survive_the_cache(trials):
    profiles = [cell.profile for cell in trials.plan.cells if cell.profile.near_limits]
    assert profiles
    assert [from_json(TestProfile, json.loads(to_json(profile))) for profile in profiles] == profiles


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_an_answer_passes_within_the_limit_and_gets_review_beyond_it(trials, key, name):
    if name.startswith("no_memory") and sys.platform != "linux":
        pytest.skip("only Linux refuses memory at so exact a point")
    assert_holds(trials, QUESTIONS, key, name)


@pytest.mark.slow
def test_long_iterators_many_objects_and_deep_calls_are_warned_of(tmp_path):
    questions = {
        "iterator": Question("def numbers(): yield from range(26_000)", "assert sum(numbers())"),
        "objects": Question("def things(): return [object() for _ in range(51_000)]", "assert things()"),
        "deep": Question(
            "def apply(f, n): return f(n)",
            "def down(n): return n == 0 or apply(down, n - 1)\nassert down(60)",
        ),
    }
    with trials_of(tmp_path, list(cells_of(questions))) as trials:
        warnings = "\n".join(near_limits(trials.plan))
    assert "test_iterator, the reference gives 26,001 items from one iterator" in warnings
    assert "test_objects, the reference gives 51,001 objects of its own" in warnings
    assert "test_deep, the reference calls back and forth 60 deep" in warnings
