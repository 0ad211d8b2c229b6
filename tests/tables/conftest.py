from collections import Counter

import pytest

from evenhand.tables import counting
from evenhand.tables.readers import delimited, memory


@pytest.fixture
def tally():
    """Give counts as {(*group, label, selected): people}, leaving out the parts that they lack."""

    def of(counts):
        parts = [part.tolist() for part in (counts.label, counts.selected) if part is not None]
        people = [1] * len(counts) if counts.people is None else counts.people.tolist()
        found = Counter()
        for group, size, *sides in zip(counts.group.tolist(), people, *parts, strict=True):
            found[(*counts.groups[group], *map(int, sides))] += size
        return dict(+found)

    return of


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """Run a test twice: as a small table is read, and as a large one is, in chunks and by a group-by."""
    if request.param == "large":
        for name, size in (("SMALL_FILE", -1), ("CHUNK", 256), ("TAIL", 8)):
            monkeypatch.setattr(delimited, name, size)
        monkeypatch.setattr(memory, "FEW_ROWS", 0)
        monkeypatch.setattr(counting, "MOST_ROWS", 0)


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file
