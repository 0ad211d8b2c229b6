"""The versions of the user's estimator that are tried, and how each is fitted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from sklearn import clone, config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metadata_routing import get_routing_for_object

from evenhand.errors import InputError, listed
from evenhand.language import Words
from evenhand.models.fit_arguments import is_frame
from evenhand.models.reweighing import reweighing_weights
from evenhand.models.wrapped import final_step, fit_clone, is_from, with_final_step
from evenhand.stats.arrays import Bools, Floats, Ints
from evenhand.tools.alternatives.inputs import columns_of, constants_for, prepared
from evenhand.tools.alternatives.model import AlternativeModel
from evenhand.tools.mitigation.boosting import FairObjective
from evenhand.tools.mitigation.logistic import FairLogisticRegression

Kind = Literal["baseline", "reweighing", "cost_sensitive", "penalty", "drop", "params"]
KINDS: tuple[Kind, ...] = get_args(Kind)
POWERS = (0.5, 1, 1.5, 2, 2.5, 3)
"""A model that cannot see the group undoes much of the weights, so parity often lies beyond 1."""
STRENGTHS = (0.3, 1, 3, 10, 30, 100)
_WEAKEST_RIDGE = 1e6
_XGBOOST_RATE = 0.3  # what its learning_rate=None means


@dataclass(frozen=True)
class GroupCosts:
    group: str | None
    """None for the rows that no fix acts on."""
    false_positive: float
    false_negative: float
    reversed: int
    """The training rows whose error costs less than nothing, and so is learnt as the right answer."""


@dataclass(frozen=True, eq=False)
class Costs:
    table: Floats
    """By group and label: the cost of the wrong decision. The last row is for group −1."""
    groups: tuple[GroupCosts, ...]
    """Those that have training rows."""


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    kind: Kind
    estimator: Any
    power: float = 0
    costs: Costs | None = None
    strength: float = 0
    drop: tuple[Any, ...] = ()
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        """What sets it apart from the baseline, as JSON values."""
        params = {name: _plain(value) for name, value in self.params.items()}
        drop = list(map(_plain, self.drop))
        costs = self.costs and list(map(asdict, self.costs.groups))
        given = {
            "power": self.power,
            "costs": costs,
            "strength": self.strength,
            "drop": drop,
            "params": params,
        }
        return {name: value for name, value in given.items() if value}


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows, and what every candidate's fit shares."""

    X: Any
    classes: Any
    label: Bools
    positive_index: int
    group: Ints
    """−1 for a row that no fix acts on."""
    group_names: tuple[str, ...]
    weight: Floats | None
    constraint: str
    held: tuple[Any, ...]
    """The columns that no candidate may read."""
    zeroed: tuple[Any, ...]
    """Those of them that are held at 0, and not at a value of their own."""

    def fit(self, candidate: Candidate) -> AlternativeModel:
        own = [name for name in (*self.held, *candidate.drop) if name not in self.zeroed]
        constants = {**constants_for(self.X, own), **dict.fromkeys(self.zeroed, (0, False))}
        columns = tuple(columns_of(self.X)) if is_frame(self.X) else None
        estimator, groups = candidate.estimator, self._groups(self.group >= 0)
        label, weight = self._weighted(candidate)
        if candidate.params:
            estimator = clone(estimator).set_params(**clone(dict(candidate.params), safe=False))
        y = self.classes[(label == self.positive_index).astype(np.intp)]
        # XGBoost takes no other classes than 0 and 1.
        parts = (estimator, *estimator.get_params().values())
        recoded = self.classes.tolist() != [0, 1] and any(is_from(part, "xgboost") for part in parts)
        if recoded:
            y = label.astype(np.intp)
        if candidate.kind == "penalty":
            estimator, weight, groups = self._penalised(estimator, y, candidate.strength)
        return AlternativeModel(
            fit_clone(estimator, prepared(self.X, columns, constants), y, weight, groups, {}),
            positive_index=self.positive_index,
            columns=columns,
            constants=constants,
            classes=self.classes if recoded else None,
        )

    def costs(self, table: Floats) -> Costs:
        rows = np.zeros(table.shape, int)
        np.add.at(rows, (self.group, self.label.astype(np.intp)), 1)
        groups = zip((*self.group_names, None), table, rows, strict=True)
        return Costs(
            table,
            tuple(
                GroupCosts(name, float(own[0]), float(own[1]), int(n[own < 0].sum()))
                for name, own, n in groups
                if n.any()
            ),
        )

    def _weighted(self, candidate: Candidate) -> tuple[Bools, Floats | None]:
        """Give the labels and the weights to learn from."""
        label, given = self.label, np.ones(len(self.label)) if self.weight is None else self.weight
        if candidate.costs:
            cost = candidate.costs.table[self.group, label.astype(np.intp)]
            label, weight = label ^ (cost < 0), np.abs(cost) * given
        elif candidate.power:
            weight = reweighing_weights(self.group, label, self.weight, candidate.power)
        else:
            return label, self.weight
        # The total stays as it was, or the weights would also loosen the model's regularisation.
        return label, weight * (given.sum() / weight.sum())

    def _groups(self, among: Bools) -> Any:
        return np.array([*self.group_names, None], dtype=object)[np.where(among, self.group, -1)]

    def _penalised(self, estimator: Any, y: Any, strength: float) -> tuple[Any, Floats | None, Any]:
        classes, codes = np.unique(y, return_inverse=True)
        # A gap in one rate is demographic parity among the rows of one label, whichever class that is.
        among = {"equal_opportunity": self.label, "predictive_equality": ~self.label}
        groups = self._groups(among.get(self.constraint, self.group >= 0))
        constraint = "equalized_odds" if self.constraint == "equalized_odds" else "demographic_parity"
        final, weight = final_step(estimator)[1], self.weight
        if isinstance(final, FairLogisticRegression):
            final = clone(final).set_params(constraint=constraint, strength=strength)
        elif isinstance(final, LogisticRegression):
            if final.class_weight is not None:
                by_class = compute_class_weight(
                    final.class_weight, classes=classes, y=y, sample_weight=weight
                )
                weight = by_class[codes] * (1 if weight is None else weight)
            routed = get_routing_for_object(final).consumes("fit", ["sample_weight"])
            final = FairLogisticRegression(constraint, strength, C=_inverse_ridge(final))
            with config_context(enable_metadata_routing=True):
                final.set_fit_request(sample_weight=True if routed else None)
            # It would standardise a dataframe, and C would then mean something else.
            as_array = FunctionTransformer(validate=True, accept_sparse=True).set_output(transform="default")
            final = make_pipeline(as_array, final)
        else:
            objective = FairObjective(
                codes,
                groups,
                constraint=constraint,
                strength=strength,
                learning_rate=min(_learning_rate(final), 1),
            )
            final = clone(final).set_params(objective=objective)
        return with_final_step(estimator, final), weight, groups


