import csv
import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from fairlearn.metrics import MetricFrame
from sklearn.metrics import mean_absolute_error

import evenhand
from evenhand import InputError


def numbers(result):
    table = result.to_frame("pandas").select_dtypes("number")
    return table.to_numpy(float)


def test_groups_and_gaps_match_pandas_in_every_breakdown(payroll):
    result = evenhand.audit(payroll, by=["sex", "site"], amount="pay").to_dict()
    assert result["overall"]["median"]["value"] == payroll.pay.median()
    for part in result["breakdowns"]:
        expected = payroll.groupby(part["by"]).pay.agg(["mean", "median"])
        for name, values in expected.items():
            assert [group[name]["value"] for group in part["groups"]] == pytest.approx(values.tolist())
            assert part["gaps"][name]["value"] == pytest.approx(np.ptp(values))


def test_the_quartile_bands_are_those_of_a_pay_gap_report(payroll):
    expected = pd.crosstab(payroll.sex, pd.qcut(payroll.pay, 4), normalize="columns")
    groups = evenhand.audit(payroll, by="sex", amount="pay").breakdowns[0].groups
    assert np.array([group.share_of_bands for group in groups]) == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(
    ("options", "group", "reference"),
    [({}, "F", "M"), ({"more_is": "harm"}, "M", "F"), ({"reference": "F"}, "M", "F")],
)
def test_a_gap_is_a_percentage_of_the_references_mean(payroll, options, group, reference):
    means = payroll.groupby("sex").pay.mean()
    finding = evenhand.audit(payroll, by="sex", amount="pay", **options).findings[0]
    assert (finding.group.name, finding.reference.name, finding.clear) == (group, reference, True)
    assert finding.relative.value == pytest.approx(means[group] / means[reference] - 1)
    assert finding.relative.low < finding.relative.value < finding.relative.high


@pytest.mark.parametrize(
    ("options", "lead"),
    [
        ({}, "Lowest pay: F (sex)."),
        ({"more_is": "benefit", "reference": "F"}, "Worst off: F (sex)."),
        ({"more_is": "harm"}, "Worst off: M (sex)."),
    ],
)
def test_the_headline_names_the_worse_side_whichever_is_the_reference(payroll, options, lead):
    assert lead in evenhand.audit(payroll, by="sex", amount="pay", **options).to_text()


def test_a_regressions_errors_match_fairlearn(payroll):
    result = evenhand.audit(payroll, by="sex", amount="guess", label="pay")
    metrics = {"mean_absolute_error": mean_absolute_error, "mean_error": lambda y, guess: (guess - y).mean()}
    frame = MetricFrame(
        metrics=metrics, y_true=payroll.pay, y_pred=payroll.guess, sensitive_features=payroll.sex
    )
    for name in metrics:
        assert result[name, "F"].value == pytest.approx(frame.by_group[name]["F"])
        assert result[name, "sex"].value == pytest.approx(frame.difference()[name])
    assert "Least accurate for F." in result.to_text()
    assert "mean_error" not in evenhand.audit(payroll, by="sex", amount="pay")


def test_only_a_rating_has_the_chance_of_being_the_higher(payroll):
    rated, paid = (
        evenhand.audit(payroll, by="sex", amount=name, reference="M") for name in ("rating", "pay")
    )
    women, men = (payroll.rating[payroll.sex == sex].to_numpy() for sex in "FM")
    expected = (np.sign(women[:, None] - men).mean() + 1) / 2
    chances = [one.to_dict()["breakdowns"][0]["groups"][0]["superiority"]["value"] for one in (rated, paid)]
    assert chances == [pytest.approx(expected), None]


def test_counts_are_repeated_rows(payroll):
    options = {"by": ["sex", "site"], "amount": "guess", "label": "pay", "within": "job"}
    repeated = evenhand.audit(payroll.loc[payroll.index.repeat(payroll.n)], **options)
    assert numbers(evenhand.audit(payroll, count="n", **options)) == pytest.approx(
        numbers(repeated), nan_ok=True
    )


