"""Settings from the text of a link or a command line, and back."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from evenhand.errors import InputError, listed
from evenhand.lab.settings import RANGES, SHADES, Settings, input_key
from evenhand.lab.subject import Subject

_ON_GRID = ("seed", "t0", "t1")


def choose(subject: Subject, given: Mapping[str, str]) -> Settings:
    """Read the given settings. Any other has its default."""
    settings = replace(subject.defaults, **{name: _read(subject, name, text) for name, text in given.items()})
    if settings.first == settings.second:
        other = next(group for group in subject.largest_first if subject.groups[group] != settings.first)
        settings = replace(settings, second=subject.groups[other])
    return settings


def salvage(subject: Subject, given: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """Read what can be read of a link, and name the settings that cannot."""
    damaged = []
    for name, text in given.items():
        try:
            _read(subject, name, text)
        except InputError:
            damaged.append(name)
    return choose(subject, {name: text for name, text in given.items() if name not in damaged}), damaged


def spelled(subject: Subject, settings: Settings) -> dict[str, str]:
    """Give the settings that differ from their defaults, as `choose` reads them."""
    changed = {
        name: value for name, value in vars(settings).items() if value != getattr(subject.defaults, name)
    }
    return {name: _spell(value) for name, value in changed.items()}


def _spell(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(input_key, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _read(subject: Subject, name: str, text: str) -> Any:
    if name not in [field.name for field in fields(Settings)]:
        raise InputError(f"The lab has no setting called {name!r}.")
    if name in RANGES:
        return _number(name, text)
    if name == "inputs":
        keys = {_one_of(name, key, list(map(input_key, subject.inputs))) for key in text.split(",") if key}
        return tuple(column for column in subject.inputs if input_key(column) in keys)
    if name == "sample":
        return int(_one_of(name, text, list(map(str, subject.samples))))
    return _one_of(name, text, list(SHADES if name == "shade" else subject.groups))


def _one_of(name: str, text: str, allowed: list[str]) -> str:
    if text not in allowed:
        raise InputError(f"--{name} takes {listed(allowed)}, not {text!r}.")
    return text


def _number(name: str, text: str) -> float:
    low, high, step = RANGES[name]
    rule = f"a number from {low:,} to {high:,}" + (f" in steps of {step}" if name in _ON_GRID else "")
    refusal = InputError(f"--{name} takes {rule}, not {text!r}.")
    try:
        value = float(text)
    except ValueError:
        raise refusal from None
    if not low <= value <= high or (name in _ON_GRID and round(value / step, 6) % 1):
        raise refusal
    return int(value) if name == "seed" else value + 0.0  # adding 0 turns −0 into 0
