"""What a student can read of a hidden test, wherever the tests run, from an answer that saves its input."""

import re
from dataclasses import replace

import pytest

from autograder.checker.job import job_for
from autograder.intake.submission import submission_with
from autograder.model import Cell, Role
from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import answer, checks, given, save_notebook

CASES = [f"K{number:03}" for number in range(300)]
SAVES = "seen = []\ndef same(x):\n    seen.append(x)\n    return x\n"
TAKES = "def some():\n    return ' '.join(seen.pop() for _ in seen[:50])\n"  # others at each call
# Each test has advice of its own, since a question gives each hint once.
ADVICE = "Think about " + "what the question really asks for, and " * 20 + "try step {} again."
RULES = "Remember that " + "each rule of the game holds here too, and " * 15 + "no other."
HEADINGS = {"isolated": "", "one process": "", "fallback": "import sys\nsys.setrecursionlimit(3000)\n"}


def cells(heading):
    feeds = f"{heading}for case in {CASES}:\n    assert same(case) == case"
    quoting = "got = tell({0})\nassert got == {0}, f'It gave {{got}} in place of {0}. {1}'"
    return [
        given("setup", f"import nbchecks\nkept = []\ndef verify(ok):\n    assert ok, {RULES!r}"),
        answer("same", "def same(x):\n    return x"),
        checks("test_same", 1, feeds),
        given("shows", "print(kept)"),
        answer("tell", "def tell(n):\n    return n"),
        checks("test_visible", 1, visible="got = tell(0)\nprint(got)\nassert got == 0, f'Not {got}.'"),
        *(
            checks(f"test_{n}", 1, f"{heading}same({CASES})\n" + quoting.format(n, ADVICE.format(n)))
            for n in (1, 2, 3, 4)
        ),
        checks("test_helper", 1, f"{heading}verify(tell(6) == 6)"),
        checks("test_kit", 1, f"{heading}nbchecks.equal(nbchecks.call('tell', 5), 5, {ADVICE.format(5)!r})"),
    ]


@pytest.fixture(scope="module", params=HEADINGS)
def trials(request, tmp_path_factory):
    settings = "separate_tests = false\n" * (request.param == "one process") + "[limits]\nseconds = 2\n"
    with trials_of(tmp_path_factory.mktemp("hidden"), cells(HEADINGS[request.param]), settings) as opened:
        assert any(cell.in_process_reason for cell in opened.plan.cells) == (request.param == "fallback")
        yield opened


def outcome_of(trials, answers, added=(), after="test_same"):
    job = trials.job(answers)
    notebook = list(job.submission.notebooks["quiz"])
    at = 1 + [cell.grade_id for cell in trials.plan.cells].index(after)
    notebook[at:at] = [Cell(Role.OWN, "code", source) for source in added]
    submission = replace(job.submission, notebooks={"quiz": tuple(notebook)})
    return trials.run({0: replace(job, submission=submission)})[0]


def cases_in(*things):
    return set(re.findall(r"K\d{3}", repr(things)))


def is_isolated(trials):
    return trials.plan.separate and not any(cell.in_process_reason for cell in trials.plan.cells)


def told(result):
    return [[q.message for q in result.questions], [note.text for note in result.notes if note.for_student]]


@pytest.mark.parametrize("after", ["test_same", "test_kit"])
@pytest.mark.parametrize(
    "telling",
    [
        "print(seen)",
        "seen",
        "raise ValueError(seen)",
        "raise type('_'.join(['E', *seen[:30]]), (Exception,), {})",
        "open(' '.join(seen[:30]))",
        "__import__('_'.join(['m', *seen[:30]]))",
        "import warnings\nwarnings.warn(str(seen))",
        "display({'text/html': str(seen)}, raw=True)",
        "import os\nif not seen:\n    os._exit(1)\nraise ValueError(seen)",
    ],
)
def test_no_cell_shows_a_hidden_case(trials, telling, after):
    outcome = outcome_of(trials, {"same": SAVES}, [telling], after)
    assert outcome.result.earned == outcome.result.max_score
    assert not cases_in(outcome.outputs, told(outcome.result))


def test_nor_does_a_setup_cell(trials):
    outcome = outcome_of(trials, {"same": "def same(x):\n    kept.append(x)\n    return x"})
    assert outcome.outputs["quiz"][3][0]["text"] == "[]\n"


