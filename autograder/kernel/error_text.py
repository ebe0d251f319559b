"""Keeping the message of an exception to a size that can be sent and shown."""

MAX_CHOSEN_TEXT = 200  # characters of one text that the student's code chose
_MAX_TEST_MESSAGE = 8000  # characters


def cut_short(text: str) -> str:
    """Cut the end off a long text that the student's code chose, such as an error's message or a name."""
    if len(text) <= MAX_CHOSEN_TEXT:
        return text
    return text[: MAX_CHOSEN_TEXT - len("...")] + "..."


def abridged(text: str) -> str:
    """Cut the middle out of a test's long message, whose own words may stand round a huge value."""
    if len(text) <= _MAX_TEST_MESSAGE:
        return text
    half = _MAX_TEST_MESSAGE // 2
    return text[:half] + text[-half:]


def case_words(error: BaseException) -> list[str]:
    """Return the parts of an exception's message that nbchecks has marked as describing the failing case.

    The exception may be a student's, so none of its methods is run and the attribute's type is checked.
    """
    marked = object.__getattribute__(error, "__dict__").get("_case_words")
    if type(marked) is not list:
        return []
    return [words for words in marked if type(words) is str]
