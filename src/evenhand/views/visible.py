"""Keep users' text from acting on whatever shows it."""

import re

# Control characters other than the line break, direction overrides, and what XML cannot hold.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Write control characters out as escapes, so that none can move a cursor or reverse a line."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)
