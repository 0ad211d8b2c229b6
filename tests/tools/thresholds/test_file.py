"""The two files beside this one are in format 1. Every release must read them: never rewrite them."""

import json
import unicodedata
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from evenhand import InputError, Policy, PolicyWarning, fit_thresholds
from evenhand.stats.names import fold
from evenhand.tools.thresholds.file import checksum
from evenhand.tools.thresholds.record import draws

PLAIN, LOTTERY = (Path(__file__).with_name(f"format-1{kind}.json") for kind in ("", "-lottery"))


def fields():
    return json.loads(PLAIN.read_text(encoding="utf-8"))


def test_a_format_1_policy_decides_as_it_always_has():
    policy = Policy.load(PLAIN)
    assert policy.thresholds == {
        "Male / <40": 0.5,
        "Male / >=40": np.inf,
        "여성 / <40": 0.3,
        "여성 / >=40": -np.inf,
    }
    rows = {
        "sex": ["Male", " male", "Male", "여성", "여성", "여성", "여성"],
        "age": [39, 39, 40, 20, 20, 70, 999],
        "score": [0.5, 0.49, 1.0, 0.3, 0.29, 0.0, 0.9],
    }
    np.testing.assert_array_equal(policy.decide(rows, skip_incomplete=True), [1, 0, 0, 1, 0, 1, np.nan])
    assert policy.expected.overall.n == 8
    assert "IN (' male', 'Male')" in policy.to_sql()


def test_format_1_matches_groups_whatever_their_spacing():
    assert fold(" African \t\u00a0American\u200b.") == "african american"
    rows = {"sex": ["\ufeffMa\u00adle\u200b", "Ma le"], "age": [39, 39], "score": [0.5, 0.5]}
    np.testing.assert_array_equal(Policy.load(PLAIN).decide(rows, skip_incomplete=True), [1, np.nan])


def test_a_format_1_lottery_draws_as_the_format_describes():
    policy, ids = Policy.load(LOTTERY), range(200)
    drawn = [(int.from_bytes(sha256(f"pepper:{id}".encode()).digest()[:8]) >> 11) / 2**53 for id in ids]
    assert policy.decide(by=["b"] * 200, score=[0] * 200, id=ids).tolist() == [draw < 0.375 for draw in drawn]
    with pytest.warns(PolicyWarning, match="selects 100.0%"):
        assert policy.decide(by=["b"] * 200, score=[1] * 200, id=ids).all()


def test_a_format_1_policy_matches_groups_and_ids_as_the_format_describes():
    """Auditing shares the rule for spellings. If it changes there, format 1 must keep the old one."""
    known = ["MALE", "male.", " Male . ", "\uff2dale", unicodedata.normalize("NFD", "여성")]
    unseen = ["Male..", "M", "Ma le", "Mále", "여 성", ""]
    rows = {"sex": known + unseen, "age": [20] * 11, "score": [0.6] * 11}
    decisions = Policy.load(PLAIN).decide(rows, skip_incomplete=True)
    np.testing.assert_array_equal(decisions, [1] * 5 + [np.nan] * 6)
    keys = {"+007.00": "7", "-07": "-7", " Straße ": "strasse", "\uff21-01": "a-01", "7.5": "7.5", "000": "0"}
    digests = [sha256(f"pepper:{key}".encode()).digest() for key in keys.values()]
    assert draws("pepper", keys).tolist() == [(int.from_bytes(one[:8]) >> 11) / 2**53 for one in digests]


@pytest.mark.parametrize("path", [PLAIN, LOTTERY])
def test_a_loaded_policy_can_be_read_and_saved_again(path, tmp_path):
    policy = Policy.load(path)
    policy.save(tmp_path / "again.json")
    for again in (Policy.load(tmp_path / "again.json"), Policy.from_json(policy.to_json())):
        assert again.to_text("ko") == policy.to_text("ko")
        assert again.records() == policy.records()
    assert policy.to_dict()["checksum"] == json.loads(path.read_bytes())["checksum"]


def test_saving_loses_nothing_even_when_the_input_has_gone(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("g,y,p,w\na,1,0.9,1.5\na,0,0.2,1\nb,1,0.7,2\nb,0,0.1,1\nb,1,,1\n", encoding="utf-8")
    digest, options = sha256(rows.read_bytes()).hexdigest(), {"weight": "w", "skip_incomplete": True}
    policy = fit_thresholds(rows, by="g", label="y", score="p", max_gap=0.5, confidence=None, **options)
    rows.unlink()
    policy.save(tmp_path / "policy.json")
    loaded = Policy.load(tmp_path / "policy.json")
    assert loaded.expected.to_dict() == policy.expected.to_dict()
    assert loaded.to_dict()["fitted_on"]["sha256"] == [digest]


def test_another_tools_layout_and_added_keys_make_no_difference():
    text = json.dumps({**fields(), "approved": "2026-03-01"}, sort_keys=True).replace("1.0,", "1,")
    assert Policy.from_json(text.encode("utf-16")).rule == Policy.load(PLAIN).rule


def resealed(**changes):
    changed = {**fields(), **changes}
    return json.dumps({**changed, "checksum": checksum(changed)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: PLAIN.read_bytes()[:300], "damaged.*not JSON"),
        (lambda: b"\xff\xfe\xfd", "not JSON"),
        (lambda: "[" * 100_000, "not JSON"),
        (lambda: "[]", "is not a policy"),
        (lambda: json.dumps({"kind": "evenhand policy", "format": 2}), "newer policy, in format 2.*upgrade"),
        (lambda: json.dumps({**fields(), "format": "1"}), "there is no format '1'"),
        (lambda: PLAIN.read_bytes().replace(b": 0.3}", b": 0.8}"), "changed after it was saved"),
        (lambda: json.dumps({name: value for name, value in fields().items() if name != "by"}), "lacks 'by'"),
        (lambda: resealed(select_when="score <= threshold"), "select_when must be"),
        (lambda: resealed(groups=fields()["groups"][:1] * 4), "groups do not match"),
        (lambda: resealed(groups=[{**one, "threshold": np.nan} for one in fields()["groups"]]), "not a rule"),
    ],
)
def test_a_damaged_or_newer_file_is_a_clear_error(text, message):
    with pytest.raises(InputError, match=message):
        Policy.from_json(text())


def test_a_missing_file_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="Cannot read the policy"):
        Policy.load(tmp_path / "none.json")
