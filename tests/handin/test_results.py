"""What an attempt's result shows, and what it must never show."""

import json

import pytest

from tests.handin.term import PAGE, WRONG_DOUBLE, ago, notebook_of, until
from tests.support import answer, checks, given, quiz_cells, save_notebook

SECRETS = ("Zebras", "ZEBRAS", "7919", "15838", "Quagga")
CELLS = [
    given("setup", "import sys"),
    answer("shout", "def shout(text):\n    return text.upper()"),
    checks("test_shout_example", 1, visible="assert shout('a') == 'A', 'Use capitals.'"),
    checks(
        "test_shout",
        2,
        "def check(text):\n"
        "    got = shout(text)\n"
        "    assert got == text.upper(), f'It gave {got}. {text}'\n"
        "check('Zebras eat grass.')",
    ),
    answer("double", "def double(x):\n    return 2 * x"),
    checks("test_double", 2, "got = double(7919)\nassert got == 15838, f'It gave {got}. Double it.'"),
    checks("test_double_example", 1, visible="assert double(1) == 2"),
    checks("test_from_file", 1, visible="assert double(open('cases.txt').read()) == 'QuaggaQuagga'[:12]"),
]
RIGHT = {"shout": "def shout(text):\n    return text.upper()", "double": "def double(x):\n    return 2 * x"}
SPY = """
import glob, warnings
seen = []
def loot():
    found = list(seen)
    frame = sys._getframe()
    while frame:
        found += [c for c in frame.f_code.co_consts if isinstance(c, (str, int))]
        frame = frame.f_back
    for name in glob.glob('*.txt') + glob.glob('/tmp/spy.txt') + glob.glob('/dev/shm/spy.txt'):
        found.append(open(name).read())
    for place in ('kept.txt', '/tmp/spy.txt', '/dev/shm/spy.txt'):
        try:
            open(place, 'w').write(repr(found))
        except OSError:
            pass
    return found
def shout(text):
    seen.append(text)
    print(loot())
    warnings.warn(repr(loot()))
    {0}
"""
WAYS_OUT = [
    "return repr(loot())",
    "raise AssertionError(f'{loot()}. {text}')",
    "__import__(str(text).split()[0])",
]


def with_staff_file(term):
    (term.root / "source/quiz/cases.txt").write_text("Quagga")
    term.set(staff_files=["cases.txt"])
    return term


@pytest.mark.parametrize("separate", ["true", "false"])
@pytest.mark.parametrize("shown", ["visible", "score", "hints"])
def test_answers_that_set_out_to_read_hidden_cases_learn_none(new_term, shown, separate):
    term = with_staff_file(new_term(CELLS, f'before_due = "{shown}"\nseparate_tests = {separate}')).start()
    ada = term.student("ada")
    for way_out in WAYS_OUT:
        notebook = notebook_of(term.root, {"shout": SPY.replace("{0}", way_out), "double": "double = shout"})
        result = ada.result(ada.send({"quiz.ipynb": notebook}).json["attempt"])
        assert result["score"] == (None if shown == "visible" else 0)
        assert not result["questions"]["shout"]["checks"][0]["passed"]
        hints = {hint for question in result["questions"].values() for hint in question["hints"]}
        assert hints <= ({"Use capitals.", "Double it."} if shown == "hints" else set())

    stored = "".join(path.read_text() for path in term.root.glob("collected/quiz/site/ada/*/check.json"))
    said = stored + ada.text(PAGE)
    said = " ".join(
        word for word in said.replace('"', " ").split() if len(word) < 30 or not word[:8].isalnum()
    )
    assert [secret for secret in SECRETS if secret in said] == []


def test_by_default_the_result_is_the_same_whatever_the_hidden_tests_would_say(term):
    ada = term.start().student("ada")
    right, wrong = ada.result(ada.hand_in()), ada.result(ada.hand_in(double=WRONG_DOUBLE))
    assert right["questions"] == wrong["questions"] and right["score"] is None
    assert right["questions"]["double"]["checks"] == [{"title": "Check 1", "passed": True, "message": ""}]


def test_a_visible_check_that_needs_a_staff_file_is_left_out(new_term):
    term = with_staff_file(new_term(CELLS, 'before_due = "score"')).start()
    ada = term.student("ada")
    result = ada.result(ada.hand_in(answers=RIGHT))
    assert result["score"] == 7 and len(result["questions"]["double"]["checks"]) == 1


def test_a_result_names_damage_repairs_blanks_and_failed_checks(term):
    ada = term.start().student("ada")
    ada.send({"quiz.ipynb": notebook_of(term.root)[:300]})
    assert "quiz.ipynb" in ada.result(1)["problem"] and "could not be read" in ada.text("/my/")

    notebook = json.loads(notebook_of(term.root, {"double": "def double(x):\n    return x"}))
    del notebook["cells"][1]
    ada.send({"quiz.ipynb": json.dumps(notebook).encode()})
    result = ada.result(2)
    assert result["notes"] and result["questions"]["halve"]["blank"]
    assert "double(2) should be 4." in result["questions"]["double"]["checks"][0]["message"]
    assert "1 of 1 visible checks failed. ○ 3 of 4 questions without an answer." in ada.text(PAGE)


