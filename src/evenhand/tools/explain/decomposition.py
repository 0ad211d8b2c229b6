"""Gelbach's decomposition of a gap, and the adjusted odds ratio.

The outcome is regressed on the groups and the inputs. An input's contribution is the difference between two
groups' means of its fitted term. Residuals average 0 in each group, so the contributions and the difference
between the groups' coefficients sum to the raw gap, whatever the order of the inputs.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from math import nan

import numpy as np

from evenhand.errors import InputError, answer, listed
from evenhand.models.design import Design
from evenhand.models.encoder import Encoder
from evenhand.models.linear import GramInverse, least_squares, leverage
from evenhand.models.logistic import fit_logistic
from evenhand.stats.arrays import Bools, Floats, dot
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate
from evenhand.stats.sandwich import Clusters, Loadings, Residuals, Spread
from evenhand.tables.inputs import Categorical, Input
from evenhand.tools.explain.findings import FEWEST_FOR_INTERVALS, FEWEST_SHOWN, Contribution, ExplainedGap

_GROUP = "\0group"  # no column's name
_ROUNDING = 1e-10  # of the outcome's standard deviation
_LEAST_FREEDOM = 4
_NEARLY_NO_RIDGE = 1e6  # enough to keep separated coefficients finite
_SEPARATED = 100  # the variance of a log odds ratio that only the ridge holds back
_FEWEST_EVENTS = 5
_GLANCE = 10_000  # rows


class Decomposition:
    """One regression for all the groups. `counts` has an entry for each row, and nothing without weight."""

    def __init__(self, inputs: Sequence[Input], counts: Counts, outcome: Floats) -> None:
        self._counts, groups = counts, len(counts.groups)
        self._rows = float(counts.sizes.sum())
        clusters = Clusters.of(counts)
        self._mass = mass = clusters.mass * (self._rows / clusters.mass.sum())
        self._clusters = replace(clusters, mass=mass)
        columns = [Categorical(_GROUP, counts.group, tuple(map(str, range(groups)))), *inputs]
        encoder = Encoder.fit(columns)
        self._design = design = encoder.encode(columns)
        self._sources = sources = np.array(encoder.sources, dtype=object)
        self._groups = np.flatnonzero([source == _GROUP for source in sources])
        gram = design.gram(mass)
        self._used = np.ones(design.width, bool)
        for one in encoder.categories[1:]:  # The commonest category is the baseline.
            self._used[np.argmax(np.diag(gram) * (sources == one.name))] = False
        _check_rows(sources[self._used & (np.diag(gram) > 0)].tolist(), self._rows)
        self._inverse = inverse = GramInverse.of(gram, self._used)
        self._totals = np.diag(gram)[self._groups]
        self._input_means = gram[self._groups] / self._totals[:, None]

        self.means = np.bincount(counts.group, mass * outcome) / self._totals
        within = outcome - self.means[counts.group]
        within[np.abs(within) < 1e-13 * np.abs(outcome)] = (
            0  # all that rounding leaves of a group of one value
        )
        self._coefficients = least_squares(design, within, mass, inverse)
        left = within - design.times(self._coefficients)
        variance = dot(mass, within**2)
        self.r_squared = 1 - dot(mass, left**2) / variance if variance else nan
        """The share of the variance within groups that the inputs account for."""
        self._rounding = _ROUNDING * (np.sqrt(variance / self._rows) + np.abs(self.means).max() * 1e-4)
        self._share = mass / self._totals[counts.group]
        self._mean_leverage = np.minimum(clusters.total(self._share), 0.75)
        possible = float(np.all((outcome == 0) | (outcome == 1)))
        self._within = Residuals(within, self._mean_leverage, self._clusters, possible)
        self._left = Residuals(
            left, leverage(design, mass, inverse, self._clusters), self._clusters, possible
        )
        people = design.weighted_sum(np.ones(len(counts)) if counts.people is None else counts.people)
        common = (people >= FEWEST_SHOWN) | (np.arange(design.width) < len(encoder.scales))
        self._blocks = self._collinear_blocks([column.name for column in inputs], common)

    def against(self, reference: int, tail: float) -> list[ExplainedGap]:
        """Explain every other group's gap."""
        others = [group for group in range(len(self.means)) if group != reference]
        return [self._gap(group, reference, tail, len(others)) for group in others]

    def _gap(self, group: int, reference: int, tail: float, comparisons: int) -> ExplainedGap:
        sign = np.zeros(len(self.means))
        sign[[group, reference]] = 1, -1
        contrast = np.zeros(self._design.width)
        contrast[self._groups] = sign
        by_mean = Loadings(self._share * sign[self._counts.group], self._clusters)
        enough = min(people for _, people in by_mean.sides) > FEWEST_FOR_INTERVALS - 0.5

        def estimate(value: float, spread: Spread, tail: float = tail) -> Estimate:
            value = value if abs(value) > self._rounding else 0.0
            return spread.around(value, tail) if enough else Estimate(value)

        raw, raw_spread = float(sign @ self.means), self._spread([(by_mean, self._within)], len(sign))
        confounded = set(self._sources[self._inverse.confounded(contrast)]) - {_GROUP}
        gap = ExplainedGap(
            self._counts.groups[group],
            self._counts.groups[reference],
            estimate(raw, raw_spread),
            Estimate(),
            tuple(Contribution(names, Estimate(), nan) for names in self._blocks),
            None if self._counts.selected is None else Estimate(),
            {"raw": raw_spread.standard_error, "adjusted": nan},
            clear=False,
            overlap=0.0,
            unmatched=(),
            confounded=tuple(name for names in self._blocks for name in names if name in confounded),
        )
        if confounded:
            return gap
        inputs, apart = [], sign @ self._input_means
        for names, columns in self._blocks.items():
            # Both the coefficients and the groups' means of the input are estimates.
            terms = [(self._loadings(apart * columns), self._left), (by_mean, self._term(columns))]
            spread = self._spread(terms, self._inverse.rank)
            value = float((apart * columns) @ self._coefficients)
            inputs.append(Contribution(names, estimate(value, spread), spread.standard_error))
        left = raw - sum(one.contribution.value for one in inputs)
        loadings = self._loadings(contrast)
        spread = self._spread([(loadings, self._left)], self._inverse.rank)
        enough &= loadings.freedom >= _LEAST_FREEDOM
        strict = estimate(left, spread, tail / comparisons)
        gap = replace(
            gap,
            adjusted=estimate(left, spread),
            inputs=tuple(inputs),
            standard_errors={**gap.standard_errors, "adjusted": spread.standard_error},
            clear=bool(strict.side),
            overlap=min(by_mean.squares / loadings.squares, 1.0),
        )
        return gap if self._counts.selected is None else self._with_odds(gap, contrast, tail)

    def _loadings(self, contrast: Floats) -> Loadings:
        direction = self._inverse.times(contrast)
        return Loadings(self._mass * self._design.times(direction), self._clusters)

    def _term(self, columns: Bools) -> Residuals:
        """Give some columns' fitted term, less its mean in each row's group."""
        own = self._coefficients * columns
        values = self._design.times(own) - (self._input_means @ own)[self._counts.group]
        return Residuals(values, self._mean_leverage, self._clusters)

    def _spread(self, terms: Sequence[tuple[Loadings, Residuals]], parameters: int) -> Spread:
        people, rows = self._clusters.people, self._rows
        return Spread.of(terms, self._clusters, people / (people - 1) * (rows - 1) / (rows - parameters))

    def _collinear_blocks(self, names: Sequence[str], common: Bools) -> dict[tuple[str, ...], Bools]:
        """Join inputs whose shares cannot be told apart. What only a few people share is split evenly."""
        columns = {name: self._sources == name for name in names}
        involved = set(self._sources[np.abs(self._inverse.null).max(axis=1, initial=0) > 1e-6])
        block = {name: {name} for name in names}
        for pair in combinations([name for name in names if name in involved], 2):
            if any(self._inverse.collinear(columns[a] & common, columns[b]) for a, b in (pair, pair[::-1])):
                joined = block[pair[0]] | block[pair[1]]
                block |= dict.fromkeys(joined, joined)
        blocks = dict.fromkeys(tuple(other for other in names if other in block[name]) for name in names)
        return {each: np.any([columns[name] for name in each], axis=0) for each in blocks}

    @cached_property
    def _logit(self) -> tuple[Design, Floats, GramInverse, Floats, Residuals]:
        design, mass, selected = _by_medians(self._design), self._mass, self._counts.selected
        assert selected is not None
        model = fit_logistic(design, selected, mass, C=_NEARLY_NO_RIDGE)
        chance = model.probability(design)
        deviation = np.sqrt(np.maximum(chance * (1 - chance), 1e-30))
        inverse = GramInverse.of(design.gram(weight := mass * deviation**2), self._used)
        hat = np.minimum(leverage(design, weight, inverse, self._clusters), 0.9)
        pearson = Residuals((selected - chance) / deviation, hat, self._clusters)
        return design, model.coefficients, inverse, deviation, pearson

    def _with_odds(self, gap: ExplainedGap, contrast: Floats, tail: float) -> ExplainedGap:
        design, coefficients, inverse, deviation, residuals = self._logit
        direction = inverse.times(contrast)
        if inverse.confounded(contrast).any() or contrast @ direction > _SEPARATED:
            return gap
        value = float(contrast @ coefficients)
        loadings = Loadings(self._mass * deviation * design.times(direction), self._clusters)
        # Supposing one more person is for means. Here, too few events withhold the interval instead.
        spread = replace(self._spread([(loadings, residuals)], self._inverse.rank), added=(0.0, 0.0))
        events = (self._counts.sizes * np.minimum(self.means, 1 - self.means))[contrast[self._groups] != 0]
        # With many coefficients for the rows, maximum likelihood overstates by about this much.
        bias = abs(value) * self._inverse.rank / self._rows
        enough = events.min() > _FEWEST_EVENTS - 0.5 and bias < spread.standard_error / 2
        log = spread.around(value, tail) if enough and np.isfinite(gap.adjusted.low) else Estimate(value)
        return replace(
            gap,
            odds_ratio=Estimate(*np.exp(np.minimum([log.value, log.low, log.high], 700)).tolist()),
            standard_errors={**gap.standard_errors, "log_odds_ratio": spread.standard_error},
        )


