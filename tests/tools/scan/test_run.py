from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact
from sklearn.metrics import confusion_matrix

from evenhand import InputError
from evenhand.models.folds import FoldAssignment
from evenhand.models.levels import Condition
from evenhand.stats.counts import Counts
from evenhand.tables.inputs import Categorical, Numeric
from evenhand.tools.scan.confirm import Subsample, confirm
from evenhand.tools.scan.run import scan_subgroups
from evenhand.tools.scan.search import Span

N = 20_000


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def table(random):
    sizes = {"sex": 2, "job": 5, "city": 4}
    return {"age": random.integers(18, 78, N) * 1.0} | {
        name: random.integers(k, size=N) for name, k in sizes.items()
    }


def columns(table):
    return [
        Numeric(name, values)
        if values.dtype == float
        else Categorical(name, values, tuple(map(str, range(values.max() + 1))))
        for name, values in table.items()
    ]


def decided(label, selected, weight=None, people=None):
    more = {"people": people, "weight": weight, "weight_squared": None if weight is None else weight**2}
    return Counts((), ((),), np.zeros(len(selected), int), label, selected, **more)


def erring(random, rate, **more):
    label = random.random(N) < 0.4
    return decided(label, label ^ (random.random(N) < rate), **more)


def found(scan):
    return [set(finding.conditions) for finding in scan.findings]


def test_a_planted_subgroup_is_the_one_finding(table, random):
    planted = (table["sex"] == 1) & (table["job"] == 2) & (table["age"] >= 50)
    scan = scan_subgroups(columns(table), erring(random, np.where(planted, 0.5, 0.1)))
    assert found(scan) == [{Condition("sex", "1"), Condition("job", "2"), Condition("age", at_least=50)}]
    finding = scan.findings[0]
    inside, rest = finding.inside, finding.elsewhere
    assert finding.n == planted.sum()
    assert inside.denominator + rest.denominator == scan.confirming == pytest.approx(N / 2, rel=0.03)
    interval = binomtest(int(inside.numerator), int(inside.denominator)).proportion_ci()
    assert (inside.rate.low, inside.rate.high) == pytest.approx(interval, abs=1e-6)
    cells = [[side.numerator, side.denominator - side.numerator] for side in (inside, rest)]
    exact = fisher_exact(cells, alternative="greater").pvalue
    assert finding.p_value == pytest.approx(2 * scan.candidates * exact, rel=1e-6, abs=0)


def test_the_first_finding_is_the_best_that_brute_force_finds(table, random):
    del table["age"]
    effects = random.normal(0, 0.02, (2, 5, 4))
    effects[:, 3, 1] += 0.2
    counts = erring(random, 0.15 + effects[table["sex"], table["job"], table["city"]])
    wrong = counts.label != counts.selected

    def link_to_errors(conditions):
        inside = np.all([table[name] == value for name, value in conditions], axis=0)
        return np.corrcoef(inside, wrong)[0, 1]

    every = [
        tuple(zip(names, values, strict=True))
        for size in (1, 2, 3)
        for names in combinations(table, size)
        for values in product(*(np.unique(table[name]) for name in names))
    ]
    best = {Condition(name, str(value)) for name, value in max(every, key=link_to_errors)}
    assert found(scan_subgroups(columns(table), counts))[0] == best


def test_separate_and_nested_subgroups_are_each_found_but_a_copy_is_not(table, random):
    table["job copy"] = np.where(random.random(N) < 0.9, table["job"], 0)
    rate = np.where(table["job"] == 1, 0.4, 0.05)
    rate[(table["job"] == 1) & (table["city"] == 0)] = 0.7
    rate[(table["job"] == 3) & (table["sex"] == 0)] = 0.3
    job = Condition("job", "1")
    expected = [{job}, {job, Condition("city", "0")}, {Condition("job", "3"), Condition("sex", "0")}]
    assert found(scan_subgroups(columns(table), erring(random, rate))) == expected


def test_empty_cells_are_a_condition(table, random):
    table["age"][:2_000] = np.nan
    scan = scan_subgroups(columns(table), erring(random, np.where(np.isnan(table["age"]), 0.4, 0.1)))
    assert found(scan) == [{Condition("age")}]


def test_a_row_number_finds_nothing_in_a_file_sorted_by_error(table, random):
    counts = erring(random, 0.15)
    order = np.argsort(counts.label != counts.selected, kind="stable")
    inputs = [*(column.take(order) for column in columns(table)), Numeric("row", np.arange(N) * 1.0)]
    scan = scan_subgroups(inputs, counts.take(order))
    assert (scan.findings, scan.identifiers) == ((), ("row",))
    rates = [size.rate for size in scan.detectable]
    assert 1 > rates[0] > rates[1] > rates[2] > 0.15


def test_the_order_of_rows_and_columns_changes_nothing(table, random):
    counts, order = erring(random, 0.1 + table["age"] / 300), random.permutation(N)
    scan = scan_subgroups(columns(table), counts)
    moved = scan_subgroups([column.take(order) for column in columns(table)[::-1]], counts.take(order))
    assert scan.findings
    assert moved.to_dict() == scan.to_dict()


