"""JSON Lines, and a JSON array of objects."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from evenhand.errors import InputError


def scan(path: Path) -> pl.LazyFrame:
    # Polars would take brackets in a path for a pattern, so it is given the open file.
    with path.open("rb") as file:
        # A key or a type may first appear on the last line.
        schema = pl.scan_ndjson(file, infer_schema_length=None).collect_schema()
        return pl.scan_ndjson(file, schema=schema)


def rewrite(path: Path, name: str, copy: Path) -> Path:
    """Copy as strict JSON Lines, or say which line is at fault. Python writes NaN, which Polars refuses."""
    with copy.open("w", encoding="utf-8") as out:
        for line, record in _records(path, name):
            if not isinstance(record, dict):
                raise InputError(
                    f"Line {line:,} of {name} must be a JSON object, with a key for each column."
                )
            out.write(json.dumps(record) + "\n")
    if not copy.stat().st_size:
        raise InputError(f"{name} is empty. It needs one JSON object for each row.")
    return copy


def _records(path: Path, name: str) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else word).decode
    with path.open(encoding="utf-8-sig") as file:
        above = 0
        try:
            for line in file:
                if line.lstrip().startswith("["):
                    yield from ((above + 1, record) for record in decode(line + file.read()))
                elif line.strip():
                    yield above + 1, decode(line.rstrip())
                above += 1
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {above + error.lineno:,} of {name} is not valid JSON: {error.msg}."
            ) from None