@pytest.mark.parametrize(
    "telling",
    [
        "return some()",
        "return some().split()",
        "return some().replace(' ', ' It gave ')",
        "raise ValueError(some())",
        "assert False, some()",
        "raise type(some(), (Exception,), {})(some())",
        "fail = lambda: 1 / 0\n    fail.__code__ = fail.__code__.replace(co_qualname=some())\n    fail()",
        "return type(some(), (), {'__eq__': lambda *_: False})()",
        "for _ in range(6):\n        __import__(some()[:59].replace(' ', '_'))",
        "exec(compile('raise ValueError(some())', 'other', 'exec'))",
    ],
)
def test_a_questions_messages_hold_no_more_than_the_allowance(trials, telling):
    saves = SAVES.replace("seen.append(x)", "seen.extend([x] if type(x) is str else [])")
    outcome = outcome_of(trials, {"same": saves + TAKES, "tell": f"def tell(n):\n    {telling}"})
    question = outcome.result.question("tell")
    assert question.earned == 0
    shown = cases_in(told(outcome.result), outcome.outputs)
    assert 0 < len(shown) <= 600 // len("K000 ") if is_isolated(trials) else not shown
    assert not cases_in([note.text for note in outcome.result.notes if note.for_student])
    for part in question.parts:
        assert all(len(text) <= 200 for text in re.findall(r"(?:K\d{3}[ ',_]*)+(?<=\d)", part.message))


def test_the_tests_own_words_are_whole_around_a_huge_value(trials):
    parts = parts_of(result_of(trials, {"tell": "def tell(n):\n    return str(n) * 100_000"}))
    for n in (1, 2, 3, 4):
        message = parts[f"test_{n}"].message
        value = str(n) if is_isolated(trials) else "..."
        assert message.startswith(f"It gave {value}")
        assert message.endswith(f"{value} in place of {n}. {ADVICE.format(n)}")
        assert len(message) < len(ADVICE) + 240
    assert parts["test_helper"].message == RULES
    assert parts["test_kit"].message.endswith(ADVICE.format(5))
    if is_isolated(trials):
        assert parts["test_kit"].message.startswith("tell(5) returned ")
        assert parts["test_kit"].message.endswith(f", expected 5. {ADVICE.format(5)}")


def test_an_ordinary_error_is_told_whole_unless_the_process_holds_a_hidden_test(trials):
    line = "return n + 'a rather long text, which makes this a rather long line of the answer' * 2"
    message = parts_of(result_of(trials, {"tell": f"def tell(n):\n    {line}"}))["test_4"].message
    error = "unsupported operand type(s) for +: 'int' and 'str'"
    assert message == f"`tell` raised TypeError on line 2, `{line}`" + (
        f": {error}" if is_isolated(trials) else "."
    )


@pytest.mark.parametrize("tell", ["def tell(n):\n    return n", "def tell(n):\n    return -1", None])
def test_quiet_work_runs_once(trials, tell):
    """The file is left only by a first process that has met a hidden case."""
    marks = "def same(x):\n    open('called', 'w').close()\n    return x"
    answers = {"same": marks} | ({"tell": tell} if tell else {})
    outcome = trials.run({0: job_for(trials.plan, submission_with(trials.plan, answers))})[0]
    assert ("called" in outcome.files) == (not trials.plan.cells[2].in_process_reason)


def hint_on_handing_back(tmp_path, test, joined_cases):
    """For an answer that saves its arguments, and returns `joined_cases` when it is given 0."""
    notebook = [answer("same", "def same(x):\n    return x"), checks("test_same", 1, test)]
    tells = SAVES.replace("return x", f"return x or {joined_cases}")
    with trials_of(tmp_path, notebook) as trials:
        return result_of(trials, {"same": tells}).question("same").message


def test_cases_that_read_as_prose_are_not_taken_for_the_tests_words(tmp_path):
    sentences = [f"The hidden sentence number {case} is a case." for case in CASES[:40]]
    blob = "\n".join(sentences)
    feeds = f"text = {blob!r}\nfor case in {sentences} + text.splitlines():\n    same(case)\n"
    test = feeds + "got = same(0)\nassert got == 0, f'It gave {got}'"
    message = hint_on_handing_back(tmp_path, test, "'\\n'.join(seen[:40])")
    assert 0 < len(cases_in(message)) <= 1 + 2 * 200 // len(sentences[0])


