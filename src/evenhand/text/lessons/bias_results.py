"""Chapter 1's two experiments: thinning one group's training rows, and switching inputs off."""

from collections.abc import Sequence
from math import nan

from evenhand.core.groups import GroupResult
from evenhand.text import terms
from evenhand.text.audit.tables import rate_cell, unknown_note
from evenhand.text.document import Chart, Paragraph, Table
from evenhand.text.language import with_particle
from evenhand.text.lessons.blocks import Experiment, Figure, MarkedTable, Tile, Tiles
from evenhand.text.lessons.controls import Control, Preset, Presets, Slider, Switches
from evenhand.text.lessons.facts import BiasFacts, Giveaway
from evenhand.text.lessons.settings import SEEDS, input_key
from evenhand.text.lessons.shared import frame, group_choice
from evenhand.text.lessons.voice import Voice, plotted, written
from evenhand.text.numbers import decimal, people, percent

_RATES = ("accuracy", "tpr")
_PENDING = "…"


def sampling_experiment(facts: BiasFacts, v: Voice) -> Experiment:
    position = v.position(v.settings.group)
    group = v.group(position)
    label = v.pick(f"{group} rows kept", f"{group} 표본 유지 비율")
    presets = [
        Preset(v.pick("All", "모두"), {"keep": None}),
        Preset(v.pick("One in ten", "열에 하나"), {"keep": "0.1"}),
        Preset(v.pick("None", "없음"), {"keep": "0"}),
    ]
    controls: list[Control] = [
        Slider.of("keep", label, v.settings, True, v.series(position)),
        Presets(presets),
    ]
    if not v.subject.is_adult:
        controls.append(group_choice("group", v.pick("Group to make scarce", "줄일 집단"), v))
    return Experiment(
        v.pick("Make one group scarce", "한 집단의 사례를 줄여 보기"),
        v.pick(
            f"Take the {group} rows out of the training data, a few at a time. The evaluation rows stay the "
            "same. If overall accuracy were the only number on your screen, would you notice?",
            f"학습 데이터에서 {group} 행을 조금씩 덜어 내 보세요. 평가 집합은 그대로입니다. 화면에 전체 "
            "정확도만 떠 있었다면 변화를 알아챌 수 있었을까요?",
        ),
        controls,
        _sampling_finding(facts, position, v),
        [_tiles(facts, position, v), _curve(facts, v), _over_seeds(facts, position, v), _table(facts, v)],
    )


def _result(facts: BiasFacts, group: int | None, v: Voice, whole: bool = False) -> GroupResult:
    audit = facts.whole if whole else facts.audit
    return audit.overall if group is None else v.results(audit)[group]


def _sampling_finding(facts: BiasFacts, position: int, v: Voice) -> str:
    group, kept, available = v.group(position), facts.training[position], facts.whole_training[position]
    accuracy, tpr = facts.audit.overall.rates["accuracy"].value, _result(facts, position, v).rates["tpr"]
    if kept == available:
        overall, own = (v.moves(nan, value, percent) for value in (accuracy, tpr.value))
        rows = v.pick(f"all {available:,} {group} training rows", f"{group} 학습 행 {available:,}개를 모두")
    else:
        overall = v.moves(facts.whole.overall.rates["accuracy"].value, accuracy, percent)
        own = v.moves(_result(facts, position, v, whole=True).rates["tpr"].value, tpr.value, percent)
        rows = v.pick(
            f"{kept:,} of the {available:,} {group} training rows",
            f"{group} 학습 행 {available:,}개 중 {kept:,}개를",
        )
    found, positives = people(tpr.numerator), people(tpr.denominator)
    return v.pick(
        f"With {rows}, overall accuracy {overall}. The model finds {found} of the {positives} {group} "
        f"evaluation rows with {v.positive}, so their TPR {own}.",
        f"{rows} 쓰면 전체 정확도는 {overall}. 평가 집합에서 {v.positive} {group} 행 {positives}개 중 "
        f"{found}개를 찾아내므로, 이 집단의 TPR은 {own}.",
    )


