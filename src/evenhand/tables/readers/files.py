"""Which files an argument names, and the reader for each. A file's first bytes say what kind it is."""

import atexit
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import IO, Any, Self
from urllib.parse import unquote

from evenhand.errors import InputError, answer, listed, option, reason
from evenhand.tables.header import Named
from evenhand.tables.options import InputOptions
from evenhand.tables.readers.delimited import Delimited, decoding
from evenhand.tables.readers.json_lines import JsonLines
from evenhand.tables.readers.reader import Reader

STANDARD_INPUT = "-"

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta)\b", re.IGNORECASE)
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)*\{\s*"')
_BOOKKEEPING = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|.*\.(crc|md)|\.DS_Store|\.git\w*"
)


@dataclass(frozen=True)
class File:
    """A file as it was when it was found."""

    path: Path
    name: str
    """Its name, or its path inside the folder that was given."""
    stamp: tuple[int, int]

    @classmethod
    def at(cls, path: Path, name: str) -> Self:
        status = path.stat()
        return cls(path.absolute(), name, (status.st_size, status.st_mtime_ns))

    def reader(self, named: Named, options: InputOptions, spare: Path) -> Reader:
        """`spare` is a path that may be used for a plain copy."""
        path = self.path if self.path.is_dir() else self._unpacked(options, spare)
        start = _PARQUET if path.is_dir() else _start(path)
        if start.startswith(_WORKBOOKS):
            from evenhand.tables.readers.workbook import Workbook

            return Workbook(path, self.name, named, options)
        if options.get("sheet") is not None:
            raise InputError(
                f"{option('sheet')} is for workbooks, and {self.name} is not one.",
                f"{option('sheet')} 옵션은 통합 문서에만 쓰는데, {self.name} 파일은 통합 문서가 아닙니다.",
                answer("Leave it out", "옵션을 뺍니다", sheet=None),
            )
        if start.startswith(_PARQUET):
            from evenhand.tables.readers.engine import Parquet

            pairs = [
                unquote(folder).split("=", 1) for folder in Path(self.name).parent.parts if "=" in folder
            ]
            partition = {
                key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs
            }
            return Parquet(path, self.name, partition, named)
        if _MARKUP.match(start):
            raise InputError(
                f"{self.name} is a web page or XML. Open it in Excel, and save it as .xlsx or CSV.",
                f"{self.name} 파일은 웹 페이지나 XML입니다. Excel에서 열어 .xlsx나 CSV로 저장하세요.",
            )
        is_json = _JSON.match(start) or self.name.lower().endswith((".json", ".jsonl", ".ndjson"))
        return (JsonLines if is_json else Delimited)(path, self.name, named, options)

    def sha256(self) -> str:
        import hashlib

        if not self.path.exists() or self.at(self.path, self.name) != self:
            raise InputError(
                f"{self.path.name} has changed or moved since it was read, so its SHA-256 cannot be "
                "recorded. Read it again.",
                f"{self.path.name} 파일이 읽은 뒤에 바뀌거나 옮겨져 SHA-256을 기록할 수 없습니다. 다시 "
                "읽으세요.",
            )
        # A Delta table's newest commit names its version.
        path = max((self.path / "_delta_log").glob("*.json")) if self.path.is_dir() else self.path
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _unpacked(self, options: InputOptions, spare: Path) -> Path:
        """Give a path that holds the content uncompressed and, if it is text, in UTF-8."""
        path, encoding = self.path, options.get("encoding")
        if _start(path).startswith(_GZIP):
            import gzip

            try:
                with gzip.open(path) as packed:
                    path = _copied(packed, spare.with_suffix(".unpacked"))
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise InputError(
                    f"Cannot unpack {self.name}: {reason(error)}. Get a new copy of it.",
                    f"{self.name} 파일의 압축을 풀 수 없습니다({reason(error)}). 파일을 새로 받으세요.",
                    cause="damaged",
                ) from None
        if encoding is None or _start(path).startswith((_PARQUET, *_WORKBOOKS)):
            return path
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, TypeError):
            raise InputError(
                f"encoding: {encoding!r} is not known. Try cp1252, cp949 or utf-16.",
                f"encoding: {encoding!r} 인코딩은 없습니다. cp1252, cp949, utf-16 등을 써 보세요.",
            ) from None
        with decoding(self.name, options), path.open(encoding=encoding, newline="") as text:
            return _copied(text, spare.with_suffix(".decoded"))


def given_paths(data: Any) -> list[str]:
    """Give the paths in `data` as they were written, or nothing if it is a table in memory."""
    items = data if isinstance(data, list | tuple) else [data]
    return (
        [os.fspath(item) for item in items]
        if all(isinstance(item, str | os.PathLike) for item in items)
        else []
    )


