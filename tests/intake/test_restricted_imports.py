"""Which answers lean on a library that the course wants a person to look at."""

import functools
import re
from dataclasses import replace

import pytest

from autograder.analysis import flow
from autograder.intake.restricted_imports import restricted_import_notes
from autograder.intake.submission import submission_with
from tests.intake.sample import RIGHT, SHAPES, at, cell, code, hand_in, plan_of, read

USES = "def square(x):\n    return "


@functools.cache
def plan():
    imports = "try:\n    import kit\nexcept ImportError:\n    raise\nfrom kit import solve as given"
    setup = cell("code", f"{imports}\nSAMPLE = kit.solve(2)", "kit", "setup")
    files = {"kit/__init__.py": "from kit.inner import solve, ruler\n__all__ = ['solve', 'ruler']"}
    return plan_of({"shapes": [setup, *SHAPES]}, 'review_if_uses = ["geo", "kit.solve"]', files)


def flagged(submission):
    return [
        re.search(r"answer to (\w+) uses ([\w.]+),", d.text).groups()
        for d in restricted_import_notes(plan(), submission)
    ]


def check(**answers):
    return flagged(submission_with(plan(), RIGHT | answers))


@pytest.mark.parametrize(
    "text",
    [
        f"import geo\n{USES}geo.area(x)",
        f"import geo.flat as g\n{USES}g.area(x)",
        f"from geo.flat import area as a\n{USES}a(x)",
        f"from geo import *\n{USES}Square(x).area",
        "from geo import area as square",
        "import geo\nsquare = geo.area",
        "import geo\nsquare = lambda x: geo.area(x)",
        "square = lambda x: geo.area(x)\nimport geo",
        "def square(x):\n    import geo\n    return geo.area(x)",
        "def square(x):\n    from geo import area\n    return area(x)",
        f"{USES}__import__('geo').area(x)",
        f"import importlib\ng = importlib.import_module('geo.flat')\n{USES}g.area(x)",
        f"import sys\n{USES}sys.modules['geo'].area(x)",
        f"import geo\ntool = geo.Tool()\ndef helper(x): return tool.area(x)\n{USES}helper(x)",
        f"{USES}helper(x)\ndef helper(x): return helper(x) or geo.area(x)\nimport geo",
        f"import geo\nclass Mine(geo.Square): pass\n{USES}Mine(x).area",
        "import geo\ndef square(x, area=geo.area): return area(x)",
        f"import geo\nT = {{}}\nfor n in range(9):\n    T[n] = geo.area(n)\n{USES}T[x]",
        f"import geo\nT = []\ndef fill(): T.extend(geo.areas())\nfill()\n{USES}T[x]",
        f"try:\n    from geo import a\nexcept ImportError:\n    def a(x): return x * x\n{USES}a(x)",
        f"%pip install geo\nimport geo\n{USES}geo.area(x)",
    ],
)
def test_ways_to_reach_a_module(text):
    assert check(square=text) == [("square", "geo")]


@pytest.mark.parametrize(
    "text",
    [
        f"{USES}kit.solve(x)",
        f"{USES}given(x)",
        f"{USES}kit.inner.solve(x)",
        f"from kit.inner import solve\n{USES}solve(x)",
        f"from kit import *\n{USES}solve(x)",
        f"def solve(x): return x * x\nfrom kit import *\n{USES}solve(x)",
        f"{USES}getattr(kit, 'solve')(x)",
        f"k, n = kit, 2\nf = k\n{USES}f.solve(x)",
        "def square(x):\n    k = kit\n    return k.solve(x)",
    ],
)
def test_ways_to_reach_a_name(text):
    assert check(square=text) == [("square", "kit.solve")]


@pytest.mark.parametrize(
    "text",
    [
        f"import geo\n{USES}x * x",
        f"import geo\n{USES}x * x\nassert square(2) == geo.area(2)\nprint(geo.area(3))",
        f"import geo\n{USES}x * x\nfor x in range(3):\n    same = square(x) == geo.area(x)",
        "def square(x):\n    import geo\n    assert x * x == geo.area(x)\n    return x * x",
        f"from geo import square\n{USES}x * x",
        f"from geo import helper\ndef helper(x): return x * x\n{USES}helper(x)",
        f"from geo import *\nfrom math import *\n{USES}abs(prod([x, x]))",
        f"from kit import *\n{USES}ruler(x)",
        f"{USES}kit.ruler(x) + SAMPLE",
        "import geo\ndef square(geo): return geo * geo",
        f"import geometry\n{USES}geometry.solve(x) + len('geo.area')  # not geo.area",
        "import geo\ndef square(x) return geo.area(x)",
    ],
)
def test_what_is_not_leaning(text):
    assert check(square=text) == []


def test_a_value_computed_under_the_library_s_control():
    loop = "import geo\narea = perimeter = 0\nfor n in range(9):\n    if geo.fits(n):\n        area += 1"
    assert check(table=loop) == [("table", "geo")]


def test_another_question_s_answer_is_not_followed_but_its_helpers_are():
    first = f"import geo\ndef helper(x): return geo.area(x)\n{USES}helper(x)"
    assert check(square=first, cube="def cube(x): return x * square(x)") == [("square", "geo")]
    assert check(square=first, cube="def cube(x): return x * helper(x)") == [
        ("square", "geo"),
        ("cube", "geo"),
    ]


def test_what_comes_after_the_tests_does_not_count(tmp_path):
    document = hand_in(RIGHT, plan())
    document["cells"].append(code("import geo\narea = geo.area(6)"))
    assert flagged(read(tmp_path, document, plan())) == []


def test_an_import_that_stands_in_for_a_blank_answer(tmp_path):
    document = hand_in({}, plan())
    document["cells"].insert(at(document, "square"), code("from geo import square"))
    assert flagged(read(tmp_path, document, plan())) == [("square", "geo")]


def test_through_the_student_s_own_module():
    module = b"import geo\ndef theirs(x): return geo.area(x)\ndef honest(x): return x * x"
    for name, expected in (("theirs", [("square", "geo")]), ("honest", [])):
        submission = submission_with(plan(), {"square": f"import mine\n{USES}mine.{name}(x)"})
        assert flagged(replace(submission, files={"mine.py": module})) == expected


def test_code_too_involved_to_follow_is_a_doubt(monkeypatch):
    monkeypatch.setattr(flow, "MAX_STEPS", 2)
    assert (
        "too involved"
        in restricted_import_notes(plan(), submission_with(plan(), RIGHT | {"cube": "import geo"}))[0].text
    )


@pytest.mark.parametrize(
    ("text", "used"),
    [
        (f"{USES}kit.inner.engine(x)", "kit.inner.engine"),
        (f"from kit.inner import _table\n{USES}_table[x]", "kit.inner._table"),
        (f"{USES}kit.inner.ruler(x) + len(kit.__name__)", None),
    ],
)
def test_what_a_watched_package_of_the_hand_out_does_not_export_counts_too(text, used):
    assert check(square=text) == ([("square", used)] if used else [])