def _tiles(facts: BiasFacts, position: int, v: Voice) -> Tiles:
    def tile(rate: str, group: int | None) -> Tile:
        now, before = (_result(facts, group, v, whole).rates[rate] for whole in (False, True))
        change = v.change(rate, now.value - before.value)
        detail = f"{people(now.numerator)}/{people(now.denominator)} · " + v.pick(
            f"{change} from all rows", f"모두 쓸 때보다 {change}"
        )
        return Tile(f"{v.metric(rate)} · {v.group(group)}", percent(now.value), detail, v.series(group))

    return Tiles([tile("accuracy", None), tile("accuracy", position), tile("tpr", position)])


def _curve(facts: BiasFacts, v: Voice) -> Figure:
    group = v.group(v.position(v.settings.group))
    x_title = v.pick(f"{group} training rows kept (%)", f"{group} 표본 유지 비율(%)")

    def panel(rate: str, groups: Sequence[int | None]) -> Chart:
        curve = [
            {
                "metric": v.metric(rate),
                "name": v.group(band.group),
                "series": v.series(band.group),
                "x": round(100 * band.keep),
                "y": plotted(rate, band.mean),
                "low": plotted(rate, band.low),
                "high": plotted(rate, band.high),
            }
            for band in facts.curve
            if band.rate == rate and band.group in groups
        ]
        now = [
            {
                "series": v.series(each),
                "x": 100 * v.settings.keep,
                "y": plotted(rate, _result(facts, each, v).rates[rate].value),
            }
            for each in groups
        ]
        datasets = {"curve": curve, "now": now, "frame": frame([0, 100], [0, 100], 1, 1)}
        return Chart(
            "curves",
            datasets,
            terms.full_name(rate, v.lang) + ", %" if rate == "tpr" else f"{v.metric(rate)}, %",
            {"x": x_title},
        )

    headings = v.pick(
        ["Rate", "Group", "Kept (%)", "Mean (%)", "Lowest (%)", "Highest (%)"],
        ["지표", "집단", "유지 비율(%)", "평균(%)", "최저(%)", "최고(%)"],
    )
    return Figure(
        "keep",
        v.pick("The same experiment at every share", "유지 비율에 따른 변화"),
        v.pick(
            f"Evaluation rows. A line is the mean of {SEEDS} seeds, and its band runs from the lowest seed "
            "to the highest. The large marks are your seed, at your share.",
            f"평가 집합 기준. 선은 시드 {SEEDS}개의 평균이고, 띠는 그중 최저부터 최고까지입니다. 큰 표식은 "
            "지금 고른 시드와 비율의 값입니다.",
        )
        + v.charted_note,
        [v.key(each) for each in (None, *v.charted)],
        [panel("accuracy", [None, *v.charted]), panel("tpr", v.charted)],
        "curve",
        dict(zip(["metric", "name", "x", "y", "low", "high"], headings, strict=True)),
        filling=not facts.curve_complete,
    )


def _over_seeds(facts: BiasFacts, position: int, v: Voice) -> Paragraph:
    means = {(band.rate, band.group, band.keep): band.mean for band in facts.curve}
    if ("tpr", position, 0) not in means or ("tpr", position, 1) not in means:
        return v.say(
            "One seed is noisy, so the same experiment is being run on several.",
            "시드 하나의 결과는 흔들리기 때문에, 같은 실험을 여러 시드로 되풀이하고 있습니다.",
        )
    overall = v.moves(means["accuracy", None, 1], means["accuracy", None, 0], percent)
    own, group = v.moves(means["tpr", position, 1], means["tpr", position, 0], percent), v.group(position)
    return v.say(
        f"One seed is noisy, so look at the mean of {SEEDS}. From all of the {group} rows to none, overall "
        f"accuracy {overall}, and the {group} TPR {own}.",
        f"시드 하나의 결과는 흔들리므로 {SEEDS}개의 평균을 봅시다. {group} 행을 모두 덜어 내면 전체 "
        f"정확도는 {overall}. {group} 집단의 TPR은 {own}.",
    )


