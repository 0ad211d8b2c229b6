import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenhand
from evenhand.text.language import Language, with_particle


def audited(*groups, **options):
    by = [name for name in "abcdef"[: len(groups)] for _ in range(2)]
    count = [people for k, n in groups for people in (k, n - k)]
    return evenhand.audit(by={"g": by}, decision=[1, 0] * len(groups), count=count, **options)


def first_finding(result):
    paragraph = result.document(Language.EN).sections[0].blocks[0]
    return f"{paragraph.lead} {paragraph.text}"


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ([(500, 1000), (100, 500)], "A clear difference. By g: of every 100 people in the group b, 20 were"),
        ([(5000, 10_000), (4990, 9999)], "Similar: any difference is below 1.5 points."),
        ([(5, 10), (1, 5)], "Too little data to tell."),
        (
            [(400, 100_000), (45, 90_000)],
            "of every 10,000 people in the group b, 5 were selected (45/90,000); in a, 40",
        ),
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


def test_korean_particles_follow_the_last_sound():
    assert [with_particle(word, "은/는") for word in ("여성", "남자", "10", "5%", "Male")] == [
        "여성은",
        "남자는",
        "10은",
        "5%는",
        "Male은(는)",
    ]
    assert [with_particle(word, "으로/로") for word in ("선정률", "집단", "격차")] == [
        "선정률로",
        "집단으로",
        "격차로",
    ]


def test_a_crossing_does_not_repeat_what_a_column_shows():
    by = {"sex": list("FFFFMMMM"), "site": list("xxyyxxyy")}
    result = evenhand.audit(by=by, decision=[1, 0] * 4, count=[100, 900, 100, 900, 600, 600, 500, 500])
    assert [finding.clear for finding in result.findings].count(True) == 3
    assert result.to_text().count("A clear difference.") == 1
