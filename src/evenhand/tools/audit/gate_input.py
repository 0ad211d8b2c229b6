"""What a gate asks before it judges, since a verdict on the wrong rows would be trusted unread."""

from collections.abc import Sequence
from math import floor

from evenhand.errors import InputError, answer, option
from evenhand.report.numbers import percent
from evenhand.tables.counting import DEFAULT_THRESHOLD, as_percentage
from evenhand.tables.source import Asked
from evenhand.tools.audit.measure import Audit, Grouped, Member

MIN_COVERAGE = 0.5


def check_threshold(audit: Audit, asked: Asked, are_shares: bool) -> None:
    cut, selected = asked.threshold, audit.overall.selected
    if (
        cut is None
        or asked.top
        or 0 < selected < audit.overall.n
        or (are_shares and cut == DEFAULT_THRESHOLD)
    ):
        return
    sides = (("above", "보다 높아"), ("at or below", "이하여서"))
    if asked.lower_is_selected:
        sides = (("below", "보다 낮아"), ("at or above", "이상이어서"))
    side = sides[selected > 0]
    who = ("everybody is", "모두 선정됩니다") if selected else ("nobody is", "아무도 선정되지 않습니다")
    raise InputError(
        f"threshold: {cut:g} is {side[0]} every score in {asked.score!r}, so {who[0]} selected and a "
        f"verdict would mean nothing. Give {option('threshold')} on the scores' own "
        f"scale{', 0 to 1' * are_shares}.",
        f"threshold: 기준값({cut:g})이 {asked.score!r} 열의 모든 점수{' ' * bool(selected)}{side[1]} "
        f"{who[1]}. 이대로는 조건을 판정해도 의미가 없으니 {option('threshold')} 옵션을 점수와 같은 "
        f"척도{'(0~1)' * are_shares}로 지정하세요.",
        *as_percentage(cut) * are_shares,
        cause="threshold_outside_scores",
    )


def check_min_coverage(least: float) -> None:
    if not 0 <= least <= 1:
        raise InputError(
            f"min_coverage is a share from 0 to 1 (30% is 0.3), not {least!r}.",
            f"min_coverage는 0부터 1까지의 비율입니다(30%는 0.3). 받은 값은 {least!r}입니다.",
        )


def check_coverage(breakdowns: Sequence[Grouped[Member]], least: float) -> None:
    check_min_coverage(least)
    worst = max(breakdowns, key=lambda breakdown: breakdown.unknown)
    grouped = sum(group.n for group in worst.groups)
    if (known := grouped / (grouped + worst.unknown) if worst.unknown else 1) < least:
        raise InputError(
            f"require: the group by {worst.name!r} is known for only {percent(known)} of the people, so a "
            "verdict would say nothing about the rest.",
            f"require: {worst.name!r} 기준 집단을 아는 사람이 전체의 {percent(known)}뿐이어서, 조건을 "
            "판정해도 나머지 사람에 대해서는 알 수 없습니다.",
            answer(
                "Judge those whose group is known",
                "집단을 아는 사람만으로 판정합니다",
                min_coverage=floor(100 * known) / 100,
            ),
            cause="low_coverage",
        )
