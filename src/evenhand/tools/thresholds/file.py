"""The policy file. Every later release must open what this one writes: docs/policy.md gives the rules."""

import json
from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from math import inf, isclose
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.language import Words
from evenhand.stats.confusion import Confusion
from evenhand.stats.intervals import plain_count
from evenhand.stats.metrics import CELLS
from evenhand.tables.source import Asked, Source
from evenhand.tools.thresholds.goal import Bound, Costs, Step
from evenhand.tools.thresholds.record import Binned, Decider, Named, PolicyRecord
from evenhand.version import __version__

KIND, FORMAT = "evenhand policy", 1
_SELECT_WHEN = "score >= threshold"
_CHECKED = ("score", "select_when", "selection_is", "by", "groups", "salt", "bound", "costs", "fitted_on")
_ENDS = {"nobody": inf, "everybody": -inf}  # JSON has no infinity
_LINE = 90
_TOTALS = ("people", "weight", "weight_squared")


def to_fields(record: PolicyRecord) -> dict[str, Any]:
    decider, bound = record.decider, record.bound
    fields = {
        "kind": KIND,
        "format": FORMAT,
        "written_by": __version__,
        "score": decider.score,
        "select_when": _SELECT_WHEN,
        "selection_is": bound.selection_is,
        "by": [_column_fields(part) for part in decider.by],
        "groups": [
            {"group": list(group), **steps_fields(steps)}
            for group, steps in zip(decider.groups, decider.rule, strict=True)
        ],
        "salt": decider.salt,
        "bound": {
            "constraint": bound.constraint,
            bound.limit_name: bound.limit,
            "confidence": bound.confidence,
            "min_group": record.min_group,
            "single_threshold": record.single_threshold,
        },
        "costs": {error: float(cost) for error, cost in vars(record.costs).items()},
        "fitted_on": {
            **record.source.to_dict(),
            "sha256": list(record.source.digests()),
            "rows": record.rows,
            "unknown": plain_count(record.unknown),
            "score_range": list(record.score_range),
            "useful": record.useful,
            "totals": _totals(record),
        },
    }
    return {**fields, "checksum": checksum(fields)}


def to_text(record: PolicyRecord) -> str:
    return _laid_out(to_fields(record)) + "\n"


def from_text(text: str | bytes, origin: Words) -> PolicyRecord:
    """`origin` names the text in messages."""
    again = ("Restore it from a copy, or fit the policy again.", "사본으로 되돌리거나 정책을 다시 만드세요.")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{origin[0]} is damaged, or is not a policy: it is not JSON ({error}). {again[0]}",
            f"{origin[1]}은 JSON이 아닙니다({error}). 손상되었거나 정책이 아닌 것 같습니다. {again[1]}",
        ) from None
    if not isinstance(fields, dict) or fields.get("kind") != KIND:
        raise InputError(
            f"{origin[0]} is not a policy. `evenhand thresholds --out` and `Policy.save` write one.",
            f"{origin[1]}은 정책이 아닙니다. 정책은 `evenhand thresholds --out`이나 `Policy.save`로 "
            "만듭니다.",
        )
    if type(version := fields.get("format")) is int and version > FORMAT:
        raise InputError(
            f"{origin[0]} is a newer policy, in format {version}. Evenhand {__version__} reads up to format "
            f"{FORMAT}: upgrade it.",
            f"{origin[1]}은 더 새로운 형식({version})의 정책입니다. 지금 쓰는 Evenhand {__version__} 버전은 "
            f"형식 {FORMAT}까지만 읽으니 업그레이드하세요.",
        )
    try:
        if version != FORMAT:
            raise ValueError(f"there is no format {version!r}")
        if fields["checksum"] != checksum(fields):
            raise ValueError("it was changed after it was saved, so its checksum no longer matches")
        return _record(fields)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(
            f"{origin[0]} is a damaged policy: {cause}. {again[0]}",
            f"{origin[1]}은 저장한 뒤에 바뀌었거나 손상된 정책입니다({cause}). {again[1]}",
        ) from None


