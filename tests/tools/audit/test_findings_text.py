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
        ([(500, 1000), (100, 500)], "A clear difference. By g: 20 in 100 were selected in the group b"),
        ([(5000, 10_000), (4990, 9999)], "Similar: any difference is below 1.5 points."),
        ([(5, 10), (1, 5)], "Too little data to tell."),
        (
            [(400, 100_000), (45, 90_000)],
            "5 in 10,000 were selected in the group b (45/90,000), against 40 in 10,000",
        ),
        ([(100, 1000), (5, 500)], "1 in 100 was selected"),
        ([(0, 1000), (0, 500)], "Nobody was selected"),
        ([(5, 10)], "fewer than two groups"),
        ([(100, 200), (61, 100), (39, 100)], "It runs from 39.0% (c, 39/100) to 61.0% (b, 61/100)."),
    ],
)
def test_the_first_finding(groups, words):
    assert words in first_finding(audited(*groups))


@pytest.mark.parametrize(("direction", "worse"), [(None, []), ("benefit", ["b"]), ("harm", ["a"])])
def test_who_is_worse_off_needs_a_direction(direction, worse):
    text = audited((500, 1000), (100, 500), selection_is=direction).to_text()
    assert re.findall(r"worse for (\w)", text) == worse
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
    ).check("equalized_odds<=0.1", "tpr>=0.5")
    assert result.to_json()
    for lang in Language:
        assert not re.search(r"\b(nan|inf|fair)\b", result.to_text(lang))


def test_a_crossing_follows_the_columns_that_show_the_same():
    by = {"sex": list("FFFFMMMM"), "site": list("xxyyxxyy")}
    result = evenhand.audit(by=by, decision=[1, 0] * 4, count=[100, 900, 100, 900, 600, 600, 500, 500])
    shown = re.findall(r"A clear difference. By ([^:]+):", result.to_text())
    assert shown == ["sex", "sex × site", "sex × site"]


def test_similar_rates_do_not_hide_a_low_ratio():
    findings = audited((4, 1000), (12, 1001)).document(Language.EN).sections[0].blocks
    assert findings[0].lead.startswith("Similar")
    assert "Against b (12 of 1,001 selected): a 0.33 (may truly reach 0.8)." in findings[1].text


@pytest.mark.parametrize(
    ("by", "words"),
    [
        (["a", "b", None, None], "leave out 50.0% of the people: 2 unknown"),
        (["a", "b", "Declined", "b"], "include “Declined”"),
        (list(range(30)), "cuts a quantity into ranges"),
    ],
)
def test_doubts_about_the_groups_come_first(by, words):
    assert words in first_finding(evenhand.audit(by=by, decision=[1, 0] * (len(by) // 2)))


def test_a_weighted_rate_is_not_set_beside_a_fraction_that_differs():
    result = evenhand.audit(by=list("aabb"), decision=[1, 0, 1, 0], weight=[1, 9, 1, 1])
    assert "(weighted; 2 counted)" in first_finding(result)
