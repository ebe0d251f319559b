"""The tokens of any text. Python's own tokenizer gives up on broken code, and Pygments is too slow."""

import re

TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*+)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"{3}(?s:.*?)(?:\"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)
        |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?))
    |(?P<number>\.?\d[\w.]*+)
    |(?P<name>\w++)
    |(?P<sign>[-+*/<>=!]=|\*\*|//|\\?\n|\S)""",
    re.VERBOSE,
)
