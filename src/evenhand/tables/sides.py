"""Which values of a label or decision mean yes, and which mean no."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.errors import InputError, listed, option
from evenhand.stats.names import YES_OR_NO, fold, group_order, spell
from evenhand.tables.numerals import MISSING_WORDS
from evenhand.tables.options import InputOptions, as_texts

MOST_VALUES = 1_000
SIDE_OPTIONS = {"label": ("positive", "negative"), "decision": ("selected", "rejected")}


@dataclass(frozen=True)
class BinaryCoding:
    """Values as the table spells them. One on neither side counts as missing."""

    yes: set[str | None]
    no: set[str | None]


def find_sides(role: str, column: str, found: Sequence[str | None], options: InputOptions) -> BinaryCoding:
    if len(found) > MOST_VALUES:
        raise unclear_sides(role, column, found)
    names = SIDE_OPTIONS[role]
    yes, no = ({_key(text) for text in as_texts(options.get(name))} for name in names)
    if yes & no:
        raise InputError(f"{names[0]} and {names[1]} both have {listed(sorted(yes & no))}. Choose one side.")
    keys = {value: _key(value) for value in found}
    side = {key: _named_side(key, yes, no) for key in keys.values()}
    rest = [key for key, named in side.items() if named is None and key not in MISSING_WORDS]
    if rest and not (yes - {""} and no - {""}):
        _check_named(role, column, found, side, yes, no)
        side |= _unnamed_sides(rest, yes, no)
        if any(side[key] is None for key in rest):
            if options.get("count") is not None and all(key.isdecimal() for key in rest):
                raise wide_table(role, column, found)
            raise unclear_sides(role, column, found)
    return BinaryCoding(
        *({value for value, key in keys.items() if side[key] is each} for each in (True, False))
    )


def shown(values: set[str | None] | Sequence[str | None]) -> list[str]:
    """Give one spelling of each value, in order."""
    spellings = sorted(
        {spell(value or "") for value in values}, key=lambda text: (len(text), text), reverse=True
    )
    return sorted({_key(text): text for text in spellings}.values(), key=lambda text: group_order((text,)))


def unclear_sides(role: str, column: str, found: Sequence[str | None]) -> InputError:
    values = [value for value in shown(found[: MOST_VALUES + 1]) if value]
    yes, no = SIDE_OPTIONS[role]
    start = f"{role}: the column {column!r} has the values {listed(values)}."
    numeric = all(re.fullmatch(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?%?", value) for value in values)
    if numeric and (len(values) > 10 or not all(_key(value).lstrip("-").isdecimal() for value in values)):
        fix = f"Give it as {option('score')} instead." if role == "decision" else "Give the true outcome."
        return InputError(f"{start} These look like scores, but a {role} is yes or no. {fix}")
    if len(values) == 1 and "" in map(_key, found):
        return InputError(f"{start} The rest are blank. If a blank means no, say so with {option(no, '')}.")
    if len(values) <= 2:
        return InputError(f"{start} Say which is {yes} with {option(yes)}.")
    return InputError(
        f"{start} With more than two, name both sides with {option(yes)} and {option(no)}. "
        f"Repeat them for several values, as in --{no} {values[-2]!r} --{no} {values[-1]!r}."
    )


def wide_table(role: str, column: str, found: Sequence[str | None]) -> InputError:
    return InputError(
        f"{role}: the column {column!r} has the values {listed(shown(found))}. If those are numbers of "
        "people, give each group one row for yes and one for no, each with its own count. If they are codes, "
        f"name them with {' and '.join(map(option, SIDE_OPTIONS[role]))}."
    )


def _key(value: str | None) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(value or ""))


def _named_side(key: str, yes: set[str], no: set[str]) -> bool | None:
    """A named value stands for its synonyms too: 1 for True, and yes for Y."""
    if key in yes | no:
        return key in yes
    sides = {each in yes for each in yes | no if key in YES_OR_NO and YES_OR_NO.get(each) == YES_OR_NO[key]}
    return sides.pop() if len(sides) == 1 else None


def _check_named(
    role: str,
    column: str,
    found: Sequence[str | None],
    side: dict[str, bool | None],
    yes: set[str],
    no: set[str],
) -> None:
    """A value that no row has is a slip, unless the column is standard and happens to lack it."""
    for name, named, wanted in zip(SIDE_OPTIONS[role], (yes, no), (True, False), strict=True):
        standard = all(key in YES_OR_NO or key in MISSING_WORDS for key in (*side, *named))
        if named - {""} and not standard and wanted not in [side[key] for key in side if key]:
            raise InputError(
                f"{name}: no row has {listed(sorted(named - {''}))} in {column!r}. Its values are "
                f"{listed(shown(found))}. If that is right, name the other side too."
            )


def _unnamed_sides(rest: list[str], yes: set[str], no: set[str]) -> dict[str, bool | None]:
    meanings = {YES_OR_NO.get(key, key) for key in rest}
    has_word = bool((yes | no) - {""})
    # Naming only the blank leaves standard values their meaning, unless the blank is the one yes.
    if not has_word and all(key in YES_OR_NO for key in rest) and (len(meanings) == 2 or not yes):
        return {key: YES_OR_NO[key] for key in rest}
    if len(meanings) == 1 and (yes or no):  # the other of a pair
        yes_is_named = bool(yes - {""} if has_word else yes)
        return dict.fromkeys(rest, not yes_is_named)
    return {}
