"""Running totals of a policy's decisions, and the signs of drift or of the wrong columns."""

from functools import cached_property

import numpy as np

from evenhand.stats.arrays import Floats, Ints, divide
from evenhand.stats.metrics import rate_values
from evenhand.tools.thresholds.drift import Drift, find_drift
from evenhand.tools.thresholds.record import PolicyRecord

MOST_IDS = 500
"""A lottery's IDs are collected only until there are more than this."""

_FEWEST_BEYOND = 10
_FEWEST_EXPECTED, _SHORTFALL = 20, 10
_ROWS_FOR_EACH_ID = 20


class Decided:
    def __init__(self, record: PolicyRecord) -> None:
        self.record = record
        self.cells = np.zeros((len(record.decider.groups) + 1, 3), dtype=np.int64)
        """Rows not selected, selected and left blank: first those with no known group, then each group's."""
        self.chosen = np.zeros(len(record.decider.groups))
        """Each group's sum of the decisions, or of the chances where no lottery was drawn."""
        self.holds_counts = False
        """Whether the table has the policy's column of counts, so that shares of rows are not of people."""
        self.beyond = 0
        """Rows with a score outside the range that the policy was fitted on."""
        self.ids: set[str] = set()
        self._has_far_score = False

    def add(self, group: Ints, score: Floats, decision: Floats) -> None:
        """A decision of NaN is a blank."""
        is_blank = np.isnan(decision)
        outcome = 2 * is_blank.view(np.int8) + (decision == 1)
        self.cells += np.bincount(3 * group + 3 + outcome, minlength=self.cells.size).reshape(-1, 3)
        self.chosen += np.bincount(group + 1, np.where(is_blank, 0, decision), len(self.cells))[1:]
        lowest, highest = self.record.score_range
        outside = score[((score < lowest) | (score > highest)) & np.isfinite(score)]
        reach = highest / 2 - lowest / 2
        self.beyond += len(outside)
        self._has_far_score |= bool(((outside < lowest - reach) | (outside > highest + reach)).any())

    @property
    def rows(self) -> int:
        return int(self.cells.sum())

    @property
    def answered(self) -> int:
        return int(self.cells[:, :2].sum())

    @property
    def selected(self) -> float:
        return float(self.chosen.sum())

    @property
    def sizes(self) -> Floats:
        """The rows that were decided in each group."""
        return self.cells[1:, :2].sum(axis=1).astype(float)

    @property
    def rates(self) -> Floats:
        return divide(self.chosen, self.sizes)

    @property
    def checks_drift(self) -> bool:
        return not self.holds_counts and int(np.count_nonzero(self.sizes)) > 1

    @cached_property
    def drift(self) -> Drift | None:
        """Ask only once every row is added."""
        return find_drift(self.record, self.chosen, self.sizes) if self.checks_drift else None

    @property
    def fitted_rates(self) -> Floats:
        return rate_values(self.record.confusion.mass, "selection_rate")

    @property
    def expected(self) -> float:
        """How many would be selected at each group's rate in fitting."""
        return float((self.sizes * self.fitted_rates).sum())

    @property
    def looks_rescaled(self) -> bool:
        """Whether far more scores are out of range than new ones from the same model would be."""
        by_chance = 2 / (self.record.rows + 1)
        is_clear = self.beyond >= _FEWEST_BEYOND or self._has_far_score
        return is_clear and self.beyond > self.rows * max(0.25, 10 * by_chance)

    @property
    def is_lopsided(self) -> bool:
        """Whether one answer has all but vanished, as when shares meet thresholds fitted on percentages."""
        sides = (self.selected, self.expected), (self.answered - self.selected, self.answered - self.expected)
        return any(due >= _FEWEST_EXPECTED and seen * _SHORTFALL < due for seen, due in sides)

    @property
    def shares_draws(self) -> bool:
        return 0 < len(self.ids) <= min(MOST_IDS, self.rows / _ROWS_FOR_EACH_ID)
