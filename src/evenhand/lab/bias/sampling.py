"""Chapter 1's first experiment: thinning one group's training rows."""

from collections.abc import Sequence
from math import nan

from evenhand.lab.facts import BiasFacts
from evenhand.lab.lesson.blocks import Experiment, Figure, MarkedTable, Tile, Tiles
from evenhand.lab.lesson.controls import Control, Preset, Presets, Slider
from evenhand.lab.lesson.shared import frame, group_choice
from evenhand.lab.lesson.voice import Voice, counted, plotted
from evenhand.lab.settings import SEEDS
from evenhand.language import sentences
from evenhand.report import terms
from evenhand.report.document import Chart, Paragraph, Record, Table
from evenhand.report.numbers import people, percent
from evenhand.tools.audit.groups import GroupResult
from evenhand.tools.audit.tables_text import rate_cell, unknown_note

_RATES = ("accuracy", "tpr")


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
        rows = v.pick(
            f"all {available:,} {group} training rows", f"{group} 학습 행 {available:,}개를 모두 넣고"
        )
    else:
        overall = v.moves(facts.whole.overall.rates["accuracy"].value, accuracy, percent)
        own = v.moves(_result(facts, position, v, whole=True).rates["tpr"].value, tpr.value, percent)
        rows = v.pick(
            f"{kept:,} of the {available:,} {group} training rows",
            f"{group} 학습 행 {available:,}개 중 {kept:,}개만 남기고"
            if kept
            else f"{group} 학습 행 {available:,}개를 모두 빼고",
        )
    if not tpr.defined:
        return v.pick(
            f"With {rows}, overall accuracy {overall}. No {group} evaluation row has {v.positive}, so their "
            "TPR is undefined.",
            f"{rows} 학습하면 전체 정확도는 {overall}. 평가 집합에 {v.positive} {group} 행이 없어, 이 집단의 "
            "TPR은 정의되지 않습니다.",
        )
    found, positives = people(tpr.numerator), people(tpr.denominator)
    return v.pick(
        f"With {rows}, overall accuracy {overall}. The model finds {found} of the {positives} {group} "
        f"evaluation rows with {v.positive}, so their TPR {own}.",
        f"{rows} 학습하면 전체 정확도는 {overall}. 평가 집합에서 {v.positive} {group} {positives}명 중 "
        f"{found}명을 찾아내므로, 이 집단의 TPR은 {own}.",
    )


def _tiles(facts: BiasFacts, position: int, v: Voice) -> Tiles:
    def tile(rate: str, group: int | None) -> Tile:
        now, before = (_result(facts, group, v, whole).rates[rate] for whole in (False, True))
        detail = counted(now)
        if v.settings.keep < 1:
            change = v.change(rate, now.value - before.value)
            detail += v.pick(f" · {change} from keeping all", f" · 모두 쓸 때보다 {change}")
        return Tile(f"{v.metric(rate)} · {v.group(group)}", percent(now.value), detail, v.series(group))

    return Tiles([tile("accuracy", None), tile("accuracy", position), tile("tpr", position)])


def _curve(facts: BiasFacts, v: Voice) -> Figure:
    position = v.position(v.settings.group)
    # With more groups, the wide bands of the smallest would cover everything.
    pair = sorted([position, next(other for other in v.subject.largest_first if other != position)])
    group = v.group(position)
    x_title = v.pick(f"{group} training rows kept (%)", f"{group} 표본 유지 비율(%)")

    # One scale for both panels, so that a flat line and a falling one can be compared by eye.
    lows = [plotted(band.rate, band.low) for band in facts.curve if band.group in pair]
    lows += [plotted(rate, _result(facts, each, v).rates[rate].value) for rate in _RATES for each in pair]
    corners = frame([0, 100], [*lows, 100], 1, 10)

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
                "seeds": band.seeds,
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
        datasets: dict[str, Sequence[Record]] = {"curve": curve, "now": now, "frame": corners}
        return Chart(
            "lab.plots:curves",
            datasets,
            terms.full_name(rate, v.lang) + ", %" if rate == "tpr" else f"{v.metric(rate)}, %",
            {"x": x_title},
        )

    headings = v.pick(
        ["Rate", "Group", "Kept (%)", "Mean (%)", "Lowest (%)", "Highest (%)", "Seeds"],
        ["지표", "집단", "유지 비율(%)", "평균(%)", "최저(%)", "최고(%)", "시드 수"],
    )
    return Figure(
        "keep",
        v.pick("The same experiment at every share", "유지 비율에 따른 변화"),
        v.pick(
            f"Evaluation rows. A line is the mean of {SEEDS} seeds, less any where the rate is undefined, "
            "and its band runs from the lowest seed to the highest. The large marks are your seed, at your "
            "share.",
            f"평가 집합 기준. 선은 시드 {SEEDS}개의 평균(미정의인 시드는 제외)이고, 띠는 그중 최저부터 "
            "최고까지입니다. 큰 표식은 지금 고른 시드와 비율의 값입니다.",
        ),
        [v.key(each) for each in (None, *pair)],
        [panel("accuracy", [None, *pair]), panel("tpr", pair)],
        "curve",
        dict(zip(["metric", "name", "x", "y", "low", "high", "seeds"], headings, strict=True)),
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
    text = v.pick(
        f"One seed is noisy, so look at the mean of {SEEDS}. From all of the {group} rows to none, overall "
        f"accuracy {overall}, and the {group} TPR {own}.",
        f"시드 하나의 결과는 흔들리므로 {SEEDS}개의 평균을 봅시다. {group} 행을 모두 덜어 내면 전체 "
        f"정확도는 {overall}. {group} 집단의 TPR은 {own}.",
    )
    seeds = min(band.seeds for band in facts.curve if band.group == position)
    fewer = v.pick(
        f"That TPR is defined at only {seeds} of the seeds, and the others are left out of it.",
        f"이 TPR은 시드 {seeds}개에서만 정의되어, 나머지 시드는 평균에서 뺐습니다.",
    )
    return Paragraph(sentences(text, fewer if seeds < SEEDS else ""))


def _table(facts: BiasFacts, v: Voice) -> MarkedTable:
    groups = [None, *range(len(v.subject.groups))]
    results = [facts.audit.overall, *v.results(facts.audit)]
    training = [sum(facts.training), *facts.training]
    rows = [
        [
            v.group(group),
            people(trained),
            *(rate_cell(result.rates[rate]) for rate in _RATES),
        ]
        for group, trained, result in zip(groups, training, results, strict=False)
    ]
    columns = v.pick(["Group", "Training rows"], ["집단", "학습 행"])
    note = v.pick(
        "With each rate are its interval and its fraction of the evaluation rows.",
        "비율은 평가 집합 기준이며, 함께 적은 숫자는 신뢰구간과 분자/분모입니다.",
    )
    note = sentences(note, v.dash_note, unknown_note(facts.audit.breakdowns[0], v.lang))
    table = Table(
        [*columns, *map(v.metric, _RATES)], rows, v.pick("Each group on its own", "집단별로 본 결과"), note
    )
    return MarkedTable(table, [v.series(group) for group in groups])