def test_weights_move_the_figures_and_widen_the_intervals(payroll):
    women = payroll[payroll.sex == "F"]
    plain, weighted = (evenhand.audit(payroll, by="sex", amount="pay", weight=name) for name in (None, "w"))
    assert weighted["mean", "F"].value == pytest.approx(np.average(women.pay, weights=women.w))
    assert weighted["median", "F"].value == np.quantile(
        women.pay, 0.5, weights=women.w, method="inverted_cdf"
    )
    assert (
        np.ptp([weighted["mean", "F"].low, weighted["mean", "F"].high])
        > plain["mean", "F"].high - plain["mean", "F"].low
    )


def test_twelve_payslips_for_each_person_are_no_more_evidence(payroll):
    monthly = payroll.rename_axis("employee_id").reset_index().loc[payroll.index.repeat(12)].sort_index()
    once, found = (evenhand.audit(rows, by="sex", amount="pay", within="job") for rows in (payroll, monthly))
    assert found.source.asked.person == "employee_id"
    for one, other in [
        (once["mean", "sex"], found["mean", "sex"]),
        *[[each.within[0].pooled[0].difference for each in (once, found)]],
    ]:
        assert (other.value, other.low, other.high) == pytest.approx((one.value, one.low, one.high))
    with pytest.raises(InputError, match="cannot be added"):
        found + found


def test_like_for_like_is_the_regression_on_the_strata(payroll):
    (pooled,) = evenhand.audit(payroll, by="sex", amount="pay", within="job").within[0].pooled
    fit = smf.ols("pay ~ C(sex, Treatment('M')) + job", payroll).fit(cov_type="HC2")
    low, high = fit.conf_int().iloc[1]
    assert pooled.difference.value == pytest.approx(fit.params.iloc[1])
    assert 1 < (pooled.difference.high - pooled.difference.low) / (high - low) < 1.2
    assert pooled.relative.low < -0.1 < pooled.relative.high


def test_audits_of_parts_add_up_to_the_whole_medians_and_all(payroll):
    options = {"by": "sex", "amount": "pay", "within": "job", "over": "year"}
    added = sum(evenhand.audit(part, **options) for _, part in payroll.groupby("site"))
    assert numbers(added) == pytest.approx(numbers(evenhand.audit(payroll, **options)), nan_ok=True)
    with pytest.raises(InputError, match="same options"):
        added + evenhand.audit(payroll, by="sex", score="pay", threshold=50_000)


@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ("mean<=5%", 1),
        ("mean<=50%", 0),
        ("mean<=26%", 3),
        ("median<=1000", 1),
        ("median<=40000", 0),
        ("mean<=0.5", 1),
    ],
)
def test_the_gate_takes_a_percentage_or_the_amounts_own_unit(payroll, cli, tmp_path, requirement, status):
    payroll.to_csv(path := tmp_path / "pay.csv", index=False)
    done = cli("audit", path, "--by=sex", "--amount=pay", "--require", requirement, "--format=json")
    assert (done.status, done.json["requirements"][0]["requirement"]) == (status, requirement)


@pytest.mark.parametrize("requirement", ["mean>=5%", "demographic_parity<=0.1", "mean_error<=3"])
def test_a_bound_that_cannot_apply_is_refused(payroll, requirement):
    with pytest.raises(InputError, match="require"):
        evenhand.audit(payroll, by="sex", amount="pay").check(requirement)


def test_the_gate_names_a_category_that_breaks_the_bound(payroll):
    evened = payroll.assign(pay=payroll.pay - payroll.groupby("sex").pay.transform("mean") + 90_000)
    (check,) = evenhand.audit(evened, by="sex", amount="pay", within="job").check("mean<=4000").checks
    assert (check.verdict, ("clerk",) in check.broken_in) == ("met", True)


@pytest.mark.parametrize("few", [3, 12])
def test_a_group_that_is_hidden_or_too_small_keeps_the_gate_from_being_met(payroll, few):
    rows = payroll.assign(site=np.where(payroll.index < few, "south", payroll.site))
    gate = evenhand.audit(rows, by="site", amount="pay").check("mean<=90%")
    assert gate.verdict == "undecided"
    assert "south is too small" in gate.summary()


