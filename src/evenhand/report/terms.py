"""How metrics and verdicts are written."""

from evenhand.language import Language
from evenhand.stats.metrics import METRICS, RATES, Verdict

_VERDICTS: dict[Verdict, tuple[str, str]] = {
    "clear_difference": ("a clear difference", "뚜렷한 차이"),
    "similar": ("similar", "비슷함"),
    "too_little_data": ("too little data to tell", "자료가 적어 판단할 수 없음"),
    "undefined": ("undefined", "미정의"),
}


def verdict_name(judged: Verdict, lang: Language) -> str:
    return lang.pick(*_VERDICTS[judged])


def verdict_lead(judged: Verdict, lang: Language) -> str:
    return verdict_name(judged, lang).capitalize() + "."


def name(metric: str, lang: Language) -> str:
    return lang.pick(*METRICS[metric].name)


def gap_name(gap: str, lang: Language) -> str:
    return name(gap, lang) + lang.pick(" gap", " 격차")


def short_name(metric: str, lang: Language) -> str:
    """Give the name for a column heading: the abbreviation, where there is one."""
    return metric.upper() if METRICS[metric].abbreviated else name(metric, lang)


def full_name(metric: str, lang: Language) -> str:
    """Give the name for first use: with its abbreviation, or in Korean with its English term."""
    if METRICS[metric].abbreviated:
        return lang.pick("{} ({})", "{}({})").format(name(metric, lang), metric.upper())
    english, korean = METRICS[metric].name
    return lang.pick(english, f"{english.title()}({korean})")


def abbreviations(metrics: list[str], lang: Language) -> str:
    """Spell out the abbreviations that a table's headings use."""
    used = [metric for metric in metrics if METRICS[metric].abbreviated]
    return " ".join(f"{metric.upper()}: {name(metric, lang).lower()}." for metric in used)


def unknown_name(lang: Language) -> str:
    return lang.pick("(unknown)", "(미상)")


def question(rate: str, lang: Language) -> str:
    return lang.pick(*RATES[rate].question or RATES[rate].name)


def why_undefined(rate: str, lang: Language) -> str:
    """Say which denominator is zero."""
    return lang.pick(*RATES[rate].among.nobody)


def unit(repeated: bool, lang: Language) -> str:
    """Name what is counted. Both Korean words take the same particles."""
    return lang.pick("rows", "건") if repeated else lang.pick("people", "명")


def unit_heading(repeated: bool, lang: Language) -> str:
    return lang.pick("Rows", "행 수") if repeated else lang.pick("People", "인원")
