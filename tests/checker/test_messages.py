"""Damaged messages from the student's process: each is read as harmless values, or refused."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model import TestProfile
from autograder.rpc import tags
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.client_objects import ClientObjects, Libraries
from autograder.rpc.exactness import Exactness
from autograder.rpc.messages import REPLIES_TO_TEST, Request, Result
from autograder.rpc.proxies import remote_of
from autograder.rpc.server_objects import ServerObjects
from autograder.rpc.setup_instances import SetupClasses
from autograder.rpc.values import registered_base
from autograder.sandbox.channel import BadMessage
from autograder.sandbox.message import from_frame
from tests.checker.cases import parts_of, trials_of
from tests.support import answer, checks
from tests.support import given as setup

STUDENT = """
import collections, enum, json
class Odd(ValueError): pass
class Stack(list): pass
Pair, Suit = collections.namedtuple("Pair", "a b"), enum.Enum("Suit", "CLUBS")
loop = []; loop.append(loop)
value = [Odd(1), KeyError(2), Stack([1]), Pair(1, 2), {Suit.CLUBS: Suit}, json.JSONDecoder(), len, int, loop]
"""
WORDS = [
    *(tag for name, tag in vars(tags).items() if name.isupper()),
    *(message.__name__ for message in REPLIES_TO_TEST),
    *(
        "list",
        "tuple",
        "dict",
        "builtins",
        "__main__",
        "eval",
        "type",
        "Node",
        "Abandoned",
        "__del__",
        "../x",
    ),
    *("os:system", "this:s", "subprocess:Popen", "json.decoder:JSONDecoder", "builtins:type"),
    "autograder.rpc.call_stack:Abandoned",
]
junk = st.recursive(
    st.none() | st.integers(-2, 12) | st.floats() | st.sampled_from(WORDS), st.lists, max_leaves=6
)
Node = type("Node", (), {"__module__": "__main__"})


def refuse(*arguments):
    raise BadMessage


def honest_exchange():
    """The checker's table after it has sent a call, and a reply to that with everything in it."""
    test = SimpleNamespace(
        allowlist=Allowlist(TestProfile()), exactness=Exactness(), denied_attributes=[], call=refuse
    )
    connection = SimpleNamespace(test=test, is_decoding=True, is_test_frame=lambda _: False)
    client = ClientObjects(
        connection, Libraries(test_words={"JSONDecoder", "Abandoned", "s"}), max_bytes=10**6
    )
    client.begin_test({"Node": Node}, sends_docstrings=False)
    server = ServerObjects(refuse, max_bytes=10**6)
    server.setup_classes = SetupClasses({"Node": Node})
    sent = np.arange(4), [1], lambda: 0, Node()
    request = Request(operation="__call__", arguments=sent)
    client.pack(request)
    server.unpack(request)
    array, items, callback, node = request.arguments
    items.append(node)
    node.next, names = Node(), {"__name__": "__main__"}
    exec(STUDENT, names)
    reply = Result(
        value=(names["value"], array[::2], callback),
        rebound_names=(("a", 1),),
        files=(("a", b"1"),),
        warnings=(UserWarning("w"),),
        printed=[("stdout", "x")],
        dropped=[0],
    )
    server.pack(reply)
    server.add_notices(reply)
    return client, sent, json.loads(json.dumps(reply.to_frame()))


def read_reply(frame, client):
    """The fields that hold values, as the checker reads them."""
    reply = from_frame(frame, REPLIES_TO_TEST)
    client.unpack(reply)
    return {name: value for name, value in vars(reply).items() if name in reply.encoded_fields}


def damage(tree, random, replacement):
    while True:
        at = random.choice([*tree] if isinstance(tree, dict) else range(len(tree)))
        if not (isinstance(tree[at], list | dict) and tree[at] and random.random() < 0.85):
            tree[at] = replacement
            return
        tree = tree[at]


def strangers(value, sent, seen):
    """Objects of the checker's own that a message has reached."""
    if id(value) in seen or remote_of(value) or any(value is one for one in sent):
        return []
    seen.add(id(value))
    if isinstance(value, type):
        is_allowed = registered_base(value) is value or value.__name__ in ("Node", "JSONDecoder")
        return (
            []
            if is_allowed or (value.__module__ == "builtins" and issubclass(value, BaseException))
            else [value]
        )
    if type(value) is Node or isinstance(value, BaseException):
        return strangers([*vars(value).values(), *getattr(value, "args", ())], sent, seen)
    if isinstance(value, dict | list | tuple):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return [found for item in items for found in strangers(item, sent, seen)]
    return [] if registered_base(type(value)) or value is None or isinstance(value, float | str) else [value]


def test_the_undamaged_reply_is_read():
    client, sent, reply = honest_exchange()
    got = read_reply(reply, client)
    assert sent[1][1] is sent[3] and got["value"][1].base is sent[0] and got["value"][2] is sent[2]
    assert strangers(got, sent, set()) == [] and strangers([eval], sent, set()) == [eval]


@settings(derandomize=True, deadline=None, max_examples=600, database=None)
@given(st.randoms(use_true_random=True), st.lists(junk, min_size=1, max_size=2))
def test_a_damaged_reply_reaches_nothing_of_the_checkers(random, replacements):
    client, sent, reply = honest_exchange()
    for replacement in replacements:
        damage(reply, random, replacement)
    modules = set(sys.modules)
    try:
        got = read_reply(reply, client)
    except Exception:  # which ends the student's process
        got = {}
    assert strangers(got, sent, set()) == [] and set(sys.modules) == modules


VANDAL = """
import gc, json, random as _random
class Deck:
    def __iter__(self): return iter([Card(), 2])
    def deal(self, into, pick): into.append(pick(1)); print("dealt"); return self
def vandalise(server, random):
    send = server._send
    def damaged(message):
        tree = message = json.loads(json.dumps(message))
        while tree and random.random() < 0.75 and random.random() < (0.25 if tree is message else 1):
            at = random.choice([*tree] if isinstance(tree, dict) else range(len(tree)))
            if isinstance(tree[at], list) and random.random() < 0.7:
                tree = tree[at]
                continue
            tree[at] = random.choice([None, True, -1, 0, 3, "copy", "proxy", [], {}, ["class", 0], "x"])
        send(message)
    server._send = damaged
vandalise(next(o for o in gc.get_objects() if type(o).__name__ == "Server"), _random.Random(SEED))
"""
TEST = "hand = []\nassert Deck().deal(hand, lambda n: n + 1) and hand == [2] and len(list(Deck())) == 7919"


@pytest.mark.skipif(sys.platform != "linux", reason="too slow without the fork launcher")
def test_a_process_that_garbles_its_replies_never_passes_and_never_brings_the_checker_down(tmp_path):
    reference = VANDAL.partition("def vandalise")[0].replace("Card(), 2]", "Card()] * 7919")
    cells = [setup("setup", "class Card: pass"), answer("deck", reference), checks("test_deck", 1, TEST)]
    with trials_of(tmp_path, cells) as trials:
        assert parts_of(trials.baseline.reference.result)["test_deck"].score == 1
        outcomes = trials.run({n: trials.job({"deck": VANDAL.replace("SEED", str(n))}) for n in range(80)})
    parts = [parts_of(outcome.result)["test_deck"] for outcome in outcomes.values()]
    assert {part.score for part in parts} == {0}
    assert 10 < sum("disturbed the connection" in part.message for part in parts) < 80
