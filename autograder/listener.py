"""How work that takes a while keeps its caller informed."""

import logging

_LOG = logging.getLogger("pokergrade")
_LOG.addHandler(logging.NullHandler())
_WARNING_LABEL = "Warning:"


class Listener:
    """Override its methods to hear of a course's work. By itself it only logs, as `pokergrade`."""

    def message(self, text: str) -> None:
        """Hear a warning, or news such as the reason for a wait. `is_warning` tells them apart."""
        _LOG.warning(text)

    def progress(self, label: str, done: int, total: int) -> None:
        """Hear how far the work has come. `done` is 0 first, and `total` last unless the work fails."""


def as_warning(text: str) -> str:
    """The message that gives `text` as a warning."""
    return f"{_WARNING_LABEL} {text}"


def is_warning(message: str) -> bool:
    """Whether a message is a warning. Unlike news, a warning tells nothing new when it comes again."""
    return message.startswith(_WARNING_LABEL)
