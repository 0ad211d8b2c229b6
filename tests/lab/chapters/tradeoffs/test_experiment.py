import pytest


@pytest.mark.parametrize(("seed", "strength"), [(0, 1), (6, 0.25)])
def test_every_pair_and_both_choices_agree_with_brute_force(chapter, outside, seed, strength):
    theirs, result = outside(seed), chapter("tradeoffs", seed=seed, strength=strength)
    pairs = [(point["thresholds"]["Female"], point["thresholds"]["Male"]) for point in result["points"]]
    assert sorted(pairs) == [
        (first / 100, second / 100) for first in range(10, 91, 5) for second in range(10, 91, 5)
    ]
    for name in ("calibration", "evaluation"):
        rows = getattr(theirs, name)
        scores = theirs.scores(rows)
        judged = [theirs.judge(rows, scores, *pair) for pair in pairs]
        least = min(1 - accuracy + strength * gap for accuracy, gap in judged)
        assert result["chosen_on"][name]["cost"][name] == pytest.approx(least)
    for point, expected in zip(result["points"], judged, strict=True):
        assert (point["accuracy"], point["demographic_parity"]) == pytest.approx(expected)
    assert result["mean_optimism"] > 0


def test_the_picked_pair_is_audited(chapter):
    picked = chapter("tradeoffs", t0=0.3, t1=0.75)["picked"]
    assert picked["thresholds"] == {"Female": 0.3, "Male": 0.75}
    assert (
        picked["audit"]["overall"]["accuracy"]["value"]
        == picked["accuracy"]
        == pytest.approx(0.834, abs=5e-4)
    )
