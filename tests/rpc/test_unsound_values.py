"""A tree that is damaged or forged gives a clean refusal or a usable value."""

import contextlib
import copy
import random
import sys

import numpy as np
import pandas as pd
import pytest

from autograder.rpc.codec import Decoder, NotSerializable, decode, encode
from autograder.rpc.values import registry
from autograder.sandbox.channel import BadMessage
from tests.rpc.samples import SAMPLES, through_json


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
    assert set(registry._BUILDERS) - tags <= {"pandas.ArrowDtype", "pandas.ArrowExtensionArray"}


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