def _table(facts: BiasFacts, v: Voice) -> MarkedTable:
    groups = [None, *range(len(v.subject.groups))]
    results = [facts.audit.overall, *v.results(facts.audit)]
    training = [sum(facts.training), *facts.training]
    rows = [
        [
            v.group(group),
            people(trained),
            people(result.n),
            *(rate_cell(result.rates[rate]) for rate in _RATES),
        ]
        for group, trained, result in zip(groups, training, results, strict=False)
    ]
    columns = v.pick(["Group", "Training rows", "Evaluation rows"], ["집단", "학습 행", "평가 행"])
    note = v.pick(
        "Under each rate are its interval and its fraction.",
        "비율 아래의 작은 숫자는 구간과 분자/분모입니다.",
    )
    note = f"{note} {v.dash_note} {unknown_note(facts.audit.breakdowns[0], v.lang)}".strip()
    table = Table(
        [*columns, *map(v.metric, _RATES)], rows, v.pick("Each group on its own", "집단별로 본 결과"), note
    )
    return MarkedTable(table, [v.series(group) for group in groups])


def proxy_experiment(facts: BiasFacts, v: Voice) -> Experiment:
    subject, chosen = v.subject, v.settings.inputs
    switches = Switches(
        "inputs",
        v.pick("The model’s inputs", "모델의 입력"),
        ",".join(map(input_key, chosen)),
        [(input_key(name), name) for name in subject.inputs],
        v.pick("These hold in every chapter.", "여기서 고른 입력은 모든 장에 적용됩니다."),
    )
    presets = [
        Preset(v.pick("Default", "기본값"), {"inputs": None}),
        Preset(v.pick("No inputs", "모두 끄기"), {"inputs": ""}),
    ]
    results = v.results(facts.audit)
    tiles = [
        Tile(
            f"{v.metric('accuracy')} · {v.group(None)}",
            *_with_counts(facts.audit.overall, "accuracy"),
            v.series(None),
        )
    ]
    tiles += [
        Tile(
            v.pick("Selected", "선정률") + f" · {v.group(group)}",
            *_with_counts(results[group], "selection_rate"),
            v.series(group),
        )
        for group in v.charted
    ]
    return Experiment(
        v.pick(f"Hide {v.by} from the model", f"모델에게 {with_particle(v.by, '을/를')} 숨겨 보기"),
        v.pick(
            f"Switch {subject.by} on and off, and compare who is selected. Then switch off the inputs that "
            "give it away. How many must go before the rest are no better than a guess, and what is left "
            "of the accuracy?",
            f"{subject.by} 입력을 켰다 끄면서 누가 선정되는지 비교해 보세요. 그다음에는 집단을 드러내는 "
            "입력을 하나씩 꺼 보세요. 몇 개를 꺼야 남은 입력으로 집단을 맞힐 수 없게 될까요? 그때 정확도는 "
            "얼마나 남을까요?",
        ),
        [switches, Presets(presets)],
        _proxy_finding(facts, v),
        [Tiles(tiles), _proxy_table(facts, v)],
    )


def _with_counts(result: GroupResult, name: str) -> tuple[str, str]:
    rate = result.rates[name]
    return percent(rate.value), f"{people(rate.numerator)}/{people(rate.denominator)}"


