"""Do an audit's intervals hold the true rates, gaps and ratios?

The designs have 2 to 30 groups of equal and unequal size, 5 to 5,000 people in a group, and rates from 0.01
to 0.5, equal and unequal. Half the people are positive, and selection does not depend on the label. A false
alarm is a clear difference between equal groups. Width is the mean, over that of the same method on Wilson
limits. For ratios it is taken over all of a design's groups, since the leading group's own interval is cut
off at 1; ratios to a named reference can be unbounded, so their width is not compared.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from evenhand.stats.arrays import Floats, divide
from evenhand.stats.comparison import Comparison
from evenhand.stats.counts import Counts
from evenhand.stats.intervals import Estimate, normal_quantile, wilson
from evenhand.stats.metrics import COMPARED_RATES, GAPS
from evenhand.tools.audit.findings import find
from evenhand.tools.audit.measure import Audit, Breakdown, break_down

SAMPLES, WIDTH_SAMPLES = 2_000, 200
LEAST_COVERAGE, MOST_FALSE_ALARMS, MOST_WIDTH = 0.935, 0.065, 1.35
COMPARISON = Comparison()


class Design(NamedTuple):
    sizes: tuple[int, ...]
    rates: tuple[float, ...]

    def __str__(self) -> str:
        first, last = (f"{self.sizes[end]:,} at {self.rates[end]:g}" for end in (0, -1))
        return f"{len(self.sizes)} groups, from {first} to {last}"


def designs() -> list[Design]:
    found = set()
    for n, rate, groups in product((5, 30, 300, 5_000), (0.01, 0.1, 0.5), (2, 5, 30)):
        other = rate / 2 if rate == 0.5 else 3 * rate
        sizes = [(n,) * groups, (n,) * (groups - 1) + (5_000,), tuple(np.geomspace(5, n, groups).round())]
        rates = [(rate,) * groups, tuple(rate if 2 * index < groups else other for index in range(groups))]
        found |= {Design(tuple(map(int, size)), truth) for size, truth in product(sizes, rates)}
    return sorted(found)


def samples(design: Design, count: int) -> list[Counts]:
    random = np.random.default_rng([*design.sizes, *(round(1000 * rate) for rate in design.rates)])
    chances = np.array([[1 - rate, rate] * 2 for rate in design.rates]) / 2
    group, cell = np.divmod(np.arange(chances.size), 4)
    names = tuple((str(index),) for index in range(len(design.sizes)))
    return [
        Counts(("g",), names, group, cell >= 2, cell % 2 == 1, people=cells.ravel().astype(float))
        for cells in random.multinomial(design.sizes, chances, (count, len(names)))
    ]


def estimates(breakdown: Breakdown, design: Design, named: bool) -> dict[str, tuple[Estimate, float]]:
    """Pair each interval with its true value. The first and last groups stand for the rest."""
    rates = design.rates
    gap = max(rates) - min(rates)
    pairs: dict[str, tuple[Estimate, float]] = {
        f"gap: {name}": (breakdown.gaps[name], 0 if name == "predictive_parity" else gap) for name in GAPS
    }
    for end in (0, -1):
        group = breakdown.groups[end]
        for name in COMPARED_RATES:
            pairs[f"rate: {name} {end}"] = group.rates[name], 0.5 if name == "ppv" else rates[end]
        if not named:
            pairs[f"ratio: to the highest {end}"] = group.impact_ratio, rates[end] / max(rates)
    if named:
        pairs["ratio: to a reference"] = breakdown.groups[0].impact_ratio, rates[0] / rates[-1]
    return pairs


def wilson_limits(k: Floats, n: Floats, tail: Floats) -> tuple[Floats, Floats]:
    z = np.vectorize(normal_quantile)(1 - np.asarray(tail))
    low, high = wilson(divide(k, n), n, z)
    return np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1)


def mean_widths(design: Design) -> dict[str, float]:
    widths = defaultdict(list)
    for counts in samples(design, WIDTH_SAMPLES):
        breakdown = break_down(counts, COMPARISON, {})
        for name, (estimate, _) in estimates(breakdown, design, False).items():
            if estimate.defined and not name.startswith("ratio"):
                widths[name].append(estimate.high - estimate.low)
        # Over all groups: a clear leader's own ratio is often 1 to 1, and widths near 0 do not compare.
        ratios = [group.impact_ratio for group in breakdown.groups if group.impact_ratio.defined]
        widths["ratio: to the highest"] += [ratio.high - ratio.low for ratio in ratios]
    return {name: float(np.mean(values)) for name, values in widths.items() if values}


def simulate(design: Design, count: int = SAMPLES) -> dict[str, dict[str, float]]:
    missed, alarms = defaultdict(list), defaultdict(list)
    for index, counts in enumerate(samples(design, count)):
        named = index % 2 == 1
        breakdown = break_down(counts, COMPARISON, {"g": str(len(design.sizes) - 1)} if named else {})
        for name, (estimate, truth) in estimates(breakdown, design, named).items():
            # An undefined value claims nothing, so it is no miss.
            missed[name].append(estimate.low > truth + 1e-12 or estimate.high < truth - 1e-12)
        if len(set(design.rates)) == 1:
            findings = find(Audit(breakdown.groups[0], (breakdown,), COMPARISON, True, False))
            for rate in COMPARED_RATES:
                alarms[f"finding: {rate}"].append(any(one.clear and one.rate == rate for one in findings))
            for name in GAPS:
                alarms[f"gap: {name}"].append(breakdown.gaps[name].low > 0)
    ours = mean_widths(design)
    with patch("evenhand.stats.confusion.clopper_pearson", wilson_limits):
        theirs = mean_widths(design)
    return {
        "coverage": {name: 1 - float(np.mean(misses)) for name, misses in missed.items()},
        "false alarms": {name: float(np.mean(raised)) for name, raised in alarms.items()},
        "width over Wilson's": {name: ours[name] / theirs[name] for name in ours if theirs[name] > 0},
    }


def main() -> int:
    every = designs()
    print(f"{len(every)} designs, {SAMPLES:,} samples of each. The worst design for each kind of estimate:")
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, every))
    goals = [("coverage", -1, LEAST_COVERAGE), ("false alarms", 1, MOST_FALSE_ALARMS)]
    failed = False
    for measure, sign, goal in [*goals, ("width over Wilson's", 1, MOST_WIDTH)]:
        figures = defaultdict(list)
        for design, result in zip(every, results, strict=True):
            for name, value in result[measure].items():
                figures[name.partition(":")[0]].append((sign * value, name, design))
        for kind, values in figures.items():
            worst, name, design = max(values)
            met = worst <= sign * goal
            failed |= not met
            print(
                f"{measure:<20} {kind:<8} {abs(worst):.3f} (goal {goal}: {'met' if met else 'MISSED'})  "
                f"{name}; {design}"
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
