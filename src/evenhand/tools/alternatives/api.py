"""Search for less discriminatory versions of the user's own model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn import clone, config_context
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state

from evenhand.errors import InputError, advising, answer, listed
from evenhand.language import Language
from evenhand.models.fit_arguments import check_paired, read_labels, read_weight, take_rows
from evenhand.models.fit_groups import group_codes, needs_two_groups, pick_columns, split_groups
from evenhand.models.wrapped import final_step
from evenhand.options import FITTING, with_shared_args
from evenhand.progress import progress
from evenhand.report.document import Document, Record
from evenhand.report.result import Result
from evenhand.stats.arrays import Bools
from evenhand.stats.changes import CHANGED_RATES
from evenhand.stats.comparison import Comparison, Direction, needs_direction
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate
from evenhand.stats.names import group_name
from evenhand.tables.options import input_options
from evenhand.tables.rows import read_rows
from evenhand.tables.source import Source
from evenhand.tools.alternatives.candidates import Training, read_params
from evenhand.tools.alternatives.frontier import Alternative
from evenhand.tools.alternatives.inputs import as_table, columns_of, group_columns, sets_to_drop
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.alternatives.report import alternatives_document
from evenhand.tools.alternatives.search import Search, search
from evenhand.tools.alternatives.trials import Goal, HeldOut, Trials
from evenhand.tools.mitigation.experiment import Split

CONSTRAINTS = (
    "impact_ratio",
    "demographic_parity",
    "equal_opportunity",
    "predictive_equality",
    "equalized_odds",
)


@dataclass(frozen=True, eq=False, repr=False)
class AlternativesResult(Result):
    """What `find_alternatives` returns.

    Attributes:
        named: The names of the alternatives that are clearly fairer at a cost within the tolerance, with the
            fairest first. It may be empty.
        baseline: The estimator as given. Its `estimates` and `audit` are from the evaluation rows.
        alternatives: The frontier. Each also has `changes`, from the baseline.
        split: The positions in X of the `train`, `calibration` and `evaluation` rows.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, sex = np.arange(400).reshape(-1, 1), ["F", "M"] * 200
        >>> y = X[:, 0] > 300
        >>> result = evenhand.find_alternatives(
        ...     LogisticRegression(), X, y, sensitive_features=sex, select=0.2, selection_is="benefit"
        ... )
        >>> result.named, result.model("baseline").predict([[290], [390]]).tolist()
        ((), [False, True])
    """

    search: Search
    split: Split
    select: float | None
    seed: int
    source: Source

    @property
    def baseline(self) -> Alternative:
        return self.search.baseline

    @property
    def alternatives(self) -> tuple[Alternative, ...]:
        return self.search.alternatives

    @property
    def named(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.search.named)

    def model(self, name: str) -> AlternativeModel:
        """Give the fitted model of the baseline, or of any candidate that did not fail."""
        if not isinstance(name, str) or name not in self.search.models:
            names = listed(self.search.models, 40)
            raise InputError(
                f"No fitted model is called {name!r}. There are {names}.",
                f"{name!r} 모델은 학습된 모델 가운데 없습니다. 있는 모델은 {names}입니다.",
            )
        return self.search.models[name]

    def to_dict(self) -> dict[str, Any]:
        found = self.search
        return {
            "schema": 1,
            **self.settings(),
            "split": {name: len(rows) for name, rows in vars(self.split).items()},
            "inputs": list(map(str, found.inputs)),
            "never_inputs": list(map(str, found.held)),
            "named": list(self.named),
            "baseline": found.baseline.to_dict(),
            "alternatives": [one.to_dict() for one in found.alternatives],
            "tried": [trial.to_dict(found.goal.constraint) for trial in found.trials],
            "not_applied": {kind: words[0] for kind, words in found.not_applied.items()},
            "source": self.source.to_dict(),
        }

    def records(self) -> list[Record]:
        """Give a row for each figure of each judged model, on the evaluation rows."""
        return [record for one in (self.baseline, *self.alternatives) for record in _records(one)]

    def document(self, lang: Language) -> Document:
        return alternatives_document(self.search, self.split, self.select, self.source, lang)

    def settings(self) -> dict[str, Any]:
        goal = self.search.goal
        with config_context(print_changed_only=True):
            estimator = self.baseline.trial.candidate.estimator.__repr__(N_CHAR_MAX=10**6)
        return {
            "estimator": " ".join(estimator.split()),
            "select": self.select,
            "constraint": goal.constraint,
            "tolerance": goal.tolerance,
            "random_state": self.seed,
            "selection_is": goal.comparison.selection_is,
            "min_group": goal.comparison.min_group,
            "confidence": goal.comparison.confidence,
        }


def _records(one: Alternative) -> Iterator[Record]:
    figures: list[tuple[str | None, Mapping[str, Estimate], Mapping[str, Estimate]]]
    figures = [(None, one.estimates, one.changes)]
    for group in one.audit.breakdowns[-1].groups:
        rates = {rate: group.rates[rate] for rate in CHANGED_RATES}
        figures.append((group.name, rates, one.change.groups[group.group] if one.change else {}))
    for who, estimates, changes in figures:
        for metric, estimate in estimates.items():
            change = changes.get(metric, Estimate()).to_dict().values()
            yield {
                **{"name": one.name, "named": one.is_named, "group": who, "metric": metric},
                **Estimate.to_dict(estimate),
                **dict(zip(("change", "change_low", "change_high"), change, strict=True)),
            }


@with_shared_args(shared=FITTING)
def find_alternatives(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    sensitive_features: Any = None,
    by: Any = None,
    select: float | None = None,
    selection_is: Direction | None = None,
    constraint: str = "impact_ratio",
    tolerance: float = 0.01,
    drop: Any = None,
    params: Any = None,
    positive: Any = None,
    sample_weight: Any = None,
    person: Any = None,
    min_group: int = 0,
    confidence: float = 0.95,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> AlternativesResult:
    """Look for fairer versions of a classifier that select the same share and never see the group.

    Candidates come from reweighing, cost-sensitive learning, the penalty, `drop` and `params`. They are
    fitted on 60% of the rows. The next 20% set each one's threshold and choose the frontier, which the last
    20% judge once.

    Args:
        estimator: A scikit-learn classifier, pipeline or search, LightGBM's and XGBoost's included. Copies
            of it are fitted.
        X: The inputs, in any form that it takes. No model reads a column that gives the group away.
        select: The share of rows to give the positive class. By default, the share that the estimator's own
            `predict` gives it.
        constraint: What fairer means: a higher "impact_ratio", which needs `selection_is`, or a smaller gap
            in "demographic_parity", "equal_opportunity", "predictive_equality" or "equalized_odds".
        tolerance: The most accuracy, and the most AUC, that a named alternative may lose.
        drop: The inputs that may be left out, by name or, in an array, by position. Each is tried alone, and
            then all together. A list inside the list goes as one.
        params: Other settings to try, as `GridSearchCV` takes them: {"max_depth": [3, 6]}, or a list of such.
        sample_weight: Each row's weight, in fitting and in every figure.
        person: Whose each row is, or the column of X that says so. A person's rows stay in one set, and are
            one piece of evidence.
        min_group: List groups with fewer evaluation rows, but leave them out of ratios, gaps and fixes.
        random_state: Splits the rows, and seeds any part of the estimator that has no seed.
        n_jobs: How many processes fit candidates, while this one fits the cost-sensitive series. −1 uses
            every core.

    Returns:
        An `AlternativesResult`.

    Examples:
        >>> from sklearn.linear_model import LogisticRegression
        >>> draw = np.random.RandomState(0)
        >>> sex = draw.choice(["F", "M"], 20_000)
        >>> skill, hobby = draw.normal(size=20_000), draw.normal(2 * (sex == "M"))
        >>> X, y = np.column_stack([skill, hobby]), draw.normal(2 * skill + (sex == "M")) > 1.5
        >>> result = evenhand.find_alternatives(
        ...     LogisticRegression(), X, y, sensitive_features=sex, select=0.3, selection_is="benefit"
        ... )
        >>> best = result.model(result.named[0])
        >>> best.predict([[2.0, 0.0], [-1.0, 3.0]]).tolist()
        [True, False]
    """
    goal = _goal(constraint, tolerance, Comparison(None, selection_is, min_group, confidence))
    seed = _seed(random_state)
    _check_numbers(select, n_jobs)
    estimator = _seeded(estimator, seed)
    settings = read_params(estimator, params)
    X = as_table(X)
    inputs, groups = split_groups(X, by, sensitive_features)
    ids = (person,) if isinstance(person, str) and person in columns_of(X) else ()
    if isinstance(person, str):
        person = _person_column(X, person)
    classes, label, positive_index = read_labels(y, positive, matters=True)
    check_paired(X=X, y=y, sensitive_features=groups, sample_weight=sample_weight, person=person)
    weight = read_weight(sample_weight, label)
    needs_two_groups(group_codes(groups)[0])
    with advising("Check the groups and the people.", "집단과 사람 값을 확인하세요."):
        options = input_options({"weight": weight, "person": person})
        rows = read_rows(None, by=groups, label=label, inputs=[], options=options)
    counts, split = rows.counts, Split.of(rows.counts, seed)
    compared = _compared(counts, split, min_group)

    train = take_rows(X, split.train)
    never = {*columns_of(X)} - {*columns_of(inputs)} | {*ids, *group_columns(train, counts.take(split.train))}
    drops = sets_to_drop(X, drop, never)
    training = Training(
        X=train,
        classes=classes,
        label=label[split.train],
        positive_index=positive_index,
        group=np.where(compared[counts.group], counts.group, -1)[split.train],
        group_names=tuple(group_name(one) for one in counts.groups),
        weight=take_rows(weight, split.train),
        constraint=constraint,
        held=tuple(name for name in columns_of(X) if name in never),
        zeroed=ids,  # An ID is often huge, and even a constant that large upsets a solver.
    )
    calibration, evaluation = (
        HeldOut(take_rows(X, part), counts.take(part)) for part in (split.calibration, split.evaluation)
    )
    with progress("Fitting alternatives") as report:
        trials = Trials(training, calibration, compared, goal)
        found = search(trials, evaluation, estimator, select, drops, settings, n_jobs, report)
    negative, positive = (str(classes[at]) for at in (1 - positive_index, positive_index))
    source = rows.source.amended(
        label=str(getattr(y, "name", None) or "y"), positive=[positive], negative=[negative]
    )
    return AlternativesResult(found, split, select and float(select), seed, source)


def _goal(constraint: str, tolerance: float, comparison: Comparison) -> Goal:
    if constraint not in CONSTRAINTS:
        raise InputError(
            f"constraint must be one of {listed(CONSTRAINTS)}, not {constraint!r}.",
            f"constraint 값은 {listed(CONSTRAINTS)} 중에서 고르세요. 받은 값은 {constraint!r}입니다.",
        )
    if not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
        raise InputError(
            f"tolerance must be a share from 0 to below 1 (one point is 0.01), not {tolerance!r}.",
            f"tolerance 값은 0 이상 1 미만의 비율이어야 합니다(1%p는 0.01). 받은 값은 {tolerance!r}입니다.",
        )
    if constraint == "impact_ratio" and comparison.selection_is is None:
        raise needs_direction("The impact ratio", "영향 비율")
    return Goal(constraint, float(tolerance), comparison)


def _seed(random_state: Any) -> int:
    """Give a number that repeats the search, for the record."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if not (isinstance(random_state, Integral) and 0 <= int(random_state) < 2**31):
        raise InputError(
            f"random_state must be a whole number from 0 to {2**31 - 1:,}, not {random_state!r}.",
            f"random_state 값은 0부터 {2**31 - 1:,}까지의 정수여야 합니다. 받은 값은 {random_state!r}입니다.",
        )
    return int(random_state)


