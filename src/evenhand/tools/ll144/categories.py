"""The law's closed set of categories, those of EEO-1, and what a table's values mean in it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.errors import InputError, Problems, answer, listed, option
from evenhand.stats.counts import Counts
from evenhand.stats.names import YES_OR_NO, fold, is_no_answer
from evenhand.tables.columns import MISSING_WORDS

HISPANIC = "Hispanic or Latino"

# Numbers, and letters such as A (Asian, African American or American Indian), differ between employers.
_LAW = {
    "sex": {"Female": "f|female|wom[ae]n|여[성자]?", "Male": "m|male|m[ae]n|남[성자]?"},
    "race": {
        HISPANIC: "h|hisp|((hispanic|latin[oaex]) ?)+a?|히스패닉",
        "White": "w|wht|((white|caucasian) ?)+|백인",
        "Black or African American": "b|blk|((black|african american) ?)+|흑인",
        "Native Hawaiian or Pacific Islander": (
            "nho?pi|(native )?hawaiian|((native )?hawaiian )?(other )?pacific islander"
        ),
        "Asian": "asn|asian( american)?|아시아[인계]",
        "Native American or Alaska Native": (
            "ai ?an|amer indian eskimo|((american indian|native american|alaskan? native) ?)+"
        ),
        "Two or More Races": "(two|2) ?(or)?more( races)?|2 races|multi ?racial|(multiple|mixed) races?",
    },
}
_OLDER_RACES = re.compile("asian pac(ific)? islander|(some )?other( race)?")
"""The census's and earlier forms'. None fits into one category of the law, so each stays its own."""
_NOT_HISPANIC = r"no[nt]?[\s_-]*(hispanic|latin[oaex])([\s_/-]+(or[\s_])?(hispanic|latin[oaex]))?(/a)?"
_FILLERS = re.compile(rf"\b{_NOT_HISPANIC}|\b(or|and)\b|[\W_]")
_UNKNOWN = MISSING_WORDS | {"u", "unk"}


@dataclass(frozen=True)
class Categorised:
    """What became of the values that were not simply a category."""

    unknown: Sequence[str]
    merged: Mapping[str, str]
    outside: Sequence[str]


def category_of(role: str, value: str) -> str | None:
    return next((name for name, form in _LAW[role].items() if re.fullmatch(form, _words(value))), None)


def is_unknown(value: str) -> bool:
    return fold(value) in _UNKNOWN or is_no_answer(value)


def categorised(counts: Counts, given: Sequence[str], unknown: Sequence[str]) -> tuple[Counts, Categorised]:
    """Put counts by sex and race into the law's categories. `given` and `unknown` are the user's options."""
    held: dict[str, Counter[str]] = {role: Counter() for role in _LAW}
    for group, size in zip(counts.groups, counts.sizes, strict=True):
        for role, value in zip(_LAW, group, strict=True):
            held[role].update({value: round(size)} if value else {})
    chosen, problems = _chosen(given, held), Problems()
    names: dict[str, dict[str, str]] = {}
    for (role, sizes), column in zip(held.items(), counts.by, strict=True):
        spelled = {value: chosen[role].get(value, value) for value in sizes}
        spelled = {value: name for value, name in spelled.items() if not is_unknown(name)}
        unnamed = sorted(spelled.keys() - chosen[role].keys())
        if unclear := [value for value in unnamed if not _is_clear(role, value, unnamed)]:
            problems.append(_question(role, column, unclear, held, given, unknown))
        people: Counter[str] = Counter()
        for value, name in sorted(spelled.items()):
            people[name] += sizes[value]
        first: dict[str, str] = {}
        commonest = {
            name: first.setdefault(category_of(role, name) or fold(name), name)
            for name, _ in people.most_common()
        }
        names[role] = {value: commonest[name] for value, name in spelled.items()}
    problems.check()
    groups = tuple(
        (names["sex"].get(sex or ""), names["race"].get(race or "")) for sex, race in counts.groups
    )
    return replace(counts, groups=groups).with_spellings_merged(), Categorised(
        sorted({value for role in _LAW for value in held[role] if value not in names[role]}),
        {value: name for own in names.values() for value, name in own.items() if value != name},
        sorted({name for role in _LAW for name in names[role].values() if not category_of(role, name)}),
    )


def _words(value: str) -> str:
    return " ".join(_FILLERS.sub(" ", fold(value)).split())


def _is_clear(role: str, value: str, beside: Sequence[str]) -> bool:
    if role == "sex" and fold(value) == "m" and "h" in map(fold, beside):  # hombre and mujer
        return False
    return bool(category_of(role, value) or (role == "race" and _OLDER_RACES.fullmatch(_words(value))))


def _chosen(given: Sequence[str], held: Mapping[str, Counter[str]]) -> dict[str, dict[str, str]]:
    """Read `category`. A value that no row has is passed over: a mistyped one is still asked about."""
    chosen: dict[str, dict[str, str]] = {role: {} for role in _LAW}
    for text in given:
        if not (parts := re.fullmatch(r"(?:(sex|race):)?(>=[^=]*|.+?)=\s*(\S.*?)\s*", text, re.DOTALL)):
            raise InputError(
                f"category: give a value, = and its category, as in 1=Male, not {text!r}.",
                f"category: 1=Male처럼 값, =, 범주를 이어 쓰세요. 받은 값은 {text!r}입니다.",
            )
        prefix, wanted, name = parts.groups()
        roles = [prefix] if prefix else [role for role in _LAW if category_of(role, name)] or list(_LAW)
        found = [(role, value) for role in roles for value in held[role] if fold(value) == fold(wanted)]
        others = [one for one in given if one != text]
        if len(found) > 1:
            raise InputError(
                f"category: {wanted!r} is a value of both sex and race. Which does {text!r} mean?",
                f"category: {wanted!r} 값이 성별과 인종에 모두 있습니다. {text!r} 지정은 어느 쪽인가요?",
                answer("Sex", "성별", category=[*others, f"sex:{text}"]),
                answer("Race", "인종", category=[*others, f"race:{text}"]),
            )
        for role, value in found:
            if (earlier := chosen[role].setdefault(value, name)) != name:
                raise InputError(
                    f"category: {value!r} cannot be both {earlier!r} and {name!r}.",
                    f"category: {value!r} 값에 범주가 두 개({earlier!r}, {name!r}) 지정되었습니다.",
                    answer("Keep the first", "앞의 것만 씁니다", category=others),
                )
    return chosen


def _question(
    role: str,
    column: str,
    values: Sequence[str],
    held: Mapping[str, Counter[str]],
    given: Sequence[str],
    unknown: Sequence[str],
) -> InputError:
    # `unknown` acts on every column, so it cannot single out a code that sex and race share.
    is_shared = any(fold(value) in map(fold, held["race" if role == "sex" else "sex"]) for value in values)
    prefix, first = f"{role}:" * is_shared, values[0]
    kept, dropped = (
        [*given, *(f"{prefix}{one}={name or one}" for one in values)] for name in ("", "unknown")
    )
    each = "each" if values[1:] else "it"
    return InputError(
        f"{role}: {column!r} has {listed(values)}, which cannot be matched to a category of the law.",
        f"{role}: {column!r} 열의 {listed(values)} 값이 법에서 정한 어느 범주인지 알 수 없습니다.",
        *(
            answer(
                f"{first!r} is {name}",
                f"{first!r} 값은 {name} 범주입니다",
                category=[*given, f"{first}={name}"],
            )
            for name in _LAW[role]
        ),
        answer(f"Keep {each} as a category of its own", "별도의 범주로 둡니다", category=kept),
        answer(
            f"Count {each} as unknown",
            "미상으로 셉니다",
            **({"category": dropped} if is_shared else {"unknown": [*unknown, *values]}),
        ),
        cause="not_a_category",
    )


def with_ethnicity_first(counts: Counts, hispanic: Sequence[str], unknown: Sequence[str]) -> Counts:
    """Turn (sex, race, ethnicity) into (sex, race/ethnicity): Hispanic or Latino of any race, as in EEO-1."""
    ethnicities = sorted({value for *_, value in counts.groups if value and not is_unknown(value)})
    yes = _hispanic_values(counts.by[2], ethnicities, hispanic, unknown)
    groups = tuple(
        (sex, HISPANIC if ethnicity in yes or (race and category_of("race", race) == HISPANIC) else race)
        for sex, race, ethnicity in counts.groups
    )
    return replace(counts, by=counts.by[:2], groups=groups).with_spellings_merged()


def _hispanic_values(
    column: str, values: Sequence[str], named: Sequence[str], unknown: Sequence[str]
) -> set[str]:
    if named:
        if absent := [name for name in named if fold(name) not in map(fold, values)]:
            raise InputError(
                f"hispanic: {column!r} has no value {listed(absent)}. It has {listed(values)}.",
                f"hispanic: {column!r} 열에 {listed(absent)} 값이 없습니다. 있는 값은 "
                f"{listed(values)}입니다.",
            )
        return {value for value in values if fold(value) in map(fold, named)}
    yes = {value for value in values if YES_OR_NO.get(fold(value)) or category_of("race", value) == HISPANIC}
    no = {
        value
        for value in values
        if YES_OR_NO.get(fold(value)) is False or re.fullmatch(_NOT_HISPANIC, fold(value))
    }
    if unclear := [value for value in values if value not in yes | no]:
        raise InputError(
            f"ethnicity: cannot tell whether {listed(unclear)} in {column!r} means Hispanic or Latino. Name "
            f"every value that does with {option('hispanic')}.",
            f"ethnicity: {column!r} 열의 {listed(unclear)} 값이 히스패닉·라틴계를 뜻하는지 알 수 없습니다. "
            f"그런 값을 {option('hispanic')} 옵션으로 모두 지정하세요.",
            *(
                answer(
                    f"Of these, only {one!r} does",
                    f"이 중 {one!r} 값만 그렇습니다",
                    hispanic=[*sorted(yes), one],
                )
                for one in unclear[:5]
            ),
            *[answer("All of these do", "모두 그렇습니다", hispanic=[*sorted(yes), *unclear])]
            * (len(unclear) > 1),
            answer("The ethnicity is not known", "민족을 모른다는 뜻입니다", unknown=[*unknown, *unclear]),
        )
    return yes


def least_category(people: float) -> int:
    """Give the smallest size that is not under 2% of the data."""
    return -(-int(people) // 50)
