"""The check of a multiple-choice answer. Its own words never depend on the key."""

import re
from collections.abc import Iterable
from typing import Any

from .answers import Hint
from .comparing import NOT_RIGHT, Mistakes, Subject, answer_of, hint_for
from .options import items_of, name_of, options_in

# An option that is in brackets or quotes, unless it is a label such as "(b)".
_CODE = re.compile(r"""(?!\(\w+\)$)[([{'"].*[)\]}'"]""")
_USE_LETTERS = "Give each option a letter, and ask for that."


def choice(
    subject: Subject,
    expected: Any,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    options: Iterable[Any] | None = None,
) -> None:
    """Just this option, or just these in any order. With `options`, any other answer is told what they are.

    A mistake is a wrong option among those chosen, a tuple of all that were, or a function of their set.
    """
    answer = answer_of(subject)
    for option in map(str, items_of(expected)):
        if _CODE.fullmatch(option.strip()):
            raise ValueError(f"`choice` overlooks the brackets and quotes of {option}. {_USE_LETTERS}")
    key: frozenset[str] | None
    if options is None:
        key = _names_in(expected, known=frozenset())
        wrong = (_names_in(mistake, key) for mistake in mistakes or () if not callable(mistake))
        known = key.union(*wrong)
        chosen = options_in(answer.value, known)
        if chosen is None:
            answer.fail("Write it as a text in quotes, a number, or a list of those.", "a choice")
    else:
        options = options if isinstance(options, set | frozenset) else list(options)
        known = frozenset(map(name_of, options))
        if len(known) < len(set(map(str, options))):
            raise ValueError(f"`choice` would take some of these `options` for the same. {_USE_LETTERS}")
        key = options_in(expected, known)
        if key is None or not key <= known:
            raise ValueError("The right answer of this `choice` is not among its `options`.")
        chosen = answer.as_choice(options)

    def fits(mistake: Any) -> bool:
        names = _names_in(mistake, known)
        is_wrong_option = len(names) == 1 and not names <= key
        return names <= chosen if is_wrong_option else names == chosen

    if chosen != key:
        # Not even a call is told what was expected, since that is the whole answer.
        answer.fail(hint_for(chosen, mistakes, fits) or hint or NOT_RIGHT)


def _names_in(value: Any, known: frozenset[str]) -> frozenset[str]:
    """The options that a test's author names. A text is one, unless it lists letters or numbers."""
    names: set[str] = set()
    for name in map(name_of, items_of(value)):
        pieces = options_in(name, known) or {name}
        is_list = all(len(piece) == 1 and piece.isalnum() for piece in pieces)
        names |= pieces if is_list else {name}
    return frozenset(names)