def checksum(fields: Mapping[str, Any]) -> str:
    """Hash the values and not the text, so that layout, key order and 1 against 1.0 make no difference."""
    values = json.loads(json.dumps({name: fields[name] for name in _CHECKED}), parse_int=float)
    return sha256(json.dumps(values, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _threshold_field(threshold: float) -> float | str:
    return next((word for word, end in _ENDS.items() if threshold == end), threshold)


def steps_fields(steps: tuple[Step, ...]) -> dict[str, Any]:
    if len(steps) == 1:
        return {"threshold": _threshold_field(steps[0].threshold)}
    return {
        "lottery": [{"threshold": _threshold_field(step.threshold), "share": step.share} for step in steps]
    }


def _laid_out(value: Any, indent: str = "") -> str:
    """Write JSON with whatever fits on one line kept there, so that a group reads as a row."""
    line = json.dumps(value, ensure_ascii=False, allow_nan=False)
    if len(line) <= _LINE or not isinstance(value, dict | list):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{indent}]"
    pairs = (f"{inner}{_laid_out(key)}: {_laid_out(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(pairs) + f"\n{indent}}}"


def _column_fields(part: Named | Binned) -> dict[str, Any]:
    if isinstance(part, Named):
        return {"column": part.column, "spellings": {name: list(own) for name, own in part.spellings.items()}}
    lists = {name: list(getattr(part, name)) for name in ("edges", "names", "unknown")}
    return {"column": part.column, **lists}


def _totals(record: PolicyRecord) -> list[dict[str, Any]]:
    tables = {name: table for name in _TOTALS if (table := getattr(record.confusion, name)) is not None}
    return [
        {"group": list(group)}
        | {
            name: dict(zip(CELLS, map(plain_count, table[row]), strict=True))
            for name, table in tables.items()
        }
        for row, group in enumerate(record.decider.groups)
    ]


def _record(fields: Mapping[str, Any]) -> PolicyRecord:
    asked, fitted = fields["bound"], fields["fitted_on"]
    limits = asked.get("max_gap"), asked.get("min_ratio")
    people, weight, weight_squared = (
        np.array([[totals[name][cell] for cell in CELLS] for totals in fitted["totals"]], dtype=float)
        if name in fitted["totals"][0]
        else None
        for name in _TOTALS
    )
    if people is None or len(people) != len(fields["groups"]):
        raise ValueError("its totals do not match its groups")
    skipped = {tuple(entry["group"]): entry["rows"] for entry in fitted["skipped"]}
    options = fitted["options"]  # kept whole too, since the checksum covers them
    digests = partial(tuple, fitted["sha256"])
    lowest, highest = map(float, fitted["score_range"])
    return PolicyRecord(
        _decider(fields),
        Bound.asked(asked["constraint"], *limits, asked["confidence"], fields["selection_is"]),
        Costs(fields["costs"]["false_positive"], fields["costs"]["false_negative"]),
        asked["min_group"],
        asked["single_threshold"],
        Source(
            tuple(fitted["files"]), Asked.from_dict(options), fitted["filtered"], skipped, options, digests
        ),
        Confusion(people, weight, weight_squared, labelled=True),
        fitted["useful"],
        fitted["unknown"],
        (lowest, highest),
    )


def _decider(fields: Mapping[str, Any]) -> Decider:
    if fields["select_when"] != _SELECT_WHEN:
        raise ValueError(f"select_when must be {_SELECT_WHEN!r}")
    by = tuple(map(_column, fields["by"]))
    groups = tuple(tuple(entry["group"]) for entry in fields["groups"])
    names = [set(part.names) for part in by]
    if len(set(groups)) < len(groups) or not all(
        name in known for group in groups for name, known in zip(group, names, strict=True)
    ):
        raise ValueError("its groups do not match its columns")
    rule = tuple(_steps(entry, randomised=fields["salt"] is not None) for entry in fields["groups"])
    return Decider(fields["score"], by, groups, rule, fields["salt"])


def _column(fields: Mapping[str, Any]) -> Named | Binned:
    if "edges" not in fields:
        return Named(fields["column"], {name: tuple(own) for name, own in fields["spellings"].items()})
    edges, unknown = (tuple(map(float, fields[name])) for name in ("edges", "unknown"))
    return Binned(fields["column"], edges, tuple(fields["names"]), unknown)


def _steps(entry: Mapping[str, Any], randomised: bool) -> tuple[Step, ...]:
    parts = entry["lottery"] if randomised and "lottery" in entry else [{**entry, "share": 1}]
    steps = [Step(float(_ENDS.get(p["threshold"], p["threshold"])), float(p["share"])) for p in parts]
    if not isclose(sum(step.share for step in steps), 1) or np.isnan(steps).any():
        raise ValueError(f"the thresholds of {entry['group']} are not a rule")
    return tuple(sorted(steps, reverse=True))
