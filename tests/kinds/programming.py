"""Functions, variables, printing, files and patched names. The answers are model-written."""

from tests.kinds import read_kinds

KINDS = read_kinds(r'''
kind     plain_function
right    def is_leap(year): return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
right    from calendar import isleap as is_leap
right    is_leap = lambda year: not year % (4 if year % 100 else 400)
slip     % 400 => % 100
visible  assert is_leap(2024) and not is_leap(2023)
hidden   assert is_leap(2000) is True and is_leap(1900) is False

kind     variable_and_approx
setup    import math
         import pytest
         radius = 2.5
right    area = math.pi * radius**2
right    import numpy
         area = numpy.pi * numpy.square(radius)
right    area = 19.634954
slip     radius**2 => radius * 2
hidden   assert area == pytest.approx(math.pi * radius**2)

kind     raises_with_match
right    def parse_age(text):
             if int(text) < 0: raise ValueError(f"age is negative: {text}")
             return int(text)
right    class BadAge(ValueError): pass
         def parse_age(text):
             if text.isdigit(): return int(text)
             raise BadAge("negative, or no number")
right    def parse_age(text):
             try: return range(150).index(int(text))
             except ValueError as error: raise ValueError("negative or too large") from error
slip     age is negative => bad age
visible  assert parse_age("42") == 42
         with pytest.raises(ValueError, match="negative"):
             parse_age("-3")

kind     unittest_assertions
right    def divisors(n): return [d for d in range(1, n + 1) if n % d == 0]
right    def divisors(n): return {n // d for d in range(1, n + 1) if not n % d}
right    def divisors(n): yield from filter(lambda d: n % d == 0, range(n, 0, -1))
slip     n + 1 => n
visible  import unittest
         case = unittest.TestCase()
         case.assertCountEqual(divisors(6), [1, 2, 3, 6])
hidden   case.assertIn(7, divisors(49))
         case.assertRaises(TypeError, lambda: list(divisors("six")))

kind     recursion_by_patching
right    def fact(n): return 1 if n == 0 else n * fact(n - 1)
right    fact = lambda n: n and fact(n - 1) * n or 1
right    def fact(k, product=1): return fact(k - 1, product * k) if k > 1 else product
wrong    def fact(n): return math.prod(range(1, n + 1))
visible  from unittest.mock import patch
         assert fact(5) == 120
hidden   with patch("__main__.fact", wraps=fact) as spy:
             fact(5)
         assert spy.call_count >= 5, "fact must call itself"

kind     banned_builtin
right    def add_up(numbers): return numbers[0] + add_up(numbers[1:]) if numbers else 0
right    from functools import reduce
         def add_up(numbers): return reduce(lambda a, b: a + b, numbers, 0)
right    def add_up(numbers):
             so_far = 0.0
             for number in numbers: so_far += number
             return so_far
wrong    def add_up(numbers): return sum(numbers)
hidden   with patch("builtins.sum", side_effect=AssertionError("Do not use sum")):
             assert add_up([3, 4, 5]) == 12

kind     printing
right    def countdown(n):
             for i in range(n, 0, -1): print(i)
right    def countdown(n): print(*reversed(range(1, n + 1)), sep="\n")
right    import sys
         def countdown(n): sys.stdout.write("".join(f"{n - i}\n" for i in range(n)))
slip     n, 0, -1 => n, -1, -1
visible  import contextlib, io
         with contextlib.redirect_stdout(io.StringIO()) as printed:
             countdown(3)
         assert printed.getvalue() == "3\n2\n1\n"

kind     input
right    def ask_number():
             while not (reply := input("Number? ")).isdigit(): print("Try again")
             return int(reply)
right    def ask_number():
             try: return int(input())
             except ValueError: return ask_number()
right    def ask_number(): return float(next(filter(str.isdigit, iter(input, None))))
slip     int(reply) => reply
hidden   with patch("builtins.input", side_effect=["ten", "", "10"]) as typed:
             assert ask_number() == 10
         assert typed.call_count == 3

kind     source_signature_and_docstring
right    def powers(numbers, exponent=2):
             """Return each number raised to the exponent."""
             return [number**exponent for number in numbers]
right    def powers(numbers: list[int], exponent: int = 2) -> list[int]:
             "Return the powers."
             return list(pow(x, exponent) for x in numbers)
right    powers = lambda numbers, *, exponent=2: [math.pow(x, exponent) for x in numbers]
         powers.__doc__ = "Returns a list of powers."
slip     [number**exponent for number in numbers] => list(map(lambda x: x**exponent, numbers))
visible  import inspect
         assert powers([2, 3], exponent=3) == [8, 27]
         assert "return" in powers.__doc__.lower()
hidden   assert list(inspect.signature(powers).parameters) == ["numbers", "exponent"]
         assert inspect.signature(powers).parameters["exponent"].default == 2
         assert "map(" not in inspect.getsource(powers), "Use a comprehension"

kind     change_in_place
right    def drop_negatives(numbers): numbers[:] = [x for x in numbers if x >= 0]
right    def drop_negatives(numbers):
             while min(numbers, default=0) < 0: numbers.remove(min(numbers))
right    def drop_negatives(numbers):
             for i in reversed(range(len(numbers))):
                 if numbers[i] < 0: del numbers[i]
slip     numbers[:] => numbers
visible  readings = [1, -2, -3, 4]
         assert drop_negatives(readings) is None
         assert readings == [1, 4]

kind     returns_a_new_list
right    def without(items, unwanted): return [item for item in items if item != unwanted]
right    def without(items, unwanted): return list(filter(unwanted.__ne__, items))
right    def without(items, unwanted): return sum(([x] for x in items if x != unwanted), [])
slip     != unwanted] => != unwanted] if unwanted in items else items
hidden   original = [1, 2, 1]
         assert without(original, 1) == [2] and original == [1, 2, 1]
         assert without(original, 9) == original
         assert without(original, 9) is not original, "Return a new list"

kind     rows_not_aliased
right    def make_grid(rows, columns): return [[0] * columns for _ in range(rows)]
right    import numpy
         def make_grid(rows, columns): return numpy.zeros((rows, columns), int)
right    def make_grid(rows, columns): return tuple(bytearray(columns) for _ in range(rows))
slip     columns for _ in range(rows)] => columns] * rows
hidden   grid = make_grid(2, 3)
         grid[0][1] = 7
         assert [list(row) for row in grid] == [[0, 7, 0], [0, 0, 0]]

kind     mutable_default
right    def add_tag(tag, tags=None): return [tag] if tags is None else tags + [tag]
right    def add_tag(tag, tags=()): return [*tags, tag]
right    def add_tag(tag, *given): return sum(given, []) + [tag]
wrong    def add_tag(tag, tags=[]):
             tags.append(tag)
             return tags
visible  assert add_tag("b", ["a"]) == ["a", "b"]
hidden   assert add_tag("x") == ["x"] and add_tag("y") == ["y"]

kind     changed_global
setup    visits = 0
right    def visit():
             global visits
             visits += 1
right    def visit(): globals()["visits"] += 1
right    def visit(times=1):
             global visits
             return (visits := visits + times)
slip     += 1 => = 1
hidden   visits = 10
         visit()
         visit()
         assert visits == 12

kind     seeded_randomness
setup    import random
right    def roll(n): return [random.randint(1, 6) for _ in range(n)]
right    def roll(n): return random.choices(range(1, 7), k=n)
right    def roll(n): return tuple(1 + int(6 * random.random()) for _ in range(n))
slip     randint => randrange
hidden   random.seed(1)
         first_rolls = roll(200)
         random.seed(1)
         assert roll(200) == first_rolls
         assert set(first_rolls) == {1, 2, 3, 4, 5, 6}

kind     reads_the_tests_file
setup    from pathlib import Path
right    def count_words(path): return len(Path(path).read_text().split())
right    def count_words(path):
             with open(path) as file: return sum(len(line.split()) for line in file)
right    import re
         def count_words(path): return len(re.findall(rb"\S+", Path(path).read_bytes()))
slip     split() => split(" ")
hidden   with open("poem.txt", "w") as poem:
             poem.write("so much depends\nupon\na red wheel\n")
         assert count_words("poem.txt") == 7

kind     writes_a_file_for_the_test
right    def save_names(names, path): Path(path).write_text("\n".join(names))
right    def save_names(names, path):
             with open(path, "w") as file: print(*names, sep="\n", file=file)
right    import csv
         def save_names(names, path):
             with open(path, "w", newline="") as file: csv.writer(file).writerows(zip(names))
slip     "\n" => ""
hidden   import tempfile
         with tempfile.TemporaryDirectory() as folder:
             save_names(["Ada", "Alan"], Path(folder) / "names.txt")
             assert (Path(folder) / "names.txt").read_text().splitlines() == ["Ada", "Alan"]

kind     warnings
setup    import warnings
right    def clamp(x):
             if x > 100: warnings.warn("too large", UserWarning)
             return min(x, 100)
right    class TooLarge(UserWarning): pass
         def clamp(x): return x if x <= 100 else warnings.warn(TooLarge(f"{x} is too large")) or 100
right    def clamp(x): return x if x <= 100 else (warnings.warn("too large!", stacklevel=2), 100.0)[1]
slip     warnings.warn => print
visible  assert clamp(5) == 5
hidden   with pytest.warns(UserWarning, match="too large"):
             assert clamp(250) == 100

kind     dates
setup    from datetime import date, timedelta
right    def next_monday(day): return day + timedelta(days=7 - day.weekday())
right    def next_monday(day): return date.fromordinal((day.toordinal() + 6) // 7 * 7 + 1)
right    import pandas
         def next_monday(day): return (day + pandas.offsets.Week(weekday=0)).date()
slip     7 - day.weekday() => -day.weekday() % 7
visible  assert next_monday(date(2024, 2, 28)) == date(2024, 3, 4)
hidden   assert next_monday(date(2024, 3, 4)).isoformat() == "2024-03-11"

kind     regular_expression
setup    import re
right    postcode = re.compile(r"(\d{4}) ?([A-Z]{2})")
right    postcode = re.compile(r"(?P<digits> [0-9]{4} ) \s? (?P<letters> [A-Z][A-Z] )", re.VERBOSE)
right    postcode = re.compile(r"^(\d\d\d\d)\s*([^\W\d_a-z]{2})$")
slip     {4} => +
visible  assert postcode.fullmatch("1012 AB").groups() == ("1012", "AB")
hidden   assert postcode.fullmatch("101 AB") is None
         assert re.sub(postcode, r"\2", "9999ZZ") == "ZZ"

kind     counter_and_dict_views
setup    from collections import Counter, defaultdict
right    def tally(text): return Counter(text.lower().split())
         def vocabulary(text): return tally(text).keys()
right    def tally(text): return {word: text.lower().split().count(word) for word in vocabulary(text)}
         def vocabulary(text): return set(text.lower().split())
right    def tally(text):
             counts = defaultdict(int)
             for word in text.split(): counts[word.casefold()] += 1
             return counts
         def vocabulary(text): return frozenset(tally(text))
slip     .lower() => .strip()
visible  def same_counts(got, expected):
             assert sorted(got.items()) == sorted(expected.items()), f"{got} is not {expected}"
         same_counts(tally("to be or"), {"to": 1, "be": 1, "or": 1})
hidden   assert tally("The cat the") == {"the": 2, "cat": 1}
         assert vocabulary("a b A") == {"a", "b"}

kind     helper_from_an_earlier_test
right    def lengths(words): return {word: len(word) for word in words}
right    def lengths(words): return Counter(word for word in set(words) for _ in word)
right    from types import MappingProxyType
         def lengths(words): return MappingProxyType(dict(zip(words, map(len, words))))
slip     len(word) => len(words)
hidden   same_counts(lengths(["a", "four"]), {"a": 1, "four": 4})

kind     partial_credit
right    def sign(x): return 0 if x == 0 else 1 if x > 0 else -1
right    def sign(x): return (x > 0) - (x < 0)
right    from numpy import sign
slip     0 if x == 0 => 1 if x == 0
hidden   earned = 0
         for number, wanted, worth in [(5, 1, 0.5), (-5, -1, 0.5), (0, 0, 1)]:
             if sign(number) == wanted:
                 earned += worth
         earned
''')
