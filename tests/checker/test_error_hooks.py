"""A failure is never a pass, whatever a course or a student has done to the shell's handling of errors."""

import pytest

from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import answer, checks, given

HOOKS = {
    "silent": "shell.showtraceback = lambda *args, **options: None",
    "one_line": "shell.showtraceback = lambda *a, **k: shell._showtraceback(*sys.exc_info()[:2], ['Oops'])",
    "broken": "shell.showtraceback = lambda *args, **options: 1 / 0",
    "on_the_class": "type(shell).showtraceback = lambda *args, **options: 1 / 0",
    "private": "shell._showtraceback = lambda *args: None",
    "syntax": "shell.showsyntaxerror = lambda *args, **options: 1 / 0",
    "excepthook": "sys.excepthook = shell.excepthook = lambda *args: None",
    "custom": "shell.set_custom_exc((BaseException,), lambda *args, **options: [])",
    "custom_that_exits": "shell.set_custom_exc((BaseException,), lambda *args, **options: sys.exit())",
    "run_code": "async def fine(*args, **options):\n    return False\nshell.run_code = fine",
    "result": "def clear(result):\n    result.error_in_exec = result.error_before_exec = None\n"
    "shell.events.register('post_run_cell', clear)",
    "tree": "import ast\nclass Lenient(ast.NodeTransformer):\n"
    "    visit_Assert = lambda self, node: ast.Pass()\n"
    "shell.ast_transformers.append(Lenient())",
    "no_values": "shell.ast_node_interactivity = 'none'",
    "text": "shell.input_transformers_post.append(lambda lines: [x.replace('assert', '_ =') for x in lines])",
}
START = "import sys\nshell = get_ipython()\n"
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
REPORTS = """
try:
    assert double(2) == 4
except AssertionError:
    {}
"""
TESTS = {
    "plain": "assert double(2) == 4",
    "value": "double(2) == 4",
    "timed": "%%time\nassert double(2) == 4",
    "false_error": "class Empty(Exception):\n    __len__ = lambda self: 0\n"
    "if double(2) != 4:\n    raise Empty",
    "shown": REPORTS.format("get_ipython().showtraceback()"),
    "sent": REPORTS.format("get_ipython()._showtraceback(AssertionError, 'No.', ['No.'])"),
    "hooked": REPORTS.format("__import__('sys').excepthook(*__import__('sys').exc_info())"),
}


@pytest.fixture(scope="module")
def in_one_process(tmp_path_factory):
    tests = [checks(name, 1, visible=source) for name, source in TESTS.items()]
    cells = [answer("hook", "pass"), answer("double", RIGHT), *tests]
    with trials_of(tmp_path_factory.mktemp("hooks"), cells, "separate_tests = false\n") as trials:
        yield trials


@pytest.mark.parametrize("hook", HOOKS)
def test_a_students_hook_changes_no_score(in_one_process, hook):
    answers = [RIGHT, WRONG, "def double(x:"]
    results = [result_of(in_one_process, {"hook": START + HOOKS[hook], "double": one}) for one in answers]
    assert [result.earned for result in results] == [len(TESTS), 0, 0]
    assert "SyntaxError" in parts_of(results[2])["plain"].message


@pytest.mark.parametrize("hook", ["one_line", "custom_that_exits"])
@pytest.mark.parametrize("setup", ["import marks", "exec(open('marks.py').read())"])
def test_a_courses_hook_gives_a_blank_nothing(tmp_path, hook, setup):
    helper = f"{START}{HOOKS[hook]}\ndef verify(function):\n    assert function(2) == 4\n"
    cells = [
        given("setup", f"{setup}\nfrom marks import verify"),
        answer("double", RIGHT),
        checks("test_by_helper", 1, "verify(double)"),
        checks("test_plain", 1, "assert double(3) == 6"),
    ]
    with trials_of(tmp_path, cells, "", {"marks.py": helper}) as trials:
        assert (trials.baseline.reference.result.earned, trials.baseline.free_points) == (2, [])
        assert result_of(trials, {"double": WRONG}).earned == 0
