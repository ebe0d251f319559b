"""Comparing names and ids that different systems spell differently."""

import re
import unicodedata

# Letters that Unicode does not split into a base and an accent.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})
_INVISIBLE = re.compile("[\x00\ufeff\u200b-\u200f\u2060\u00ad]")


def tidy(text: str) -> str:
    return _INVISIBLE.sub("", text).strip()


def name_words(text: str) -> list[str]:
    """Lower case, without Latin accents and punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)
    # Marks stay: in many scripts they are the vowels.
    return "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in plain).split()


def squashed(text: str) -> str:
    return "".join(name_words(text))


def spellings(name: str) -> set[str]:
    """The name run together from each of its words on: systems differ on whether the last comes first."""
    words = name_words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def id_key(text: str) -> str:
    """An id without its case, Brightspace's # or a spreadsheet's guard. Leading zeros count."""
    key = unicodedata.normalize("NFC", tidy(text)).casefold()
    return re.sub(r'^="(.*)"$', r"\1", key).lstrip("#'")


def split_name(name: str) -> tuple[str, str]:
    """The first and last name in "Ada Quill" or "Quill, Ada"."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()
