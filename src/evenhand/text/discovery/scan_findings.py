"""The sentences of a scan."""

from math import isnan

from evenhand.core.intervals import confidence_level
from evenhand.core.scan.findings import Finding, Scan
from evenhand.core.scan.power import SHARES
from evenhand.text import terms
from evenhand.text.discovery.conditions import conditions_text
from evenhand.text.document import Block, Paragraph
from evenhand.text.language import Language, with_particle
from evenhand.text.numbers import people, percent

# Who is in each rate's denominator, and what its numerator says of them.
_EVERYONE = "people", "{}명"
_POSITIVES = "real positives", "실제 양성 {}명"
_NEGATIVES = "real negatives", "실제 음성 {}명"
_SELECTED = "were selected", "선정되었습니다"
_NOT_SELECTED = "were not selected", "선정되지 않았습니다"
_POSITIVE = "were really positive", "실제 양성이었습니다"
_FRACTIONS = {
    "error_rate": (_EVERYONE, ("got a wrong decision", "잘못 판정되었습니다")),
    "accuracy": (_EVERYONE, ("got the right decision", "바르게 판정되었습니다")),
    "base_rate": (_EVERYONE, _POSITIVE),
    "selection_rate": (_EVERYONE, _SELECTED),
    "tpr": (_POSITIVES, _SELECTED),
    "fnr": (_POSITIVES, _NOT_SELECTED),
    "fpr": (_NEGATIVES, _SELECTED),
    "tnr": (_NEGATIVES, _NOT_SELECTED),
    "ppv": (("selected people", "선정된 {}명"), _POSITIVE),
    "npv": (("unselected people", "선정되지 않은 {}명"), ("were really negative", "실제 음성이었습니다")),
}


def metric_name(metric: str, lang: Language) -> str:
    return lang.pick("error rate", "오류율") if metric == "error_rate" else terms.name(metric, lang).lower()


def searched(scan: Scan, lang: Language) -> str:
    name, rate = (
        with_particle(metric_name(scan.metric, Language.KO), "은/는"),
        percent(scan.overall.rate.value),
    )
    rows, columns = people(scan.rows), len(scan.columns)
    return lang.pick(
        f"Over {'the one person' if scan.rows == 1 else f'all {rows} people'}, the "
        f"{metric_name(scan.metric, lang)} is {rate}. A random half suggested subgroups from {columns} "
        f"column{'s' * (columns != 1)}, and the other half was kept to confirm them.",
        f"전체 {rows}명의 {name} {rate}입니다. 무작위로 나눈 절반에서 {columns}개 열로 하위 집단 후보를 "
        "찾고, 나머지 절반에서 확인했습니다.",
    )


def findings(scan: Scan, weighted: bool, lang: Language) -> list[Block]:
    if not scan.findings:
        return [_nothing_found(scan, lang)]
    level = confidence_level(scan.confidence)
    note = lang.pick(
        f"The first count is of the whole table. The rest come from the confirming half, with {level} "
        "intervals.",
        f"처음 나오는 인원은 표 전체에서 센 수이고, 나머지 수치와 {level} 신뢰구간은 확인용 절반에서 "
        "구했습니다.",
    )
    if weighted:
        note += lang.pick(" Rates are weighted, and counts are not.", " 가중치는 비율에만 적용했습니다.")
    found = [_finding(rank, finding, scan, weighted, lang) for rank, finding in enumerate(scan.findings, 1)]
    return [*found, Paragraph(note, "note")]


