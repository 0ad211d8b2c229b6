"""`evenhand thresholds` and `evenhand apply`."""

import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from cyclopts import Parameter

from evenhand.cli.commands import DISPLAY, OUTPUT, Display, Files, Output, check_output, options_of, show
from evenhand.errors import InputError
from evenhand.tables.writing import check_writable, write_whole
from evenhand.tools.thresholds.api import fit_thresholds
from evenhand.tools.thresholds.policy import Policy, check_holdout
from evenhand.tools.thresholds.warning import PolicyWarning


@options_of(fit_thresholds)
def thresholds_command(
    files: Files,
    /,
    *,
    confidence: str = "0.95",
    holdout: int | None = None,
    out: Path | None = None,
    sql: Path | None = None,
    output: Output = OUTPUT,
    **options: Any,
) -> None:
    """Find the cheapest thresholds that keep a gap within a bound.

    Different cut-offs by protected group can be unlawful: 42 U.S.C. 2000e-2(l) forbids them for US
    employment tests. The best single threshold is always shown too.

    Args:
        holdout: Say what a gate on this many new rows could confirm. By default, as many.
        out: Save the policy to this JSON file.
        sql: Save the policy to this file as one SQL expression.
    """
    check_output(output, files)
    written = [path for path in (out, sql, output.report) if path is not None]
    for path in written:
        check_writable(path, files)
    if len({path.expanduser().resolve() for path in written}) < len(written):
        raise InputError(
            "--out, --sql and --report must name different files.",
            "--out, --sql, --report에는 서로 다른 파일을 지정하세요.",
        )
    if holdout is not None:
        check_holdout(holdout)
    with _cautions_shown(output):
        policy = fit_thresholds(files, confidence=_confidence(confidence), **options)
    policy.holdout = holdout or policy.holdout
    if sql is not None:
        with write_whole(sql, files) as draft:
            draft.write_bytes(f"{policy.to_sql()}\n".encode())
    if out is not None:
        policy.save(out)
    show(policy, output)


def _confidence(text: str) -> float | None:
    try:
        return None if text.strip().lower() == "none" else float(text)
    except ValueError:
        raise InputError(
            f"confidence must be a number such as 0.95, or none, not {text!r}.",
            f"confidence 값은 0.95 같은 숫자나 none이어야 합니다. 받은 값은 {text!r}입니다.",
        ) from None


@options_of(Policy.apply)
def apply_command(
    policy: Annotated[Path, Parameter(name="POLICY")],
    files: Files,
    /,
    *,
    out: Annotated[str, Parameter(allow_leading_hyphen=True)],
    allow_drift: bool = False,
    output: Display = DISPLAY,
    **options: Any,
) -> int:
    """Decide rows with a saved policy.

    Writes the table again with one more column: 1 for selected, 0 for not. With --skip-incomplete, a row
    with a blank or unseen group or a missing score is kept, and its decision left blank.

    Exits 1, with the file written, if a difference between two groups' selection rates has clearly moved by
    5 points or more since fitting.

    Args:
        policy: A file from `evenhand thresholds --out`.
        out: The .csv, .tsv or .parquet file to write, or - for stdout.
        allow_drift: Exit 0 despite such drift. The summary still opens with it.
    """
    loaded = Policy.load(policy)
    with TemporaryDirectory(prefix="evenhand-") as folder:
        target = Path(folder, "stdout") if out == "-" else Path(out)
        check_writable(target, [*files, policy])
        with _cautions_shown(output):
            applied = loaded.apply(files, target, **options)
        if out == "-":
            with target.open("rb") as table:
                shutil.copyfileobj(table, sys.stdout.buffer)
        with redirect_stdout(sys.stderr if out == "-" else sys.stdout):
            show(applied, output)
    return int(applied.drifted and not allow_drift)


@contextmanager
def _cautions_shown(output: Display) -> Iterator[None]:
    """Warn on standard error, unless someone at a terminal is about to read the same in the result."""
    with warnings.catch_warnings(record=True, action="always", category=PolicyWarning) as caught:
        yield
    is_read = sys.stdout.isatty() and output.format not in ("json", "csv")
    for warning in caught:
        if warning.category is not PolicyWarning or not is_read:
            korean = getattr(warning.message, "korean", warning.message)
            print(
                f"경고: {korean}" if output.lang == "ko" else f"Warning: {warning.message}", file=sys.stderr
            )
