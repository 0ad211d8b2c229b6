"""Which files an argument names."""

import atexit
import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evenhand.errors import InputError

STANDARD_INPUT = "-"


def given_paths(data: Any) -> list[str]:
    """Give the paths in `data` as they were written, or nothing if it is a table in memory."""
    items = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(item, str | os.PathLike) for item in items):
        return [os.fspath(item) for item in items]
    return []


def files_of(given: str) -> list[Path]:
    """Give the file at a path, or the Parquet files in a folder. A pipe is saved, to be read again."""
    if given == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(
                "'-' reads standard input, but nothing is piped in. Pipe a table or name a file."
            )
        return [_saved(sys.stdin)]
    path = Path(given).expanduser()
    try:
        if path.is_dir():
            return _parquet_files(path)
        if path.is_fifo():
            return [_saved((path, path.stat().st_ino))]
        path.open("rb").close()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {given!r}: {reason(error)}. Check the path.") from None
    return [path]


def reason(error: Exception) -> str:
    """Give the first line of what a library or the system said."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return text.strip().splitlines()[0].rstrip(".")[:300]


def _parquet_files(folder: Path) -> list[Path]:
    # Spark and Hive keep their own records in names that start with _ or a dot.
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".parquet", ".parq", ".pq")
        and path.is_file()
        and not any(part.startswith(("_", ".")) for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"The folder {str(folder)!r} holds no Parquet files. Name the files to read.")
    return files


@lru_cache
def _saved(pipe: Any) -> Path:
    """Copy a pipe to a file that lasts until the program ends."""
    folder = TemporaryDirectory(prefix="evenhand-")
    atexit.register(folder.cleanup)
    path = Path(folder.name, "standard input")
    with path.open("wb") as copy:
        if isinstance(pipe, tuple):
            with pipe[0].open("rb") as stream:
                shutil.copyfileobj(stream, copy)
        elif hasattr(pipe, "buffer"):
            shutil.copyfileobj(pipe.buffer, copy)
        else:
            copy.write(pipe.read().encode())
    return path
