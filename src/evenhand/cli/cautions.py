"""A policy's warnings, as a command should show them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from evenhand.api.cautions import PolicyWarning
from evenhand.cli.options import Display


@contextmanager
def cautions_shown(output: Display) -> Iterator[None]:
    """Formats with sentences say it themselves, in the reader's language. The rest use standard error."""
    with warnings.catch_warnings(record=True, action="always", category=PolicyWarning) as caught:
        yield
    for warning in caught:
        if warning.category is not PolicyWarning or output.format in ("json", "csv"):
            print(f"Warning: {warning.message}", file=sys.stderr)
