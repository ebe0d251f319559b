"""The failures that we explain to a person instead of printing a traceback."""


class UserError(Exception):
    """Wrong use or a broken course. The message names the file, the cause and the way out."""


class Unreadable(Exception):
    """A submission that cannot be graded. The message names the cause, in words fit for its author."""
