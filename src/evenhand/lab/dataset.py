"""The table that the lab works on: Adult, or a user's own."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.lab.settings import DatasetInfo
from evenhand.stats.counts import Counts
from evenhand.tables.inputs import Categorical, Input, Numeric

_ADULT_INPUTS = (
    "age",
    "education-num",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
    "workclass",
    "marital-status",
    "occupation",
    "relationship",
)
_ADULT_EXTRAS = ("race", "native-country", "sex")


@dataclass(frozen=True, eq=False)
class Dataset:
    info: DatasetInfo
    counts: Counts
    """One labelled entry for each row. The groups are those of `info`, and then perhaps the unknown."""
    inputs: Sequence[Input]

    @classmethod
    def adult(cls) -> Self:
        columns = {column.name: column for column in load_adult()}
        sex, income = columns["sex"], columns["income"]
        assert isinstance(sex, Categorical)
        assert isinstance(income, Categorical)
        counts = Counts(("sex",), tuple((name,) for name in sex.categories), sex.codes, income.codes == 1)
        names = _ADULT_INPUTS + _ADULT_EXTRAS
        sizes = counts.sizes.astype(int).tolist()
        info = DatasetInfo(
            None,
            len(counts),
            "sex",
            "income",
            income.categories[1:],
            sex.categories,
            sizes,
            names,
            _ADULT_INPUTS,
        )
        return cls(info, counts, [columns[name] for name in names])

    def pack(self) -> bytes:
        """Give the table as one file for the browser."""
        categories = [
            column.categories if isinstance(column, Categorical) else None for column in self.inputs
        ]
        about = {"info": asdict(self.info), "groups": self.counts.groups, "categories": categories}
        values = [
            column.values if isinstance(column, Numeric) else column.codes.astype(np.int32)
            for column in self.inputs
        ]
        assert self.counts.label is not None
        group, packed = self.counts.group.astype(np.int32), BytesIO()
        np.savez(
            packed,
            *values,
            about=np.frombuffer(json.dumps(about).encode(), np.uint8),
            group=group,
            label=self.counts.label,
        )
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        with np.load(BytesIO(packed)) as arrays:
            about: dict[str, Any] = json.loads(arrays["about"].tobytes())
            info = DatasetInfo(**about["info"])
            inputs = [
                Numeric(name, arrays[f"arr_{at}"])
                if known is None
                else Categorical(name, arrays[f"arr_{at}"], tuple(known))
                for at, (name, known) in enumerate(zip(info.inputs, about["categories"], strict=True))
            ]
            counts = Counts((info.by,), tuple(map(tuple, about["groups"])), arrays["group"], arrays["label"])
        return cls(info, counts, inputs)


@cache
def load_adult() -> tuple[Input, ...]:
    """All 15 columns and 48,842 rows, in the published order. `?` is a category like any other."""
    with (files("evenhand") / "data" / "adult.npz").open("rb") as file, np.load(file) as packed:
        return tuple(_column(name, packed) for name in packed["columns"].tolist())


def _column(name: str, packed: np.lib.npyio.NpzFile) -> Input:
    categories = packed.get(f"{name}.categories")
    values: NDArray[Any] = packed[name].astype(np.float64 if categories is None else np.intp)
    values.flags.writeable = False  # every caller shares the cached arrays
    if categories is None:
        return Numeric(name, values)
    return Categorical(name, values, tuple(categories.tolist()))
