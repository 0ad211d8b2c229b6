import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from evenhand import InputError, fit_thresholds


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    group = random.integers(2, size=4000)
    chance = 1 / (1 + np.exp(-random.normal(group - 0.5, 1.8)))
    return {"by": group, "label": (random.random(4000) < chance) * 1, "score": (1 - chance).round(3)}


@pytest.mark.parametrize(
    "goal",
    [
        {"max_gap": 0.1},
        {"max_gap": 1},
        {"max_gap": 1, "confidence": None},
        {"max_gap": 0.1, "single_threshold": True},
        {"max_gap": 0.1, "weight": 1 + np.arange(4000) % 3},
    ],
)
def test_a_backwards_score_is_named_whatever_the_bound(rows, goal):
    with pytest.raises(InputError, match="runs backwards") as refusal:
        fit_thresholds(**rows, **goal)
    assert "max_gap" not in str(refusal.value)
    assert "거꾸로" in refusal.value.to_text("ko")


def test_the_auc_is_within_groups(rows):
    auc = np.mean(
        [roc_auc_score(*(rows[name][rows["by"] == g] for name in ("label", "score"))) for g in (0, 1)]
    )
    # Shifted so, the scores would look right if the groups were pooled.
    with pytest.raises(InputError, match=f"AUC within groups is {auc:.2f}"):
        fit_thresholds(**rows | {"score": rows["score"] + 10 * rows["by"]}, max_gap=1)


def test_turning_the_label_and_negating_the_score_decide_alike(rows):
    goal = {
        "constraint": "equal_opportunity",
        "max_gap": 0.1,
        "false_positive_cost": 2.3,
        "selection_is": "benefit",
    }
    with pytest.raises(InputError) as refusal:
        fit_thresholds(**rows, **goal)
    options = refusal.value.problems[0].answers[0].options
    assert options["selection_is"] == "harm"
    flagged = fit_thresholds(**rows, **goal | options).decide(by=rows["by"], score=rows["score"])
    negated = rows | {"score": -rows["score"]}
    approved = fit_thresholds(**negated, **goal).decide(by=rows["by"], score=negated["score"])
    assert (flagged != approved).all()
