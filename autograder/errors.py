"""The failures that we explain to a person instead of printing a traceback."""


class UserError(Exception):
    """Wrong use or a broken course. The message names the file, the cause and the way out."""


class Refused(UserError):
    """A source that may not go to students as it is. The message lists its faults."""


class Unreachable(UserError):
    """One request to an LMS failed. The next may not."""


class Unconfined(UserError):
    """Students' code would be less confined than is required. Its argument says what that code could do."""

    def __str__(self) -> str:
        return f"{self.args[0]} See docs/security.md, or leave out --require-sandbox."


class Declined(UserError):
    """What a student asked for cannot be done. Unlike other errors, its message is fit for them to read."""


class TooLarge(Declined):
    """An upload that is past a limit of size or of space."""


class TooOften(Declined):
    """An upload that is past the limit for one hour."""


class LaunchRefused(Declined):
    """A launch or a registration from an LMS that is not let in. Anyone may read the message."""


class Unreadable(Exception):
    """A submission that cannot be graded. The message names the cause, in words fit for its author."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice  # for staff alone


class NotANotebook(Unreadable):
    """A file of another kind, as opposed to a notebook that is broken."""


class Conflict(UserError):
    """What was to be changed is no longer as the caller saw it. With `version`, they can save over it."""

    def __init__(self, message: str, version: str = "") -> None:
        super().__init__(message)
        self.version = version