def test_counts_equal_repeated_rows(table, random):
    counts, people = erring(random, 0.1 + table["age"] / 300), random.integers(4, size=N)
    rows = np.repeat(np.arange(N), people)
    repeated = scan_subgroups([column.take(rows) for column in columns(table)], counts.take(rows))
    assert repeated.findings
    assert (
        scan_subgroups(columns(table), replace(counts, people=people * 1.0)).to_dict() == repeated.to_dict()
    )


def test_a_counted_row_cannot_confirm_itself(table, random):
    table["measure"] = random.random(N)
    scan = scan_subgroups(columns(table), erring(random, 0.15, people=np.full(N, 50.0)))
    assert (scan.findings, scan.whole_rows, scan.rows) == ((), True, 50 * N)


def test_weights_move_rates_and_their_scale_adds_no_certainty(table, random):
    counts = erring(random, 0.1)
    heavy = (table["job"] == 0) & (counts.label != counts.selected)
    small, large = (
        scan_subgroups(columns(table), decided(counts.label, counts.selected, np.where(heavy, 4, 1) * scale))
        for scale in (1.0, 1e4)
    )
    assert found(small) == found(large) == [{Condition("job", "0")}]
    rate = small.findings[0].inside.rate
    assert rate.low < 0.4 / 1.3 < rate.high
    assert large.findings[0].inside.rate.low == pytest.approx(rate.low)


@pytest.mark.parametrize(
    ("metric", "side", "formula"),
    [
        ("fpr", "higher", lambda tn, fp, fn, tp: fp / (fp + tn)),
        ("fnr", "higher", lambda tn, fp, fn, tp: fn / (fn + tp)),
        ("tpr", "lower", lambda tn, fp, fn, tp: tp / (fn + tp)),
        ("tnr", "lower", lambda tn, fp, fn, tp: tn / (fp + tn)),
        ("ppv", "lower", lambda tn, fp, fn, tp: tp / (fp + tp)),
        ("npv", "lower", lambda tn, fp, fn, tp: tn / (fn + tn)),
        ("accuracy", "lower", lambda tn, fp, fn, tp: (tp + tn) / N),
    ],
)
def test_each_rate_is_searched_on_its_worse_side(table, random, metric, side, formula):
    inside = table["city"] == 3
    counts = erring(random, np.where(inside, 0.4, 0.1))
    scan = scan_subgroups(columns(table), counts, metric)
    assert (found(scan), scan.findings[0].side) == ([{Condition("city", "3")}], side)
    assert scan.overall.rate.value == pytest.approx(
        formula(*confusion_matrix(counts.label, counts.selected).ravel())
    )


@pytest.mark.parametrize(
    ("selection_is", "cities"), [("benefit", {"0"}), ("harm", {"1"}), (None, {"0", "1"})]
)
def test_a_selection_rate_is_worse_on_the_side_that_its_meaning_gives(table, random, selection_is, cities):
    selected = random.random(N) < np.array([0.2, 0.6, 0.4, 0.4])[table["city"]]
    scan = scan_subgroups(columns(table), decided(None, selected), "selection_rate", selection_is)
    assert {condition.value for finding in scan.findings for condition in finding.conditions} == cities


def test_min_group_is_kept(table, random):
    counts = erring(random, np.where((table["job"] == 0) & (table["city"] == 0), 0.6, 0.1))
    sizes = [
        [f.n for f in scan_subgroups(columns(table), counts, min_group=least).findings]
        for least in (0, 2_000)
    ]
    assert min(sizes[0]) < 2_000 <= min(sizes[1])


@pytest.mark.parametrize("rows", [1, 2, 5, 30])
@pytest.mark.parametrize("rate", [0, 0.5, 1])
def test_tiny_tables_and_extreme_rates_find_nothing(table, random, rows, rate):
    kept = np.arange(rows)
    scan = scan_subgroups([column.take(kept) for column in columns(table)], erring(random, rate).take(kept))
    assert scan.to_dict()["findings"] == []


def test_a_rate_that_cannot_be_computed_is_refused(table):
    yes = np.ones(N, bool)
    with pytest.raises(InputError, match="nobody is in its denominator"):
        scan_subgroups(columns(table), decided(yes, yes), "fpr")
    with pytest.raises(InputError, match="`label`"):
        scan_subgroups(columns(table), decided(None, yes))


def test_a_condition_that_the_other_half_does_not_bear_out_is_dropped(random):
    job, race = random.integers(2, size=(2, 4_000))
    everyone = FoldAssignment(np.arange(4_000), np.ones(4_000, int), *np.ones((3, 4_000)), weighted=False)
    subsample = Subsample(everyone, [job, race], random.random(4_000) < np.where(job, 0.4, 0.1))
    (kept,) = confirm([((Span(0, 1, 1), Span(1, 0, 0)), "higher")], subsample, 0.95)
    assert kept.subgroup == (Span(0, 1, 1),)
