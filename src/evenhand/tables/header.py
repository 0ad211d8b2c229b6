"""Matching the names that people give to the names that a table has."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from evenhand.errors import InputError, Problems, listed
from evenhand.stats.names import fold

HEADER_ROWS = 200
"""How far down a file's header is looked for."""

Named = Mapping[str, str]
"""Each column that must be there, and the argument that named it."""


@dataclass(frozen=True)
class Header:
    """A table's column names. Dataframes need them distinct, which files do not promise."""

    written: tuple[str, ...]
    names: tuple[str, ...]

    @classmethod
    def of(cls, written: Iterable[object]) -> Self:
        texts = tuple(map(str, written))
        names: dict[str, None] = {}
        for position, text in enumerate(texts, start=1):
            names[unused(text.strip() or f"column {position}", names)] = None
        return cls(texts, tuple(names))

    def position(self, given: object, argument: str = "column") -> int:
        """Find a column: by its exact name if there is one, or else whatever its case and spaces."""
        wanted = str(given)
        found = [index for index, text in enumerate(self.written) if text == wanted]
        found = found or [index for index, text in enumerate(self.written) if fold(text) == fold(wanted)]
        found = found or [index for index, name in enumerate(self.names) if name == wanted]
        if not found:
            raise _no_column(wanted, argument, self.names)
        if len(found) > 1:
            first, second = found[0] + 1, found[1] + 1
            raise InputError(
                f"{argument}: columns {first} and {second} are both named {wanted!r}. Rename one of them.",
                f"{argument}: {first}번째 열과 {second}번째 열의 이름이 모두 {wanted!r}입니다. 하나의 "
                "이름을 바꾸세요.",
                cause="repeated_column",
            )
        return found[0]

    def find(self, given: object, argument: str = "column") -> str:
        return self.names[self.position(given, argument)]

    def require(self, named: Named, file: str = "") -> None:
        """Refuse all the named columns that are not here."""
        missing = [name for name in absent(named, self.written) if name not in self.names]
        Problems(_no_column(name, named[name], self.names, file) for name in missing).check()

    def is_repeat(self, cells: Sequence[object]) -> bool:
        return self._has_words and tuple(cells[: len(self.written)]) == self.written

    @cached_property
    def _has_words(self) -> bool:
        """A row that equals a header such as 0,1 may be data."""
        return any(re.search(r"[^\W\d]{2}", text) for text in self.written)


def absent(named: Iterable[str], row: Iterable[object]) -> list[str]:
    """Give the named columns that a row does not hold."""
    keys = {fold(cell) for cell in row}
    return [name for name in named if fold(name) not in keys]


def refuse_headerless(named: Named, rows: Iterable[Sequence[object]], file: str) -> None:
    """Say which columns are missing from the row that looks most like a header."""
    filled = [[str(cell).strip() for cell in row if str(cell).strip()] for row in rows]
    if any(filled):
        Header.of(max(filled, key=lambda row: (-len(absent(named, row)), len(row)))).require(named, file)
    raise InputError(
        f"{file} is empty. It needs a row of column names, then the data.",
        f"{file} 파일이 비어 있습니다. 열 이름이 적힌 행과 그 아래의 데이터가 있어야 합니다.",
        cause="empty",
    )


def unused(name: str, taken: Collection[str]) -> str:
    # Polars would take these two forms for patterns.
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        name += " "
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def _no_column(wanted: str, argument: str, names: Sequence[str], file: str = "") -> InputError:
    from difflib import get_close_matches

    keys = {fold(name): name for name in names}
    close = [keys[key] for key in get_close_matches(fold(wanted), keys, n=1)]
    hints = (f" Did you mean {close[0]!r}?", f" 혹시 {close[0]!r} 열인가요?") if close else ("", "")
    shown = listed([name[:60] for name in names], 30)
    return InputError(
        f"{argument}: there is no column {wanted!r}{file and f' in {file}'}.{hints[0]} The columns are "
        f"{shown}.",
        f"{argument}: {file and f'{file}에 '}{wanted!r} 열이 없습니다.{hints[1]} 있는 열은 {shown}입니다.",
        cause="no_column",
    )