def limits(scan: Scan, lang: Language) -> list[str]:
    columns = lang.listing(scan.columns, 30) or lang.pick("none", "없음")
    return lang.pick(
        [
            f"Only subgroups of up to three conditions on these columns were searched: {columns}.",
            "A finding says where the rate differs, not why. Some cases are harder for any model, and the "
            "labels themselves may be biased.",
            "The edges of a range are approximate, and a correlated column can stand in for the real cause.",
            "Any change to the table draws new halves, so small findings may come and go.",
            "Rows are taken to be different people. Repeated rows make a finding look surer than it is.",
        ],
        [
            f"다음 열에서 조건 세 개까지로 이루어진 하위 집단만 탐색했습니다: {columns}.",
            "비율이 어디에서 다른지는 알려 주지만 왜 다른지는 알려 주지 않습니다. 어떤 모델로도 맞히기 "
            "어려운 사례가 있고, 레이블 자체가 편향되었을 수도 있습니다.",
            "범위의 경계는 근삿값이며, 실제 원인 대신 그와 상관이 높은 열이 나올 수 있습니다.",
            "표가 조금만 바뀌어도 절반을 새로 나누므로, 규모가 작은 하위 집단은 나타나거나 사라질 수 "
            "있습니다.",
            "행마다 다른 사람이라고 가정합니다. 중복된 행이 있으면 결과가 실제보다 확실해 보입니다.",
        ],
    )


def _finding(rank: int, finding: Finding, scan: Scan, weighted: bool, lang: Language) -> Paragraph:
    where, name, n = (
        conditions_text(finding.conditions, lang),
        metric_name(scan.metric, lang),
        people(finding.n),
    )
    higher = finding.side == "higher"
    lead = lang.pick(
        f"{rank}. The {name} is {finding.side} where {where} ({n} people).",
        f"{rank}. {where}인 {n}명에서 {with_particle(name, '이/가')} 더 {'높' if higher else '낮'}습니다.",
    )
    who, what = (lang.pick(*words) for words in _FRACTIONS[scan.metric])
    inside, elsewhere = finding.inside, percent(finding.elsewhere.rate.value)
    rate, low, high = map(percent, (inside.rate.value, inside.rate.low, inside.rate.high))
    above, below = people(inside.numerator), people(inside.denominator)
    what = what.replace("were ", "was ") if above == "1" else what
    text = lang.pick(
        f"Of {below} {who} checked, {above} {what}{'. Weighted, the rate is' if weighted else ':'} "
        f"{rate} ({low} to {high}), against {elsewhere} elsewhere.",
        f"확인에 쓴 {who.format(below)} 가운데 {above}명이 {what}. "
        f"{'가중 ' * weighted}비율은 {rate}({low}~{high})이고, "
        f"나머지에서는 {elsewhere}입니다.",
    )
    if merged := len(finding.merged):
        text += lang.pick(
            f" {merged} overlapping subgroup{'s were' if merged > 1 else ' was'} merged into this one.",
            f" 겹치는 하위 집단 {merged}개를 여기에 합쳤습니다.",
        )
    return Paragraph(text, lead=lead)


def _nothing_found(scan: Scan, lang: Language) -> Paragraph:
    lead = lang.pick("No subgroup was confirmed.", "확인된 하위 집단이 없습니다.")
    text = lang.pick("That does not show that there is none. ", "그런 집단이 없다는 뜻은 아닙니다. ")
    name, overall = metric_name(scan.metric, lang), percent(scan.overall.rate.value)
    sizes = [size for size in scan.detectable if not isnan(size.rate)]
    if not (sizes and scan.columns):
        text += lang.pick(
            "There is too little data to tell: even a very large difference could have been missed.",
            "판단하기에는 데이터가 너무 적어, 아주 큰 차이도 놓쳤을 수 있습니다.",
        )
        return Paragraph(text, lead=lead)
    size = next((size for size in sizes if size.share > SHARES[0]), sizes[0])
    share, n, rate = f"{100 * size.share:g}%", people(size.n), percent(size.rate)
    high = size.side == "higher"
    text += lang.pick(
        f"A subgroup of {n} people ({share} of everyone) could have been missed even with its {name} as "
        f"{'high' if high else 'low'} as {rate}, against {overall} overall.",
        f"{n}명(전체의 {share}) 규모의 하위 집단이라면 {with_particle(name, '이/가')} 전체의 {overall}보다 "
        f"{'높은' if high else '낮은'} {rate}에 이르더라도 놓쳤을 수 있습니다.",
    )
    return Paragraph(text, lead=lead)