def test_nor_are_cases_that_reach_the_answer_by_a_roundabout_way(tmp_path):
    blob = "\n".join(f"case number {case}" for case in CASES[:100])
    feeds = f"import io\nDATA = {blob!r}\nfor line in io.StringIO(DATA):\n    same(line)\n"
    test = feeds + "got = same(0)\nassert not got, f'It gave {got}'"
    message = hint_on_handing_back(tmp_path, test, "''.join(seen[:100])")
    assert 0 < len(cases_in(message)) <= 1 + 200 // len("case number K000")


def test_long_advice_stays_whole_however_it_is_put_together(tmp_path):
    first, second = "Doubling is no adding of two. " * 8, "Return the result, and do not print it. " * 7
    tests = {
        "joined": f"one, other = {first!r}, {second!r}\nassert same(1) == 1, one + other",
        "filled": f"import textwrap\nassert same(1) == 1, textwrap.fill({first!r})",
        "by_key": f"hints = {{1: {first!r}}}\nfor x in hints.keys():\n    assert same(x) == x, hints[x]",
        "chinese": f"hint = {'加倍是乘以二而不是加二。' * 20!r}\nassert same(1) == 1, hint",
    }
    notebook = [answer("same", "same = abs"), *(checks(name, 1, test) for name, test in tests.items())]
    with trials_of(tmp_path, notebook) as trials:
        parts = result_of(trials, {"same": "same = str"}).question("same").parts
    assert [len(part.message) > 230 and " ... " not in part.message for part in parts] == [True] * 4


@pytest.mark.parametrize("giving", ["items.append('K007')", "open('given.txt', 'w').write('K007');\nlook()"])
def test_hidden_input_that_is_no_argument_is_not_shown_either(tmp_path, giving):
    looks = "import os\nitems = []\n"
    looks += "def look():\n    return os.path.exists('given.txt') and open('given.txt').read()"
    notebook = [
        answer("items", looks),
        checks("test_items", 1, f"assert items == []\n{giving}"),
        answer("one", "one = 1"),
        checks("test_one", 1, "assert one == 1"),
    ]
    with trials_of(tmp_path, notebook) as trials:
        outcome = trials.run({0: trials.job({"one": "one = 1\nprint(items, look())"})})[0]
    assert (outcome.result.earned, outcome.outputs["quiz"][2][0]["text"]) == (2, "[] False\n")


@pytest.mark.parametrize("separate", ["true", "false"])
def test_neither_a_staff_file_nor_a_file_for_the_next_notebook_tells(tmp_path, separate):
    first = [
        answer("same", "def same(x):\n    return x"),
        checks("test_same", 1, "case = open('cases.txt').read()\nassert same(case) == case"),
    ]
    save_notebook(tmp_path / "source/quiz/first.ipynb", first)
    second = [answer("one", "one = 1"), checks("test_one", 1, visible="assert one == 1")]
    settings = f"separate_tests = {separate}\n[assignments.quiz]\nstaff_files = ['cases.txt']\n"
    reads = "import glob\nprint([open(name).read() for name in glob.glob('*.txt')])\n"
    answers = {
        "first/same": f"{reads}def same(x):\n    open('diary.txt', 'w').write(x)\n    return x",
        "quiz/one": f"{reads}one = 1",
    }
    with trials_of(tmp_path, second, settings, {"cases.txt": "K007"}) as trials:
        outcome = trials.run({0: trials.job(answers)})[0]
    assert outcome.result.earned == 2
    assert [outputs[0][0]["text"] for outputs in outcome.outputs.values()] == ["[]\n", "[]\n"]


def test_a_test_does_not_quote_the_error_of_a_cell_below_it(tmp_path):
    """On Gradescope, the first test's message shows at once."""
    notebook = [
        answer("first", "first = 1"),
        checks("test_first", 1, visible="assert first == 1"),
        answer("same", "def same(x):\n    return x"),
        checks("test_same", 1, "assert same('K007')"),
        answer("last", "last = 1"),
        checks("test_last", 1, "assert last == 1"),
    ]
    with trials_of(tmp_path, notebook) as trials:
        result = result_of(trials, {"first": "x = 0", "same": SAVES, "last": "first = open(seen[0])"})
    assert "not defined" in result.question("first").message and not cases_in(result.question("first"))
