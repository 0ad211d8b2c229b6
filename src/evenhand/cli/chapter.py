"""`evenhand chapter`."""

import sys
from typing import Annotated, Literal

from cyclopts import Parameter

from evenhand.api.chapter import ChapterResult
from evenhand.chapters.bench import Bench
from evenhand.chapters.choosing import choose
from evenhand.chapters.contents import Chapter
from evenhand.chapters.dataset import Dataset
from evenhand.cli.options import DISPLAY, Display
from evenhand.cli.output import show

_ONLY_IN = {
    "keep": ("bias",),
    "threshold": ("metrics",),
    "t0": ("tradeoffs",),
    "t1": ("tradeoffs",),
    "strength": ("tradeoffs", "mitigation"),
}


def run(
    name: Literal["bias", "metrics", "tradeoffs", "mitigation"],
    /,
    *,
    seed: int | None = None,
    sample: int | None = None,
    keep: float | None = None,
    inputs: str | None = None,
    threshold: float | None = None,
    t0: Annotated[float | None, Parameter(name="--t0")] = None,
    t1: Annotated[float | None, Parameter(name="--t1")] = None,
    strength: float | None = None,
    display: Display = DISPLAY,
) -> None:
    """Print the results that the lab shows for the same settings. Markdown gives the whole text too.

    Parameters
    ----------
    name
        The chapter.
    seed
        Which sample to draw. 0 by default.
    sample
        How many rows to draw: 1500, 3000, 6000 (the default), 12000, 24000 or 48842.
    keep
        In bias: the share of the Female training rows that stay, from 0 to 1 (the default).
    inputs
        The model's inputs, as in age,occupation,sex, or '' for none.
    threshold
        In metrics: select at or above this score. 0.5 by default.
    t0
        In tradeoffs: the Female threshold, from 0.1 to 0.9 in steps of 0.05.
    t1
        In tradeoffs: the Male threshold.
    strength
        In tradeoffs and mitigation: λ, from 0 to 10. 1 by default.
    """
    options = {
        "seed": seed,
        "sample": sample,
        "keep": keep,
        "inputs": inputs,
        "threshold": threshold,
        "t0": t0,
        "t1": t1,
        "strength": strength,
    }
    given = {option: str(value) for option, value in options.items() if value is not None}
    dataset = Dataset.adult()
    settings = choose(dataset.subject, given)
    for option in given:
        if name not in _ONLY_IN.get(option, (name,)):
            print(f"Note: --{option} has no effect in the chapter {name}.", file=sys.stderr)
    show(ChapterResult(Chapter.run(name, Bench(dataset, patient=True), settings)), display)
