"""How large one value may be. docs/security.md lists these limits for users."""

MAX_DEPTH = 32  # levels of values inside values
MAX_ITEMS = 1_000_000  # parts, summed over all levels
MAX_BYTES = 16_000_000  # of one text, buffer or array
MAX_INT_BITS = 100_000  # Arithmetic on larger integers cannot be interrupted.

TOO_MANY_ITEMS = f"a value with more than {MAX_ITEMS:,} items"
