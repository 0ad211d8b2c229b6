"""Apply a policy to a file, and say what was decided."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.api.cautions import warn_of_doubts
from evenhand.api.result import Result
from evenhand.core.arrays import Ints
from evenhand.core.errors import InputError
from evenhand.core.names import group_name
from evenhand.core.policy.decided import Decided
from evenhand.core.policy.record import PolicyRecord
from evenhand.core.source import Source
from evenhand.tables.decided_file import check_suffix, write_decided
from evenhand.tables.deciding import Request, check_free, decided_batches, is_lazy, with_rows
from evenhand.tables.deciding_faults import Tally
from evenhand.tables.reading import Reading
from evenhand.tables.writing import write_whole
from evenhand.text.document import Document, Record
from evenhand.text.language import Language
from evenhand.text.thresholds.applied import applied_document


@dataclass(repr=False, eq=False)
class Applied(Result):
    """What `Policy.apply` returns: how many rows of each group were selected."""

    decided: Decided
    source: Source
    out: str

    def to_dict(self) -> dict[str, Any]:
        groups = [None, *map(list, self.decided.record.decider.groups)]
        cells = self.decided.cells
        return {
            "schema": 1,
            "out": self.out,
            **_totals(cells.sum(axis=0)),
            "beyond_fitted_scores": self.decided.beyond,
            "groups": [{"group": group, **_totals(row)} for group, row in zip(groups, cells, strict=True)],
            "source": self.source.to_dict(),
        }

    def records(self) -> list[Record]:
        names = [None, *map(group_name, self.decided.record.decider.groups)]
        rows = zip(names, self.decided.cells, strict=True)
        return [{"group": name, **_totals(row)} for name, row in rows if name or row.any()]

    def document(self, lang: Language) -> Document:
        return applied_document(self.decided, self.source, self.out, lang)


def apply(record: PolicyRecord, request: Request, out: Path, column: str) -> Applied:
    check_suffix(out)
    if is_lazy(request.data):
        raise InputError("data: a lazy frame is best written by its own engine. Write what `decide` returns.")

    def write(reading: Reading) -> tuple[Source, Tally]:
        table, roles, tally = reading.table, reading.roles, Tally(record, reading)
        check_free(table, column)
        batches = decided_batches(record.decider, reading, tally, carried=table.header.names)
        write_decided(table, batches, column, draft)
        options: dict[str, Any] = {"by": list(roles.by), **roles.single, "where": dict(roles.where)}
        options |= {"total_rows_left_out": table.total_rows} if table.total_rows else {}
        return Source(table.names, options, reading.filtered, paths=table.paths), tally

    with write_whole(out, request.data) as draft:
        source, tally = with_rows(record.decider, request, write, everything=True)
    warn_of_doubts(tally.decided)
    return Applied(tally.decided, source, out.name)


def _totals(cells: Ints) -> dict[str, int]:
    return {"rows": int(cells.sum()), "selected": int(cells[1]), "blank": int(cells[2])}
