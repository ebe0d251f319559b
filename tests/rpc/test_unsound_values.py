"""A tree that is damaged or forged gives a clean refusal or a usable value."""

import contextlib
import copy
import json
import random
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from autograder.rpc.codec import Decoder, NotSerializable, decode, encode
from autograder.rpc.messages import Result
from autograder.rpc.values import registry
from autograder.rpc.values.attachments import attachments_in
from autograder.rpc.values.errors import OutOfRoom
from autograder.sandbox.channel import Attachment, BadMessage, Channel
from tests.rpc.samples import LONG, SAMPLES, End, Loopback, through_json


def places(tree):
    for at, part in enumerate(tree):
        yield tree, at
        if type(part) is list:
            yield from places(part)


TREES = [*map(through_json, SAMPLES), ["None"], ["bool", True], ["float", 1.5], ["str", "a"]]


@pytest.mark.parametrize("tag", ["list", "view"])
def test_a_tag_that_is_taken_is_refused(tag):
    builder = registry.builder_for(tag)
    with pytest.raises(ValueError, match=f"'{tag}' is taken"):
        registry.register_type(type("New", (), {}), tag, reducer=lambda value: (), builder=tuple)
    assert registry.builder_for(tag) is builder


def test_the_samples_cover_every_tag():
    tags = {node[0] for tree in TREES for node, _ in places(tree)}
    assert set(registry.BUILDERS) - tags <= {"pandas.ArrowDtype", "pandas.ArrowExtensionArray"}


@pytest.mark.parametrize(
    "tree",
    [
        ["numpy.dtype", "named", "<M8[0s]"],
        ["numpy.array", "|V0", ["bytes", ""], 1000],
        ["numpy.array", ["numpy.dtype", "structure", 10**6, False, False], ["tuple", ["bytes", ""]], 9],
        ["ZoneInfo", "../zoneinfo/UTC"],
        ["StringIO", "", "", 2**40],
        ["pandas.offset", "CustomBusinessDay", 1, False],
        ["pandas.Period", 2**62, encode(pd.offsets.Day())],
        ["pandas.Categorical", encode(np.array([2])), encode(pd.CategoricalDtype(["a"]))],
        ["pandas.CategoricalDtype", False, encode(pd.RangeIndex(10**6)), ["bytes", ""]],
        ["pandas.MultiIndex", None, encode((None, np.array([-2]), pd.Index([1]), b""))],
        [*encode(np.random.MT19937(1))[:-1], 625],
    ],
    ids=lambda tree: tree[0],
)
def test_unsound_values_are_bad_messages(tree):
    with pytest.raises(BadMessage):
        decode(tree)


OBJECTS = encode(np.dtype(object))
STRINGS = encode(pd.StringDtype("python"))


def run(kind, payload, markers=b"", codes=b""):
    return Attachment(kind, payload, markers, codes)


UNSOUND_ATTACHMENTS = {
    "an unknown kind": ["list", run("pickle", b"")],
    "a section too few": ["list", Attachment("floats", bytes(8))],
    "half a number": ["list", run("floats", bytes(12))],
    "half a scalar": ["list", run("numpy.int64", bytes(12))],
    "no date": ["list", run("dates", bytes(4))],
    "no UTF-8": ["list", run("texts", b"\0\xff\0")],
    "a letter as the separator": ["list", run("texts", b"xax")],
    "no last separator": ["list", run("texts", b"\0a\0b")],
    "too few markers": ["list", run("texts", b"\0a\0b\0", b"\0\1")],
    "too many markers": ["list", run("texts", b"\0a\0", b"\0\0")],
    "an unknown marker": ["list", run("texts", b"\0a\0", b"\0\7")],
    "codes in a list": ["list", run("texts", b"\0a\0", codes=bytes(9))],
    "a run among items": ["list", 1, run("floats", bytes(8))],
    "a run as a bound": ["slice", run("floats", bytes(8)), 1, 2],
    "raw bytes as a run": ["list", Attachment("raw", bytes(8))],
    "a run as bytes": ["bytes", run("floats", bytes(8))],
    "raw bytes as pointers": ["numpy.array", OBJECTS, Attachment("raw", b"\1" * 8), 1],
    "too few bytes": ["numpy.array", "<f8", ["bytes", Attachment("raw", bytes(8))], 10**9],
    "too few rows": ["numpy.array", OBJECTS, run("texts", b"\0a\0"), 10**9],
    "a code for no text": ["numpy.array", OBJECTS, run("texts", b"\0a\0", codes=b"\0\1"), 2],
    "a code for no number": ["numpy.array", OBJECTS, run("floats", bytes(8), codes=b"\0\1"), 2],
    "numbers as strings": ["pandas.StringArray", STRINGS, run("integers", bytes(8))],
    "a long index without padding": ["pandas.RangeIndex", 0, 10**9, 1, ["bytes", ""], None],
}
if hasattr(np.dtypes, "StringDType"):
    CODED = run("texts", b"\0a\0", codes=bytes(9))
    UNSOUND_ATTACHMENTS["codes to expand"] = ["numpy.array", encode(np.dtype("T")), CODED, 9]


@pytest.mark.parametrize("name", UNSOUND_ATTACHMENTS)
def test_unsound_attachments_are_bad_messages(name):
    with pytest.raises(BadMessage):
        decode(UNSOUND_ATTACHMENTS[name])


