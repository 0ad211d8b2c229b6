from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm, pearsonr
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from statsmodels.stats.weightstats import DescrStatsW

from evenhand import InputError
from evenhand.lab.dataset import load_adult
from evenhand.models.levels import Condition
from evenhand.stats.counts import Counts
from evenhand.tables.inputs import Categorical, Numeric
from evenhand.tools.proxies.check import ProxyCheck, find_proxies

NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
TEXTS = ["workclass", "marital-status", "occupation", "relationship"]


def groups(codes, names="ab", weight=None, **more):
    squared = None if weight is None else weight**2
    codes = np.asarray(codes, int)
    return Counts(
        ("g",), tuple((name,) for name in names), codes, weight=weight, weight_squared=squared, **more
    )


def text(name, codes):
    return Categorical(name, np.asarray(codes, int), tuple(map(str, range(int(max(codes)) + 1))))


def by_name(result):
    return {column.name: column for column in result.columns}


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def adult():
    columns = {column.name: column.take(np.arange(12_000)) for column in load_adult()}
    sex = columns["sex"]
    return columns, find_proxies(
        [columns[name] for name in NUMBERS + TEXTS], groups(sex.codes, sex.categories)
    )


def test_adult_agrees_with_scikit_learn(adult):
    columns, result = adult
    table = np.array([columns[name].values for name in NUMBERS] + [columns[name].codes for name in TEXTS]).T

    def oracle(numbers, texts):
        encode = make_column_transformer(
            (StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore"), texts)
        )
        model = make_pipeline(encode, LogisticRegression(max_iter=500))
        return cross_val_score(model, table, columns["sex"].codes, scoring="roc_auc").mean()

    for index, name in enumerate(TEXTS, 5):
        assert by_name(result)[name].auc.value == pytest.approx(oracle([], [index]), abs=0.01)
    assert result.together.auc.value == pytest.approx(oracle([0, 1, 2, 3, 4], [5, 6, 7, 8]), abs=0.01)
    assert result.remaining[0].auc.value == pytest.approx(oracle([0, 1, 2, 3, 4], [5, 6, 7]), abs=0.015)
    for name in NUMBERS:
        expected = pearsonr(columns[name].values, columns["sex"].codes).statistic
        assert by_name(result)[name].pearson == pytest.approx(expected)


def test_relationship_gives_sex_away(adult):
    columns, result = adult
    strongest, relationship = result.columns[0], columns["relationship"]
    assert strongest.name == "relationship"
    assert strongest.auc.value == pytest.approx(0.85, abs=0.02)
    assert result.together.auc.value == pytest.approx(0.92, abs=0.01)
    husband = relationship.codes == relationship.categories.index("Husband")
    value = strongest.giveaways[0]
    assert (value.condition, value.group) == (Condition("relationship", "Husband"), ("Male",))
    assert (value.n, value.members) == (husband.sum(), columns["sex"].codes[husband].sum())


def test_a_normal_shift_gives_the_auc_of_theory(random):
    group = random.random(40_000) < 0.3
    columns = [Numeric(name, random.normal(group * 1.0)) for name in "xy"]
    result = find_proxies(columns, groups(group))
    assert result.columns[0].auc.low < norm.cdf(1 / np.sqrt(2)) < result.columns[0].auc.high
    assert result.together.auc.low < norm.cdf(1) < result.together.auc.high


def test_finds_a_u_shape_that_a_correlation_misses(random):
    x = random.normal(size=4_000)
    result = find_proxies([Numeric("x", x)], groups(np.abs(x) > 1))
    assert abs(result.columns[0].pearson) < 0.06
    assert min(result.columns[0].auc.value, result.together.auc.value) > 0.98


@pytest.mark.parametrize("counted", [False, True])
def test_ids_and_noise_score_a_half_in_a_file_sorted_by_group(random, counted):
    n = 6_000
    columns = [
        Numeric("row", np.arange(n) * 1.0),
        text("id", np.arange(n)),
        text("noise", random.integers(1_500, size=n)),
        Numeric("code", random.integers(1_500, size=n) * 1.0),
        Numeric("measure", random.random(n).round(5)),
        Numeric("constant", np.ones(n)),
        Numeric("empty", np.full(n, np.nan)),
    ]
    people = random.integers(1, 50, n) * 1.0 if counted else None
    result = find_proxies(columns, groups(np.arange(n) >= n / 3, people=people))
    assert result.whole_rows == counted
    for strength in [result.together, *(column.strength for column in result.columns)]:
        assert strength.auc.value == pytest.approx(0.5, abs=0.03)
        assert not strength.clear
    assert not any(column.giveaways for column in result.columns)


def test_noise_columns_do_not_drown_a_real_one(random):
    group = random.random(3_000) < 0.5
    noise = [text(f"noise{index}", random.integers(700, size=3_000)) for index in range(8)]
    result = find_proxies([Numeric("x", random.normal(group * 1.0)), *noise], groups(group))
    assert result.together.auc.value == pytest.approx(result.columns[0].auc.value, abs=0.02)
    assert not result.remaining[0].clear


def test_a_postcode_stored_as_a_number_is_read_as_codes(random):
    code = random.integers(600, size=20_000)
    group = random.random(20_000) < random.choice([0.1, 0.9], 600)[code]
    column = find_proxies([Numeric("postcode", 10_000.0 + code)], groups(group)).columns[0]
    assert (column.kind, column.auc.value) == ("codes", pytest.approx(0.9, abs=0.015))


def test_an_empty_cell_can_give_the_group_away(random):
    group = random.random(1_000) < 0.5
    column = find_proxies([Numeric("x", np.where(group, np.nan, 1))], groups(group)).columns[0]
    assert column.auc.value == 1
    assert Condition("x") in [value.condition for value in column.giveaways]


def test_one_group_among_several_is_not_averaged_away(random):
    group = random.integers(5, size=5_000)
    result = find_proxies([text("tell", group == 3)], groups(group, "abcde"))
    column = result.columns[0]
    assert (column.strength.group, column.auc.value, result.together.group) == (("d",), 1, ("d",))
    assert column.strength.groups["a",].value == pytest.approx(0.625, abs=0.02)
    assert np.isnan(column.pearson)


@pytest.fixture
def mixed(random):
    group = random.integers(3, size=900)
    age = np.round(random.normal(40 + 4 * group, 9))
    return [Numeric("age", age), text("job", random.integers(6, size=900) + group)], groups(group, "abc")


def test_the_order_of_rows_and_columns_changes_nothing(mixed):
    columns, counts = mixed
    order = np.argsort(counts.group)
    moved = find_proxies([column.take(order) for column in columns[::-1]], counts.take(order))
    assert moved.to_dict() == find_proxies(columns, counts).to_dict()


def test_counts_equal_repeated_rows(mixed, random):
    columns, counts = mixed
    people = random.integers(4, size=len(counts))
    rows = np.repeat(np.arange(len(counts)), people)
    repeated = find_proxies([column.take(rows) for column in columns], counts.take(rows))
    assert find_proxies(columns, replace(counts, people=people * 1.0)).to_dict() == repeated.to_dict()


def test_a_small_table_of_counts_is_split_by_people():
    people = np.array([8_000.0, 2_000, 2_000, 8_000])
    result = find_proxies([text("job", [0, 0, 1, 1])], groups([0, 1, 0, 1], people=people))
    assert result.columns[0].auc.value == pytest.approx(0.8, abs=0.002)


def test_weights_move_the_estimate_and_widen_the_interval(random):
    group, x = random.random(8_000) < 0.5, random.random(8_000) < 0.5
    weight = np.where(group == x, 4.0, 1.0)
    plain, weighted, scaled = (
        find_proxies([Numeric("x", x * 1.0)], groups(group, weight=w)).columns[0]
        for w in (None, weight, weight * 1e6)
    )
    assert (plain.auc.value, weighted.auc.value) == pytest.approx((0.5, 0.8), abs=0.02)
    assert weighted.pearson == pytest.approx(DescrStatsW(np.c_[x, group] * 1.0, weight).corrcoef[0, 1])
    assert (scaled.auc.low, scaled.auc.high) == pytest.approx((weighted.auc.low, weighted.auc.high))
    uneven = find_proxies(
        [Numeric("x", x * 1.0)], groups(group, weight=random.lognormal(size=8_000))
    ).columns[0]
    assert uneven.auc.high - uneven.auc.low > 1.3 * (plain.auc.high - plain.auc.low)


def test_unknown_and_tiny_groups_are_left_out_and_counted():
    group = np.repeat([0, 1, 2, 3], [50, 50, 3, 7])
    result = find_proxies([text("x", group)], groups(group, ["a", "b", "c", None]))
    assert (result.groups, result.too_small, result.unknown) == ({("a",): 50, ("b",): 50}, {("c",): 3}, 7)


def test_one_group_is_refused():
    with pytest.raises(InputError, match="two groups of at least 10"):
        find_proxies([text("x", np.arange(40) % 2)], groups(np.arange(40) < 2))


def test_no_columns_together_are_a_guess(mixed):
    assert ProxyCheck(*mixed).together([]).auc.value == pytest.approx(0.5)


def test_columns_whose_names_differ_only_in_case_stay_apart(random):
    group = random.random(2_000) < 0.5
    result = find_proxies([text("x", group), text("X", ~group), text("", ~group)], groups(group))
    assert [column.auc.value for column in result.columns] == [1, 1, 1]
