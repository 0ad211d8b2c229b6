"""Fit one candidate, cut it at the share that all select, and measure it on the calibration rows."""

import warnings
from dataclasses import dataclass, field, replace
from math import nan
from typing import Any, Literal

import numpy as np

from evenhand.errors import InputError, reason
from evenhand.language import Words
from evenhand.stats.arrays import Bools, Floats, divide
from evenhand.stats.auc import Ranking
from evenhand.stats.comparison import Comparison
from evenhand.stats.confusion import Confusion
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import plain
from evenhand.stats.metrics import gap_values, rate_values
from evenhand.stats.person import weights_of
from evenhand.tools.alternatives.candidates import Candidate, Training
from evenhand.tools.alternatives.inputs import prepared
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.audit.groups import favoured

Status = Literal["judged", "failed", "unchanged", "other_share", "no_fairer", "dominated"]


@dataclass(frozen=True)
class Goal:
    constraint: str
    tolerance: float
    comparison: Comparison

    @property
    def sign(self) -> int:
        """1 where a higher figure is fairer, and −1 where a lower one is."""
        return 1 if self.constraint == "impact_ratio" else -1


@dataclass(frozen=True, eq=False)
class HeldOut:
    X: Any
    counts: Counts

    def scores(self, model: AlternativeModel) -> Floats:
        scores = model.score_samples(self.X)
        if scores.shape != (len(self.counts),) or not np.isfinite(scores).all():
            raise InputError(
                "The model does not give one finite score for each row.",
                "모델이 행마다 유한한 점수를 하나씩 내지 않습니다.",
            )
        return scores

    def decided(self, scores: Floats, threshold: float) -> Counts:
        return replace(self.counts, score=scores, selected=scores >= threshold)


@dataclass(frozen=True, eq=False)
class Trial:
    """What became of one candidate. Its figures are from the calibration rows."""

    candidate: Candidate
    status: Status = "judged"
    threshold: float = nan
    share: float = nan
    auc: float = nan
    accuracy: float = nan
    disparity: float = nan
    """The lowest impact ratio, or the gap that was chosen."""
    cells: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    """Each group's confusion matrix."""
    shut_out: tuple[str, ...] = ()
    """The groups in which nobody has the good outcome, and which so make the impact ratio 0."""
    error: Words | None = None
    warnings: tuple[str, ...] = ()

    def to_dict(self, constraint: str) -> dict[str, Any]:
        figures = {"selection_rate": self.share, "auc": self.auc, "accuracy": self.accuracy}
        return {
            "name": self.candidate.name,
            "kind": self.candidate.kind,
            "settings": self.candidate.settings,
            "status": self.status,
            "threshold": plain(self.threshold),
            "calibration": {key: plain(one) for key, one in (figures | {constraint: self.disparity}).items()},
            "error": self.error and self.error[0],
            "warnings": list(self.warnings),
        }


def threshold_for(scores: Floats, mass: Floats, share: float, is_harm: bool) -> float:
    """Find the cut whose share is nearest. Tied people stay together, and it lies midway between two scores.

    Of two cuts that are as near, it takes the one that gives more people the good outcome.
    """
    distinct, position = np.unique(scores, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(
            "The model gives everyone the same score, so no threshold can select a share.",
            "모델이 모두에게 같은 점수를 주어 어떤 기준값으로도 일부만 선정할 수 없습니다.",
        )
    above = 1 - np.cumsum(np.bincount(position, mass))[:-1] / mass.sum()
    miss = np.abs(above - share).round(12)
    cut = np.flatnonzero(miss == miss.min())[-1 if is_harm else 0]
    lower, upper = distinct[cut : cut + 2]
    return float(max(lower / 2 + upper / 2, np.nextafter(lower, upper)))


@dataclass(frozen=True, eq=False)
class Trials:
    """What trying a candidate takes. It holds no evaluation row."""

    training: Training
    calibration: HeldOut
    compared: Bools
    goal: Goal
    baseline: Floats | None = None
    """The baseline's scores for the calibration rows, once it is fitted."""

    def run(self, candidate: Candidate, share: float | None) -> tuple[Trial, AlternativeModel]:
        """Fit and cut. With no `share`, it is the one that the model's own `predict` selects."""
        direction, mass = self.goal.comparison.selection_is, weights_of(self.calibration.counts)[0]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = self.training.fit(candidate)
            scores = self.calibration.scores(model)
            share = share or self._own_share(model, mass)
        model.threshold = threshold_for(scores, mass, share, direction == "harm")
        decided = self.calibration.decided(scores, model.threshold)
        cells, shut_out = Confusion.of(decided).mass, []
        if self.goal.constraint == "impact_ratio":
            rates = divide(favoured(cells, direction), cells.sum(axis=1))[self.compared]
            defined = np.isfinite(rates).sum() >= 2
            disparity = divide(np.nanmin(rates), np.nanmax(rates)) if defined else nan
            shut_out = np.flatnonzero(self.compared)[rates == 0].tolist()
        else:
            disparity = gap_values(cells[self.compared], self.goal.constraint)
        # Threads may add a forest's votes in another order.
        is_same = self.baseline is not None and np.allclose(scores, self.baseline, rtol=1e-12, atol=0)
        trial = Trial(
            candidate,
            "unchanged" if is_same else "judged",
            threshold=model.threshold,
            share=float(rate_values(cells.sum(axis=0), "selection_rate")),
            auc=Ranking.of(decided).auc,
            accuracy=float(rate_values(cells.sum(axis=0), "accuracy")),
            disparity=float(disparity),
            cells=cells,
            shut_out=tuple(self.training.group_names[at] for at in shut_out),
            warnings=tuple(
                dict.fromkeys(f"{one.category.__name__}: {reason(Warning(one.message))}." for one in caught)
            ),
        )
        return trial, model

    def attempt(self, candidate: Candidate, share: float) -> tuple[Trial, AlternativeModel | None]:
        try:
            return self.run(candidate, share)
        except Exception as error:  # Whatever the user's estimator raises must not end the search.
            return Trial(candidate, "failed", error=error_words(error)), None

    def _own_share(self, model: AlternativeModel, mass: Floats) -> float:
        own = model.estimator.predict(prepared(self.calibration.X, model.columns, model.constants or {}))
        positive = model.classes_[model.positive_index] if model.classes is None else 1
        share = float(np.average(np.asarray(own) == positive, weights=mass))
        if not 0 < share < 1:
            raise InputError(
                f"The estimator's own predict selects {share:.0%} of the calibration rows. Say what share "
                "is selected in practice, as in select=0.2.",
                f"추정기의 predict가 보정 집합의 {share:.0%}를 선정합니다. 실제로 선정하는 비율을 "
                "select=0.2처럼 지정하세요.",
            )
        return share


def error_words(error: Exception) -> Words:
    if isinstance(error, InputError):
        english, korean = (error.to_text(lang).removeprefix("estimator: ") for lang in ("en", "ko"))
        return english, korean
    return (f"{type(error).__name__}: {reason(error)}.",) * 2
