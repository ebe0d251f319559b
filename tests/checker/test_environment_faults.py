"""A failure that came from where the code ran keeps its points, or a person is asked. A mistake does not."""

import pytest

from tests.checker.cases import Question, assert_holds, cells_of, named, right, trials_of, wrong

RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')"
QUESTIONS = {
    "double": Question(
        RIGHT,
        "assert double(2) == 4, 'Double it.'",
        {
            "own_folder": right(f"import os\nos.chdir('C:/Users/me')\nimport operator\n{RIGHT}"),
            "colab": right(f"{COLAB}\n{RIGHT}"),
            "unused_library": right(f"import not_here as nh\nnh.set_theme()\n{RIGHT}"),
            "unused_star": right(f"from not_here import *\nwarm_up()\n{RIGHT}"),
            "asks": right(f"number = int(input())\nprint(number)\n{RIGHT}"),
            "unknown_magic": right(f"%tensorflow_version 2.x\n{RIGHT}"),
            "own_variable": right(f"import os\nkey = os.environ['MY_KEY']\n{RIGHT}"),
            "own_key_error": wrong(f"key = {{}}['MY_KEY']\n{RIGHT}", "KeyError"),
            "breakpoint": right("def double(x):\n    breakpoint()\n    return 2 * x"),
            "unused_script": right(f"%run mine.py\nwarm_up()\n{RIGHT}"),
            "needs_script": wrong("%run mine.py\ndouble = lambda x: mul(2, x)", "mul", True),
            "script_needs_library": wrong(
                "open('s.py', 'w').write('import not_here')\n%run s.py\ndouble = lambda x: mul(2, x)",
                "mul",
                True,
            ),
            "script_with_own_error": wrong(
                "open('s.py', 'w').write('1 / 0')\n%run s.py\ndouble = lambda x: mul(2, x)", "mul"
            ),
            "captured": right(f"%%capture\n{COLAB}\n{RIGHT}"),
            "colab_and_wrong": wrong(f"{COLAB}\n{WRONG}", "Double it."),
            "own_folder_and_wrong": wrong(f"import os\nos.chdir('/home/me/hw')\n{WRONG}", "Double it."),
            "own_error_above": wrong(f"{COLAB}\nprint(nothing)\n{RIGHT}", "NameError on line 3"),
            "asks_inside": wrong("def double(x):\n    return 2 * int(input())", "Nobody can type"),
            "needs_library": wrong("from not_here import mul\ndouble = lambda x: mul(2, x)", "mul", True),
            "needs_star": wrong("from not_here import *\ndouble = lambda x: mul(2, x)", "mul", True),
            "imports_inside": wrong(
                "def double(x):\n    import not_here\n    return 2 * x", "not_here", True
            ),
            "refused": wrong(f"raise OSError(13, 'Permission denied')\n{RIGHT}", "PermissionError", True),
            "needs_a_loop": wrong(f"import asyncio\nasyncio.current_task()\n{RIGHT}", "RuntimeError", True),
            "claims_a_full_disk": wrong(f"raise OSError(28, 'No space')\n{RIGHT}", "No space", True),
            "timed_hang": right(f"%%time\n{RIGHT}\nwhile True: pass"),
            "profiled_crash": right(f"%%prun\n{RIGHT}\nimport os\nos._exit(1)"),
            "captured_timed_crash": right(f"%%capture\n%%time\n{RIGHT}\nimport os\nos._exit(1)"),
            "timed_error": wrong(f"%%time\n1 / 0\n{RIGHT}", "ZeroDivisionError on line 2"),
        },
    ),
    "lines": Question(
        "lines = len(open('hands.txt').readlines())",
        "assert lines == 2, 'Count again.'",
        {
            "own_copy": wrong("rows = open('p054.txt').readlines()\nlines = len(rows)", "p054.txt", True),
            "falls_back_to_none": wrong(
                "f = None\nf = open('/content/hands.txt')\nf.seek(0)\nlines = 2", "", True
            ),
            "catches": wrong(
                """
                PATH, lines = r'C:\\Users\\me\\hands.txt', 0
                try:
                    lines = len(open(PATH).readlines())
                except OSError:
                    print('No file')""",
                "Count again.",
                True,
            ),
            "miscounts": wrong("lines = len(open('hands.txt').read())", "Count again."),
        },
    ),
    "load": Question(
        "import os\ndef load(name):\n    return open(name).read() if os.path.exists(name) else ''",
        """
        try:
            texts = load('absent.txt'), load('hands.txt')
        except OSError:
            raise AssertionError('It crashed.') from None
        assert texts == ('', 'a\\nb\\n')""",
        {
            "does_not_look_first": wrong("def load(name):\n    return open(name).read()", "It crashed."),
            "own_folder": wrong("def load(name):\n    return open('Downloads/' + name).read()", "", True),
        },
    ),
}


@pytest.fixture(scope="module", params=["true", "false"])
def trials(request, tmp_path_factory):
    settings = f"separate_tests = {request.param}\n[limits]\nseconds = 1\n"
    cells = list(cells_of(QUESTIONS))
    with trials_of(tmp_path_factory.mktemp("faults"), cells, settings, {"hands.txt": "a\nb\n"}) as trials:
        yield trials


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_answer(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_the_student_sees_what_was_passed_over(trials):
    outputs = trials.run({0: trials.job({"double": f"{COLAB}\nprint('on')\n{RIGHT}"})})[0].outputs["quiz"][0]
    assert [output.get("ename") for output in outputs] == [None, "ModuleNotFoundError", "NameError"]
    assert "went on with the rest" in outputs[1]["traceback"][0]
