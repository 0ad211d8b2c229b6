"""The one error that bad input raises, and the wording that its messages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be used. The message gives the argument, the rule, the value and the fix.

    Examples:
        >>> try:
        ...     evenhand.audit(by=["F", "M"], decision=[1, 0], confidence=95)
        ... except evenhand.InputError as error:
        ...     print(error)
        confidence must be at least 0.5 and below 1, such as 0.95, not 95.
    """


def option(name: str, value: object = ...) -> str:
    """Spell an option for both the command line and Python, since one message serves both."""
    flag = "--" + name.replace("_", "-")
    if value is ...:
        return f"{flag} (`{name}` in Python)"
    if value is True:
        return f"{flag} (`{name}=True` in Python)"
    return f"{flag} {'none' if value is None else repr(value)} (`{name}={value!r}` in Python)"


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, and cut a long list short."""
    quoted = [repr(value) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
