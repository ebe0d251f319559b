"""Classes, exceptions, iterators, and functions as values. The answers are model-written."""

from tests.kinds import read_kinds

KINDS = read_kinds(r"""
kind     class_and_own_exception
setup    import functools, itertools
         from collections import namedtuple
         from dataclasses import dataclass
         import pytest
right    class Overdrawn(Exception):
             def __init__(self, missing): self.missing = missing
         class Account:
             def __init__(self, balance=0): self.balance = balance
             def withdraw(self, amount):
                 if amount > self.balance: raise Overdrawn(amount - self.balance)
                 self.balance -= amount
right    @dataclass
         class Overdrawn(ValueError): missing: int
         @dataclass(slots=True)
         class Account:
             balance: int = 0
             def withdraw(self, amount):
                 if (left := self.balance - amount) < 0: raise Overdrawn(missing=-left)
                 self.balance = left
                 return self
right    class Overdrawn(ArithmeticError): missing = property(lambda self: self.args[1])
         class Account:
             def __init__(self, opening=0): self._entries = [opening]
             balance = property(lambda self: sum(self._entries))
             def withdraw(self, amount):
                 if amount > self.balance: raise Overdrawn("Not enough", amount - self.balance)
                 self._entries.append(-amount)
slip     amount - self.balance => self.balance - amount
visible  account = Account(50)
         account.withdraw(20)
         assert isinstance(account, Account) and account.balance == 30 and Account().balance == 0
hidden   assert issubclass(Overdrawn, Exception)
         with pytest.raises(Overdrawn) as caught:
             account.withdraw(45)
         assert caught.value.missing == 15 and account.balance == 30

kind     inherits_from_a_setup_class
setup    class Shape:
             def describe(self): return f"{type(self).__name__} of area {self.area():g}"
right    class Square(Shape):
             def __init__(self, side): self.side = side
             def area(self): return self.side**2
right    @dataclass(frozen=True)
         class Square(Shape):
             side: float
             def area(self): return float(self.side * self.side)
right    class Rectangle(Shape):
             def __init__(self, width, height): self.area = lambda: width * height
         class Square(Rectangle):
             def __init__(self, side): super().__init__(side, side)
slip     Square(Shape) => Square
visible  assert Square(3).area() == 9
hidden   assert issubclass(Square, Shape) and isinstance(Square(1), Shape)
         assert Square(2).describe() == "Square of area 4"

kind     properties
right    class Thermometer:
             def __init__(self, celsius): self.celsius = celsius
             @property
             def kelvin(self): return self.celsius + 273.15
right    @dataclass
         class Thermometer:
             celsius: float
             kelvin = property(lambda self: 273.15 + self.celsius)
right    class Thermometer:
             def __init__(self, celsius): self.celsius = celsius
             def _set(self, celsius): self._kelvin = celsius + 273.15
             celsius = property(lambda self: self._kelvin - 273.15, _set)
             kelvin = property(lambda self: self._kelvin)
wrong    class Thermometer:
             def __init__(self, celsius): self.celsius, self.kelvin = celsius, celsius + 273.15
visible  thermometer = Thermometer(0)
         assert thermometer.kelvin == pytest.approx(273.15)
hidden   thermometer.celsius = 100
         assert thermometer.kelvin == pytest.approx(373.15)
         assert isinstance(Thermometer.kelvin, property)
         with pytest.raises(AttributeError):
             thermometer.kelvin = 0

kind     operators
right    class Vector:
             def __init__(self, x, y): self.x, self.y = x, y
             def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
             def __rmul__(self, k): return Vector(k * self.x, k * self.y)
             def __eq__(self, other): return (self.x, self.y) == (other.x, other.y)
             def __repr__(self): return f"Vector(x={self.x}, y={self.y})"
right    @dataclass
         class Vector:
             x: int
             y: int
             def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
             def __rmul__(self, k): return Vector(k * self.x, k * self.y)
right    class Vector(namedtuple("Vector", "x y")):
             def __add__(self, other): return Vector(*map(sum, zip(self, other)))
             def __rmul__(self, k): return Vector(*(k * part for part in self))
slip     k * self.y => self.y
visible  assert Vector(1, 2) + Vector(3, 4) == Vector(4, 6)
         assert repr(Vector(1, 2)) == "Vector(x=1, y=2)"
hidden   assert 3 * Vector(1, 2) == Vector(3, 6) and Vector(1, 2) != Vector(2, 1)

kind     ordering
right    @functools.total_ordering
         class Version:
             def __init__(self, text): self.text, self.key = text, [int(n) for n in text.split(".")]
             def __eq__(self, other): return self.key == other.key
             def __lt__(self, other): return self.key < other.key
right    @dataclass(order=True)
         class Version:
             key: tuple
             def __init__(self, text): self.text, self.key = text, tuple(map(int, text.split(".")))
right    class Version(tuple):
             def __new__(cls, text): return super().__new__(cls, map(int, text.split(".")))
             text = property(lambda self: ".".join(map(str, self)))
slip     int(n) => n
visible  assert Version("1.2") < Version("1.3") and Version("2.0") >= Version("2.0")
hidden   assert [v.text for v in sorted(map(Version, ["1.10", "0.9", "1.9"]))] == ["0.9", "1.9", "1.10"]

kind     context_manager
right    class pushed:
             def __init__(self, stack, item): self.stack, self.item = stack, item
             def __enter__(self): return self.stack.append(self.item) or len(self.stack)
             def __exit__(self, *error): del self.stack[-1]
right    import contextlib
         @contextlib.contextmanager
         def pushed(stack, item):
             stack.append(item)
             try: yield len(stack)
             finally: stack.pop()
right    import contextlib
         class pushed(contextlib.ExitStack):
             def __init__(self, stack, item):
                 super().__init__()
                 stack.append(item)
                 self.depth, _ = len(stack), self.callback(stack.pop)
             def __enter__(self): return self.depth
slip     del self.stack[-1] => return self.stack.pop()
visible  trail = ["home"]
         with pushed(trail, "docs") as depth:
             assert depth == 2 and trail == ["home", "docs"]
         assert trail == ["home"]
hidden   with pytest.raises(KeyError), pushed(trail, "oops"):
             raise KeyError("lost")
         assert trail == ["home"]

kind     iterator
right    class Evens:
             def __init__(self, stop): self.last, self.stop = -2, stop
             def __iter__(self): return self
             def __next__(self):
                 self.last += 2
                 if self.last >= self.stop: raise StopIteration
                 return self.last
right    def Evens(stop): yield from range(0, stop, 2)
right    def Evens(stop): return iter(range(stop)[::2])
slip     >= => >
visible  assert list(Evens(5)) == [0, 2, 4]
hidden   evens = Evens(4)
         assert iter(evens) is evens and next(evens) == 0 and next(evens) == 2
         with pytest.raises(StopIteration):
             next(evens)

kind     endless_generator
right    def triangles():
             for n in itertools.count(1): yield n * (n + 1) // 2
right    def triangles(): return itertools.accumulate(itertools.count(1))
right    class triangles:
             n = 0
             def __iter__(self): return self
             def __next__(self):
                 self.n += 1
                 return sum(range(self.n + 1))
slip     itertools.count(1) => range(1, 100)
visible  assert list(itertools.islice(triangles(), 4)) == [1, 3, 6, 10]
hidden   assert next(t for t in triangles() if t > 10_000) == 10_011

kind     memoising_decorator
right    def memoise(function):
             seen = {}
             @functools.wraps(function)
             def wrapper(*args):
                 if args not in seen: seen[args] = function(*args)
                 return seen[args]
             return wrapper
right    memoise = functools.lru_cache(maxsize=None)
right    class memoise:
             def __init__(self, function): functools.update_wrapper(self, function).seen = {}
             def __call__(self, n):
                 return self.seen[n] if n in self.seen else self.seen.setdefault(n, self.__wrapped__(n))
slip     @functools.wraps(function) => functools.wraps(function)
visible  computed = []
         @memoise
         def fib(n):
             "Fibonacci numbers."
             computed.append(n)
             return n if n < 2 else fib(n - 1) + fib(n - 2)
         assert fib(10) == 55 and sorted(computed) == list(range(11))
hidden   assert fib.__name__ == "fib" and fib.__doc__ == "Fibonacci numbers."

kind     closure
right    def make_counter():
             count = 0
             def step():
                 nonlocal count
                 return (count := count + 1)
             return step
right    def make_counter(): return itertools.count(1).__next__
right    def make_counter(): return functools.partial(next, iter(range(1, 10**9)))
wrong    ticks = itertools.count(1)
         def make_counter(): return lambda: next(ticks)
hidden   one, other = make_counter(), make_counter()
         assert callable(one) and [one(), one(), other(), one()] == [1, 2, 1, 3]

kind     higher_order_function
right    def compose(f, g): return lambda x: f(g(x))
right    def compose(*steps): return functools.partial(functools.reduce, lambda x, f: f(x), steps[::-1])
right    class compose(namedtuple("Pair", "outer inner")):
             def __call__(self, x): return self.outer(self.inner(x))
slip     f(g(x)) => g(f(x))
visible  assert compose(lambda x: x + 1, lambda x: x * 2)(5) == 11
hidden   assert compose(len, compose(str, abs))(-120) == 3 and compose(str.upper, str.strip)(" a ") == "A"

kind     enum_and_record
setup    import enum
right    class Suit(enum.Enum): CLUBS, HEARTS = 1, 2
         Card = namedtuple("Card", "rank suit")
right    Suit = enum.IntEnum("Suit", "CLUBS HEARTS")
         @dataclass(frozen=True)
         class Card: rank: int; suit: Suit
right    import typing
         class Suit(enum.Flag): CLUBS, HEARTS = enum.auto(), enum.auto()
         class Card(typing.NamedTuple): rank: int; suit: Suit = Suit.CLUBS
slip     1, 2 => 0, 1
visible  card = Card(rank=7, suit=Suit.HEARTS)
         assert card.rank == 7 and card.suit is Suit.HEARTS
hidden   assert [suit.name for suit in Suit] == ["CLUBS", "HEARTS"] and Suit(1) is Suit["CLUBS"]
         assert len({card, Card(7, Suit.HEARTS), Card(7, Suit.CLUBS)}) == 2

kind     setup_instances_passed_in
setup    class Node:
             def __init__(self, value, rest=None): self.value, self.rest = value, rest
right    def reverse(node):
             done = None
             while node: done, node = Node(node.value, done), node.rest
             return done
right    def reverse(node, done=None): return reverse(node.rest, Node(node.value, done)) if node else done
right    def reverse(node):
             previous = None
             while node is not None: node.rest, previous, node = previous, node, node.rest
             return previous
slip     while node: => while node and node.rest:
visible  assert reverse(None) is None
hidden   head = reverse(Node(1, Node(2, Node(3))))
         assert isinstance(head, Node) and head.rest.rest.rest is None
         assert (head.value, head.rest.value, head.rest.rest.value) == (3, 2, 1)
""")
