"""A pattern that splits any text into Python's tokens, for colouring code and for comparing it.

Python's own tokenizer gives up on broken code, and Pygments is too slow. Here a string that is never closed
ends with its line, or with the text if it has triple quotes. The group that matched names the kind of token:

>>> [(match.lastgroup, match[0]) for match in TOKEN.finditer("x += 'oops")]
[('name', 'x'), ('sign', '+='), ('string', "'oops")]
"""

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
