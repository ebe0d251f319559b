"""The types whose values are passed by value between the checker and a student's process.

Neither side can use pickle, since unpickling runs whatever the sender chose. Instead, a registry lists
each type that may be copied, with a *tag* that names it on the wire, a *reducer* that takes a value apart,
and a *builder* that checks the parts and makes a new value of them. A mutable type also has an *updater*,
which applies the other side's change to this side's object. Any other object is passed by reference, as a
proxy.

On the wire a value is a JSON list: its tag, and then its parts, each encoded in the same way. JSON's own
scalars stand for themselves. `autograder.rpc.codec` walks the tree:

>>> from fractions import Fraction
>>> from autograder.rpc.codec import decode, encode
>>> encode(Fraction(1, 3))
['fraction', 1, 3]
>>> encode({"odds": (Fraction(1, 3), None)})
['dict', 'odds', ['tuple', ['fraction', 1, 3], None]]
>>> decode(["fraction", 1, 3])
Fraction(1, 3)

The student's process can send any tree, so a builder trusts nothing:

>>> decode(["fraction", "1e999999999", None])
Traceback (most recent call last):
autograder.sandbox.channel.BadMessage: malformed value (ValueError)

Start with `registry.register_type`, which explains how to add a type. `validation` has the checks that
builders use, `limits` the sizes, and `errors` the exceptions. Large parts cross as bytes beside the JSON: see
`attachments`, and `runs` for many numbers or texts. The other modules register types: those named `stdlib_*`
are imported here, and `lazy_loading` runs each of the rest when its library is first needed.
"""

from . import (  # noqa: F401 (importing them registers their types)
    stdlib_buffers,
    stdlib_containers,
    stdlib_datetimes,
    stdlib_random,
    stdlib_scalars,
)
from .lazy_loading import register_imported_libraries
from .registry import Reduced, builder_for, is_mutable, reduce, registered_base, update_in_place

__all__ = [
    "Reduced",
    "builder_for",
    "is_mutable",
    "reduce",
    "register_imported_libraries",
    "registered_base",
    "update_in_place",
]