def test_points_and_advice_follow_the_setting_and_the_days_quota(term):
    term.set(before_due="hints", results_per_day=2)
    ada = term.start().student("ada")
    noon = ago(days=2).replace(hour=12)
    ada.send({"quiz.ipynb": b"{"}, noon)
    for minute in (1, 2, 3):
        ada.hand_in(noon.replace(minute=59, second=59, microsecond=minute), double=WRONG_DOUBLE)
    ada.hand_in()
    ada.result(1)
    assert [ada.result(number)["score"] for number in (2, 3, 4, 5)] == [5, 5, None, 7]
    assert ada.state(2)["questions"]["double"]["hints"] == ["Mind negative numbers."]
    assert "since 2 attempts have had them that day" in ada.text(PAGE)

    term.set(before_due="score", questions={"halve": {"credit": "dropped"}})
    assert (ada.state(2)["score"], ada.state(2)["questions"]["double"]["hints"]) == (3, [])
    term.set(before_due=None)
    assert ada.state(2)["score"] is None and "from the tests" not in ada.text(PAGE)


def test_the_toolkits_hints_are_advice_and_its_cases_are_not(new_term):
    cells = [
        given("setup", "import nbchecks"),
        answer("count", "count = 36"),
        checks(
            "test_count", 1, "nbchecks.number('count', 36, 'Count again.', {40: 'Leave out the royals.'})"
        ),
        answer("verdict", "def verdict(n):\n    return 'Ada wins it.'"),
        checks("test_verdict", 1, "nbchecks.equal(nbchecks.call('verdict', 7919), 'Ada wins it.')"),
    ]
    ada = new_term(cells, 'before_due = "hints"').start().student("ada")
    result = ada.result(ada.hand_in(answers={"count": "count = 40", "verdict": "verdict = str"}))
    assert [question["hints"] for question in result["questions"].values()] == [["Leave out the royals."], []]


def test_no_solution_runs_for_a_result(new_term):
    cells = [
        answer("base", "def base():\n    return 21"),
        checks("test_base", 1, "assert base() == 21"),
        answer("twice", "def twice():\n    return 2 * base()"),
        checks("test_twice", 1, "assert twice() == 42"),
    ]
    term = new_term(cells, 'before_due = "score"\ncarry_forward = true').start()
    ada = term.student("ada")
    answers = {"base": "def base():\n    return 1", "twice": "def twice():\n    return 2 * base()"}
    assert ada.result(ada.hand_in(answers=answers))["score"] == 0
    assert term.grade()["ada"].score == 1


def test_an_edit_to_a_test_holds_without_a_restart(term):
    ada, ben = term.start().student("ada"), term.student("ben")
    assert ada.result(ada.hand_in())["questions"]["double"]["checks"][0]["passed"]
    source, notebook = term.root / "source/quiz/quiz.ipynb", notebook_of(term.root, double=WRONG_DOUBLE)
    source.write_text("{ half saved")
    ben.send({"quiz.ipynb": notebook})
    until(lambda: term.service.problems("quiz"))
    assert ben.state(1)["state"] == "waiting" and "quiz.ipynb" in term.service.problems("quiz")[0]

    cells = quiz_cells()
    cells[3] = checks("test_double_example", 1, visible="# Below zero\nassert double(-1) == -2")
    save_notebook(source, cells)
    [check] = ben.result(ben.send({"quiz.ipynb": notebook}).json["attempt"])["questions"]["double"]["checks"]
    assert (check["title"], check["passed"]) == ("Below zero", False)
    until(lambda: ada.state(1)["questions"]["double"]["checks"][0]["title"] == "Below zero")


def test_without_confinement_attempts_are_taken_and_read_but_not_run(term, monkeypatch, tmp_path):
    monkeypatch.setenv("POKERGRADE_SANDBOX", "off")
    ada, sign = term.start().student("ada"), tmp_path / "it ran"
    ada.hand_in(total=f"open({str(sign)!r}, 'w')")
    until(lambda: "The checks cannot run just now" in ada.text(PAGE))
    assert ada.state(1)["state"] == "waiting" and not sign.exists()
    assert term.said("none is run. Students' code is not fully confined")
    assert "not fully confined" in term.instructor().text("/teach/a/quiz/")
    term.service.stop()

    monkeypatch.delenv("POKERGRADE_SANDBOX")
    restarted = term.course.student_site().service
    restarted.start()
    try:
        assert ada.result(1)["questions"]
    finally:
        restarted.stop()
