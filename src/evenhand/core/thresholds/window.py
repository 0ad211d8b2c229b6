"""A bound, restated as a window that slides over a rate and must hold every group at once."""

import numpy as np

from evenhand.core.arrays import Floats
from evenhand.core.intervals import normal_quantile, wilson
from evenhand.core.thresholds.goal import Bound

SLACK = 1e-14
"""How far rounding may carry a rate past an edge. Without it, 0.4 − 0.1 would break a bound of 0.3."""


class Window:
    """With a confidence, each group's whole Wilson interval must fit, and not only its rate.

    Arrays are shaped (rates, groups, windows), and centres (rates, windows).
    """

    def __init__(self, bound: Bound, sizes: Floats, shares: Floats | None = None) -> None:
        """`sizes` holds each rate's effective denominator in each group.

        Two groups need less room than two whole intervals, since the errors of a difference add in
        quadrature. `shares`, each group's part of that difference's variance, divides both the margin and
        the window between them.
        """
        self.sizes = (sizes if shares is None else sizes / shares)[..., None]
        self.half_person = 0.5 / sizes[..., None]
        """The continuity correction. A search stops just where a count steps its way, so it needs one."""
        groups = sizes.shape[1]
        self.z = 0.0 if bound.confidence is None else normal_quantile(1 - (1 - bound.confidence) / groups)
        reach = np.full(self.sizes.shape, 0.5) if shares is None else shares[..., None]
        # Each edge is slope × centre + offset, with the lower edge first.
        reach = np.stack([-reach, reach])
        if not bound.is_ratio:
            self.slope, self.offset = np.ones_like(reach), reach * bound.limit
        elif bound.selection_is == "harm":
            self.slope = bound.limit**reach
            self.offset = 1 - self.slope
        else:
            self.slope, self.offset = bound.limit**-reach, np.zeros_like(reach)

    def margin(self, edge: Floats) -> Floats:
        """Give how far inside an edge a rate must stay for its uncorrected interval to stay inside too."""
        inside = np.clip(edge, 0, 1)
        return self.z * np.sqrt(inside * (1 - inside) / self.sizes)

    def allowed(self, lowest: Floats, highest: Floats) -> tuple[Floats, Floats]:
        """Give the range of rates that fit some window whose centre is from `lowest` to `highest`."""
        low = self.slope[0] * lowest[:, None] + self.offset[0] - SLACK / 8
        high = self.slope[1] * highest[:, None] + self.offset[1] + SLACK / 8
        if self.z:
            low = low + self.margin(low) + self.half_person * (low > 0)
            high = high - self.margin(high) - self.half_person * (high < 1)
        return low, high

    def centres(self, rates: Floats) -> tuple[Floats, Floats]:
        """Give the lowest and highest centre that holds these rates. They cross where none does."""
        low = high = rates
        if self.z:
            low = wilson(np.maximum(rates - self.half_person, 0), self.sizes, self.z)[0]
            high = wilson(np.minimum(rates + self.half_person, 1), self.sizes, self.z)[1]
        lowest = (high - self.offset[1]) / self.slope[1]
        highest = (low - self.offset[0]) / self.slope[0]
        return lowest.max(axis=1), highest.min(axis=1)
