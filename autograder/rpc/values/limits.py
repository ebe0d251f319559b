"""How large one value may be. docs/security.md lists these limits for users."""

from autograder.sandbox.channel import MAX_FRAME_BYTES, MAX_FRAME_ITEMS

MAX_DEPTH = 32  # levels of values inside values
MAX_ITEMS = MAX_FRAME_ITEMS // 2  # parts, summed over all levels. Tags take up the rest of a frame.
MAX_BYTES = MAX_FRAME_BYTES * 2 // 3  # of one text, buffer or array, which base64 makes longer
MAX_INT_BITS = 100_000  # Arithmetic on larger integers cannot be interrupted.

TOO_MANY_ITEMS = f"a value with more than {MAX_ITEMS:,} items"
