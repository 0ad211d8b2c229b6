"""JSON Lines, and a JSON array of objects."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.tables.header import Header, Named, refuse_headerless
from evenhand.tables.options import InputOptions
from evenhand.tables.readers.delimited import decoding
from evenhand.tables.readers.reader import Batch, Reader

_BATCH = 50_000
_NESTING = frozenset([list, dict])


class JsonLines(Reader):
    def __init__(self, path: Path, name: str, named: Named, options: InputOptions) -> None:
        super().__init__()
        self.name, self._path, self._options = name, path, options
        keys: dict[str, Any] = {}
        self.height, self._nested = 0, set[str]()
        for records in self._records():  # a key may first appear on the last line
            self.height += len(records)
            for record in records:
                keys |= record
            if not _NESTING.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
                self._nested |= {key for one in records for key in one if type(one[key]) in _NESTING}
        if not keys:
            refuse_headerless(named, [], name)
        self.header = Header.of(keys)
        self.header.require(named, name)

    def batches(self, names: Sequence[str], most: int | None = None) -> Iterator[Batch]:
        keys, first = dict(zip(self.header.names, self.header.written, strict=True)), 1
        for records in self._records():
            columns = {name: [record.get(keys[name]) for record in records] for name in names}
            yield Batch(len(records), columns, range(first, first := first + len(records)))
            if most is not None and first > most:
                return

    def type_of(self, name: str) -> str:
        return "nested" if self.header.written[self.header.names.index(name)] in self._nested else "text"

    def _records(self) -> Iterator[list[dict[str, Any]]]:
        with decoding(self.name, self._options), self._path.open(encoding="utf-8-sig") as file:
            above = 0
            while lines := list(islice(file, _BATCH)):
                if is_array := not above and "".join(lines).lstrip().startswith("["):
                    text = "".join(lines) + file.read()
                else:  # as one array, with each record still on its own line
                    text = (
                        "[{}" + "".join(f",{line}" if line.strip() else line for line in lines).rstrip() + "]"
                    )
                try:
                    records = json.loads(text)[0 if is_array else 1 :]
                except (ValueError, RecursionError) as error:
                    line = f"{above + getattr(error, 'lineno', 1):,}"
                    why = getattr(error, "msg", "it is nested too deeply, or a number is too long")
                    raise InputError(
                        f"Line {line} of {self.name} is not valid JSON: {why}.",
                        f"{self.name}의 {line}번째 줄은 올바른 JSON이 아닙니다({why}).",
                        cause="damaged",
                    ) from None
                if set(map(type, records)) - {dict}:
                    raise InputError(
                        f"Each row of {self.name} must be a JSON object, with a key for each column.",
                        f"{self.name}의 각 행은 열마다 키가 있는 JSON 객체여야 합니다.",
                    )
                yield records
                above += len(lines)
