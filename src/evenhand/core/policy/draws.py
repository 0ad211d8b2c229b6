"""The lottery of a randomised policy. A saved policy depends on every detail here, so none may change."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

import numpy as np

from evenhand.core.arrays import Floats

_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?0*([0-9]+)(?:\.0*)?")


def draws(salt: str, ids: Iterable[str]) -> Floats:
    """Give each ID a number in [0, 1) that depends only on it and the salt."""
    leading = b"".join(sha256(f"{salt}:{_key(text)}".encode()).digest()[:8] for text in ids)
    return (np.frombuffer(leading, ">u8") >> 11) / 2**53


def _key(text: str) -> str:
    """Make one of the spellings that an ID takes on between tools: 7, 7.0 and 007, or upper and lower case.

    Two people whose IDs differ only so share a draw, which harms neither.
    """
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return (whole[1] or "") + whole[2] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text
