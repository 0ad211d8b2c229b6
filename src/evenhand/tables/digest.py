"""Fingerprints of the input, worked out only when a report or a policy asks for them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.stats.counts import Counts, cell_of


@dataclass(frozen=True)
class Stamp:
    """A file as it was when it was read."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(path.absolute(), status.st_size, status.st_mtime_ns)


def digests(stamps: tuple[Stamp, ...], counts: Counts) -> Callable[[], tuple[str, ...]]:
    return partial(_of_files, stamps) if stamps else _OfCounts(counts)


def _of_files(stamps: tuple[Stamp, ...]) -> tuple[str, ...]:
    import hashlib

    sums = []
    for stamp in stamps:
        if not stamp.path.is_file() or Stamp.of(stamp.path) != stamp:
            raise InputError(
                f"{stamp.path.name} has changed or moved since it was read, so its SHA-256 cannot be "
                "recorded. Read it again."
            )
        with stamp.path.open("rb") as file:
            sums.append(hashlib.file_digest(file, "sha256").hexdigest())
    return tuple(sums)


@dataclass(frozen=True)
class _OfCounts:
    """The SHA-256 of how many people are in each cell, which is the same on every engine."""

    counts: Counts

    def __call__(self) -> tuple[str, ...]:
        import hashlib

        counts = self.counts
        people = np.bincount(cell_of(counts), counts.people).astype(np.int64).tolist()
        return (hashlib.sha256(repr((counts.by, counts.groups, people)).encode()).hexdigest(),)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the sum alone: the counts may be single rows, which a policy must not carry."""
        return partial, (tuple, self())
