"""The sentences of a proxy check."""

from evenhand.language import Language
from evenhand.report import terms
from evenhand.report.conditions import condition_text
from evenhand.report.document import Block, Paragraph
from evenhand.report.numbers import decimal, people, percent, signed
from evenhand.report.provenance import rows_read
from evenhand.stats.intervals import Estimate
from evenhand.stats.names import spoken_name
from evenhand.tables.source import Source
from evenhand.tools.proxies.findings import Proxies, Proxy

_STRONG = 0.7
_SMALL_R = 0.1  # a straight-line link this weak gives an AUC of about 0.56
_CURVED = 0.6


def opening(result: Proxies, source: Source, lang: Language) -> str:
    groups, small = (
        lang.listing([f"{spoken_name(result.by, group)} ({people(n)})" for group, n in sizes.items()])
        for sizes in (result.groups, result.too_small)
    )
    total, unit = people(sum(result.groups.values())), terms.unit(result.repeated, lang)
    sentences = [lang.pick(f"{total} {unit}: {groups}.", f"모두 {total}{unit}입니다: {groups}.")]
    if source.asked.weight:
        sentences.append(
            lang.pick(
                f"AUCs, r and shares are weighted, and counts of {unit} are not.",
                "AUC와 r, 비율에는 가중치를 적용했고 인원에는 적용하지 않았습니다.",
            )
        )
    if result.unknown:
        sentences.append(
            lang.pick(
                "Left out because the group is unknown: {}.", f"집단을 알 수 없는 {{}}{unit}은 제외했습니다."
            ).format(people(result.unknown))
        )
    if small:
        sentences.append(
            lang.pick(f"Left out as too small: {small}.", f"인원이 너무 적어 제외한 집단: {small}.")
        )
    return " ".join([*sentences, rows_read(source, lang)]).strip()


def findings(result: Proxies, weighted: bool, lang: Language) -> list[Block]:
    clear = [column for column in result.columns if column.strength.clear]
    blocks: list[Block] = [_together(result, bool(clear), lang)]
    if clear:
        # It leads where the columns together show nothing.
        strongest = _strongest(clear[0], result.by, weighted, terms.unit(result.repeated, lang), lang)
        blocks.insert(1 if result.together.clear else 0, strongest)
    if ids := [column.name for column in result.columns if column.follows_group]:
        blocks.insert(1 if clear else 0, _ordered_ids(lang.listing(ids), lang))
    if curved := [column for column in clear if abs(column.pearson) < _SMALL_R and column.auc.low > _CURVED]:
        blocks.append(_missed_by_correlation(curved[0], lang))
    if result.remaining:
        blocks.append(_remaining(result, lang))
    return [*blocks, _auc_meaning(lang)]


def _auc_meaning(lang: Language) -> Paragraph:
    text = lang.pick(
        "The AUC (area under the ROC curve) is the chance of telling a member of a group from a non-member, "
        "on rows held out from learning: 0.5 is a guess, and 1 is certainty.",
        "AUC(ROC 곡선 아래 면적)는 학습에 쓰지 않은 행에서 어떤 집단에 속한 사람과 속하지 않은 사람을 바르게 "
        "구별할 확률입니다. 0.5면 무작위 추측과 같고, 1이면 완전히 구별합니다.",
    )
    return Paragraph(text, "note")


def share(value: float) -> str:
    """Never round a share up to everyone."""
    return ">99.9%" if 0.9995 <= value < 1 else percent(value)


def limits(repeated: bool, lang: Language) -> list[str]:
    return lang.pick(
        [
            "That a column predicts the group does not show that your model uses it that way, or that it is "
            "wrong to use. An audit of the decisions shows their effect.",
            "The figure for all columns comes from a model that adds up their evidence. A model that "
            "combines values, such as a forest, may do better, so read it as a floor.",
            "Each interval is for one column. Among many columns of noise, one may look clear by chance.",
            "A person's rows stay in one fold, and are taken to agree, so a weak link is easily missed."
            if repeated
            else "Rows are taken to be different people. If a person has several, their ID will predict "
            "their group.",
        ],
        [
            "어떤 열로 집단을 맞힐 수 있다고 해서 모델이 그 열을 그렇게 쓴다거나, 그 열을 쓰면 안 된다는 "
            "뜻은 아닙니다. 실제 영향은 판정을 감사해야 알 수 있습니다.",
            "모든 열을 함께 쓴 수치는 각 열의 근거를 더하는 모델에서 나왔습니다. 랜덤 포레스트처럼 값의 "
            "조합까지 보는 모델은 더 잘 맞힐 수 있으므로, 이 수치는 하한으로 읽으세요.",
            "신뢰구간은 열마다 따로 구했습니다. 무관한 열이 많으면 그중 하나가 우연히 뚜렷해 보일 수 "
            "있습니다.",
            "한 사람의 행은 모두 같은 묶음에 두고 값도 같다고 가정하므로, 약한 연관은 놓치기 쉽습니다."
            if repeated
            else "행마다 다른 사람이라고 가정합니다. 한 사람이 여러 행에 나오면 그 사람의 ID로도 집단을 "
            "맞히게 됩니다.",
        ],
    )


def _auc(auc: Estimate, lang: Language) -> str:
    return lang.pick("AUC {} ({} to {})", "AUC {}({}~{})").format(
        *map(decimal, (auc.value, auc.low, auc.high))
    )


