"""A policy's warnings, as a command should show them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from evenhand.api.cautions import PolicyWarning
from evenhand.cli.options import Display


@contextmanager
def cautions_shown(output: Display) -> Iterator[None]:
    """Warn on standard error, unless someone at a terminal is about to read the same in the result."""
    with warnings.catch_warnings(record=True, action="always", category=PolicyWarning) as caught:
        yield
    is_read = sys.stdout.isatty() and output.format not in ("json", "csv")
    for warning in caught:
        if warning.category is not PolicyWarning or not is_read:
            print(f"Warning: {warning.message}", file=sys.stderr)
