"""Where counts came from: what every output records about its input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from evenhand.core.names import Group


@dataclass(frozen=True)
class Source:
    names: tuple[str, ...] = ()
    """File names, without their folders. Empty for data in memory."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Every option that was given or resolved, under its Python name, as JSON values: `by`, `label`,
    `decision`, `score` and `count` as column names; `threshold`; `where`; `positive` and `selected` as the
    lists of values that were taken to mean yes; and so on."""
    filtered: int = 0
    """Rows that `where` left out."""
    skipped: Mapping[Group, int] = field(default_factory=dict)
    """Rows that `skip_incomplete` left out, for each group."""
    digests: Callable[[], tuple[str, ...]] = field(default=tuple, compare=False, repr=False)
    """Gives each file's SHA-256, or one for the counts of data in memory. Only reports and policies ask,
    since hashing a large file takes as long as counting it."""
    paths: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Where the files are, so that no output overwrites one. No output shows them."""
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict, compare=False, repr=False)
    """For each `by` column that is not cut into bins: every text that it held, and the name given to it."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "files": list(self.names),
            "options": dict(self.options),
            "filtered": self.filtered,
            "skipped": [{"group": list(group), "rows": rows} for group, rows in self.skipped.items()],
        }
