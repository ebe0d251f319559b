"""A test that reports its failure on standard error fails. What the student's code writes there is free."""

import pytest

from tests.checker.cases import Question, assert_holds, cells_of, named, right, trials_of, wrong

RIGHT = "def double(x):\n    return 2 * x"
NOISY = """
import logging, sys, warnings
def double(x):
    warnings.warn('Error ahead'), logging.error('wrong'), print('failed', file=sys.stderr)
    complain(False), helping.complain(False)
    return 2 * x"""
SETUP = """
import logging, sys, traceback, unittest, warnings
import helping
log = logging.getLogger('checks')
log.addHandler(logging.StreamHandler())
def complain(is_right):
    if not is_right:
        print('Try again.', file=sys.stderr)"""
HELPING = "import sys\ndef complain(is_right):\n    is_right or sys.stderr.write('Not yet.')"
TESTS = {
    "printed": ("if double(2) != 4:\n    print('Double it.', file=sys.stderr)", "Double it."),
    "traceback": (
        "try:\n    assert double(2) == 4, 'Twice.'\nexcept AssertionError:\n    traceback.print_exc()",
        "Twice.",
    ),
    "logged": ("if double(2) != 4:\n    log.warning('It is logged.')", "It is logged."),
    "warned": ("if double(2) != 4:\n    warnings.warn('Be warned.')", "Be warned."),
    "by_setup": ("complain(double(2) == 4)", "Try again."),
    "by_module": ("helping.complain(double(2) == 4)", "Not yet."),
    "by_runner": (
        """
        class Checks(unittest.TestCase):
            def runTest(self):
                self.assertEqual(double(2), 4)
        outcome = unittest.TextTestRunner().run(Checks())""",
        "",  # its words are a library's, which show only where it is isolated
    ),
}
QUESTIONS = {
    key: Question(
        RIGHT, test, {"noisy": right(NOISY), "wrong": wrong("double = abs", says)}, SETUP * (key == "printed")
    )
    for key, (test, says) in TESTS.items()
}


@pytest.fixture(scope="module", params=["true", "false"])
def trials(request, tmp_path_factory):
    cells, settings = list(cells_of(QUESTIONS)), f"separate_tests = {request.param}\n"
    with trials_of(tmp_path_factory.mktemp("stderr"), cells, settings, {"helping.py": HELPING}) as trials:
        yield trials


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_answer(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_staff_hear_of_a_test_that_always_writes_there(trials):
    assert trials.broken_tests() == set()
    assert [text.split()[1] for text in trials.warnings() if "standard error" in text] == ["test_by_runner"]


@pytest.mark.parametrize(
    "test",
    [
        "open('t.py', 'w').write('assert double(2) == 4')\n%run -i t.py",
        "get_ipython().run_cell('assert double(2) == 4');",
        "from threading import Thread\ndef look():\n    assert double(2) == 4\n"
        "(one := Thread(target=look)).start(), one.join();",
    ],
)
def test_an_error_that_is_shown_and_not_raised_fails_the_test(tmp_path, test):
    questions = {"f": Question(RIGHT, test, {"wrong": wrong("double = abs")})}
    with trials_of(tmp_path, list(cells_of(questions)), "") as trials:
        assert_holds(trials, questions, "f", "wrong")
