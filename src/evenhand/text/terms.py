"""What each rate and gap is called, and the question that it asks."""

from evenhand.core.audit.findings import Verdict
from evenhand.text.language import Language

_NAMES = {
    "base_rate": ("Base rate", "기저 비율"),
    "selection_rate": ("Selection rate", "선정률"),
    "accuracy": ("Accuracy", "정확도"),
    "tpr": ("True positive rate", "참양성률"),
    "fpr": ("False positive rate", "거짓 양성률"),
    "fnr": ("False negative rate", "거짓 음성률"),
    "tnr": ("True negative rate", "참음성률"),
    "ppv": ("Positive predictive value", "양성 예측도"),
    "npv": ("Negative predictive value", "음성 예측도"),
    "ece": ("Expected calibration error", "기대 보정 오차"),
    "impact_ratio": ("Impact ratio", "영향 비율"),
    "demographic_parity": ("Demographic parity", "선정률 동등성"),
    "equal_opportunity": ("Equal opportunity", "기회 동등성"),
    "predictive_equality": ("Predictive equality", "거짓 양성률 동등성"),
    "predictive_parity": ("Predictive parity", "예측도 동등성"),
    "equalized_odds": ("Equalized odds", "오류율 동등성"),
}
_ABBREVIATED = {"tpr", "fpr", "fnr", "tnr", "ppv", "npv", "ece"}

_QUESTIONS = {
    "selection_rate": ("Who is selected?", "누가 선정되는가?"),
    "tpr": ("Of the real positives, who is selected?", "실제 양성 가운데 누가 선정되는가?"),
    "fpr": ("Of the real negatives, who is selected anyway?", "실제 음성인데도 누가 선정되는가?"),
    "ppv": (
        "Of those selected, how many are real positives?",
        "선정된 사람 가운데 실제 양성은 얼마나 되는가?",
    ),
}

_EMPTY_DENOMINATORS = {
    ("tpr", "fnr"): ("no one has a positive label", "레이블이 양성인 사람이 없음"),
    ("fpr", "tnr"): ("no one has a negative label", "레이블이 음성인 사람이 없음"),
    ("ppv",): ("no one was selected", "선정된 사람이 없음"),
    ("npv",): ("everyone was selected", "모두 선정됨"),
}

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
    return lang.pick(*_NAMES[metric])


def gap_name(gap: str, lang: Language) -> str:
    return name(gap, lang) + lang.pick(" gap", " 격차")


def short_name(metric: str, lang: Language) -> str:
    """Give the name for a column heading: the abbreviation, where there is one."""
    return metric.upper() if metric in _ABBREVIATED else name(metric, lang)


def full_name(metric: str, lang: Language) -> str:
    """Give the name for first use: with its abbreviation, or in Korean with its English term."""
    if metric in _ABBREVIATED:
        return lang.pick("{} ({})", "{}({})").format(name(metric, lang), metric.upper())
    english, korean = _NAMES[metric]
    return lang.pick(english, f"{english.title()}({korean})")


def abbreviations(metrics: list[str], lang: Language) -> str:
    """Spell out the abbreviations that a table's headings use."""
    used = [metric for metric in metrics if metric in _ABBREVIATED]
    return " ".join(f"{metric.upper()}: {name(metric, lang).lower()}." for metric in used)


def unknown_name(lang: Language) -> str:
    return lang.pick("(unknown)", "(미상)")


def question(rate: str, lang: Language) -> str:
    return lang.pick(*_QUESTIONS[rate])


def why_undefined(rate: str, lang: Language) -> str:
    """Say which denominator is zero."""
    for rates, reason in _EMPTY_DENOMINATORS.items():
        if rate in rates:
            return lang.pick(*reason)
    return lang.pick("no one is counted", "집계된 사람이 없음")