@pytest.mark.parametrize(
    ("data", "offsets", "validity"),
    [
        (b"ab", [0, 3], b""),
        (b"ab", [-1, 2], b""),
        (b"ab", [0, 10**9, 2], b""),
        (b"ab", [], b""),
        (b"", [0] * 10, b"\1"),
        (b"\xff", [0, 1], b""),
        ("é".encode(), [0, 1, 2], b""),
    ],
)
def test_unsound_arrow_texts_are_bad_messages(data, offsets, validity):
    pytest.importorskip("pyarrow")
    texts = Attachment("arrow texts", data, np.array(offsets, np.int64).tobytes(), validity)
    with pytest.raises(BadMessage):
        decode(["pandas.StringArray", encode(pd.StringDtype("pyarrow")), texts])


@contextlib.contextmanager
def allocating_at_most(megabytes):
    tracemalloc.start()
    try:
        yield
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < megabytes * 10**6


COLUMN = encode(np.zeros(100_000))
FRAME = encode(pd.DataFrame(index=range(100_000), columns=range(0)))[:4] + [encode(pd.RangeIndex(500))]
GREEDY = {
    "one long text in every row": (
        ["numpy.array", OBJECTS, run("texts", b"\0" + b"x" * 10**5 + b"\0", codes=bytes(10**4)), 10**4],
        [],
    ),
    "empty texts": (["list", run("texts", bytes(10**6))], []),
    "a byte for each pointer": (["list", run("floats", b"", b"\1" * 10**6)], []),
    "one array as every column": (FRAME + [["copy", 1]] * 500, [[1, COLUMN]]),
    "the same bytes in every buffer": (["list"] + [["bytearray", ["copy", 1]]] * 500, [[1, COLUMN[2]]]),
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_short_message_cannot_ask_for_much_memory(name):
    value, copies = GREEDY[name]
    with allocating_at_most(4), pytest.raises((OutOfRoom, BadMessage)):
        End(0, max_bytes=4 * 10**6).receive(Result(value=value, copies=copies))


@pytest.mark.parametrize(
    ("announced", "error"),
    [
        (["raw", 10**8], EOFError),  # within the limit, but never sent
        (["raw", 10**8, 1], BadMessage),
        (["raw", 10**9, -(10**9)], BadMessage),
        (["raw", 1.0], BadMessage),
        (["raw"], BadMessage),
        ([1, 1], BadMessage),
    ],
)
def test_bytes_that_are_only_announced_take_no_memory(announced, error):
    data = json.dumps({"value": {"#": announced}}).encode()
    channel = Channel(Loopback((len(data) + 2**31).to_bytes(4) + data))
    channel.max_attached_bytes = 10**8
    with allocating_at_most(1), pytest.raises(error):
        channel.receive()


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_attachment_is_refused_or_gives_a_usable_value(rounds=8, seed=0):
    chance = random.Random(seed)
    for sound in [*map(through_json, LONG)] * rounds:
        tree = copy.deepcopy(sound)
        attachment = chance.choice(list(attachments_in(tree)))
        sections = list(attachment.sections)
        which = chance.randrange(len(sections))
        at = chance.choice([0, len(sections[which]), chance.randint(0, len(sections[which]))])
        removed, added = chance.choice([(1, 1), (1, 1), (8, 8), (1, 0), (0, 1), (10**9, 0)])
        sections[which] = sections[which][:at] + chance.randbytes(added) + sections[which][at + removed :]
        attachment.sections = tuple(sections)
        if chance.random() < 0.1:
            attachment.kind = chance.choice(["raw", "texts", "arrow texts", "dates", "booleans", "floats"])
        with contextlib.suppress(BadMessage):
            value = decode(tree)
            with contextlib.suppress(NotSerializable):
                encode(value)
            with contextlib.suppress(Exception):  # only a crash or a hang would fail
                repr(value)


class Proxy:
    """May be held and hashed, as an element is. Notes any attempt to use it as scaffolding."""

    uses = []

    def _use(self, *_):
        self.uses.append(sys._getframe(1).f_code.co_name)
        raise TypeError

    __index__ = __int__ = __float__ = __fspath__ = __getitem__ = __bool__ = _use


class WithProxies(Decoder):
    def decode_object(self, tree, depth):
        return Proxy()


JUNK = [
    None,
    True,
    -1,
    0,
    3,
    10**5,
    2**31,
    2**63 - 1,
    -(2**63),
    1e300,
    float("nan"),
    "",
    "|O",
    "<U1",
    ["proxy"],
]


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_tree_is_refused_or_gives_a_usable_value(rounds=12, seed=0):
    chance = random.Random(seed)
    donors = [node[at] for tree in TREES for node, at in places(tree)]
    for sound in TREES * rounds:
        tree = copy.deepcopy(sound)
        node, at = chance.choice(list(places(tree)))
        node[at : at + chance.choice([0, 1, 1, 1])] = chance.choices(
            chance.choice([JUNK, donors]), k=chance.choice([0, 1, 1, 1])
        )
        with contextlib.suppress(BadMessage):
            value = decode(tree)
            with contextlib.suppress(NotSerializable):
                encode(value)
            with contextlib.suppress(Exception):  # only a crash or a hang would fail
                repr(value)


def test_a_proxy_is_never_used_as_scaffolding():
    for tree in copy.deepcopy(TREES):
        for node, at in list(places(tree))[:25]:
            sound, node[at] = node[at], ["proxy"]
            with contextlib.suppress(Exception):
                WithProxies().decode(tree)
            assert not Proxy.uses, tree
            node[at] = sound
