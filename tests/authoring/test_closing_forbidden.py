"""The closing cell finds a forbidden helper just where the grader does."""

import json

import pytest

from autograder.authoring.description import describe_handout
from autograder.authoring.in_notebook.readiness.forbidden import forbidden_helpers
from autograder.authoring.in_notebook.readiness.layout import Layout
from autograder.authoring.in_notebook.readiness.saved import find_notebook
from autograder.course import CourseFolder
from autograder.intake.submission import read_submission
from tests.authoring.shop_course import FILES, released_course, solved
from tests.authoring.student import filled
from tests.support import insert_after, plan_of, submit

OWN = "own"  # a cell of the student's, below the setup cell
CASES = [
    ({"double": "def double(x):\n    return shop.doubled(x)"}, {"double"}),
    ({"double": "from shop import doubled as double"}, {"double"}),
    ({"double": "double = shop.doubled"}, {"double"}),
    ({"double": "double = lambda x: helper(x)\nhelper = shop.doubled"}, {"double"}),
    ({"double": "from shop import *\ndef double(x):\n    return doubled(x)"}, {"double"}),
    ({"double": "def double(x):\n    import shop as s\n    return s.doubled(x)"}, {"double"}),
    ({"double": "def double(x):\n    tools = shop\n    return tools.doubled(x)"}, {"double"}),
    ({"double": "def double(x):\n    return getattr(shop, 'doubled')(x)"}, {"double"}),
    ({"double": "%%time\ndef double(x):\n    return shop.inner(x)"}, {"double"}),
    ({OWN: "import shop as s\ndef two(x):\n    return s.doubled(x)", "quad": "quad = two"}, {"quad"}),
    ({OWN: "from statistics import mean", "secret": "secret = mean([42])"}, {"secret"}),
    ({"secret": "from statistics import *\nfrom math import *\nsecret = mean([42])"}, {"secret"}),
    ({"total": "import math\ntotal = math.fsum([465])"}, {"total"}),
    ({"total": "import math\nsums = []\nsums.append(math.fsum([465]))\ntotal = sums[0]"}, {"total"}),
    ({"total": "total = 0\nfor n in range(9):\n    if shop.doubled(n):\n        total += 1"}, {"total"}),
    (
        {"total": "try:\n    from math import fsum\nexcept ImportError:\n    fsum = sum\ntotal = fsum([])"},
        {"total"},
    ),
    ({"secret": "import math\nsecret = math.fsum([42])"}, set()),
    ({"secret": "import statistics\nsecret = 42 + shop.TAX"}, set()),
    ({"secret": "from statistics import *\nfrom math import *\nsecret = isqrt(1764)"}, set()),
    ({"secret": "secret = shop.doubled(21)\nsecret = 42"}, set()),
    ({"secret": "secret = 42\nother = shop.doubled(21)\nprint(secret == other)"}, set()),
    ({"double": "def double(x):\n    assert shop.doubled(x) == 2 * x\n    return 2 * x"}, set()),
    ({"double": "from shop import doubled\ndef double(doubled):\n    return 2 * doubled"}, set()),
    ({"double": "from shop import *\ndef doubled(x):\n    return 2 * x\ndouble = doubled"}, set()),
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return released_course(tmp_path_factory.mktemp("course"))


@pytest.mark.parametrize(("answers", "expected"), CASES)
def test_it_agrees_with_the_grader(course, tmp_path, monkeypatch, answers, expected):
    notebook = filled(solved(course), {key: text for key, text in answers.items() if key != OWN})
    path = submit(tmp_path, "quiz", "ada", insert_after(notebook, "setup", answers.get(OWN, "")))
    plan = plan_of(course, "quiz")
    notes = read_submission(plan, path.parent).notes
    assert {note.subject for note in notes if note.code == "borrowed"} == expected

    monkeypatch.chdir(path.parent)
    handout = describe_handout(CourseFolder.open(course), plan, plan.notebooks[0], FILES)
    layout = Layout(handout, find_notebook(handout, {"__vsc_ipynb_file__": path}).cells)
    found = [question for question in handout.questions if forbidden_helpers(question, layout, FILES)]
    assert {question.names[0] for question in found} == expected


def test_the_hand_out_shows_no_rule_and_no_other_secret(course):
    text = json.dumps(solved(course)["cells"][-1])
    description = text.rpartition("file_name")[2]  # which comes after the program
    assert "double(2) == 4" in description
    for secret in ("statistics", "fsum", "doubled", "7919", "Hush", "staffs_own_helper"):
        assert secret not in description
