"""`evenhand example`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from evenhand.chapters.example import scored_rows
from evenhand.core.errors import InputError
from evenhand.tables.writing import check_writable, write_csv


def run(out: Annotated[Path, Parameter(name="OUT")], /, *, seed: int = 0) -> None:
    """Write the lab's 6,000 rows of UCI Adult, with each row's `split` and the model's `score`.

    Parameters
    ----------
    out
        The CSV file to write.
    seed
        Which sample to draw.
    """
    if out.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"OUT is written as CSV, so name it {out.stem + '.csv'!r}, not {out.name!r}.")
    check_writable(out)
    replacing = ", replacing the file that was there" if out.expanduser().exists() else ""
    rows = scored_rows(seed)
    write_csv(rows, out)
    print(
        f"Wrote {len(rows):,} rows to {out}{replacing}. Data: Adult, by Becker and Kohavi (1996), CC BY 4.0.",
        file=sys.stderr,
    )