def test_a_percentage_of_nothing_is_undefined():
    bonus = {"sex": ["F", "M"] * 100, "bonus": [0] * 160 + list(range(1, 41))}
    gate = evenhand.audit(bonus, by="sex", amount="bonus").check("median<=5%")
    assert gate.verdict == "undecided"
    assert "own unit" in gate.summary()


def test_a_code_for_no_answer_is_pointed_out(payroll):
    coded = payroll.assign(pay=payroll.pay.where(payroll.index % 50 > 0, -999))
    assert "--where 'pay>=0'" in evenhand.audit(coded, by="sex", amount="pay").to_text()
    assert "--where" not in evenhand.audit(coded, by="sex", amount="pay", where="pay>=0").to_text()


def test_a_missing_amount_is_asked_about_and_never_counted_as_zero():
    rows = {"sex": ["F", "M"] * 10, "pay": ["$1,000.50"] * 19 + [""]}
    with pytest.raises(InputError, match="amount: 'pay' is missing"):
        evenhand.audit(rows, by="sex", amount="pay")
    assert evenhand.audit(rows, by="sex", amount="pay", skip_incomplete=True)["mean", "M"].value == 1000.5


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_every_format_gives_the_same_gap(payroll, lang):
    result = evenhand.audit(
        payroll, by=["sex", "site"], amount="guess", label="pay", within="job", over="year"
    )
    women = next(row for row in csv.DictReader(io.StringIO(result.to_csv(lang))) if row["group"] == "F")
    assert float(women["mean"]) == result["mean", "F"].value
    for text in (result.to_text(lang), result.to_markdown(lang), result.to_html(lang=lang)):
        assert f"{-100 * float(women['mean_relative']):.1f}%" in text
        assert f"{float(women['median']):,.0f}" in text
        assert " nan" not in text.lower()


@pytest.mark.parametrize(
    "rows",
    [
        {"g": ["a"] * 20, "x": range(20)},
        {"g": ["a", "b"], "x": [1, 2]},
        {"g": ["a", "b"] * 20, "x": [0] * 40},
        {"g": ["a", "b"] * 20, "x": [7] * 40},
        {"g": ["a", "b"] * 20, "x": range(-60, -20)},
        {"g": [None] * 20, "x": range(20)},
    ],
)
def test_tables_with_little_to_compare_still_give_every_output(rows):
    result = evenhand.audit({**rows, "s": ["s"] * len(rows["g"])}, by="g", amount="x", within="s")
    assert not any(finding.clear for finding in result.findings)
    for text in (result.to_json(), result.to_text(details=True), result.to_csv(), result.to_html()):
        assert "nan" not in text.lower().replace("dominant", "")


def test_a_blank_bonus_can_be_zero_and_the_report_says_who_gets_one():
    rows = {"sex": ["F", "M"] * 20, "bonus": ["", "$1,500", "-", "$2,500"] * 8 + ["$1,000"] * 8}
    with pytest.raises(InputError) as asked:
        evenhand.audit(rows, by="sex", amount="bonus")
    result = evenhand.audit(rows, by="sex", amount="bonus", **asked.value.problems[0].answers[0].options)
    assert (result["mean", "F"].value, result.breakdowns[0].groups[0].above_zero.value) == pytest.approx(
        (200, 0.2)
    )
    assert "Who gets any bonus" in result.to_text()
    with pytest.raises(InputError, match="'TBD'"):
        evenhand.audit(
            {**rows, "bonus": ["TBD", *rows["bonus"][1:]]}, by="sex", amount="bonus", blank_is_zero=True
        )


def test_a_rating_in_words_is_its_place_in_the_order(payroll):
    words = ["Poor", "Fair", "Good", "Great", "Top"]
    rows = payroll.assign(rating=np.take(words, payroll.rating - 1))
    with pytest.raises(InputError, match="lowest to highest"):
        evenhand.audit(rows, by="sex", amount="rating")
    result = evenhand.audit(rows, by="sex", amount="rating", order=words)
    assert result.records() == evenhand.audit(payroll, by="sex", amount="rating").records()
    assert (
        f"{(rows.rating[rows.sex == 'F'] == 'Top').mean():.1%}"
        in result.to_text().partition("share at each")[2]
    )


