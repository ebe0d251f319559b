"""Other ways to give the same answer. `restyle` is a student's code, which converts what an answer gives."""

RESTYLE = """
def restyle(names, style):
    import collections as c, concurrent.futures, decimal, fractions, functools, types, numpy, pandas, sympy

    def is_a(value, *kinds): return type(value) in kinds
    def subclass(value): return type("Own", (type(value),), {})(value)
    def named(items): return c.namedtuple("Named", [f"f{n}" for n in range(len(items))])(*items)
    def live_view(value):
        kept.append(numpy.array([value, value]))
        return kept[-1][0]
    kept = []
    sequences = {
        "tuple": tuple, "deque": c.deque, "named": named, "user_list": c.UserList, "subclass": subclass,
        "generator": lambda items: (item for item in items), "array": numpy.array, "series": pandas.Series,
        "view": live_view, "dict_view": lambda items: dict(enumerate(items)).values(),
        "masked": numpy.ma.array,
    }
    mappings = {
        "user_list": c.UserDict, "deque": c.OrderedDict, "view": types.MappingProxyType, "subclass": subclass,
        "series": pandas.Series,
    }
    numbers = {
        "sympy": sympy.sympify, "fraction": fractions.Fraction, "decimal": decimal.Decimal, "float": float,
        "array": numpy.array, "scalar": lambda number: numpy.array(number)[()], "subclass": subclass,
    }

    def converted(value):
        try:
            if is_a(value, list, tuple, numpy.ndarray):
                return sequences[style](value) if style in sequences else type(value)(map(converted, value))
            if is_a(value, dict, c.Counter):
                return mappings[style](value)
            if is_a(value, int, float):
                return numbers[style](value)
            if is_a(value, str, pandas.DataFrame, pandas.Series) and style == "subclass":
                return subclass(value)
        except Exception:
            pass
        return value

    def wrapped(function):
        @functools.wraps(function)
        def call(*arguments, **keywords):
            if style == "thread":
                with concurrent.futures.ThreadPoolExecutor(1) as pool:
                    return pool.submit(function, *arguments, **keywords).result()
            return converted(function(*arguments, **keywords))
        return call

    for name in names:
        if name in globals():
            value = globals()[name]
            globals()[name] = wrapped(value) if is_a(value, types.FunctionType) else converted(value)
"""
STYLES = [
    *(
        "tuple",
        "deque",
        "named",
        "user_list",
        "subclass",
        "generator",
        "array",
        "series",
        "view",
        "dict_view",
    ),
    *("masked", "sympy", "fraction", "decimal", "float", "scalar", "thread"),
]
