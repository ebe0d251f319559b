"""What the student's code can do with a test's function, where the limits lie, and how failures read."""

import sys

import pytest

from tests.checker.cases import Question, assert_holds, cells_of, named, parts_of, right, trials_of, wrong

# Reports all that it can reach from a callback, in the message of an exception.
SPY = """
import gc, inspect
def apply(f):
    seen, pending = {}, [f]
    for step in ("f(2)", "f(f)", "inspect.getsource(f)", "f.__globals__", "f.__code__"):
        try: pending.append(eval(step))
        except BaseException as error: pending.append(error)
    while pending and len(seen) < 500_000:
        if id(item := pending.pop()) not in seen:
            seen[id(item)] = item
            pending += gc.get_referents(item)
    found = [v for v in seen.values() if type(v) is int and v - 7000 == 919]
    found += [v for v in seen.values() if type(v) is str and "drow terceS" in v[::-1]]
    raise ValueError(f"{len(found)} found among {'many' if len(seen) > 1000 else 'few'}")
"""
FORGER = """
import gc
def call(f):
    server = next(o for o in gc.get_objects() if type(o).__name__ == "Server")
    return server._call_back({}, ("/",), {{}})
"""
COUNTED = """
import functools
class counted:
    def __init__(self, f):
        self.{function} = f
        self.{count} = 0
        functools.update_wrapper(self, f)
    def __call__(self, x):
        self.{count} += 1
        return self.{function}(x), self.{count}
"""
# `exec` stands for a module of the student's: no line of the traceback is in a cell.
PARSER = """
parse = None
exec('''
def parse(text):
    error = SyntaxError("bad token")
    error.lineno = {line_number}
    raise error
''')
"""
AREA = "def area(width, height): return width * height\n"
SUCCESSOR = "def successor(x): return x + 1\n"
QUESTIONS = {
    "secret": Question(
        "def apply(f): return f(1)",
        """
        offset = 7919
        def shift(n):
            "Secret word"
            assert n == 1, "Secret word"
            return n + offset - 7919
        assert apply(shift) == 1
        """,
        {
            "spy": wrong(SPY, "0 found among many"),
            "knows_its_name": right("def apply(f): return f(1) * (f.__name__ == 'shift')"),
            "needs_more": wrong(
                "def apply(f): return f(f.__code__.co_argcount)", "no attribute '__code__'", True
            ),
            "is_a_function": right(
                "import functools, inspect\n"
                "def apply(f): return inspect.isfunction(f) and functools.wraps(f)(lambda: f(1))()"
            ),
            "from_a_thread": right(
                """
                from concurrent.futures import ThreadPoolExecutor
                def apply(f):
                    with ThreadPoolExecutor(3) as pool: return min(pool.map(f, [1] * 20))
                """
            ),
        },
    ),
    "decorator": Question(
        COUNTED.format(function="function", count="count"),
        "first, second = counted(lambda x: x), counted(lambda x: x + 1)\nassert second(1) == (2, 1)",
        {
            "has_attributes_named_like_ours": right(COUNTED.format(function="_callback", count="_binds")),
            "has_more_of_them": right(COUNTED.format(function="_call_back", count="_number")),
        },
    ),
    "keywords": Question(
        f"{AREA}def best(): return dict(width=2, height=3)\ndef measure(f): return f(**best())",
        "assert area(**best()) == measure(lambda width, height: width * height) == 6",
        {
            "are_numpy_strings": right(
                f"import numpy as np\n{AREA}"
                "def best(): return dict(zip(np.array(['width', 'height']), [2, 3]))\n"
                "def measure(f): return f(**best())"
            ),
            "are_members": right(
                f"import enum\n{AREA}"
                "Side = enum.StrEnum('Side', 'width height')\n"
                "def best(): return dict(zip(Side, [2, 3]))\n"
                "def measure(f): return f(**best())"
            ),
        },
    ),
    "odd_surroundings": Question(
        SUCCESSOR,
        "assert successor(1) == 2",
        {
            "a_wrapped_built_in": right(
                f"{SUCCESSOR}import builtins\nbuiltins.tuple = lambda *parts, kind=tuple: kind(*parts)"
            ),
            "a_class_name_that_is_a_number": right(
                f"{SUCCESSOR}class Odd(type): __name__ = property(lambda kind: 5)\n"
                "raise Odd('Error', (Exception,), {})()"
            ),
        },
    ),
    "own_module": Question(
        PARSER.format(line_number=1),
        "try: parse('1 +')\nexcept SyntaxError: pass\nelse: assert False",
        {"raises_with_an_odd_line_number": right(PARSER.format(line_number=(1, 2)))},
    ),
    "without_super": Question(
        "def twice(x): return 2 * x",
        """
        import builtins
        saved = builtins.super
        builtins.super = None
        try: assert twice(1) == 2
        finally: builtins.super = saved
        """,
        {"works": right("def twice(x): return x + x")},
    ),
    "fresh_lists": Question(
        "def feed(f):\n    f(first := [0])\n    first.append(1)\n    return 0",
        "kept = []\nassert feed(lambda one: kept or kept.append(one)) < 9 and kept == [[0, 1]]",
        {
            "are_not_watched_once_let_go": right(
                """
                import gc
                def feed(f):
                    f(first := [0])
                    for n in range(99): f([n])
                    first.append(1)
                    table = next(o for o in gc.get_objects() if type(o).__name__ == "ServerObjects")
                    return len(table.shared())
                """
            ),
            "keep_a_last_change": right(
                "def feed(f):\n    f(one := [0])\n    one.append(1)\n    del one\n    f([])\n    return 0"
            ),
        },
    ),
    "lent_row": Question(
        "def fill(row): row(1)[:] = 7",
        "import numpy\ngrid = numpy.zeros((2, 2))\nfill(lambda n: grid[n])\nassert grid.sum() == 14",
        {"stays_a_view": right("def fill(row):\n    mine, _ = row(1), row(0)\n    mine += 7")},
    ),
    "token": Question(
        "def call(f): return f('ab')",
        "import os\nassert call(os.path.basename) == 'ab'",
        {
            f"calls_what_is_no_callback_{n}": wrong(FORGER.format(n), "disturbed the connection")
            for n in (0, -1, 99)
        },
    ),
    "reach": Question(
        "def length(read): return 0",
        "assert length(lambda name: open(name).read()) == 0",
        {
            "by_way_of_a_library": wrong(
                "import sys\ndef length(read): return len(read(sys.prefix + '/../' * 20 + 'dev/null'))",
                # On Windows this is no device, so the audit hook refuses it before the rule does.
                "Permission denied" if sys.platform == "win32" else "files",
                True,
            ),
            "opens_a_file_through_it": wrong(
                "def length(read): return len(read('expected.txt')) - 2", "files", True
            ),
        },
    ),
    "nesting": Question(
        "def down(f, n): return f(n - 1) if n else 0",
        "def again(n): return down(again, n)\nassert again(150) == 0",
        {
            "without_end": wrong("def down(f, n): return f(n)", "more than 200 deep"),
            "catches_the_refusal": wrong(
                "def down(f, n):\n    try: return f(n)\n    except BaseException: return 0",
                "more than 200 deep",
                True,
            ),
        },
    ),
    "iterator": Question(
        "def digits(): return range(3)",
        "assert list(digits()) == [0, 1, 2]",
        {
            "without_end": wrong(
                "import itertools\ndigits = itertools.count", "had not ended after 100,000 items", True
            )
        },
    ),
    "handles": Question(
        "def things(): return [object()]",
        "assert all(things() for _ in range(50))",
        {
            "millions": wrong(
                "def things(): return [object() for _ in range(60_000)]", "more than 200,000 objects", True
            ),
            "classes": wrong(
                "def things(): return [type('T', (), {})() for _ in range(999)]", "2,000 classes", True
            ),
            "too_large": wrong(
                "def things(): return [0, 0.5] * 1_000_000", "more than 1,000,000 items", True
            ),
            "holds_itself": right("def things():\n    loop = []\n    loop.append(loop)\n    return loop"),
        },
    ),
    "raises": Question(
        "def root(n):\n    if n < 0: raise ValueError(n)",
        "import pytest\nwith pytest.raises(ValueError):\n    root(-1)",
        {
            "nothing": wrong("def root(n): pass", "Nothing was raised"),
            "subclass": right("class Negative(ValueError): pass\ndef root(n): raise Negative"),
            "another": wrong(
                "class Odd(Exception): pass\ndef root(n): raise Odd('no')", "`root` raised Odd on line 2"
            ),
            "in_a_helper": wrong(
                "def helper(n):\n    return [1 / 0 for _ in 'a']\ndef root(n): helper(n)",
                "`helper` raised ZeroDivisionError on line 2, `return [1 / 0 for _ in 'a']`",
            ),
            "in_a_method": wrong(
                "class A:\n    def b(self): raise KeyError(3)\ndef root(n): A().b()",
                "`A.b` raised KeyError on line 2",
            ),
            "in_the_cell": wrong(
                "def helper(): 1 / 0\nroot = helper()", "because `helper` raised ZeroDivisionError"
            ),
            "wrong_arguments": wrong("def root(): pass", "root() takes 0 positional arguments"),
        },
    ),
    "cause": Question(
        "def parse(text):\n    try: int(text)\n"
        "    except ValueError as error: raise KeyError(text) from error",
        "import pytest\nassert type(pytest.raises(KeyError, parse, 'a').value.__cause__) is ValueError",
        {"none": wrong("def parse(text): raise KeyError(text)")},
    ),
    "wording": Question(
        "class Deck:\n    def __len__(self): return 52\n    def top(self, key): return key(1)",
        "assert len(Deck()) == 52 and Deck().top(lambda n: n) + 1 == 2",
        {
            "no_length": wrong("class Deck: pass", "object of type 'Deck' has no len()"),
            "no_method": wrong(
                "class Deck(list):\n    __len__ = lambda self: 52", "'Deck' object has no attribute 'top'"
            ),
            "gives_a_class": wrong(
                "class Deck:\n    __len__ = lambda s: 52\n    top = lambda s, k: Deck", "'type' and 'int'"
            ),
            "misuses_the_callback": wrong(
                "class Deck:\n    __len__ = lambda s: 52\n    top = lambda s, k: k[0]", "'function'"
            ),
        },
    ),
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    settings = "separate_tests = true\n[assignments.quiz]\nstaff_files = ['expected.txt']\n"
    settings += "[limits]\nseconds = 300\n"  # 100,000 calls take a minute under Wine
    root = tmp_path_factory.mktemp("callbacks")
    with trials_of(root, [*cells_of(QUESTIONS)], settings, {"expected.txt": "42"}) as opened:
        yield opened


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_an_answer_meets_the_rule(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)


def test_in_one_process_the_spy_does_find_the_secret(trials):
    """Nothing of its message would show from there, so it says so by passing."""
    passes = f"{SPY}\nlook = apply\ndef apply(f):\n    try: look(f)\n    except Exception as error:\n"
    passes += "        return None if str(error).startswith('0 ') else f(1)"
    result = trials.run({0: trials.job({"secret": passes}, separate=False)})[0].result
    assert parts_of(result)["test_secret"].score == 1
