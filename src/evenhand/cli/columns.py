"""The options that choose which columns a command reads."""

import csv
from typing import Annotated

from cyclopts import Parameter

Inputs = Annotated[
    tuple[str, ...], Parameter(help="The columns to use, as in age,job. By default, all with no other role.")
]
Exclude = Annotated[
    tuple[str, ...], Parameter(help='Columns to leave out, as in name,notes or "pay, gross".')
]


def column_names(given: tuple[str, ...]) -> list[str]:
    """Split at commas. As in a CSV file, a name that holds one goes in double quotes."""
    lists = (next(csv.reader([names.replace("\n", " ")], skipinitialspace=True), []) for names in given)
    return [name for names in lists for name in names if name.strip()]