def _check_numbers(select: float | None, n_jobs: int | None) -> None:
    if not (select is None or (isinstance(select, Real) and 0 < select < 1)):
        raise InputError(
            f"select must be a share between 0 and 1 (20% is 0.2), not {select!r}.",
            f"select 값은 0과 1 사이의 비율이어야 합니다(20%는 0.2). 받은 값은 {select!r}입니다.",
        )
    if not (n_jobs is None or (isinstance(n_jobs, Integral) and n_jobs)):
        raise InputError(
            f"n_jobs must be a number of processes, or -1 for every core, not {n_jobs!r}.",
            f"n_jobs 값은 프로세스 수이거나, 모든 코어를 뜻하는 -1이어야 합니다. 받은 값은 {n_jobs!r}입니다.",
        )


def _seeded(estimator: Any, seed: int) -> Any:
    """Check the estimator, and give an unfitted copy that fits the same way every time."""
    name = getattr(estimator, "__name__", type(estimator).__name__)
    is_estimator = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    scores = any(hasattr(estimator, method) for method in ("predict_proba", "decision_function"))
    if not (is_estimator and is_classifier(estimator) and scores):
        raise InputError(
            "estimator must be a scikit-learn classifier with predict_proba or decision_function, such as "
            f"LogisticRegression() or LGBMClassifier(), not {name}.",
            "estimator에는 LogisticRegression()이나 LGBMClassifier()처럼 predict_proba 또는 "
            f"decision_function이 있는 scikit-learn 분류기를 넘기세요. 받은 것은 {name}입니다.",
        )
    parts = estimator.get_params()
    if isinstance(final_step(estimator)[1], FrozenEstimator | AlternativeModel):
        raise InputError(
            "estimator is frozen, and each alternative must be fitted anew. Give the estimator inside it.",
            "estimator가 고정되어 있는데, 대안은 하나하나 새로 학습해야 합니다. 그 안의 추정기를 넘기세요.",
        )
    unseeded = [
        key for key, one in parts.items() if key.rpartition("__")[2] == "random_state" and one is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def _person_column(X: Any, name: str) -> Any:
    if name == "none":
        return None
    if name not in columns_of(X):
        raise InputError(
            f"person: X has no column {name!r}. Name one, or give each row's person.",
            f"person: X에 {name!r} 열이 없습니다. 있는 열을 지정하거나 각 행의 사람을 넘기세요.",
        )
    return np.asarray(pick_columns(X, name))[:, 0]


def _compared(counts: Counts, split: Split, min_group: int) -> Bools:
    """Check that each set can do its job, and give the groups that are compared."""
    for part in vars(split).values():
        rows = counts.take(part)
        if rows.label is None or not np.bincount(rows.label, rows.mass, 2).all():
            raise InputError(
                f"The {len(counts):,} rows are too few to give the training, calibration and evaluation sets "
                "both classes each. Add rows.",
                f"{len(counts):,}행으로는 학습, 보정, 평가 집합마다 두 클래스를 모두 담을 수 없습니다. 행을 "
                "더 모으세요.",
            )
    compared = split.compared(counts, max(min_group, 1))
    if np.count_nonzero(compared) < 2:
        lower = [answer("Compare every group", "모든 집단을 비교합니다", min_group=0)]
        raise InputError(
            f"Fewer than two groups have {max(min_group, 1):,} or more of the {len(split.evaluation):,} "
            "evaluation rows, so there is nothing to compare. Add rows.",
            f"평가 집합 {len(split.evaluation):,}행 가운데 {max(min_group, 1):,}행 이상인 집단이 둘도 되지 "
            "않아 비교할 수 없습니다. 행을 더 모으세요.",
            *lower * bool(np.count_nonzero(split.compared(counts, 1)) > 1),
        )
    return compared
