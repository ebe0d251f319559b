"""Keeping the message of an exception to a size that can be sent and shown."""

MAX_CHOSEN_TEXT = 200  # characters of one text that the student's code chose
_LONGEST_OF_TEST = 8000


def cut_short(text: str) -> str:
    """For an error's message, or a name, that the student's code chose."""
    return text if len(text) <= MAX_CHOSEN_TEXT else text[: MAX_CHOSEN_TEXT - 3] + "..."


def abridged(text: str) -> str:
    """For a test's message, whose own words may stand before and after a huge value."""
    half = _LONGEST_OF_TEST // 2
    return text if len(text) <= _LONGEST_OF_TEST else text[:half] + text[-half:]


def case_words(error: BaseException) -> list[str]:
    """The words of its message that nbchecks has marked as the test's case."""
    marked = object.__getattribute__(error, "__dict__").get("_case_words")
    return [words for words in marked if type(words) is str] if type(marked) is list else []
