"""The penalty beside Fairlearn on ten splits of Adult, and the coverage of the intervals on a change."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
from fairlearn import metrics, reductions
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.adult import adult_frame
from benchmarks.mitigation import INPUTS, scikit_learn_encoder
from evenhand import FairLogisticRegression
from evenhand.stats.changes import measure_change
from evenhand.stats.counts import Counts

SPLITS = 10
GOALS = {"demographic_parity": (10, 0.829, 0.01), "equalized_odds": (30, 0.838, 0.04)}
"""The strength, which is the same on every split; the least accuracy; the largest gap."""
MOMENTS = {"demographic_parity": reductions.DemographicParity, "equalized_odds": reductions.EqualizedOdds}

SIZES = ([15, 15], [100, 100], [40, 2_000], [5_000, 5_000], [300] * 5, [8, 50, 500], [30] * 12)
FLIPS = (0.1, 1.0)
"""How readily the fix changes a decision."""
DRAWS = 400
REDRAWS = 5_000
COVERAGE = 0.95


def one_split(seed):
    """Give each method's accuracy and gaps on the held-out 30%, as Fairlearn's metrics measure them."""
    adult = adult_frame()
    columns = adult[INPUTS], adult["income"] == ">50K", adult["sex"]
    X, X_test, y, y_test, sex, sex_test = train_test_split(*columns, test_size=0.3, random_state=seed)
    decisions = {"No penalty": FairLogisticRegression(strength=0).fit(X, y).predict(X_test)}
    encoder = scikit_learn_encoder(dense=True).fit(X)
    for constraint, (strength, _, _) in GOALS.items():
        ours = FairLogisticRegression(constraint, strength).fit(X, y, sensitive_features=sex)
        decisions[f"Penalty, {constraint}"] = ours.predict(X_test)
        theirs = reductions.ExponentiatedGradient(LogisticRegression(max_iter=1000), MOMENTS[constraint]())
        theirs.fit(encoder.transform(X), y, sensitive_features=sex)
        decisions[f"Fairlearn, {constraint}"] = theirs.predict(encoder.transform(X_test), random_state=seed)
    gaps = metrics.demographic_parity_difference, metrics.equalized_odds_difference
    return {
        name: [
            np.mean(decided == y_test),
            *(gap(y_test, decided, sensitive_features=sex_test) for gap in gaps),
        ]
        for name, decided in decisions.items()
    }


def changes(people):
    """Give every estimate, for people shaped (groups, 8): label, decision before, decision after."""
    group, label, old, new = np.indices((len(people), 2, 2, 2)).reshape(4, -1)
    groups = tuple((str(index),) for index in range(len(people)))
    before = Counts(("group",), groups, group, label == 1, old == 1, people=np.ravel(people).astype(float))
    change = measure_change(before, replace(before, selected=new == 1))
    return [*change.gaps.values(), *change.overall.values(), *change.groups["0",].values()]


def coverage(design, draws=DRAWS, skipped=0):
    """Give the share of draws in which each interval holds the true change, or is undefined."""
    sizes, flips, alike = design
    random = np.random.default_rng([len(sizes), sum(sizes), round(10 * flips), alike])
    chances = random.dirichlet([8, 1, 1, 2, 2, 1, 1, 6], 1 if alike else len(sizes))
    chances = np.broadcast_to(chances * ([1, flips, flips, 1] * 2), (len(sizes), 8))
    chances = chances / chances.sum(axis=1, keepdims=True)
    truth = np.array([estimate.value for estimate in changes(chances * np.array(sizes)[:, None])])
    missed = np.zeros(len(truth))
    random.multinomial(sizes, chances, (skipped, len(sizes)))
    for _ in range(draws):
        low, high = np.transpose([(one.low, one.high) for one in changes(random.multinomial(sizes, chances))])
        missed += (low > truth + 1e-12) | (high < truth - 1e-12)
    return 1 - missed / draws


def quiet():
    threadpool_limits(1)
    warnings.simplefilter("ignore", FutureWarning)


def main():
    designs = list(product(SIZES, FLIPS, (True, False)))
    with ProcessPoolExecutor(2, initializer=quiet) as pool:
        splits = list(pool.map(one_split, range(SPLITS)))
        covered = np.array(list(pool.map(coverage, designs)))

    print(f"Means of {SPLITS} splits{'':18} Accuracy  DP gap  EO gap")
    means = {name: np.mean([split[name] for split in splits], axis=0) for name in splits[0]}
    for name, (accuracy, parity, odds) in means.items():
        print(f"{name:36} {accuracy:8.4f} {parity:7.4f} {odds:7.4f}")
    met = []
    for column, (constraint, (strength, least, largest)) in enumerate(GOALS.items(), start=1):
        result = means[f"Penalty, {constraint}"]
        met.append(result[0] >= least and result[column] <= largest)
        print(
            f"{constraint}, strength {strength}: accuracy ≥ {least} at a gap ≤ {largest}: {verdict(met[-1])}"
        )

    print(f"\nCoverage of 95% intervals on a change, in {len(designs)} designs of {DRAWS} draws")
    for name, part in (("Gaps", covered[:, :5]), ("Rates", covered[:, 5:])):
        met.append(part.mean() >= COVERAGE and part.min() >= floor(DRAWS))
        print(f"{name}: mean {part.mean():.1%}, worst {part.min():.1%}: {verdict(met[-1])}")
    design, rate = np.unravel_index(covered[:, 5:].argmin(), covered[:, 5:].shape)
    again = coverage(designs[design], REDRAWS, skipped=DRAWS)[5 + rate]
    met.append(again >= floor(REDRAWS))
    print(f"That worst rate, on {REDRAWS:,} new draws: {again:.1%}: {verdict(met[-1])}")
    return 0 if all(met) else 1


def floor(draws):
    """The worst of hundreds of estimated coverages falls short by chance alone, so each may by 3 errors."""
    return COVERAGE - 3 * np.sqrt(COVERAGE * (1 - COVERAGE) / draws)


def verdict(met):
    return "met" if met else "MISSED"


if __name__ == "__main__":
    sys.exit(main())
