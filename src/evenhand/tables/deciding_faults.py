"""The rows that could not be decided."""

from collections import Counter

import numpy as np
import polars as pl

from evenhand.core.arrays import Bools, Floats, Ints
from evenhand.core.errors import InputError, listed, option
from evenhand.core.names import crossing_name, group_name
from evenhand.core.policy.decided import MOST_IDS, Decided
from evenhand.core.policy.record import PolicyRecord
from evenhand.tables import faults
from evenhand.tables.reading import Reading
from evenhand.tables.series import text_of
from evenhand.tables.table import ROW


class Tally:
    def __init__(self, record: PolicyRecord, reading: Reading) -> None:
        self._record, self._reading = record, reading
        self.decided = Decided(record)
        self._faults: Counter[str] = Counter()
        self._first: dict[str, dict[str, object]] = {}

    def add(
        self, rows: pl.DataFrame, group: Ints, score: Floats, has_id: Bools | None, decision: Floats
    ) -> None:
        """Count a batch, and blank the decisions of its incomplete rows."""
        for name, complete in (("by", group >= 0), ("score", np.isfinite(score)), ("id", has_id)):
            if complete is not None and not complete.all():
                faulty = np.flatnonzero(~complete)
                decision[faulty] = np.nan
                self._faults[name] += len(faulty)
                row = {ROW: self.decided.rows + int(faulty[0]) + 1} if self._reading.table.is_local else {}
                self._first.setdefault(name, row | rows.row(int(faulty[0]), named=True))
        self.decided.add(group, score, decision)

    def add_ids(self, ids: pl.Series) -> None:
        if len(self.decided.ids) <= MOST_IDS:
            self.decided.ids.update(map(str, ids.unique().head(MOST_IDS + 1)))

    def check(self) -> None:
        reading = self._reading
        if self._faults["score"] and (error := faults.wrong_number(reading, "score")):
            raise error
        if reading.options.get("skip_incomplete"):
            return
        fix = f"leave such decisions blank with {option('skip_incomplete', True)}."
        if self._faults["by"]:
            known = listed(map(group_name, self._record.decider.groups))
            start = self._start(
                "by", reading.roles.by, "blank, unknown, or a group that the policy has never seen,"
            )
            raise InputError(f"{start} The policy's groups are {known}. Correct it, or {fix}")
        for name, fault in (("score", "missing or not a finite number"), ("id", "missing")):
            if self._faults[name]:
                raise InputError(
                    f"{self._start(name, (reading.roles.single[name],), fault)} Fill it in, or {fix}"
                )

    def _start(self, name: str, columns: tuple[str, ...], fault: str) -> str:
        row, count = self._first[name], self._faults[name]
        texts = [(text_of(row[column]) or "").strip() for column in columns]
        value = " / ".join(repr(text[:60]) if text else "a blank" for text in texts)
        return (
            f"{name}: {crossing_name(map(repr, columns))} is {fault} in {count:,} row{'s' * (count > 1)}. "
            f"The first is {value}{self._reading.table.place(row)}."
        )
