"""Find the cheapest thresholds that keep a gap within a bound."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import partial
from hashlib import sha256
from math import isfinite
from typing import Any, Literal

from evenhand.errors import InputError, answer, option
from evenhand.language import Language
from evenhand.options import Column, DecimalMark, Several, Totals, Units, with_shared_args
from evenhand.stats.comparison import Comparison, Direction
from evenhand.tables.counting import count_scores
from evenhand.tables.options import input_options
from evenhand.tables.reading import bin_names
from evenhand.tables.source import Source
from evenhand.tools.thresholds.backwards import check_direction
from evenhand.tools.thresholds.fitting import fit, tightest_limit
from evenhand.tools.thresholds.goal import Bound, Costs
from evenhand.tools.thresholds.policy import Policy
from evenhand.tools.thresholds.problem import Problem, Search, one_for_all, one_for_each
from evenhand.tools.thresholds.record import Binned, Decider, Named, PolicyRecord
from evenhand.tools.thresholds.rule_text import not_useful
from evenhand.tools.thresholds.warning import warn


@with_shared_args()
def fit_thresholds(
    data: Any = None,
    *,
    by: Several,
    label: Column,
    score: Column,
    constraint: str = "demographic_parity",
    max_gap: float | None = None,
    min_ratio: float | None = None,
    confidence: float | Literal["none"] | None = 0.95,
    randomize: bool = False,
    single_threshold: bool = False,
    false_positive_cost: float = 1,
    false_negative_cost: float = 1,
    selection_is: Direction | None = None,
    min_group: int = 0,
    salt: str | None = None,
    positive: Several = None,
    negative: Several = None,
    unknown: Several = None,
    count: Column = None,
    weight: Column = None,
    person: Column = None,
    where: Several = None,
    bins: Several = None,
    skip_incomplete: bool = False,
    fill_down: Several = None,
    totals: Totals | None = None,
    pad_rows: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: DecimalMark | None = None,
    units: Units | None = None,
) -> Policy:
    """Find each group's threshold, so that errors cost least while a gap stays within a bound.

    The search is exact, over every distinct score. Fit on rows that the model was not trained on. Different
    thresholds by protected group can be unlawful: 42 U.S.C. 2000e-2(l) forbids them for US employment tests.

    Args:
        score: The column that holds the model's score, on any scale. At or above a threshold is selected.
        constraint: What to bound: demographic_parity, equal_opportunity, predictive_equality or
            equalized_odds, with a largest gap; or impact_ratio, with a least ratio and a direction.
        max_gap: The most that the highest group's rate may exceed the lowest's, such as 0.05.
        min_ratio: The least that a group's rate of the good outcome may be over the highest, such as 0.8.
        confidence: How sure the bound must be to hold on new rows from the same population. None, or "none",
            fits these rows exactly, and promises nothing about others.
        randomize: Allow a lottery among a few thresholds in each group. Deciding then needs an ID.
        single_threshold: Give every group the same threshold.
        false_positive_cost: The cost of selecting someone whose label is negative.
        false_negative_cost: The cost of not selecting someone whose label is positive.
        min_group: Smaller groups are outside the bound, and get the best single threshold.
        salt: Any text. It keeps each person's draw in the lottery across fits.

    Returns:
        A `Policy`.

    Raises:
        InputError: If the input cannot be used, the score runs backwards, or the rows are too few to
            support the bound. The message then says what they can support.

    Examples:
        >>> table = {"sex": ["F"] * 4 + ["M"] * 4, "repaid": [0, 0, 1, 1] * 2}
        >>> table["score"] = [10, 20, 30, 40, 30, 40, 60, 70]
        >>> policy = evenhand.fit_thresholds(
        ...     table, by="sex", label="repaid", score="score", max_gap=0.05, confidence=None
        ... )
        >>> policy.thresholds
        {'F': 25.0, 'M': 50.0}
    """
    options = input_options(locals())
    Comparison(selection_is=selection_is, min_group=min_group)
    bound = Bound.asked(
        constraint, max_gap, min_ratio, None if confidence == "none" else confidence, selection_is
    )
    costs, search = (
        Costs(false_positive_cost, false_negative_cost),
        _search(randomize, single_threshold, salt),
    )
    if label is None:
        raise InputError(
            f"Give the true outcomes with {option('label')}.",
            f"실제 결과가 담긴 열을 {option('label')} 옵션으로 지정하세요.",
        )
    counts, source = count_scores(data, by=by, label=label, score=score, options=options)
    problem = Problem(counts, bound, costs, min_group=min_group, binned=source.asked.score_bins > 0)
    check_direction(problem, source.asked)
    outcome = fit(problem, search)
    if source.names:  # the files may be gone by the time the policy is saved
        source = replace(source, digests=partial(tuple, source.digests()))
    if randomize and salt is None:
        salt = sha256(repr((problem.groups, outcome.rule)).encode()).hexdigest()[:32]
    columns = tuple(_column(name, source) for name in counts.by)
    record = PolicyRecord(
        Decider(str(source.asked.score), columns, problem.groups, outcome.rule, salt),
        bound,
        costs,
        int(min_group),
        bool(single_threshold),
        source,
        outcome.confusion,
        outcome.useful,
        problem.unknown,
        problem.score_range,
    )
    if not outcome.useful:
        limit = tightest_limit(problem, search)
        warn(
            f"The cheapest rule within this bound is not useful. {not_useful(record, limit, Language.EN)}",
            "이 한도에서 비용이 가장 적은 규칙은 실효성이 없습니다. "
            f"{not_useful(record, limit, Language.KO)}",
            stacklevel=2,
        )
    return Policy(record, (problem, search))


def _search(randomize: bool, single_threshold: bool, salt: str | None) -> Search:
    if randomize and single_threshold:
        raise InputError(
            f"Give {option('randomize')} or {option('single_threshold')}, not both.",
            f"{option('randomize')}, {option('single_threshold')} 옵션은 함께 쓸 수 없습니다.",
            answer("Allow a lottery", "추첨을 허용합니다", single_threshold=None),
            answer("Give every group one threshold", "모든 집단에 같은 기준값을 씁니다", randomize=None),
        )
    if salt is not None and not (randomize and isinstance(salt, str) and salt):
        raise InputError(
            f"salt must be some text, and is only for {option('randomize')}.",
            f"salt는 비어 있지 않은 문자열이어야 하고, {option('randomize')} 옵션과 함께만 씁니다.",
            answer("Do without it", "쓰지 않습니다", salt=None),
        )
    if randomize:
        from evenhand.tools.thresholds.mixing import mixture_search

        return mixture_search()
    return one_for_all if single_threshold else one_for_each


def _column(column: str, source: Source) -> Named | Binned:
    if edges := source.asked.bins.get(column):
        unknown = [number for text in source.asked.unknown if isfinite(number := _number(text))]
        return Binned(column, tuple(edges), tuple(bin_names(edges)), tuple(unknown))
    texts = defaultdict(list)
    for text, name in sorted(source.spellings[column].items()):
        texts[name].append(text)
    return Named(column, {name: tuple(texts[name]) for name in sorted(texts)})


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")