def _proxy_finding(facts: BiasFacts, v: Voice) -> str:
    inputs, together, it = v.settings.inputs, facts.together, with_particle(v.by, "을/를")
    if not inputs:
        return v.pick(
            "With no inputs, the model gives everyone the same score: the share of training rows with Y = "
            "1. It cannot tell groups apart, or anyone else.",
            "입력이 하나도 없으면 모델은 모두에게 같은 점수, 곧 학습 집합에서 Y = 1인 비율을 줍니다. "
            "집단은 물론 어느 누구도 구별하지 못합니다.",
        )
    if v.subject.by in inputs:
        reads = v.pick(f"The model now reads {v.by} directly.", f"지금 모델은 {it} 직접 읽습니다.")
    else:
        reads = v.pick(f"The model never reads {v.by}.", f"지금 모델은 {it} 읽지 않습니다.")
    if inputs == (v.subject.by,):
        return reads
    if together is None:
        return reads + v.pick(
            " Measuring what its other inputs give away…", " 나머지 입력이 무엇을 드러내는지 재는 중입니다…"
        )
    if together.auc is None or together.low is None:
        return reads + v.pick(
            " This sample cannot show whether its other inputs give it away.",
            " 이 표본으로는 나머지 입력이 집단을 드러내는지 알 수 없습니다.",
        )
    auc = decimal(together.auc, 2)
    measured = v.pick(
        f" Its other inputs, taken together, predict {v.by} with an area under the curve (AUC) of {auc}, "
        "where 0.5 is guessing and 1 is certainty.",
        f" 나머지 입력을 한데 모아 {it} 예측하면 곡선 아래 면적(AUC)이 {auc}입니다. 0.5는 찍는 수준, 1은 "
        "완벽한 구별입니다.",
    )
    if together.low > 0.5:
        return (
            reads
            + measured
            + v.pick(" They clearly carry information about it.", " 입력에 집단 정보가 분명히 남아 있습니다.")
        )
    return (
        reads
        + measured
        + v.pick(" That is not clearly better than a guess.", " 찍는 것보다 분명히 낫다고 할 수 없습니다.")
    )


def _proxy_table(facts: BiasFacts, v: Voice) -> MarkedTable:
    def row(name: str, on: str, found: Giveaway | None) -> list[str]:
        if found is None:
            return [name, on, _PENDING, _PENDING]
        return [
            name,
            on,
            "" if found.pearson is None else decimal(found.pearson, 2),
            written("auc", found.auc),
        ]

    def bar(found: Giveaway | None) -> float:
        return max(2 * (found.auc or 0) - 1, 0) if found else 0

    ranked = sorted(facts.proxies.items(), key=lambda item: -bar(item[1]))
    on, off = v.pick(("on", "off"), ("켬", "끔"))
    rows = [row(v.pick("All that are on", "켠 입력 전체"), "", facts.together)]
    rows += [row(name, on if name in v.settings.inputs else off, found) for name, found in ranked]
    note = v.pick(
        "The whole sample. AUC is measured on rows that the predictor did not see, and its bar runs from "
        "0.5 to 1. ",
        "표본 전체 기준. AUC는 예측기가 보지 않은 행에서 쟀으며, 막대는 0.5부터 1까지입니다. ",
    )
    if len(v.subject.groups) == 2:
        note += v.pick(
            f"Only numeric inputs have an r, which is positive where {v.group(1)} rows have the larger "
            "values.",
            f"r은 수치형 입력에만 있고, {v.group(1)} 집단의 값이 클 때 양수입니다.",
        )
    else:
        note += v.pick(
            "It is for the group that is most surely given away. An r needs exactly two groups.",
            "가장 확실히 드러나는 집단의 값입니다. r은 집단이 둘일 때만 계산합니다.",
        )
    table = Table(
        v.pick(["Input", "Switch", "Pearson r", "AUC"], ["입력", "사용", "피어슨 r", "AUC"]),
        rows,
        v.pick(
            f"How well each input predicts {v.by}",
            f"각 입력이 {with_particle(v.by, '을/를')} 얼마나 드러내는가",
        ),
        note,
        text_columns=2,
    )
    return MarkedTable(table, bars=[bar(facts.together), *(bar(found) for _, found in ranked)])
