"""The exceptions of encoding. Decoding raises `sandbox.channel.BadMessage`."""


class NotSerializable(Exception):
    """The sender cannot pass a value by value, for example because it is too large.

    The message is a noun phrase, such as "a decimal too large to check", and students read it.
    """


class OutOfRoom(NotSerializable):
    """A message would carry more than `Limits.value_bytes`, or more than this process has memory for."""

    def __init__(self) -> None:
        super().__init__("a value too large to check")


class UnsupportedValue(NotSerializable):
    """A value is within the limits, but no exact copy of it can be made. It can still become a proxy."""

    value: object = None  # tells a container that is unsupported from one that holds such an element


def unsupported(value: object) -> UnsupportedValue:
    """Make the exception that says that `value` cannot be copied."""
    error = UnsupportedValue(f"an object of type `{type(value).__name__[:60]}`")
    error.value = value
    return error