def find_files(paths: Sequence[str]) -> tuple[list[File], list[str]]:
    """Give the files to read, and the names of the hidden ones in folders, which are passed over."""
    files: dict[Path, File] = {}
    hidden: list[str] = []
    for given in paths:
        with _reading(given):
            for file in _files_at(given, hidden.append):
                if files.setdefault(file.path.resolve(), file) is not file:
                    raise InputError(
                        f"{given!r} is given twice, so its rows would count twice. Name it once.",
                        f"{given!r} 파일을 두 번 지정하여 행이 두 번 집계됩니다. 한 번만 지정하세요.",
                    )
    return list(files.values()), hidden


def _files_at(given: str, pass_over: Callable[[str], None]) -> list[File]:
    path = Path(given).expanduser()
    if given == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(
                "'-' reads standard input, but nothing is piped in. Pipe a table or name a file.",
                "'-'는 표준 입력을 읽는데, 들어오는 내용이 없습니다. 표를 파이프로 넘기거나 파일을 "
                "지정하세요.",
            )
        path = _standard_input(sys.stdin)
    elif path.is_fifo():
        with path.open("rb") as pipe:
            path = _saved(pipe)
    if not path.is_dir():
        _start(path)
        return [File.at(path, path.name)]
    if (path / "_delta_log").is_dir():
        if not find_spec("deltalake"):
            raise InputError(
                f"{given!r} is a Delta Lake table, and only its log says which files are live. To read it, "
                "install the package deltalake.",
                f"{given!r} 폴더는 Delta Lake 테이블이어서 어느 파일이 유효한지는 로그만 압니다. 읽으려면 "
                "deltalake 패키지를 설치하세요.",
                cause="delta_table",
            )
        return [File.at(path, path.resolve().name)]
    return _in_folder(path, pass_over)


def _in_folder(folder: Path, pass_over: Callable[[str], None]) -> list[File]:
    files, others = [], []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if not path.is_file() or _BOOKKEEPING.fullmatch(path.name):
            continue
        # Spark and Hive hide unfinished work under such names. A table format's log says what is live.
        is_log = any(part in ("_delta_log", ".hoodie", "_spark_metadata") for part in inside.parts)
        if not is_log and any(part.startswith(("_", ".")) and "=" not in part for part in inside.parts):
            pass_over(inside.as_posix())
        elif not is_log and (path.suffix.lower() == ".parquet" or _start(path).startswith(_PARQUET)):
            files.append(File.at(path, inside.as_posix()))
        else:
            others.append(inside.as_posix())
    if others or not files:
        holds = (
            f"{listed(others, 3)}, which are not Parquet",
            f"Parquet이 아닌 파일이 있습니다({listed(others, 3)})",
        )
        english, korean = holds if others else ("no Parquet files", "Parquet 파일이 없습니다")
        raise InputError(
            f"The folder {str(folder)!r} holds {english}. Name the files to read. If a format such as "
            "Iceberg keeps the table, read it with its own engine, and pass the frame in Python.",
            f"{str(folder)!r} 폴더에 {korean}. 읽을 파일을 지정하세요. Iceberg 같은 형식의 테이블이라면 "
            "전용 엔진으로 읽어 Python에서 넘기세요.",
            cause="mixed_folder",
        )
    return files


@lru_cache
def _standard_input(stream: Any) -> Path:
    """Unlike a named pipe, it cannot be fed again, so it is kept."""
    return _saved(getattr(stream, "buffer", stream))


def _saved(pipe: Any) -> Path:
    """Copy a pipe to a file that lasts until the program ends, so that it can be read again."""
    folder = TemporaryDirectory(prefix="evenhand-")
    atexit.register(folder.cleanup)
    return _copied(pipe, Path(folder.name, "standard input"))


def _copied(source: Any, path: Path) -> Path:
    with path.open("wb", buffering=0) as copy:
        while block := source.read(2**20):
            try:
                _write_all(copy, block.encode() if isinstance(block, str) else block)
            except OSError as error:
                raise InputError(
                    f"Cannot write a working copy in {gettempdir()!r}: {reason(error)}. Make room, or set "
                    "TMPDIR.",
                    f"{gettempdir()!r} 폴더에 작업용 사본을 쓸 수 없습니다({reason(error)}). 공간을 "
                    "확보하거나 TMPDIR을 바꾸세요.",
                    cause="cannot_write",
                ) from None
    return path


def _write_all(copy: IO[bytes], block: bytes) -> None:
    while block:
        block = block[copy.write(block) :]


@contextmanager
def _reading(given: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {given!r}: {reason(error)}. Check the path.",
            f"{given!r} 경로를 읽을 수 없습니다({reason(error)}). 경로를 확인하세요.",
            cause="cannot_read",
        ) from None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)
