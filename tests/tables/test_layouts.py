import numpy as np
import polars as pl
import pytest

import evenhand
from evenhand import InputError

PEOPLE = np.arange(300) // 3


def person_in(**columns):
    table = {"g": PEOPLE % 2, "d": np.arange(300) % 5 == 0, **columns}
    return evenhand.audit(table, by="g", decision="d").source.asked.person


@pytest.mark.parametrize("name", ["id", "person_id", "ApplicantID", "사번"])
def test_an_id_that_repeats_within_one_group_is_the_person(name):
    assert person_in(**{name: PEOPLE}) == name


@pytest.mark.parametrize(
    "columns",
    [
        {"id": np.arange(300)},
        {"job_id": np.arange(300) % 25},
        {"site_id": PEOPLE % 4},
        {"age": PEOPLE},
        {"id": [None] * 200 + list(range(100))},
        {"g": np.arange(300) % 50 == 0, "job_id": np.arange(300) // 4},
    ],
    ids=[
        "never repeats",
        "crosses groups",
        "few values",
        "not named so",
        "mostly missing",
        "one group is nearly all",
    ],
)
def test_other_columns_are_not(columns):
    assert person_in(**columns) is None


def test_none_turns_it_off_and_audits_with_a_person_do_not_add():
    table = {"g": PEOPLE % 2, "d": PEOPLE % 3 == 0, "id": PEOPLE}
    as_rows = evenhand.audit(table, by="g", decision="d", person="none")
    assert (as_rows + as_rows).counts.person is None
    with pytest.raises(InputError, match="cannot be added"):
        as_rows + evenhand.audit(table, by="g", decision="d")


def cross_tabulation(regions, seed=0):
    """Departments with their regions' subtotals, a grand total, and the same again for both sexes."""
    random, cells = np.random.RandomState(seed), [(g, d) for g in "FM" for d in ("yes", "no")]
    parts = {
        f"r{region}": {f"d{region}.{at}": random.randint(20, 90, 4) for at in range(3)}
        for region in range(regions)
    }
    rows = {
        name: n for region, own in parts.items() for name, n in [*own.items(), (region, sum(own.values()))]
    }
    rows["nation"] = sum(rows[region] for region in parts)
    table = [
        {"x": name, "g": g, "d": d, "n": int(n)}
        for name, own in rows.items()
        for (g, d), n in zip(cells, own, strict=True)
    ]
    return pl.DataFrame(table), int(rows["nation"].sum())


@pytest.mark.parametrize("regions", [2, 3, 12])
def test_subtotals_under_any_name_are_found_with_their_total(regions):
    table, people = cross_tabulation(regions)
    both = table.group_by("x", "d", maintain_order=True).agg(pl.sum("n"), g=pl.lit("either"))
    for data in (table, pl.concat([table, both], how="diagonal")):
        with pytest.raises(InputError, match="'nation', 'r0', 'r1'"):
            evenhand.audit(data, by="g", decision="d", count="n")
        assert evenhand.audit(data, by="g", decision="d", count="n", totals="drop").overall.n == people


@pytest.mark.parametrize("mean", [3, 30])
def test_chance_seldom_looks_like_a_margin(mean):
    asked = 0
    for seed in range(100):
        random = np.random.RandomState(seed)
        cells = [(x, g, d) for x in range(random.randint(3, 25)) for g in "FM" for d in (0, 1)]
        table = [{"x": x, "g": g, "d": d, "n": random.poisson(mean)} for x, g, d in cells]
        try:
            evenhand.audit(table, by="g", decision="d", count="n")
        except InputError:
            asked += 1
    assert asked <= 2
