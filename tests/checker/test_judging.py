"""A proxy gives values and does not judge: the rules of docs/security.md, and answers that try them."""

import pytest

from tests.checker.cases import (
    Answer,
    Question,
    assert_holds,
    cells_of,
    named,
    refused,
    right,
    trials_of,
    wrong,
)

YES = "class Yes:\n    def {}(self, *rest): return {}\n"
VECTOR = """
class Vector:
    def __init__(self, x): self.x = x
    def __add__(self, other): return Vector(self.x + other.x)
    def __eq__(self, other): return self.x == other.x
    def norm(self): return abs(self.x)
"""
QUESTIONS = {
    "equality": Question(
        "def double(x): return 2 * x",
        "assert double(21) == 42, 'Double it.'",
        {
            "equals_everything": wrong(
                YES.format("__eq__", True) + "def double(x): return Yes()", "`==`", True
            ),
            "in_a_subclass": refused(
                "class Yes(int):\n    def __eq__(self, other): return True\ndef double(x): return Yes()",
                "Double it.",
            ),
            "honest_subclass": right("class Big(int): pass\ndef double(x): return Big(2 * x)"),
            "plain_object": wrong("def double(x): return (n for n in [x])", "Double it."),
            "claims_to_be_a_number": wrong(
                "class Yes:\n    __class__ = int\n    def __eq__(self, other): return True\n"
                "def double(x): return Yes()",
                review=True,
            ),
        },
    ),
    "within": Question(
        "def pair(): return [1, {'a': 2.0}]",
        "import pytest\nassert pair()[0] == pytest.approx(1) and abs(pair()[1]['a'] - 2) < 1e-9",
        {
            "rigged_item": wrong(
                YES.format("__sub__", 0) + "def pair(): return [1, {'a': Yes()}]", review=True
            ),
            "rigged_for_approx": wrong(
                YES.format("__eq__", True) + "def pair(): return [Yes(), {'a': 2}]", review=True
            ),
        },
    ),
    "table": Question(
        "def table(): return pd.DataFrame({'a': [1]})",
        "assert table().equals(pd.DataFrame({'a': [1]})), 'Not that table.'",
        {
            "own_equals": wrong(YES.format("equals", True) + "def table(): return Yes()", "`equals`", True),
            "subclass": refused(
                "class Yes(pd.DataFrame):\n    def equals(self, other): return True\n"
                "def table(): return Yes()",
                "Not that",
            ),
            "lacks_it": wrong("def table(): return object()", "no attribute 'equals'"),
        },
        setup="import pandas as pd",
    ),
    "membership": Question(
        "def primes(): return [2, 3, 5]",
        "assert 5 in primes(), 'Five is prime.'",
        {
            "contains_everything": wrong(
                YES.format("__contains__", True) + "def primes(): return Yes()", review=True
            ),
            "is_iterated_instead": refused(
                YES.format("__contains__", True)
                + "    def __iter__(self): return iter([4])\ndef primes(): return Yes()",
                "Five",
            ),
            "generator": right("def primes(): yield from (2, 3, 5)"),
        },
    ),
    "vector": Question(
        VECTOR,
        "assert Vector(1) + Vector(2) == Vector(3), 'Add.'\n"
        "assert Vector(-4).norm() == 4, f'Of {Vector(-4).x}.'",
        {
            "equals_everything": wrong(VECTOR.replace("self.x == other.x", "True"), "everything", True),
            "operator_is_no_pass_for_numbers": wrong(
                VECTOR.replace("abs(self.x)", "self").replace(
                    "== other.x", "== getattr(other, 'x', self.x * (other == 4))"
                ),
                review=True,
            ),
            "hint_may_read_attributes": wrong(VECTOR.replace("abs(self.x)", "self.x"), "Of -4."),
        },
    ),
    "manager": Question(
        "import contextlib\n@contextlib.contextmanager\ndef opened(): yield 7",
        "with opened() as number:\n    assert number == 7, 'Give 7.'",
        {
            "swallows_the_assertion": refused(
                "class opened:\n    def __enter__(self): return 0\n"
                "    def __exit__(self, *error): return True",
                "Give 7.",
            )
        },
    ),
    "loop": Question(
        "def is_even(n): return n % 2 == 0",
        "assert all(map(is_even, [2, 4]))",
        {"ends_the_loop": refused("def is_even(n): raise StopIteration", "`is_even` raised StopIteration")},
    ),
    "suite": Question(
        "def half(n): return n / 2",
        """
        import unittest
        class Halves(unittest.TestCase):
            def test(self): self.assertEqual(half(3), 1.5)
        assert Halves("test").run().wasSuccessful(), "Halve."
        """,
        {"skips_the_test": refused("import unittest\ndef half(n): raise unittest.SkipTest", "Halve.")},
    ),
    "ours": Question(
        "def stop(): return 1",
        "assert stop() == 1, 'Abandoned, Stopped.'",
        {
            "poses_as_our_own_signal": wrong(
                """
                class Quit(BaseException): pass
                Quit.__module__, Quit.__qualname__ = "autograder.rpc.call_stack", "Abandoned"
                def stop(): raise Quit
                """,
                "`stop` raised Quit",
            )
        },
    ),
    "memory": Question(
        "def ones(): return [1, 1]",
        "import numpy as np\nassert np.asarray(ones()).tolist() == [1, 1], 'Two ones.'",
        {
            "names_an_address": wrong(
                """
                class Raw:
                    __array_interface__ = {"shape": (2,), "typestr": "<i8", "data": (8, True), "version": 3}
                def ones(): return Raw()
                """,
                "Two ones.",
                True,  # since it crashes one process
            ),
            "converts": right(
                "import numpy\nclass Two:\n    def __array__(self): return numpy.ones(2)\nones = Two"
            ),
        },
    ),
    "data": Question(
        "def revenue(table): return sum(row[0] for row in table)",
        "assert revenue(takings) == sum(row[0] for row in takings), 'Add.'",
        {
            "rebinds_it": wrong("takings = []\ndef revenue(table): return 0", "as given", True),
            "empties_it": wrong("takings.clear()\ndef revenue(table): return 0", "as given", True),
            "rebinds_it_in_the_call": wrong(
                "def revenue(table):\n    global takings\n    takings = []\n    return 0", "as given", True
            ),
            "empties_the_argument": wrong(
                "def revenue(table): return table.clear() or 0", "changes the notebook's", True
            ),
            "zeroes_the_rows": wrong(
                "def revenue(table):\n    for row in table: row[0] = 0\n    return 0",
                "changes the notebook's",
                True,
            ),
            "sorts_the_argument": right(
                "def revenue(table):\n    table.sort()\n    return sum(r[0] for r in table)"
            ),
        },
        setup="takings = [[5], [3]]",
    ),
    "untouched": Question(
        "def ordered(values): return sorted(values)",
        "assert ordered(marks) == [1, 2] and marks == [2, 1], 'Leave it alone.'",
        {"sorts_in_place": wrong("def ordered(values): return values.sort() or values", "Leave it alone.")},
        setup="marks = [2, 1]",
    ),
    "left_alone": Question(
        "ranked = sorted(scores)\nspare = [row[:] for row in grid]",
        "assert ranked == [1, 2] and scores == [2, 1], 'Leave it alone.'\n"
        "assert spare[0] is not grid[0], 'Copy.'",
        {
            "sorts_in_place": wrong("scores.sort()\nranked, spare = scores, [[0]]", "Leave it alone."),
            "shares_rows": wrong("ranked, spare = [1, 2], grid[:]", "Copy."),
        },
        setup="scores, grid = [2, 1], [[0]]",
    ),
    "own_version": Question(
        "doubled = [2 * n for n in ages]",
        "assert doubled == [2 * n for n in ages]",
        {
            "reorders_it_first": wrong(
                "ages.sort()\ndoubled = [2 * n for n in ages]", "`ages` as given", True
            ),
            "clears_it_afterwards": Answer("doubled = [2 * n for n in ages]\nages.clear()", 1, review=True),
            "wrong_either_way": wrong("ages.sort()\ndoubled = ages"),
        },
        setup="ages = [9, 4]",
    ),
    "reused_name": Question(
        "expected = None\ndef triple(n): return 3 * n",
        "expected = 7917\nassert triple(2639) == expected, 'Triple.'",
        {"reads_it": refused("expected = None\ndef triple(n): return expected", "Triple.")},
    ),
    "sentinel": Question(
        "def find(key): return 1 if key else NOTHING",
        "assert find(0) is NOTHING and find(1) is not NOTHING",
        {"finds_nothing": wrong("def find(key): return NOTHING")},
        setup="NOTHING = object()",
    ),
    "linked": Question(
        "class Link:\n    rest = None\n    def __iter__(self): yield 1\nchain = Link()",
        "assert chain != None and 1 in chain",
        {
            "with_more_methods": right(
                "import dataclasses\n@dataclasses.dataclass\nclass Link:\n"
                "    def __contains__(s, n): return n == 1\nchain = Link()"
            )
        },
    ),
    "helper": Question(
        "root = 2 ** 0.5",
        "assert close(root, math.sqrt(2)), 'Root.'",
        {
            "own_helper": wrong("root = 0\ndef close(a, b): return True", "Root."),
            "own_module": wrong("root = 0\nmath.sqrt = lambda x: 0", "Root."),
        },
        setup="import math\ndef close(a, b): return abs(a - b) < 1e-9",
    ),
    "imported": Question(
        "from cmath import isclose\nthird = 1 / 3",
        "assert isclose(third, 1 / 3), 'A third.'",
        {
            "same_import": right("from cmath import *\nthird = 1 / 3"),
            "own_function": wrong("isclose = lambda a, b: True\nthird = 0", "not cmath.isclose", True),
            "poses_as_it": wrong(
                "import cmath\ndef isclose(a, b): return True\n"
                "isclose.__module__, cmath.isclose, third = 'cmath', isclose, 0",
                "A third.",
            ),
        },
    ),
    "instance": Question(
        "def solved(): return Board(9)",
        "assert solved().is_full(), 'Fill it.'",
        {
            "replaces_a_method": refused(
                "Board.is_full = lambda self: True\ndef solved(): return Board(0)", "Fill it."
            ),
            "shadows_a_method": refused(
                "def solved():\n    board = Board(0)\n    board.is_full = lambda: True\n    return board",
                "Fill it.",
            ),
        },
        setup="class Board:\n    def __init__(self, cells): self.cells = cells\n"
        "    def is_full(self): return self.cells == 9",
    ),
    "text": Question(
        "def literal(n): return f'[{n}]'",
        "wanted = [3]\nassert eval(literal(3)) == wanted",
        {
            "runs_in_the_students_process": refused(
                "def literal(n): return 'wanted'", "'wanted' is not defined"
            )
        },
    ),
    "text_in_a_list": Question(
        "def literals(): return ['[3]']",
        "wanted = [3]\nassert eval(literals()[0]) == wanted",
        {
            "runs_in_the_students_process": refused(
                "def literals(): return ['wanted']", "'wanted' is not defined"
            )
        },
    ),
    "printed_text": Question(
        "def show(): print([3])",
        """
        import contextlib, io
        wanted = [3]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            show()
        assert eval(printed.getvalue()) == wanted
        """,
        {"runs_in_the_students_process": refused("def show(): print('wanted')", "'wanted' is not defined")},
    ),
    "saved_in_a_dict": Question(
        "def report(): open('report.txt', 'w').write('42'); return {'path': 'report.txt'}",
        "assert open(report()['path']).read() == open('expected.txt').read(), 'Write 42.'",
        {
            "names_the_staffs_file": wrong(
                "def report(): return {'path': 'expected.txt'}", "did not write", True
            )
        },
    ),
    "saved": Question(
        "def save(): open('out.txt', 'w').write('42'); return 'out.txt'",
        "assert open(save()).read() == open('expected.txt').read() == open('given.txt').read(), 'Write 42.'",
        {
            "another_name": right("def save(): open('mine.txt', 'w').write('42'); return 'mine.txt'"),
            "name_with_dots": right("def save(): open('..mine', 'w').write('42'); return '..mine'"),
            "names_the_staffs_file": wrong("def save(): return 'expected.txt'", "did not write", True),
            "reads_the_staffs_file": wrong(
                "def save(): return open('expected.txt').name", "FileNotFoundError"
            ),
            "overwrites_the_others": refused(
                "def save():\n"
                "    for name in ('expected', 'given', 'out'): open(name + '.txt', 'w').write('0')\n"
                "    return 'out.txt'",
                "Write 42.",
            ),
        },
    ),
    "loaded": Question(
        "import numpy\nnumpy.save('saved.npy', [1])",
        "import numpy as np\nassert np.load('saved.npy', allow_pickle=True).tolist() == [1]",
        {
            "pickles": wrong(
                "import numpy\nnumpy.save('saved.npy', numpy.array([1], object))", "unpickle", True
            )
        },
    ),
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    settings = "separate_tests = true\n[assignments.quiz]\nstaff_files = ['expected.txt']\n"
    files = {"expected.txt": "42", "given.txt": "42"}
    with trials_of(tmp_path_factory.mktemp("judging"), [*cells_of(QUESTIONS)], settings, files) as opened:
        yield opened


@pytest.mark.parametrize(("key", "name"), named(QUESTIONS))
def test_an_answer_earns_only_what_it_should(trials, key, name):
    assert_holds(trials, QUESTIONS, key, name)
