"""Chapter 4's live sentences: what each fix moved, and which of those moves are beyond chance."""

from math import isnan

from evenhand.lab.facts import MitigationFacts
from evenhand.lab.lesson.voice import Voice, headline, in_full, written
from evenhand.language import sentences
from evenhand.stats.changes import Change
from evenhand.stats.intervals import Estimate
from evenhand.stats.metrics import METRICS
from evenhand.tools.mitigation.experiment import METHODS
from evenhand.tools.mitigation.summary import method_name

_FIXES = METHODS[1:]
_METRICS = ("demographic_parity", "accuracy", "equalized_odds")


def name_of(method: str, v: Voice) -> str:
    """Name a method by its stage, as this chapter does."""
    return v.pick("Post-processing", "후처리") if method == "thresholds" else method_name(method, v.lang)


def finding(facts: MitigationFacts, v: Voice) -> str:
    if isnan(headline(facts.audits["baseline"], "demographic_parity")):
        return v.nothing_to_compare
    strength = in_full(v.settings.strength)
    return sentences(
        v.pick(
            f"These are the evaluation rows at λ = {strength}.",
            f"λ = {strength}일 때 평가 집합의 결과입니다.",
        ),
        *(_movement(facts, metric, v) for metric in _METRICS),
        _beyond_chance(facts, v),
    )


def _movement(facts: MitigationFacts, metric: str, v: Voice) -> str:
    """Name the fixes under which a metric visibly fell, and those under which it rose."""
    before = headline(facts.audits["baseline"], metric)
    if isnan(before):
        return ""
    shown = written(metric, before)
    after = {method: headline(facts.audits[method], metric) for method in _FIXES}
    moved = {method: value for method, value in after.items() if written(metric, value) != shown}
    fell = _fixes([method for method, value in moved.items() if value < before], v)
    rose = _fixes([method for method, value in moved.items() if value > before], v)
    if metric == "accuracy":
        subject = v.pick(f"Accuracy ({shown})", f"정확도({shown})는")
        falls, falls_and, rises = v.pick(
            ("falls", "falls", "rises"), ("내려갑니다", "내려가고", "올라갑니다")
        )
    else:
        subject = v.pick(f"The {v.metric(metric)} ({shown})", f"{v.metric(metric)}({shown})는")
        falls, falls_and, rises = v.pick(("narrows", "narrows", "widens"), ("줄어듭니다", "줄고", "커집니다"))
    clauses = [
        v.pick(f"{verb} under {fixes}", f"{fixes}에서 {verb}")
        for verb, fixes in ((falls_and if rose else falls, fell), (rises, rose))
        if fixes
    ]
    return f"{subject} {v.pick(', but ', ' ').join(clauses) or v.pick('stays the same', '그대로입니다')}."


def _beyond_chance(facts: MitigationFacts, v: Voice) -> str:
    clear = {
        metric: _fixes([one for one in _FIXES if is_clear(facts.changes[one], metric, None, v)], v)
        for metric in _METRICS
    }
    named = [
        v.pick(f"{_metric_in_sentence(metric, v)} under {fixes}", f"{v.metric(metric)}({fixes})")
        for metric, fixes in clear.items()
        if fixes
    ]
    if not named:
        return v.pick(
            "None of these changes is clearly beyond chance.",
            "이 중 우연이 아니라고 할 만한 변화는 없습니다.",
        )
    return v.pick(
        f"Clearly beyond chance: {'; '.join(named)}. The rest of these could be chance.",
        f"이 중 우연으로 보기 어려운 변화는 {', '.join(named)}입니다.",
    )


def _metric_in_sentence(metric: str, v: Voice) -> str:
    return "accuracy" if metric == "accuracy" else f"the {v.metric(metric)}"


def _fixes(methods: list[str], v: Voice) -> str:
    if len(methods) == len(_FIXES):
        return v.pick("all three fixes", "세 방법 모두")
    return v.lang.listing([_in_sentence(method, v) for method in methods])


def is_clear(change: Change, metric: str, group: int | None, v: Voice) -> bool:
    known = (
        {**change.overall, **change.gaps}
        if group is None
        else change.groups.get((v.subject.groups[group],), {})
    )
    return METRICS[metric].verdict(known.get(metric, Estimate())) == "clear_difference"


def _in_sentence(method: str, v: Voice) -> str:
    return v.pick("the " if method == "penalty" else "", "") + name_of(method, v).lower()