def test_a_gap_between_percentages_is_in_points():
    rates = {"race": ["A", "B"] * 20, "rate": ["6.50%", "6.75%", "6.70%", "7.05%"] * 10}
    text = evenhand.audit(rates, by="race", amount="rate", more_is="harm").to_text()
    assert "6.90% in B, against 6.60% in A. That is 0.30 points higher" in text


def test_a_period_that_is_hidden_for_privacy_still_breaks_the_gate():
    sizes = {(sex, month): 1500 if month < 11 else 150 for month in range(1, 12) for sex in "FM"} | {
        ("F", 12): 3,
        ("M", 12): 8,
    }
    rows = pd.DataFrame([cell for cell, size in sizes.items() for _ in range(size)], columns=["sex", "month"])
    rows["pay"] = np.random.default_rng(0).normal(100, 10, len(rows)) - 30 * (
        (rows.month == 11) & (rows.sex == "F")
    )
    gate = evenhand.audit(rows, by="sex", amount="pay", over="month").check("mean<=5%")
    assert "clearly broken in 11 (hidden)" in gate.summary()
    assert "No gap is given for 11 and 12" in gate.to_text()


@pytest.mark.parametrize("as_file", [True, False])
def test_a_payrolls_subtotals_are_asked_about_though_they_have_a_group(payroll, tmp_path, as_file):
    rows = payroll[["sex", "pay"]].assign(name=[f"Employee {at}" for at in payroll.index])
    data = pd.concat(
        [rows, rows.groupby("sex", as_index=False).pay.sum().assign(name="Subtotal")], ignore_index=True
    )
    if as_file:
        data.to_csv(data := tmp_path / "pay.csv", index=False)
    with pytest.raises(InputError, match="'Subtotal' in 'name' looks like a total"):
        evenhand.audit(data, by="sex", amount="pay")
    assert evenhand.audit(data, by="sex", amount="pay", totals="drop")["mean"].value == pytest.approx(
        payroll.pay.mean()
    )


@pytest.mark.parametrize(
    "closing",
    [
        {"name": ["Total", "Average", "Median", "Max"]},
        {"name": ["Mean:", "Mean:"], "sex": ["F", "M"]},
        {"sex": ["F Average", "M Average", "Grand Average"]},
        {"name": ["평균", "최댓값"]},
    ],
)
def test_a_payrolls_closing_averages_are_not_people(payroll, tmp_path, closing):
    rows = payroll[["sex", "pay"]].assign(name=["Min", *(f"Employee {at}" for at in payroll.index[1:])])
    pd.concat([rows, pd.DataFrame(closing).assign(pay=51_234)]).to_csv(
        path := tmp_path / "pay.csv", index=False
    )
    with pytest.raises(InputError, match="looks like a total"):
        evenhand.audit(path, by="sex", amount="pay")
    dropped, clean = (evenhand.audit(one, by="sex", amount="pay", totals="drop") for one in (path, rows))
    assert dropped["n"] == len(rows)
    assert dropped.to_dict()["breakdowns"] == clean.to_dict()["breakdowns"]


@pytest.mark.parametrize(
    "last", [["Average", "Good", "Average"], ["Average"] * 5, ["Max"], ["Good Average"], ["Average", "Good"]]
)
def test_average_may_be_a_rating_and_max_a_name(payroll, last):
    rows = payroll.assign(word=["Good"] * (len(payroll) - len(last)) + last)
    assert evenhand.audit(rows, by="sex", amount="pay", totals="drop")["n"] == len(payroll)


def test_money_is_read_as_its_writers_mean_it():
    def mean(*texts, **options):
        return evenhand.audit(
            {"g": ["a"] * len(texts), "x": texts}, by="g", amount="x", hide_under=0, **options
        )["mean"].value

    with pytest.raises(InputError, match="thousands separator"):
        mean("900 €", "1.500 €")
    assert [mean("900 €", "1.500 €", decimal=","), mean("$72,000", "($2,000)"), mean("(350)", "50")] == [
        1200,
        35_000,
        -150,
    ]


