"""The options that choose which columns a command reads."""

from typing import Annotated

from cyclopts import Parameter

Inputs = Annotated[
    tuple[str, ...], Parameter(help="The columns to use, as in age,job. By default, all with no other role.")
]
Exclude = Annotated[tuple[str, ...], Parameter(help="Columns to leave out, as in name,notes.")]


def column_names(given: tuple[str, ...]) -> list[str]:
    return [name for names in given for name in names.split(",") if name.strip()]
