"""The fast path for CSV: Polars reads each chunk in which no rule about rows could find anything.

Polars itself takes a missing cell for a blank one, and a stray quote for the start of a cell. So each chunk's
bytes are checked first, and any other chunk is left to the `csv` module.
"""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO

import numpy as np
import polars as pl

from evenhand.stats.arrays import Bools, Ints
from evenhand.tables.grid import TOTAL_WORD, Wanted
from evenhand.tables.readers import delimited
from evenhand.tables.readers.delimited import Delimited, Position
from evenhand.tables.readers.reader import Batch

_QUOTE, _RETURN, _NEWLINE = b'"\r\n'
_BLOCK = 2**20  # bytes at a time, so that the masks stay in the processor's cache
_SUSPECT = rf"(?i)^\s*$|(?:^|\s){TOTAL_WORD}[\W\d]*$"
"""Matches the joined cells of a blank row, and of any total."""


def regular_chunks(
    file: Delimited, wanted: Wanted, at: Position, end: int
) -> Generator[Batch, None, Position]:
    """Give batches from `at` up to the first chunk that is not regular, and return where that starts."""
    workers = min(pl.thread_pool_size(), 8) + 1  # one checks bytes while the others wait for Polars
    with file.path.open("rb") as stream, ThreadPoolExecutor(workers) as pool:
        chunks, started = _chunks(stream, at.byte, end), at.row
        ahead: deque[tuple[int, Future[tuple[pl.DataFrame, int, int] | None]]] = deque()
        while wanted.most is None or at.row <= wanted.most:
            # Work ahead only once a chunk has proved regular, and all the rows are wanted.
            depth = workers if at.row > started and wanted.most is None else 0
            while len(ahead) <= depth and (chunk := next(chunks, b"")):
                ahead.append((len(chunk), pool.submit(_parsed, file, wanted, chunk)))
            if not ahead or (parsed := ahead[0][1].result()) is None:
                break
            (rows, height, lines), size = parsed, ahead.popleft()[0]
            columns = {file.header.names[position]: rows[str(position)] for position in wanted.positions}
            if wanted.distinct:
                yield Batch(rows.height, columns, totals={"rows": rows["len"].cast(pl.Float64).to_numpy()})
            else:
                yield Batch(height, columns, range(at.row, at.row + height))
            at = Position(at.byte + size, at.line + lines, at.row + height)
    return at


def _chunks(stream: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    """Give whole rows. Where none ends, the rest is for the `csv` module."""
    size = delimited.CHUNK // 16
    while start < end:
        stream.seek(stop := min(start + size, end))
        stop += len(stream.readline(delimited.TAIL // 2))
        stream.seek(start)
        block = stream.read(stop - start)
        if not (stop := _row_end(block, 0, len(block))):
            return
        yield block[:stop]
        start, size = start + stop, delimited.CHUNK


def _row_end(text: bytes, start: int, stop: int) -> int:
    """Give the place after the last line end that is outside quotes, or 0."""
    stop = text.rfind(b"\n", start, stop) + 1
    is_open = (
        text.find(_QUOTE, start, stop) >= 0
        and np.count_nonzero(np.frombuffer(text, np.uint8)[start:stop] == _QUOTE) % 2 == 1
    )
    while is_open and stop:
        before = text.rfind(b"\n", start, stop - 1) + 1
        is_open, stop = text.count(_QUOTE, max(before, start), stop) % 2 == 0, before
    return stop


def _parsed(file: Delimited, wanted: Wanted, chunk: bytes) -> tuple[pl.DataFrame, int, int] | None:
    """Give a regular chunk's rows, how many there are, and its number of lines."""
    shape = _shape(chunk, ord(str(file.separator)), file.width)
    if shape is None or file.width < len(file.header.names):
        return None
    named = [str(position) for position in file.named]
    beyond = [str(position) for position in range(len(file.header.names), file.width)]
    names = list(dict.fromkeys([*map(str, wanted.positions), *named, *beyond]))

    def scan(bits: Sequence[str] = ()) -> pl.LazyFrame:
        schema = {str(at): pl.Int8 if str(at) in bits else pl.String for at in range(file.width)}
        return pl.scan_csv(
            chunk,
            has_header=False,
            separator=str(file.separator),
            schema=schema,
            null_values="",
            ignore_errors=bool(bits),
        )

    def collected(frame: pl.LazyFrame) -> pl.DataFrame:
        rows = frame.group_by(names, maintain_order=True).len() if wanted.distinct else frame.select(names)
        return rows.collect(engine="streaming")

    bits = [str(position) for position in file.bits if wanted.distinct]
    try:
        rows = collected(scan(bits))
        if any(rows[name].has_nulls() or not rows[name].is_between(0, 1).all() for name in bits):
            rows = collected(scan())
    except pl.exceptions.ComputeError:  # not UTF-8, which the `csv` module will say better
        return None
    if any(rows[name].is_not_null().any() for name in beyond):
        return None
    texts = pl.col(named).cast(pl.String)
    has_gap = pl.any_horizontal(texts.str.strip_chars().fill_null("") == "")
    is_header = pl.col(named[-1]).cast(pl.String) == file.header.written[file.named[-1]]
    has_gaps, has_header = rows.select(gap=has_gap.any(), header=is_header.any()).row(0)
    cells = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
    if has_header or (
        has_gaps and scan().filter(has_gap).select(cells.str.contains(_SUSPECT).any()).collect().item()
    ):
        return None
    return (rows, *shape) if shape[0] == (rows["len"].sum() if wanted.distinct else rows.height) else None


def _shape(chunk: bytes, separator: int, width: int) -> tuple[int, int] | None:
    """Give the numbers of rows and of lines, or None unless every row is whole."""
    start = rows = lines = 0
    while start < len(chunk):
        stop = _row_end(chunk, start, start + _BLOCK) or len(chunk)
        data = np.frombuffer(chunk, np.uint8)[start:stop]
        separators, newlines = data == separator, data == _NEWLINE
        lines += int(np.count_nonzero(newlines))
        if chunk.find(_RETURN, start, stop) >= 0 and ((data[:-1] == _RETURN) > newlines[1:]).any():
            return None
        if chunk.find(_QUOTE, start, stop) >= 0:
            quotes = data == _QUOTE
            at, borders = np.flatnonzero(quotes), separators | newlines | quotes
            after = at[1::2] + 1
            if not (borders[at[::2] - 1].all() and (borders[after] | (data[after] == _RETURN)).all()):
                return None
            outside = ~np.logical_xor.accumulate(quotes)
            separators, newlines = separators & outside, newlines & outside
        ends = np.flatnonzero(newlines)
        if not np.array_equal(_before(separators, ends), np.arange(1, len(ends) + 1) * (width - 1)):
            return None
        start, rows = stop, rows + len(ends)
    return rows, lines


def _before(marks: Bools, places: Ints) -> Ints:
    """Count the marks before each place, 64 at a time."""
    packed = np.packbits(marks, bitorder="little")
    words, word = np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view("<u8"), places >> 6
    later = np.bitwise_count(words.take(word) >> (places & 63).view(np.uint64))
    return np.cumsum(np.bitwise_count(words), dtype=np.int32).take(word) - later