def test_a_bound_on_percentages_is_in_points():
    rates = {"race": ["A", "B"] * 200, "rate": ["5.00%", "7.90%", "5.10%", "8.00%"] * 100}
    result = evenhand.audit(rates, by="race", amount="rate")
    assert [result.check(bound).verdict for bound in ("mean<=0.25", "mean<=4")] == ["broken", "met"]


@pytest.mark.parametrize(("subtotals", "grand"), [(True, True), (True, False), (False, True)])
def test_a_total_with_no_name_is_found_by_its_arithmetic(payroll, subtotals, grand):
    parts = [
        pd.concat([part, *[part[-1:].assign(pay=round(part.pay.sum(), 2))] * subtotals])
        for _, part in payroll.groupby(["job", "sex"])
    ]
    rows = pd.concat([*parts, *[payroll[:1].assign(pay=payroll.pay.sum())] * grand], ignore_index=True)
    with pytest.raises(InputError, match="is the sum of the rows above"):
        evenhand.audit(rows, by="sex", amount="pay")
    assert evenhand.audit(rows, by="sex", amount="pay", totals="drop")["n"] == len(payroll)
    assert evenhand.audit(rows, by="sex", amount="pay", totals="keep")["n"] == len(rows)


def test_a_few_round_salaries_may_add_up():
    assert evenhand.audit(by=["a"] * 6, amount=[30_000, 30_000, 60_000, 45_000, 50_000, 41_000])["n"] == 6


def test_many_groups_that_are_all_too_small_for_an_interval():
    team = np.repeat(np.arange(80), 6)
    result = evenhand.audit(by=team, amount=1000.0 + team + np.tile(np.arange(6), 80))
    assert (result["mean", "0"].value, result["mean", "0"].high) == (1002.5, np.inf)
    assert result.to_dict()["breakdowns"][0]["gaps"]["mean"] == {
        **{"value": 79, "low": 0, "high": None},
        "left_out": [],
    }


@pytest.mark.parametrize(("gap", "verdict"), [(0, "similar"), (1.1, "clear_difference")])
@pytest.mark.parametrize("weight", [None, "w"])
def test_a_pay_scale_is_found_to_be_exactly_what_it_is(gap, verdict, weight):
    for seed in range(8):
        draw = np.random.default_rng(seed)
        sex, grade = draw.choice(["F", "M"], 600), draw.integers(4, size=600)
        pay = np.array([15.10, 18.35, 22.70, 31.45])[grade] + gap * (sex == "F")
        table = {"sex": sex, "grade": grade, "pay": pay, "w": draw.gamma(9, size=600)}
        result = evenhand.audit(table, by="sex", amount="pay", within="grade", reference="M", weight=weight)
        (pooled,) = result.to_dict()["within"][0]["pooled"]
        assert (pooled["verdict"], pooled["difference"]["value"]) == (
            verdict,
            pytest.approx(gap, rel=1e-9, abs=0),
        )


def test_the_same_error_for_everyone_is_no_difference():
    for seed in range(20):
        draw = np.random.default_rng(seed)
        true = draw.normal(np.repeat([25, 33], 300), 4).round(2)
        result = evenhand.audit(by=np.repeat(["F", "M"], 300), amount=(true + 0.1).round(2), label=true)
        errors = [one for one in result.to_dict()["findings"] if "error" in one["measure"]]
        assert [(one["verdict"], one["difference"]["value"]) for one in errors] == [("similar", 0)] * 2


def test_a_category_of_one_person_in_both_groups_leaves_the_pooled_interval():
    draw, group = np.random.default_rng(0), np.tile(["full", "part"], 201)
    result = evenhand.audit(
        by=group,
        amount=draw.normal(50, 5, 402) - 8 * (group == "part"),
        within=[*np.repeat(["a", "b"], 200), "z", "z"],
        person=np.arange(402) // 2,
        hide_under=0,
    )
    (pooled,) = result.to_dict()["within"][0]["pooled"]
    assert (pooled["strata"], pooled["verdict"]) == (3, "clear_difference")
