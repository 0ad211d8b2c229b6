"""`evenhand apply`."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from cyclopts import Parameter

from evenhand.api.policy import Policy
from evenhand.cli import options as shared
from evenhand.cli.cautions import cautions_shown
from evenhand.cli.output import show
from evenhand.tables.writing import check_writable


def run(
    policy: Annotated[Path, Parameter(name="POLICY", help="A file from `evenhand thresholds --out`.")],
    files: shared.Files,
    /,
    *,
    out: Annotated[
        str,
        Parameter(
            help="The .csv, .tsv or .parquet file to write, or - for stdout.", allow_leading_hyphen=True
        ),
    ],
    by: Annotated[list[str] | None, Parameter(help="The group's column, if not named as in fitting.")] = None,
    score: Annotated[str | None, Parameter(help="The score's column, if not named as in fitting.")] = None,
    id: Annotated[
        str | None, Parameter(help="The column of IDs, for a randomised policy. Others ignore it.")
    ] = None,
    column: Annotated[str, Parameter(help="The name of the new column.")] = "decision",
    where: Annotated[
        tuple[str, ...], Parameter(help="Write only matching rows, as in split=evaluation. Repeatable.")
    ] = (),
    reading: shared.FileOptions = shared.FILE_OPTIONS,
    output: shared.Display = shared.DISPLAY,
) -> None:
    """Decide rows with a saved policy.

    Writes the table again with one more column: 1 for selected, 0 for not. With --skip-incomplete, a row
    with a blank or unseen group or a missing score is kept, and its decision left blank.
    """
    loaded, options = Policy.load(policy), reading.given()
    options["where"] = where
    with TemporaryDirectory(prefix="evenhand-") as folder:
        target = Path(folder, "stdout") if out == "-" else Path(out)
        check_writable(target, [*files, policy])
        with cautions_shown(output):
            applied = loaded.apply(files, target, by=by, score=score, id=id, column=column, **options)
        if out != "-":
            show(applied, output)
            return
        with target.open("rb") as table:
            shutil.copyfileobj(table, sys.stdout.buffer)
        with redirect_stdout(sys.stderr):
            show(applied, output)
