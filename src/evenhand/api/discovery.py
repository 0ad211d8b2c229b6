"""How `proxies` and `scan` read their table."""

from collections.abc import Mapping
from typing import Any

from evenhand.core.errors import InputError, option
from evenhand.tables.options import InputOptions, as_list
from evenhand.tables.rows import Rows, read_rows


def read_columns(
    data: Any, inputs: Any, options: InputOptions, inapplicable: Mapping[str, str], **roles: Any
) -> Rows:
    """Read the rows with their columns. `inapplicable` says, of each option that cannot apply, why not."""
    for name, reason in inapplicable.items():
        if as_list(options.get(name)):
            raise InputError(f"{option(name)} cannot apply: {reason}. Leave it out.")
    if data is None:
        if inputs is None:
            raise InputError("inputs: without `data`, give the columns to examine as a table in `inputs`.")
        data, inputs = inputs, None
    rows = read_rows(data, inputs=inputs, options=options, **roles)
    if not rows.inputs:
        raise InputError(
            "inputs: no column is left to examine, because each has another role or is excluded. "
            f"Add columns to the table, or check {option('inputs')} and {option('exclude')}."
        )
    for role in ("label", "decision"):
        taken = rows.source.options.get(role)
        if isinstance(roles.get(role), str) and any(column.name == taken for column in rows.inputs):
            raise InputError(
                f"inputs: {taken!r} is the {role}, so it would only find itself. "
                f"Take it out of {option('inputs')}."
            )
    return rows
