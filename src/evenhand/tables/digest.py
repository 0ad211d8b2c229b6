"""The fingerprint of an input, which reports and policies record."""

import hashlib
from pathlib import Path
from typing import Any

from evenhand.tables.paths import files_of, given_paths


def digest(data: Any) -> str | None:
    """Give a file's SHA-256, or for several files that of their sums, one on each line.

    A dataframe has no bytes that anyone else could check, so it has no digest.
    """
    sums = [_sum(path) for given in given_paths(data) for path in files_of(given)]
    if len(sums) > 1:
        return hashlib.sha256("".join(f"{one}\n" for one in sums).encode()).hexdigest()
    return sums[0] if sums else None


def _sum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