def _together(result: Proxies, any_clear: bool, lang: Language) -> Paragraph:
    if all(column.kind == "identifier" for column in result.columns):
        return Paragraph(
            lang.pick("Every column was taken for an ID.", "모든 열을 ID로 보았습니다."),
            lead=lang.pick("Nothing was measured.", "측정한 열이 없습니다."),
        )
    together, auc = result.together, _auc(result.together.auc, lang)
    group = spoken_name(result.by, together.group)
    other = spoken_name(result.by, next(iter(result.groups))) if len(result.groups) == 2 else ""
    if together.clear:
        text = lang.pick(
            f"Together they tell {group} from {other or 'everyone else'} with {auc}, so leaving the group "
            "out of a model would not hide it.",
            f"모든 열을 함께 쓰면 {group} 집단과 {other or '나머지'} 집단을 {auc} 수준으로 구별합니다. "
            "모델의 입력에서 집단만 빼서는 그 정보가 사라지지 않습니다.",
        )
        if together.auc.value >= _STRONG:
            return Paragraph(
                text, "alert", lang.pick("These columns give the group away.", "집단이 드러납니다.")
            )
        return Paragraph(
            text, lead=lang.pick("These columns hint at the group.", "집단이 어느 정도 드러납니다.")
        )
    text = lang.pick(
        f"All columns together give {auc}. A weak link could have been missed. ",
        f"모든 열을 함께 쓴 결과는 {auc}입니다. 약한 연관은 놓쳤을 수 있습니다. ",
    ) + _no_combinations(lang)
    if any_clear:
        return Paragraph(
            text, lead=lang.pick("No clear link as a whole.", "전체로는 뚜렷한 연관이 없습니다.")
        )
    return Paragraph(text, lead=lang.pick("No clear proxy.", "뚜렷한 대리 정보를 찾지 못했습니다."))


def _no_combinations(lang: Language) -> str:
    return lang.pick(
        "A link that shows only in a combination of values is not looked for, and may be strong.",
        "값의 조합에서만 나타나는 연관은 찾지 않았으며, 그런 연관은 강할 수도 있습니다.",
    )


def _ordered_ids(names: str, lang: Language) -> Paragraph:
    return Paragraph(
        lang.pick(
            "It was taken for an ID and is in no figure here. If the rows were numbered after sorting, "
            "that is harmless. If the numbers were issued by group, it is a proxy: name it in --inputs to "
            "measure it.",
            "ID로 보고 어느 수치에도 넣지 않았습니다. 정렬한 뒤에 번호를 매겼다면 문제가 없지만, 번호가 "
            "집단에 따라 발급되었다면 대리 정보입니다. --inputs에 지정하면 측정합니다.",
        ),
        "alert",
        lang.pick(f"The order of {names} follows the group.", f"{names} 열의 번호 순서가 집단과 연관됩니다."),
    )


def _strongest(column: Proxy, by: tuple[str, ...], weighted: bool, unit: str, lang: Language) -> Paragraph:
    auc = _auc(column.auc, lang)
    lead = lang.pick(f"The strongest column is {column.name}.", f"가장 강한 열은 {column.name}입니다.")
    text = lang.pick(f"On its own it gives {auc}.", f"이 열 하나만으로 {auc}입니다.")
    if column.giveaways:
        value = column.giveaways[0]
        where, group, n = condition_text(value.condition, lang), spoken_name(by, value.group), people(value.n)
        here, overall = share(value.share), percent(value.overall_share)
        text += lang.pick(
            f" Of the {n} {unit} whose {where}, {here}{' by weight' * weighted} are {group}; of everyone, "
            f"{overall}.",
            f" {where}인 {n}{unit} 가운데 {'가중치 기준 ' * weighted}{here}가 {group}입니다(전체에서는 "
            f"{overall}).",
        )
    return Paragraph(text, lead=lead)


def _missed_by_correlation(column: Proxy, lang: Language) -> Paragraph:
    r, auc = signed(column.pearson, 2), _auc(column.auc, lang)
    return Paragraph(
        lang.pick(
            f"Pearson’s r is only {r}, yet it gives {auc}: the link is not a straight line.",
            f"피어슨 r은 {r}에 그치지만 {auc}입니다. 연관이 직선 모양이 아니기 때문입니다.",
        ),
        lead=lang.pick(
            f"A correlation would miss {column.name}.", f"상관계수만 보면 {column.name} 열을 놓칩니다."
        ),
    )


def _remaining(result: Proxies, lang: Language) -> Paragraph:
    hidden = [index for index, strength in enumerate(result.remaining, 1) if not strength.clear]
    dropped = hidden[0] if hidden else len(result.remaining)
    names = lang.listing([column.name for column in result.columns[:dropped]])
    auc = _auc(result.remaining[dropped - 1].auc, lang)
    text = lang.pick(
        f"Without {names}, the rest give {auc}.", f"{names} 열을 빼면 나머지 열로는 {auc}입니다."
    )
    if hidden:
        text += " " + _no_combinations(lang)
        return Paragraph(
            text, lead=lang.pick("The rest show no clear link.", "나머지 열에는 뚜렷한 연관이 없습니다.")
        )
    return Paragraph(
        text, lead=lang.pick("Dropping the strongest leaves a link.", "강한 열을 빼도 연관이 남습니다.")
    )
