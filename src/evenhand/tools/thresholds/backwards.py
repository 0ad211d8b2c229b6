"""Notice a score that falls as the positive label grows likelier, and say how to turn it."""

from typing import Any

import numpy as np

from evenhand.errors import InputError, answer, listed
from evenhand.stats.intervals import normal_quantile
from evenhand.tables.source import Asked
from evenhand.tools.thresholds.curves import Curve
from evenhand.tools.thresholds.problem import Problem

_CLEAR = normal_quantile(0.999)
_MOST_CUTS = 1000  # enough for a direction, and next to free on millions of scores
_MIRRORED = {
    "benefit": "harm",
    "harm": "benefit",
    "equal_opportunity": "predictive_equality",
    "predictive_equality": "equal_opportunity",
}


def check_direction(problem: Problem, asked: Asked) -> None:
    """Refuse whatever the bound: a loose one is met by selecting whole groups, which can look useful."""
    positives, negatives = problem.label_sizes
    both = np.flatnonzero(positives * negatives)
    if not len(both):
        return
    # Within groups, since a difference between groups can hide the direction or feign one.
    excess = np.array([_auc(problem.curves[index]) - 0.5 for index in both])
    precision = (12 * positives * negatives / (positives + negatives + 1))[both]  # Mann and Whitney's
    overall = float(np.average(excess, weights=precision))
    has_forward_group = (excess * np.sqrt(precision) > _CLEAR).any()
    if overall * np.sqrt(precision.sum()) < -_CLEAR and not has_forward_group:
        raise _refusal(problem, asked, 0.5 + overall)


def _auc(curve: Curve) -> float:
    cuts = np.append(np.arange(0, curve.last, curve.last // _MOST_CUTS + 1), curve.last)
    tpr, fpr = curve.tp[cuts] / curve.positives, curve.fp[cuts] / curve.negatives
    return float((np.diff(fpr) * (tpr[1:] + tpr[:-1])).sum() / 2)


def _refusal(problem: Problem, asked: Asked, auc: float) -> InputError:
    bound, costs = problem.bound, problem.costs
    # Turning the label turns the decision, so whatever names a side turns too.
    turned: dict[str, Any] = {"positive": list(asked.negative) or None, "negative": list(asked.positive)}
    for name, value in (("selection_is", bound.selection_is), ("constraint", bound.constraint)):
        if value in _MIRRORED:
            turned[name] = _MIRRORED[value]
    if costs.false_positive != costs.false_negative:
        turned |= {"false_positive_cost": costs.false_negative, "false_negative_cost": costs.false_positive}
    positive = listed(asked.positive)
    return InputError(
        f"score: {asked.score!r} runs backwards. A higher score must make the positive label ({positive} in "
        f"{asked.label!r}) more likely, and here it makes it less likely: the AUC within groups is "
        f"{auc:.2f}, where 0.5 is a guess. To select those with low scores, negate the column and fit again.",
        f"score: {asked.score!r} 점수의 방향이 거꾸로입니다. 점수가 높을수록 양성({asked.label!r} 열의 "
        f"{positive})일 가능성이 커야 하는데 오히려 작아집니다. 집단 안에서 잰 AUC가 {auc:.2f}입니다(0.5는 "
        "무작위 추측). 점수가 낮은 사람을 선정하려면 이 열의 부호를 바꾼 뒤 다시 실행하세요.",
        answer(
            "Or keep the score and turn the label, so that “selected” means flagged for the other outcome",
            "또는 점수는 그대로 두고 라벨을 뒤집습니다. 이때 ‘선정’은 반대 결과가 예상된다는 뜻입니다",
            **turned,
        ),
        cause="backwards_score",
    )
