"""Pack UCI Adult's two text files into the one compact file that ships with the package.

Usage: python scripts/pack_adult.py FOLDER, where FOLDER holds adult.data and adult.test.
"""

import argparse
import csv
import hashlib
from pathlib import Path
from typing import Any

import numpy as np

PACKED = Path(__file__).parents[1] / "src" / "evenhand" / "data" / "adult.npz"
SHA256 = {
    "adult.data": "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
    "adult.test": "a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05",
}
COLUMNS = (
    "age",
    "workclass",
    "fnlwgt",
    "education",
    "education-num",
    "marital-status",
    "occupation",
    "relationship",
    "race",
    "sex",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
    "native-country",
    "income",
)


def read_rows(path: Path) -> list[list[str]]:
    content = path.read_bytes()
    if (found := hashlib.sha256(content).hexdigest()) != SHA256[path.name]:
        raise SystemExit(
            f"{path} is not the published file: its SHA-256 is {found}, not {SHA256[path.name]}."
        )
    rows = csv.reader(content.decode("ascii").splitlines(), skipinitialspace=True)
    # adult.test opens with a comment line, and ends each label with a period.
    return [[*row[:-1], row[-1].removesuffix(".")] for row in rows if len(row) == len(COLUMNS)]


def as_arrays(rows: list[list[str]]) -> dict[str, Any]:
    """A numeric column is one array. A text column is its codes, beside `NAME.categories`."""
    arrays: dict[str, Any] = {"columns": np.array(COLUMNS)}
    for name, cells in zip(COLUMNS, np.array(rows).T, strict=True):
        if cells[0].isdigit():
            numbers = cells.astype(np.int64)
        else:
            arrays[f"{name}.categories"], numbers = np.unique(cells, return_inverse=True)
        arrays[name] = numbers.astype(np.min_scalar_type(numbers.max()))
    return arrays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows = [row for name in SHA256 for row in read_rows(folder / name)]
    np.savez_compressed(PACKED, **as_arrays(rows))
    print(f"Packed {len(rows):,} rows into {PACKED} ({PACKED.stat().st_size:,} bytes).")


if __name__ == "__main__":
    main()
