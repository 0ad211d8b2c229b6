import pytest
from sklearn.metrics import confusion_matrix


@pytest.mark.parametrize(("seed", "threshold"), [(0, 0.5), (4, 0.2), (5, 0)])
def test_each_confusion_matrix_agrees_with_scikit_learn(chapter, outside, seed, threshold):
    theirs = outside(seed)
    for group in chapter("metrics", seed=seed, threshold=threshold)["audit"]["breakdowns"][0]["groups"]:
        rows = theirs.evaluation[theirs.evaluation.sex == group["group"][0]]
        cells = confusion_matrix(rows.y, theirs.scores(rows) >= threshold).ravel().tolist()
        assert [group[cell] for cell in ("tn", "fp", "fn", "tp")] == cells


def test_a_threshold_of_one_selects_nobody_so_ppv_is_undefined(chapter):
    breakdown = chapter("metrics", threshold=1, sample=48842)["audit"]["breakdowns"][0]
    assert [group["ppv"]["value"] for group in breakdown["groups"]] == [None, None]
    assert breakdown["gaps"]["predictive_parity"]["value"] is None
    assert breakdown["gaps"]["demographic_parity"]["value"] == 0
