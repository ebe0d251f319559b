"""Whether a test's isolated result can stand alone, or needs a second opinion from one process.

Isolation imitates one process, and no imitation is complete. So this does not list what can go wrong. It
lists what cannot: Python's own numbers, text and containers, and ordinary arrays and tables, as long as
neither side changes them after they have crossed. Calling a student's function by its name is exact too.

>>> exactness = Exactness()
>>> exactness.look_at([["list", 1, ["tuple", 2.5, "a"]]])
>>> exactness.is_exact
True
>>> exactness.look_at([["dict_keys", "a"]])
>>> exactness.reasons
['a value of type `dict_keys`']

The rest of `rpc` notes all else that happens, such as a proxy, a callback or a limit.
"""

import math
from collections.abc import Iterable
from typing import Any

from autograder.rpc import tags
from autograder.rpc.messages import ValueMessage
from autograder.sandbox.channel import Attachment

_MAX_REASONS = 5
_MAX_ORDERED_SET = 1000  # A larger one is not rebuilt here, since its items may have been chosen to collide.

_SETS = frozenset({"set", "frozenset"})
_CONTAINERS = _SETS | {"tuple", "list", "dict", "Counter", "OrderedDict", "defaultdict", "deque"}
_NUMBERS_AND_TEXT = frozenset({"int", "complex", "fraction", "decimal", "range", "bytes"})
_ARRAYS = frozenset({"numpy.array", "numpy.scalar", "numpy.str", "numpy.dtype"})
# A mutable value's own tree is looked at among the message's copies. A view is looked at when it changes.
_REFERENCES = frozenset({tags.COPY, tags.VIEW, tags.KNOWN_CLASS, tags.BUILT_IN_ERROR})
_NOTED_WHEN_BOXED = frozenset({tags.PROXY, tags.CLASS, tags.CALLBACK, tags.ITERATOR, tags.GLOBAL})
_NOTED_WHEN_BOXED |= {tags.TEST_ERROR, tags.TEST_OBJECT}
_NEEDS_NO_LOOK = _NUMBERS_AND_TEXT | _ARRAYS | _REFERENCES | _NOTED_WHEN_BOXED
_PLAIN_RUNS = frozenset({"texts", "floats", "integers", "booleans"})
_INEXACT_FIELDS = {  # of messages, which have them only when there is something to tell
    "patches": "a name or an attribute that the test replaced",
    "files": "a file",
    "warnings": "a warning that the test records",
    "has_subclass": "an instance of a subclass",
}


class Exactness:
    """All that one test did which might have gone otherwise in one process."""

    def __init__(self) -> None:
        self.reasons: list[str] = []  # noun phrases, for staff
        self.refusal = ""  # a sentence on how one of the rules in docs/security.md refused the answer

    @property
    def is_exact(self) -> bool:
        return not (self.reasons or self.refusal)

    def note(self, reason: str) -> None:
        """Note something inexact, as a noun phrase."""
        if len(self.reasons) < _MAX_REASONS and reason not in self.reasons:
            self.reasons.append(reason)

    def note_refusal(self, sentence: str) -> None:
        """Note that a rule has kept the answer from something that it could do in one process."""
        self.refusal = self.refusal or sentence

    def look_at_message(self, message: ValueMessage) -> None:
        """Look at all that a packed message carries."""
        fields = vars(message)
        for name in fields.keys() & _INEXACT_FIELDS.keys():
            self.note(_INEXACT_FIELDS[name])
        if fields.get("has_own_methods"):
            self.note_refusal("An instance of a subclass was judged without its own methods.")
        self.look_at([tree for name, tree in fields.items() if name in message.encoded_fields])
        if message.copies:
            self.look_at([tree for _, tree in message.copies])

    def look_at(self, trees: Iterable[Any]) -> None:
        """Note each kind of value among these trees that is not plainly exact."""
        for tree in trees:
            if type(tree) is not list:
                if tree != tree:  # containers compare by identity first, which a copy has lost
                    self.note("a NaN")
                elif type(tree) is Attachment:
                    self._look_at_run(tree)
            elif tree[0] in _CONTAINERS:
                self.look_at(tree)
                if tree[0] in _SETS and not _keeps_order(tree[1:]):
                    self.note("a set, whose copy may be in another order")
            elif tree[0] in (tags.INSTANCE, tags.MEMBER):
                self.note("an instance of a class of the staff's")
            elif tree[0] not in _NEEDS_NO_LOOK and not tree[0].startswith("pandas."):
                self.note(f"a value of type `{tree[0][:40]}`")

    def _look_at_run(self, run: Attachment) -> None:
        """Look at the items of a long container, which are packed as in `values.runs`."""
        if not run.sections:  # There was no room for it, which its decoding will tell.
            return
        payload, markers, _ = run.sections
        if run.kind not in _PLAIN_RUNS and not run.kind.startswith("numpy."):
            self.note(f"a long list of {run.kind[:40]}")
        elif markers or (run.kind == "floats" and math.isnan(sum(memoryview(payload).cast("d")))):
            self.note("a long list with missing items")


def _keeps_order(items: list[Any]) -> bool:
    """Whether a set that is built from these trees is sure to give them back in the same order."""
    are_scalars = all(type(item) in (int, float, str) for item in items)
    return are_scalars and len(items) <= _MAX_ORDERED_SET and list(set(items)) == items
