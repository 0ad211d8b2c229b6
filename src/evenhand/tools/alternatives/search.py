"""The whole search: the baseline, every candidate, and the frontier's verdicts."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.parallel import Parallel, delayed

from evenhand.errors import InputError
from evenhand.language import Words
from evenhand.models.folds import Progress
from evenhand.models.wrapped import as_searched, final_step
from evenhand.stats.counts import Counts
from evenhand.tools.alternatives.candidates import (
    KINDS,
    Candidate,
    list_candidates,
    named_settings,
    why_no_penalty,
)
from evenhand.tools.alternatives.costs import STEPS, cost_sensitive
from evenhand.tools.alternatives.frontier import Alternative, judge_frontier, with_frontier
from evenhand.tools.alternatives.inputs import columns_of, constants_for
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.alternatives.trials import Goal, HeldOut, Trial, Trials, error_words

_SAME_MODEL = 0.02
"""How far two solvers may leave the same model's scores apart, as a part of how much the scores vary."""


@dataclass(frozen=True, eq=False)
class Search:
    goal: Goal
    baseline: Alternative
    alternatives: tuple[Alternative, ...]
    """The frontier, from the mildest change to the fairest, as the calibration rows ordered it."""
    trials: tuple[Trial, ...]
    models: Mapping[str, AlternativeModel]
    not_applied: Mapping[str, Words]
    """Each kind of candidate that gave no model, and why."""
    held: tuple[Any, ...]
    """The columns of X that no model reads."""
    inputs: tuple[Any, ...]
    """The others."""
    searched: str
    """The settings that the estimator's own parameter search chose, if it has one."""

    @property
    def named(self) -> list[Alternative]:
        return [one for one in reversed(self.alternatives) if one.is_named]


def search(
    trials: Trials,
    evaluation: HeldOut,
    estimator: Any,
    select: float | None,
    drops: Sequence[tuple[Any, ...]],
    settings: Sequence[Mapping[str, Any]],
    n_jobs: int | None,
    progress: Progress,
) -> Search:
    trials, first, model = _baseline(trials, Candidate("baseline", "baseline", estimator), select)
    goal, (searched, chosen) = trials.goal, as_searched(model.estimator)
    no_penalty = why_no_penalty(searched) or _why_no_stand_in(trials, searched)
    candidates = list(list_candidates(estimator, searched, not no_penalty, drops, settings))
    tried, models = [], {"baseline": model}
    # The others match the share that the baseline reached, which ties may have kept from `select`.
    attempts = (delayed(trials.attempt)(candidate, first.share) for candidate in candidates)
    independent = Parallel(n_jobs, return_as="generator")(attempts)
    # Each cost-sensitive step needs the one before, so they run here while any workers fit the others.
    steps, total = cost_sensitive(trials, searched, first), 1 + STEPS + len(candidates)
    for done, (trial, fitted) in chain(enumerate(steps, 2), enumerate(independent, 2 + STEPS)):
        tried.append(trial)
        models |= {} if fitted is None else {trial.candidate.name: fitted}
        progress(done, total)
    tried.sort(key=lambda trial: KINDS.index(trial.candidate.kind))
    tried = with_frontier(first, tried, goal, len(trials.calibration.counts))

    def decided(trial: Trial) -> tuple[Trial, Counts]:
        with warnings.catch_warnings(action="ignore"):  # The calibration rows' are on record.
            return trial, evaluation.decided(evaluation.scores(models[trial.candidate.name]), trial.threshold)

    frontier = [decided(first)]
    for at in np.argsort([goal.sign * trial.disparity for trial in tried], kind="stable").tolist():
        try:
            frontier += [decided(tried[at])] if tried[at].status == "judged" else []
        except Exception as error:
            tried[at] = replace(tried[at], status="failed", error=error_words(error))
            del models[tried[at].candidate.name]
    baseline, *alternatives = judge_frontier(frontier, goal)
    return Search(
        goal,
        baseline,
        tuple(alternatives),
        (first, *tried),
        models,
        _not_applied(tried, no_penalty),
        trials.training.held,
        tuple(name for name in columns_of(trials.training.X) if name not in trials.training.held),
        named_settings(chosen),
    )


def _baseline(
    trials: Trials, candidate: Candidate, select: float | None
) -> tuple[Trials, Trial, AlternativeModel]:
    """Fit the estimator as given. Its own failure is the user's to see, so nothing hides it."""
    training = trials.training
    try:
        trial, model = trials.run(candidate, select)
    except (ValueError, TypeError) as error:
        # An estimator that takes only numbers cannot read a group's name, even one that never varies.
        held = constants_for(training.X, [name for name in training.held if name not in training.zeroed])
        words = [name for name, (value, is_category) in held.items() if is_category or isinstance(value, str)]
        if isinstance(error, InputError) or not words:
            raise
        numeric = replace(training, zeroed=(*training.zeroed, *words))
        return _baseline(replace(trials, training=numeric), candidate, select)
    if np.isnan(trial.disparity):
        name, rows = trials.goal.constraint, len(trials.calibration.counts)
        raise InputError(
            f"Among the {rows:,} calibration rows, fewer than two groups have the rates that {name} "
            "compares. Add rows, or choose another constraint.",
            f"보정 집합 {rows:,}행에는 {name} 계산에 필요한 비율이 있는 집단이 둘도 되지 않습니다. 행을 더 "
            "모으거나 다른 constraint를 고르세요.",
        )
    with warnings.catch_warnings(action="ignore"):  # They are on record.
        return replace(trials, baseline=trials.calibration.scores(model)), trial, model


def _why_no_stand_in(trials: Trials, searched: Any) -> Words | None:
    """Check that our logistic regression at strength 0 is the user's, or the penalty would get the credit."""
    if not isinstance(final_step(searched)[1], LogisticRegression):
        return None
    trial, model = trials.attempt(Candidate("penalty 0", "penalty", searched), 0.5)
    if model is None:
        return trial.error
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = trials.calibration.scores(model), trials.baseline
    assert theirs is not None
    if np.abs(ours - theirs).mean() <= _SAME_MODEL * np.abs(theirs - theirs.mean()).mean():
        return None
    return (
        "At strength 0 it does not give the baseline's scores, so it would change more than one thing. The "
        "baseline may not have converged: scale the inputs, or use solver='newton-cholesky'.",
        "강도 0에서도 기본 모델과 점수가 달라, 벌점 말고 다른 것까지 바뀌게 됩니다. 기본 모델이 수렴하지 "
        "않았을 수 있으니 입력을 표준화하거나 solver='newton-cholesky'를 쓰세요.",
    )


def _not_applied(trials: Sequence[Trial], no_penalty: Words | None) -> dict[str, Words]:
    untried = {
        "reweighing": None,
        "cost_sensitive": (
            "The baseline has no gap on the calibration rows.",
            "보정 집합에서 기본 모델에 격차가 없습니다.",
        ),
        "penalty": no_penalty,
        "drop": (
            "The drop option names no input that may be left out.",
            "drop 옵션에 빼도 되는 입력을 지정하지 않았습니다.",
        ),
        "params": (
            "The params option gives no other settings.",
            "params 옵션에 다른 설정을 지정하지 않았습니다.",
        ),
    }
    reasons = {}
    for kind, why in untried.items():
        errors = [trial.error for trial in trials if trial.candidate.kind == kind]
        if all(errors) and (words := errors[0] if errors else why):
            reasons[kind] = words
    return reasons
