"""Which values of a label or decision mean yes, and which mean no."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evenhand.errors import Answer, InputError, answer, listed, option
from evenhand.stats.names import YES_OR_NO, fold, group_order, spell
from evenhand.tables.columns import MISSING_WORDS
from evenhand.tables.numerals import numeral
from evenhand.tables.options import InputOptions, as_texts
from evenhand.tables.table import Roles

MOST_VALUES = 1_000
SIDE_OPTIONS = {"label": ("positive", "negative"), "decision": ("selected", "rejected")}
_YES = {"label": ("the positive outcome", "양성"), "decision": ("selected", "선정")}
_NO = {"label": ("the negative outcome", "음성"), "decision": ("not selected", "미선정")}
_MOST_OFFERED = 12


@dataclass(frozen=True)
class BinaryCoding:
    """Values as the table spells them. One on neither side counts as missing."""

    yes: set[str | None]
    no: set[str | None]

    @property
    def is_turned(self) -> bool:
        """Whether a value such as 0 was named to mean yes."""
        return any(YES_OR_NO.get(_key(value)) is False for value in self.yes) or any(
            YES_OR_NO.get(_key(value)) for value in self.no
        )


def find_sides(role: str, found: Sequence[str | None], options: InputOptions, roles: Roles) -> BinaryCoding:
    names, column = SIDE_OPTIONS[role], roles.single[role]
    if len(found) > MOST_VALUES:
        raise unclear_sides(role, column, found, roles)
    yes, no = ({_key(text) for text in as_texts(options.get(name))} for name in names)
    if both := listed(sorted(yes & no)):
        raise InputError(
            f"{names[0]} and {names[1]} both have {both}. Choose one side.",
            f"{both} 값이 {names[0]}, {names[1]} 양쪽에 있습니다. 한쪽에만 두세요.",
        )
    keys = {value: _key(value) for value in found}
    side = {key: _named_side(key, yes, no) for key in keys.values()}
    rest = [key for key, named in side.items() if named is None and key not in MISSING_WORDS]
    if rest and not (yes - {""} and no - {""}):
        for name, named, wanted in zip(names, (yes, no), (True, False), strict=True):
            # A value that no row has is a slip, unless the column is standard and happens to lack it.
            standard = all(key in YES_OR_NO or key in MISSING_WORDS for key in (*side, *named))
            if named - {""} and not standard and wanted not in [side[key] for key in side if key]:
                raise InputError(
                    f"{name}: no row has {listed(sorted(named - {''}))} in {column!r}. Its values are "
                    f"{listed(shown(found))}.",
                    f"{name}: {column!r} 열에 {listed(sorted(named - {''}))} 값이 없습니다. 있는 값은 "
                    f"{listed(shown(found))}입니다.",
                    *_choices(role, found),
                    naming(role, wanted, as_texts(options.get(name)), _words(found)),
                    cause="unclear_sides",
                )
        side |= _unnamed_sides(rest, yes, no)
        if any(side[key] is None for key in rest):
            named_yes = bool(yes - {""})
            chosen = [value for value in _words(found) if side[_key(value)] is named_yes]
            raise unclear_sides(role, column, found, roles, (named_yes, chosen) if chosen else None)
    return BinaryCoding(
        *({value for value, key in keys.items() if side[key] is each} for each in (True, False))
    )


def unclear_sides(
    role: str,
    column: str,
    found: Sequence[str | None],
    roles: Roles,
    named: tuple[bool, list[str]] | None = None,
) -> InputError:
    """`named` is the one side that was given, and its values."""
    values = _words(found[: MOST_VALUES + 1])
    english, korean = (
        f"{role}: the column {column!r} has the values {listed(values)}.",
        f"{role}: {column!r} 열의 값은 {listed(values)}입니다.",
    )
    are_whole = all(_key(value).lstrip("-").isdecimal() for value in values)
    is_named, answers = role not in roles.loose, _choices(role, found)
    if named:
        answers = [naming(role, *named, [value for value in values if value not in named[1]])]
    if are_whole and role == "decision" and "count" in roles.single:
        return numbers_of_people(roles, values, answers)
    if all(map(numeral, values)) and (len(values) > 10 or not are_whole):
        as_score = {"decision": None} | ({} if "score" in roles.single else {"score": column})
        return InputError(
            f"{english} These look like scores, but a {role} is yes or no."
            + (f" A score goes in {option('score')}." if role == "decision" else " Give the true outcome."),
            f"{korean} 점수로 보이는데, 이 열은 예 또는 아니오여야 합니다.",
            *(
                [answer("It is a score", "점수입니다", **as_score, selected=None, rejected=None)]
                if role == "decision" and is_named
                else []
            ),
            cause="unclear_sides",
        )
    yes, no = map(option, SIDE_OPTIONS[role])
    return InputError(
        f"{english} Which mean {_YES[role][0]}?"
        + (f" Name both sides, with {yes} and {no}." if len(values) > 2 else ""),
        f"{korean} 어느 값이 {_YES[role][1]}을 뜻하나요?"
        + (f" {yes}, {no} 옵션으로 양쪽을 모두 지정하세요." if len(values) > 2 else ""),
        *answers[: _MOST_OFFERED * (len(values) <= MOST_VALUES)],
        cause="unclear_sides",
    )


def numbers_of_people(roles: Roles, values: Sequence[str], as_codes: Sequence[Answer]) -> InputError:
    column, count = roles.single["decision"], roles.single["count"]
    return InputError(
        f"decision: the column {column!r} has the values {listed(values)}, which may be numbers of people, "
        f"and not one decision for everyone in {count!r}.",
        f"decision: {column!r} 열의 값은 {listed(values)}입니다. {count!r} 인원 모두에 대한 판정이 아니라 "
        "인원수일 수 있습니다.",
        *([] if "count" in roles.loose else [counted_among(count)]),
        *as_codes[: _MOST_OFFERED * (len(values) <= 2)],
        cause="numbers_of_people",
    )


def counted_among(column: str) -> Answer:
    words = f"It counts the selected among {column!r}", f"{column!r} 가운데 선정된 인원입니다"
    return answer(*words, out_of=column, count=None, selected=None, rejected=None)


def naming(
    role: str, side: bool, values: Sequence[str], others: Sequence[str], about: Sequence[str] = ()
) -> Answer:
    """Give the answer that puts some values on one side, and others on the other, in words `about` some."""
    (english, korean), texts = (_YES if side else _NO)[role], listed(about or values, 3)
    own, other = SIDE_OPTIONS[role][:: 1 if side else -1]
    words = (f"{texts} means {english}", f"{texts} 값이 {korean}을 뜻합니다")
    if texts == "''":
        words = (f"A blank means {english}", f"빈칸이 {korean}을 뜻합니다")
    return Answer(words, {own: list(values), other: list(others) or None})


def shown(values: Collection[str | None]) -> list[str]:
    """Give one spelling of each value, in order."""
    spellings = sorted(
        {spell(value or "") for value in values}, key=lambda text: (len(text), text), reverse=True
    )
    return sorted({_key(text): text for text in spellings}.values(), key=lambda text: group_order((text,)))


def is_standard(value: str | None) -> bool:
    return _key(value) in YES_OR_NO


def _choices(role: str, found: Sequence[str | None]) -> list[Answer]:
    values = _words(found[: MOST_VALUES + 1])
    blank = [""] if len(values) == 1 and "" in map(_key, found) else []
    return [
        naming(role, True, [value], blank or [other for other in values if other != value])
        for value in values[:_MOST_OFFERED]
    ]


def _words(found: Collection[str | None]) -> list[str]:
    return [value for value in shown(found) if _key(value) not in MISSING_WORDS]


def _key(value: str | None) -> str:
    return re.sub(r"^(?:\+|(-))?0*(\d+)(?:[.,]0+)?(?:e[+-]?0+)?$", r"\1\2", fold(value or ""))


def _named_side(key: str, yes: set[str], no: set[str]) -> bool | None:
    """A named value stands for its synonyms too: 1 for True, and yes for Y."""
    if key in yes | no:
        return key in yes
    sides = {each in yes for each in yes | no if key in YES_OR_NO and YES_OR_NO.get(each) == YES_OR_NO[key]}
    return sides.pop() if len(sides) == 1 else None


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