def _inverse_ridge(model: Any) -> float:
    if getattr(model, "penalty", "") is None:
        return _WEAKEST_RIDGE
    return min(float(model.C), _WEAKEST_RIDGE) if isinstance(model.C, Real) else 1.0


def _learning_rate(booster: Any) -> float:
    settings = booster.get_params()
    rates = [settings.get(name) for name in ("learning_rate", "eta", "shrinkage_rate")]
    return max(filter(None, rates), default=_XGBOOST_RATE)


def why_no_penalty(estimator: Any) -> Words | None:
    final = final_step(estimator)[1]
    name = type(final).__name__
    if is_from(final, "lightgbm") or is_from(final, "xgboost"):
        if final.objective in (None, "binary", "binary:logistic"):
            return None
        return (
            f"The penalty would replace the objective that this {name} was given.",
            f"벌점을 쓰면 이 {name}에 지정한 목적 함수가 바뀝니다.",
        )
    if type(final) is LogisticRegression and (final.l1_ratio or getattr(final, "penalty", "") == "l1"):
        return (
            "A logistic regression with an L1 term cannot take the penalty.",
            "L1 항이 있는 로지스틱 회귀에는 벌점을 더할 수 없습니다.",
        )
    if type(final) is LogisticRegression and not final.fit_intercept:
        return (
            "A logistic regression without an intercept cannot take the penalty.",
            "절편이 없는 로지스틱 회귀에는 벌점을 더할 수 없습니다.",
        )
    if type(final) is LogisticRegression or isinstance(final, FairLogisticRegression):
        return None
    return (
        f"{name} cannot take the penalty. LightGBM, XGBoost and logistic regression can, alone or as a "
        "pipeline's last step.",
        f"{name}에는 벌점을 더할 수 없습니다. LightGBM, XGBoost, 로지스틱 회귀를 그대로 쓰거나 파이프라인의 "
        "마지막 단계로 둘 때만 가능합니다.",
    )


