import numpy as np
import pytest

from evenhand.lab.dataset import load_adult
from evenhand.lab.grid import sweep
from evenhand.stats.counts import Counts
from evenhand.tools.mitigation.experiment import Experiment, Split

ADULT = {column.name: column for column in load_adult()}
NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
INPUTS = [ADULT[name] for name in [*NUMBERS, "workclass", "marital-status", "occupation", "relationship"]]
SPLIT = Split.draw(48_842, sample=6_000)


def counts(by="sex"):
    groups = tuple((name,) for name in ADULT[by].categories)
    return Counts((by,), groups, ADULT[by].codes, ADULT["income"].codes == 1)


def test_the_four_methods_give_the_figures_of_an_independent_fit():
    experiment = Experiment(counts(), INPUTS, SPLIT)
    pairs = sweep(experiment.for_thresholds())
    thresholds = pairs.thresholds[pairs.choose(1)]
    assert thresholds.tolist() == [0.30, 0.75]
    for model, cuts, expected in [
        (experiment.baseline, 0.5, (0.850, 0.180, 0.098)),
        (experiment.reweighed, 0.5, (0.839, 0.068, 0.260)),
        (experiment.penalised(1), 0.5, (0.843, 0.097, 0.152)),
        (experiment.baseline, thresholds, (0.834, 0.008, 0.335)),
    ]:
        decided = experiment.evaluation.decided(model, cuts)
        parity, odds = experiment.path_point(1, decided), experiment.path_point(1, decided, "equalized_odds")
        assert (parity.accuracy, parity.gap, odds.gap) == pytest.approx(expected, abs=0.0005)


def test_the_three_sets_share_no_row():
    split = Split.draw(101, seed=3)
    parts = [split.train, split.calibration, split.evaluation]
    assert [len(part) for part in parts] == [60, 20, 21]
    assert sorted(np.concatenate(parts)) == list(range(101))


def test_no_fix_acts_on_a_group_under_min_group():
    experiment = Experiment(counts("race"), INPUTS, SPLIT, min_group=100)
    assert [group for (group,) in experiment.for_thresholds().groups if group] == ["Black", "White"]
    assert np.isfinite(experiment.weights).all(axis=1).tolist() == [False, False, True, False, True]