def _by_medians(design: Design) -> Design:
    """Rescale the numbers. By its deviation, one far outlier would flatten a column until the ridge tells."""
    numbers = np.empty_like(design.numbers)
    for own, scaled in zip(design.numbers.T, numbers.T, strict=True):
        some = own[:: 1 + len(own) // _GLANCE]
        away = np.abs(some - (middle := np.median(some)))
        scaled[:] = (own - middle) / (np.median(away[away > 0]) if away.any() else 1)
    return replace(design, numbers=numbers)


def _check_rows(sources: list[str], rows: float) -> None:
    if len(sources) < rows:
        return
    widths = {name: sources.count(name) for name in dict.fromkeys(sources) if name != _GROUP}
    # Leave two rows for each coefficient, so that the answer gives a usable fit.
    widest, width = [], len(sources)
    for name in sorted(widths, key=widths.__getitem__)[::-1][:-1]:
        if 2 * width > rows:
            widest.append(name)
            width -= widths[name]
    raise InputError(
        f"inputs: the groups and the inputs need {len(sources):,} coefficients, and there are only "
        f"{rows:,.0f} rows. Each category takes one. Use fewer inputs, or merge their categories.",
        f"inputs: 집단과 입력에 필요한 계수는 {len(sources):,}개인데 행은 {rows:,.0f}개뿐입니다. 범주마다 "
        "계수가 하나씩 필요합니다. 입력을 줄이거나 범주를 합치세요.",
        *[answer(f"Leave out {listed(widest, 3)}", f"{listed(widest, 3)} 열을 뺍니다", exclude=widest)]
        * (width < rows),
        cause="too_many_inputs",
    )
