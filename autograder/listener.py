"""How work that takes a while keeps its caller informed."""

import logging

_LOG = logging.getLogger("pokergrade")
_LOG.addHandler(logging.NullHandler())


class Listener:
    """Override its methods to hear of a course's work. By itself it only logs, as `pokergrade`."""

    def message(self, text: str) -> None:
        """A warning, or the reason for a wait."""
        _LOG.warning(text)

    def progress(self, label: str, done: int, total: int) -> None:
        """Called with 0 first, and with `total` last unless the work fails."""
