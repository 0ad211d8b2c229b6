"""The two languages. A sentence stands in both side by side, so that neither can fall behind."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NoReturn, TypeVar

from evenhand.errors import InputError

T = TypeVar("T")
Words = tuple[str, str]
"""The same in English and in Korean."""
Particle = Literal["은/는", "이/가", "을/를", "과/와", "으로/로"]

_FIRST_SYLLABLE, _LAST_SYLLABLE, _FINALS, _RIEUL = ord("가"), ord("힣"), 28, 8
_READ_AS = dict(zip("0123456789%", "영일이삼사오육칠팔구트", strict=True))


class Language(StrEnum):
    EN = "en"
    KO = "ko"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(
            f"lang must be 'en' or 'ko', not {value!r}.",
            f"lang 값은 'en'이나 'ko'여야 합니다. 받은 값은 {value!r}입니다.",
        )

    def pick(self, en: T, ko: T) -> T:
        return en if self is Language.EN else ko

    def listing(self, items: Sequence[str], most: int = 8) -> str:
        """List items as a sentence would, and cut a long list short."""
        if (rest := len(items) - most) > 0:
            return ", ".join(items[:most]) + self.pick(f" and {rest:,} more", f" 외 {rest:,}개")
        if self is Language.KO or len(items) < 2:
            return ", ".join(items)
        return f"{', '.join(items[:-1])} and {items[-1]}"


def sentences(*parts: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(part for part in parts if part)


def with_particle(word: str, particle: Particle) -> str:
    """Attach the Korean particle that fits the word's last sound, or both where spelling cannot tell."""
    closed, open_ = particle.split("/")
    last = word.rstrip("'\"’”)")[-1:]
    code = ord(_READ_AS.get(last, last) or " ")
    if not _FIRST_SYLLABLE <= code <= _LAST_SYLLABLE:
        return f"{word}(으)로" if closed == "으로" else f"{word}{closed}({open_})"
    final = (code - _FIRST_SYLLABLE) % _FINALS
    return word + (open_ if final == 0 or (final == _RIEUL and closed == "으로") else closed)
