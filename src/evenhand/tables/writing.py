"""Results out to files and dataframes."""

import csv
import io
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evenhand.errors import InputError
from evenhand.tables.paths import STANDARD_INPUT, given_paths, reason

Records = Sequence[Mapping[str, Any]]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?([eE][+-]?\d+)?")


def check_writable(path: str | os.PathLike[str], inputs: Any = ()) -> None:
    """Refuse a path that cannot or must not be written, before any work. `inputs` is what was read."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    problem = None
    if os.path.isdir(target):  # noqa: PTH112 - unlike pathlib, it never raises
        problem = "it is a folder"
    elif not os.path.isdir(target.parent):  # noqa: PTH112
        problem = "its folder does not exist"
    elif any(_holds(Path(given).expanduser(), target) for given in given_paths(inputs)):
        problem = "that would overwrite the input"
    elif os.access(target, os.F_OK) and not target.is_file():
        problem = "it is not an ordinary file"
    elif not os.access(target if os.access(target, os.F_OK) else target.parent, os.W_OK):
        problem = "it is read-only"
    if problem:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {problem}. Choose another path.")


@contextmanager
def write_whole(path: str | os.PathLike[str], inputs: Any = ()) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` only if the block succeeds."""
    check_writable(path, inputs)
    target = Path(path).expanduser().resolve()
    try:
        with TemporaryDirectory(prefix=".evenhand-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {reason(error)}.") from None


def csv_text(records: Records, about: str | None = None) -> str:
    """Give CSV in which no text can run as a spreadsheet formula. What is undefined is blank.

    `about` goes in a last column of that name, in the first row.
    """
    names = _names(records)
    if about is not None:
        first, *rest = records or [{}]
        names, records = [*names, "about"], [{**first, "about": about}, *rest]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(defused, names))
    writer.writerows([defused(record.get(name)) for name in names] for record in records)
    return text.getvalue()


def write_csv(records: Records, path: str | os.PathLike[str], inputs: Any = ()) -> None:
    text = csv_text(records)
    with write_whole(path, inputs) as draft:
        # Excel takes a file for UTF-8 only if it starts with a byte order mark.
        draft.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def to_frame(records: Records, backend: str = "polars") -> Any:
    """Give a dataframe of "polars", "pandas" or "pyarrow"."""
    import narwhals as nw

    if backend not in ("polars", "pandas", "pyarrow"):
        raise InputError(f"backend must be 'polars', 'pandas' or 'pyarrow', not {backend!r}.")
    columns = {name: [record.get(name) for record in records] for name in _names(records)}
    for name, values in columns.items():
        if any(isinstance(value, float) for value in values):  # Polars refuses 1 followed by 0.5
            columns[name] = [float(value) if isinstance(value, int) else value for value in values]
    return nw.from_dict(columns, backend=nw.Implementation.from_backend(backend)).to_native()  # type: ignore[arg-type]


def _names(records: Records) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def defused(value: Any) -> Any:
    """Give a cell that a spreadsheet will show, not run."""
    if not isinstance(value, str):
        return None if value != value else value
    text = "'" + value if _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value) else value
    return re.sub(r"\r\n?", "\n", text)  # csv quotes only the line end that it writes itself


def _holds(source: Path, target: Path) -> bool:
    try:
        if str(source) == STANDARD_INPUT:
            return os.path.samestat(os.fstat(0), target.stat())
        if source.is_dir():
            return target.suffix.lower() == ".parquet" and source.resolve() in target.parents
        return source.samefile(target)
    except OSError:
        return False
