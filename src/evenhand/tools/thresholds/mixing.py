"""The best randomised rule (Hardt, Price and Srebro, 2016), as a linear program over mixtures of cuts."""

from functools import cache
from itertools import product

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression, linprog

from evenhand.stats.arrays import Floats, Ints
from evenhand.tools.thresholds.curves import Curve, threshold_for
from evenhand.tools.thresholds.exact import Window
from evenhand.tools.thresholds.goal import Rule, Step
from evenhand.tools.thresholds.problem import Problem, Search, one_for_each

_PRECISION = 1e-10
_MOST_ROUNDS = 6
_CENTRES = np.linspace(0, 1, 401)
_LEAST_EDGE = 1e-4  # the margin has no tangent at 0 or 1


def mixture_search() -> Search:
    """Give a search that prepares each problem's program once, however many bounds are tried."""
    program = cache(_Program)

    def search(problem: Problem, window: Window, floor: float) -> Rule | None:
        mixed, gain = program(problem).best(window)
        # Nobody faces a lottery where plain thresholds do as well.
        plain = one_for_each(problem, window, max(floor, gain - _PRECISION * program(problem).scale))
        return plain or (mixed if gain >= floor else None)

    return search


class _Program:
    """The unknowns are a share for each corner of each group's ROC hull, then a centre for each rate."""

    def __init__(self, problem: Problem) -> None:
        self.cuts, self.binned = problem.cuts, problem.binned
        corners = [_hull(curve) for curve in self.cuts.curves]
        self.group = np.repeat(np.arange(len(corners)), list(map(len, corners)))
        self.cut = np.concatenate(corners)
        pairs = list(zip(self.cuts.curves, corners, strict=True))
        self.gain = np.concatenate([problem.costs.gain(curve.tp[own], curve.fp[own]) for curve, own in pairs])
        self.scale = float(np.abs(self.gain).max()) or 1.0
        self.members = sparse.csr_array((np.ones(len(self.cut)), (self.group, np.arange(len(self.cut)))))
        rates = [
            np.concatenate(
                [counted[own] / counted[-1] for counted, own in zip(rate.counts, corners, strict=True)]
            )
            for rate in self.cuts.numerators
        ]
        self.rates = sparse.vstack([self.members * rate for rate in rates])

    def best(self, window: Window) -> tuple[Rule | None, float]:
        free = self._solve(window.slope, window.offset)
        solutions = [free]
        if window.z and free is not None:
            solutions = [self._climb(window, start) for start in _starts(window, free[len(self.cut) :])]
        found = [solution[: len(self.cut)] for solution in solutions if solution is not None]
        if not found:
            return None, -np.inf
        shares = max(found, key=lambda shares: self.gain @ shares)
        return self._rule(shares), float(self.gain @ shares)

    def _climb(self, window: Window, centres: Floats) -> Floats | None:
        """The margin is concave, so its tangent overstates it and every round's rule is safe."""
        best = None
        for _ in range(_MOST_ROUNDS):
            if (solution := self._solve(*_with_margin(window, centres))) is None:
                break
            best, before, centres = solution, centres, solution[len(self.cut) :]
            if np.allclose(centres, before, atol=1e-6):
                break
        return best

    def _solve(self, slope: Floats, offset: Floats) -> Floats | None:
        rates, groups = slope.shape[1:3]
        centre = np.eye(rates).repeat(groups, axis=0)
        lower, upper = (sparse.csr_array(centre * edge.reshape(-1, 1)) for edge in slope)
        result = linprog(
            np.concatenate([-self.gain / self.scale, np.zeros(rates)]),
            A_ub=sparse.block_array([[-self.rates, lower], [self.rates, -upper]]),
            b_ub=np.concatenate([-offset[0].ravel(), offset[1].ravel()]),
            A_eq=sparse.hstack([self.members, sparse.csr_array((groups, rates))]),
            b_eq=np.ones(groups),
            bounds=(0, 1),
            method="highs-ds",  # simplex ends on a vertex, which mixes the fewest thresholds
            options={"primal_feasibility_tolerance": _PRECISION, "dual_feasibility_tolerance": _PRECISION},
        )
        return result.x if result.success else None

    def _rule(self, shares: Floats) -> Rule:
        steps: list[list[Step]] = [[] for _ in self.cuts.curves]
        shares = np.where(shares > _PRECISION, shares, 0)
        shares /= (self.members @ shares)[self.group]
        for corner in np.flatnonzero(shares):
            curve = self.cuts.curves[self.group[corner]]
            threshold = threshold_for(curve, int(self.cut[corner]), self.binned)
            steps[self.group[corner]].append(Step(threshold, float(shares[corner])))
        return tuple(map(tuple, steps))


def _starts(window: Window, centres: Floats) -> list[Floats]:
    """Give these centres, or the nearest on either side at which the margins leave any room.

    Margins are widest for a rate of one half, so a window can be shut there and open towards both ends.
    """
    tried = np.column_stack([centres, np.tile(_CENTRES, (len(centres), 1))])
    low, high = window.allowed(tried, tried)
    has_room = (high - low).min(axis=1) >= 0
    nearest = []
    for centre, room in zip(centres, has_room, strict=True):
        roomy = _CENTRES[room[1:]]
        nearest.append([centre] if room[0] else [*roomy[roomy < centre][-1:], *roomy[roomy > centre][:1]])
    return [np.array(start) for start in product(*nearest)]


def _with_margin(window: Window, centres: Floats) -> tuple[Floats, Floats]:
    """Move each edge inwards by the margin's tangent at these centres."""
    edge = np.clip(window.slope * centres[:, None, None] + window.offset, _LEAST_EDGE, 1 - _LEAST_EDGE)
    inwards = np.array([1, -1]).reshape(2, 1, 1, 1)
    margin = inwards * window.margin(edge)
    tangent = margin * (0.5 - edge) / (edge * (1 - edge))
    offset = window.offset + margin + inwards * window.half_person + tangent * (window.offset - edge)
    return window.slope * (1 + tangent), offset


def _hull(curve: Curve) -> Ints:
    """Give the cuts at the corners of the curve's convex hull. Every other cut is a mixture of them.

    Along one side of the hull the share of positives only falls, and along the other it only rises.
    """
    positives = np.diff(curve.tp)
    mass = positives + np.diff(curve.fp)
    felt = np.flatnonzero(mass)  # a weight can be too small to change a running total
    sides = [
        isotonic_regression(positives[felt] / mass[felt], weights=mass[felt], increasing=rising).blocks[1:-1]
        for rising in (False, True)
    ]
    return np.unique(np.concatenate([[0, curve.last], *(felt[side] for side in sides)]))