def list_candidates(
    given: Any,
    searched: Any,
    penalised: bool,
    drops: Sequence[tuple[Any, ...]],
    settings: Sequence[Mapping[str, Any]],
) -> Iterator[Candidate]:
    """`searched` is `given` with any parameter search settled. The user's settings are named for `given`."""
    candidates = [Candidate(f"reweighing {one:g}", "reweighing", searched, power=one) for one in POWERS]
    if penalised:
        candidates += [Candidate(f"penalty {one:g}", "penalty", searched, strength=one) for one in STRENGTHS]
    for columns in drops:
        candidates.append(
            Candidate(f"without {', '.join(map(str, columns))}", "drop", searched, drop=columns)
        )
    for params in settings:
        candidates.append(Candidate(named_settings(params), "params", given, params=params))
    names: list[str] = []
    for candidate in candidates:
        alike = names.count(candidate.name)
        names.append(candidate.name)
        yield replace(candidate, name=f"{candidate.name} ({alike + 1})") if alike else candidate


def read_params(estimator: Any, params: Any) -> list[dict[str, Any]]:
    """Read a grid, or a list of grids, as `GridSearchCV` does. A lone value needs no list."""
    grids = [] if params is None else [params] if isinstance(params, Mapping) else params
    if not (isinstance(grids, Sequence | ParameterGrid) and all(isinstance(one, Mapping) for one in grids)):
        raise InputError(
            f"params must map settings to values, as in {{'max_depth': [3, 6]}}, or be a list of such "
            f"mappings, not {params!r}.",
            f"params에는 {{'max_depth': [3, 6]}}처럼 설정과 값을 담은 딕셔너리나 그 리스트를 넘기세요. 받은 "
            f"값은 {params!r}입니다.",
        )
    known, (prefix, final) = estimator.get_params(), final_step(estimator)
    # The boosters take settings that their signatures do not list.
    is_open = is_from(final, "lightgbm") or is_from(final, "xgboost")
    settings: list[dict[str, Any]] = []
    for grid in grids:
        if absent := [
            key for key in grid if key not in known and not (is_open and str(key).startswith(prefix))
        ]:
            near = [name for name in known if name.rpartition("__")[2] in absent] or list(known)
            raise InputError(
                f"params: the estimator has no setting {listed(absent)}. It has {listed(near, 30)}.",
                f"params: 추정기에 {listed(absent)} 설정이 없습니다. 있는 설정은 {listed(near, 30)}입니다.",
            )
        if overridden := _overridden(known, grid):
            raise InputError(
                f"params: the estimator's own search sets {listed(overridden)}, so your values would never "
                "be tried. Take that out of its grid, or give the estimator inside the search.",
                f"params: {listed(overridden)} 설정은 추정기의 매개변수 탐색이 덮어쓰므로 지정한 값을 시도할 "
                "수 없습니다. 탐색 범위에서 그 설정을 빼거나, 탐색 안의 추정기를 넘기세요.",
            )
        several = (list, tuple, range, np.ndarray)
        lists = {key: list(one) if isinstance(one, several) else [one] for key, one in grid.items()}
        if empty := [key for key, values in lists.items() if not values]:
            raise InputError(
                f"params: give {listed(empty)} at least one value to try.",
                f"params: {listed(empty)} 설정에 시도할 값을 하나 이상 넣으세요.",
            )
        settings += filter(None, ParameterGrid(lists))
    return settings


def _overridden(known: Mapping[str, Any], grid: Mapping[str, Any]) -> list[str]:
    """List the keys of `grid` that a parameter search among the `known` settings would set again."""
    searched = []
    for name, own in known.items():
        path, joint, last = name.rpartition("__")
        if last in ("param_grid", "param_distributions") and name not in grid:
            for one in [own] if isinstance(own, Mapping) else own:
                searched += [f"{path}{joint}estimator__{key}__" for key in one]
    return [key for key in grid if f"{key}__".startswith(tuple(searched))]


def named_settings(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_plain(value)}" for key, value in params.items())


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    is_plain = (
        value is None or isinstance(value, str | int) or (isinstance(value, float) and np.isfinite(value))
    )
    return value if is_plain else " ".join(repr(value).split())
