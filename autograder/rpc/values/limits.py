"""How large one value may be. docs/security.md lists these limits for users.

These are the fixed ones, for what goes as JSON. Attachments are held to `Limits.value_bytes` instead.
"""

from autograder.sandbox.channel import MAX_FRAME_BYTES, MAX_FRAME_ITEMS

MAX_DEPTH = 32  # levels of values inside values
MAX_ITEMS = MAX_FRAME_ITEMS // 2  # parts, summed over all levels. Tags take up the rest of a frame.
MAX_BYTES = MAX_FRAME_BYTES * 2 // 3  # of one text, or of all small buffers, which base64 makes longer
MAX_INT_BITS = 100_000  # Arithmetic on larger integers cannot be interrupted.
MAX_COLUMNS = 10_000  # of a table

# Anything smaller is as quick in the JSON.
MIN_ATTACHED_BYTES = 1024
MIN_ATTACHED_ITEMS = 1024

TOO_MANY_ITEMS = f"a value with more than {MAX_ITEMS:,} items"
