"""How often a proxy check's interval holds the true AUC, and how often it calls noise a proxy."""

import sys
from collections import defaultdict

import numpy as np
from scipy.stats import norm

from evenhand.core.counts import Counts
from evenhand.core.inputs import Categorical, Numeric
from evenhand.core.proxies import find_proxies

RUNS = 1_000
LEAST_COVERAGE, MOST_FALSE_ALARMS = 0.93, 0.05  # 93% is three standard errors under 95%, at this many runs


def categories(name, codes):
    return Categorical(name, codes.astype(int), tuple(map(str, range(int(codes.max()) + 1))))


def check(columns, group):
    return find_proxies(columns, Counts(("group",), (("a",), ("b",)), group.astype(int)))


def trial(random, rows):
    """Give whether each interval held the truth, and whether each kind of noise looked clear."""
    group = random.random(rows) < 0.3
    noise = [
        categories("2 values", random.integers(2, size=rows)),
        categories("20 values", random.integers(20, size=rows)),
        categories("a value for every 4 rows", random.integers(rows // 4, size=rows)),
        Numeric("numbers", random.normal(size=rows)),
    ]
    result = check(noise, group)
    alarms = {column.name: column.strength.clear for column in result.columns}
    real = [
        categories("a yes or no", random.random(rows) < np.where(group, 0.7, 0.3)),
        Numeric("a normal shift", random.normal(group * 1.0)),
    ]
    truth = {"a yes or no": 0.7, "a normal shift": norm.cdf(1 / np.sqrt(2))}
    held = {
        each.name: each.auc.low <= truth[each.name] <= each.auc.high for each in check(real, group).columns
    }
    return held, alarms | {"all together": result.together.clear}


def main():
    missed = False
    for rows in (200, 5_000):
        random = np.random.default_rng(rows)
        coverage, false_alarms = defaultdict(list), defaultdict(list)
        for _ in range(RUNS):
            for tally, outcomes in zip((coverage, false_alarms), trial(random, rows), strict=True):
                for name, outcome in outcomes.items():
                    tally[name].append(outcome)
        for name, held in sorted(coverage.items()):
            missed |= np.mean(held) < LEAST_COVERAGE
            print(f"{rows:,} rows, {name}: covered in {np.mean(held):.1%} of {RUNS:,} runs")
        for name, alarms in sorted(false_alarms.items()):
            missed |= np.mean(alarms) > MOST_FALSE_ALARMS
            print(f"{rows:,} rows, noise, {name}: clear in {np.mean(alarms):.1%} of {RUNS:,} runs")
    print(f"Goals: coverage at least {LEAST_COVERAGE:.0%}, false alarms at most {MOST_FALSE_ALARMS:.0%}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
