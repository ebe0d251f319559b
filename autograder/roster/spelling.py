"""Comparing names and ids that different systems spell differently.

One system writes "Núñez, José", another "Jose Nunez" and a third "nunezjose". Two names match if they share
one of their `spellings`:

>>> sorted(spellings("Núñez, José"))
['josenunez', 'nunezjose']
>>> squashed("Jose Nunez")
'josenunez'
"""

import re
import unicodedata

# Letters that Unicode does not split into a base and an accent.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_LATIN_ACCENT = re.compile("[\u0300-\u036f]")
_INVISIBLE = re.compile("[\x00\ufeff\u200b-\u200f\u2060\u00ad]")


def tidy(text: str) -> str:
    """Remove invisible characters, and white space at either end."""
    return _INVISIBLE.sub("", text).strip()


def caseless(text: str) -> str:
    """Spell text without its case and outer spaces, and each accented letter in one way. Accents count."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def name_words(text: str) -> list[str]:
    """Split text into words in lower case, without Latin accents and punctuation."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    unaccented = _LATIN_ACCENT.sub("", decomposed).translate(_LETTERS)
    return "".join(char if _is_part_of_word(char) else " " for char in unaccented).split()


def squashed(text: str) -> str:
    """Run the `name_words` of a name or a title together, so that spaces make no difference either."""
    return "".join(name_words(text))


def spellings(name: str) -> set[str]:
    """Squash a name once for each word that it could start with: systems differ on which comes first."""
    words = name_words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def names_agree(name: str, other: str) -> bool:
    """Whether one name is the other, or a part of it. So an empty name agrees with any."""
    words = set(name_words(name))
    other_words = set(name_words(other))
    return words <= other_words or other_words <= words or bool(spellings(name) & spellings(other))


def id_key(text: str) -> str:
    """Spell an id for comparing: without its case, or what keeps a spreadsheet from taking it for a number.

    That is a leading # or apostrophe, or ="..." around it. Leading zeros count: 007 is not 7.
    """
    key = unicodedata.normalize("NFC", tidy(text)).casefold()
    key = re.sub(r'^="(.*)"$', r"\1", key)
    return key.lstrip("#'")


def split_name(name: str) -> tuple[str, str]:
    """Find the first and last name in "Ada Quill" or "Quill, Ada"."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def _is_part_of_word(char: str) -> bool:
    """Letters and numbers are, and so are marks: in many scripts they are the vowels."""
    return unicodedata.category(char).startswith(("L", "N", "M"))
