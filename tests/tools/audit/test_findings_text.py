import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenhand
from evenhand.language import Language


def audited(*groups, **options):
    by = [name for name in "abcdef"[: len(groups)] for _ in range(2)]
    count = [people for k, n in groups for people in (k, n - k)]
    return evenhand.audit(by={"g": by}, decision=[1, 0] * len(groups), count=count, totals="keep", **options)


def first_finding(result):
    paragraph = result.document(Language.EN).sections[0].blocks[0]
    return f"{paragraph.lead} {paragraph.text}"


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        (
            [(500, 1000), (100, 500)],
            "Selected least: b (g). In b, 20 in 100 were selected (100 of 500), against 50 in 100 in a "
            "(500 of 1,000). That is 30.0 points lower (95% interval: 25.1 to 34.6), a clear difference.",
        ),
        ([(5000, 10_000), (4990, 9999)], "Similar: any difference is below 1.5 points."),
        ([(5, 10), (1, 5)], "but not clearly. In b, 20 in 100 were selected (1 of 5)"),
        (
            [(400, 100_000), (45, 90_000)],
            "5 in 10,000 were selected (45 of 90,000), against 40 in 10,000",
        ),
        ([(100, 1000), (5, 500)], "1 in 100 was selected"),
        ([(0, 1000), (0, 500)], "Nobody was selected"),
        ([(5, 10)], "fewer than two groups"),
        (
            [(100, 200), (61, 100), (39, 100)],
            "In c, 39 in 100 were selected (39 of 100), against 61 in 100 in b",
        ),
    ],
)
def test_the_first_finding(groups, words):
    assert words in first_finding(audited(*groups))


@pytest.mark.parametrize(("direction", "worse"), [(None, []), ("benefit", ["b"]), ("harm", ["a"])])
def test_who_is_worse_off_needs_a_direction(direction, worse):
    text = audited((500, 1000), (100, 500), selection_is=direction).to_text()
    assert re.findall(r"Worst off: (\w)", text) == worse
    assert ("assume that being selected is a benefit" in text) == (direction is None)


def test_findings_that_touch_most_people_come_first():
    result = audited((5000, 10_000), (0, 50), (3600, 9000), (4, 8))
    assert [finding.group.name for finding in result.findings] == ["c", "b", "d"]


def test_a_ratio_just_under_four_fifths_is_not_shown_as_four_fifths():
    assert "0.7999" in audited((10_000, 20_000), (7999, 20_000)).to_text()


entries = st.tuples(
    st.sampled_from(["a", "b", "c", None]),
    st.sampled_from(["x", "y", None]),
    st.booleans(),
    st.floats(0, 1),
    st.integers(1, 500),
)


@settings(max_examples=30)
@given(st.lists(entries, min_size=1, max_size=10), st.sampled_from([None, "harm"]), st.sampled_from([0, 300]))
def test_any_audit_can_be_said_in_both_languages(rows, direction, min_group):
    by, within, label, score, count = map(list, zip(*rows, strict=True))
    result = evenhand.audit(
        by=by,
        within=within,
        label=label,
        score=score,
        count=count,
        selection_is=direction,
        min_group=min_group,
        unknown="",
        totals="keep",
    )
    result = result.check("equalized_odds<=0.1", "tpr>=0.5", min_coverage=0)
    assert result.to_json()
    for lang in Language:
        assert not re.search(r"\b(nan|inf|fair)\b", result.to_text(lang, details=True))


def test_similar_rates_do_not_hide_a_low_ratio():
    assert re.search(r"a +similar +0.4% .* \* 0.33", audited((4, 1000), (12, 1001)).to_text())


@pytest.mark.parametrize(
    ("by", "words"),
    [
        (["a", "b", None, None], "leave out 50.0% of the people: 2 unknown"),
        (["a", "b", "Declined", "b"], "include “Declined”"),
        (list(range(30)), "cuts a quantity into ranges"),
    ],
)
def test_doubts_about_the_groups_follow_the_headline(by, words):
    result = evenhand.audit(by=by, decision=[1, 0] * (len(by) // 2))
    assert words in result.document(Language.EN).sections[0].blocks[1].text


def test_a_weighted_rate_is_not_set_beside_a_fraction_that_differs():
    result = evenhand.audit(by=list("aabb"), decision=[1, 0, 1, 0], weight=[1, 9, 1, 1])
    assert "(weighted; 2 counted)" in first_finding(result)
