"""Everything that a reader can change, and how far."""

from dataclasses import dataclass
from typing import NamedTuple

SAMPLE = 6_000
SEEDS = 8
"""How many seeds a band or a mean covers, from the chosen seed up."""
SHADES = ("equalized_odds", "predictive_parity")


class Range(NamedTuple):
    low: float
    high: float
    step: float


RANGES = {
    "seed": Range(0, 2**32 - 1, 1),
    "keep": Range(0, 1, 0.01),
    "threshold": Range(0, 1, 0.01),
    "t0": Range(0.1, 0.9, 0.05),
    "t1": Range(0.1, 0.9, 0.05),
    "strength": Range(0, 10, 0.05),
}


class Training(NamedTuple):
    """The settings that a model depends on."""

    seed: int
    sample: int
    inputs: tuple[str, ...]
    group: str
    keep: float


@dataclass(frozen=True)
class Settings:
    sample: int
    inputs: tuple[str, ...]
    group: str
    """The group whose training rows `keep` thins."""
    first: str
    second: str
    """The two groups of the sweep."""
    seed: int = 0
    keep: float = 1.0
    threshold: float = 0.5
    t0: float = 0.5
    t1: float = 0.5
    shade: str = SHADES[0]
    strength: float = 1.0

    @property
    def training(self) -> Training:
        """Every chapter's model. Only chapter 1 thins it: with a group gone, no fix could act on it."""
        return Training(self.seed, self.sample, self.inputs, self.group, keep=1.0)


def input_key(name: str) -> str:
    """Spell a column's name so that it can stand in a list with commas."""
    return name.replace("%", "%25").replace(",", "%2C")
