"""What the four lessons have in common: their frame, their references, and some tables and axes."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil, floor, isnan

from evenhand.lab.lesson.blocks import Experiment, Lesson, Reference
from evenhand.lab.lesson.controls import Choice, Control, Preset, Presets, Whole
from evenhand.lab.lesson.voice import Voice, headline
from evenhand.lab.settings import RANGES
from evenhand.language import sentences, with_particle
from evenhand.report import terms
from evenhand.report.document import Paragraph, Record, Section, Table
from evenhand.tools.audit.measure import Audit

CHAPTERS = {
    "bias": ("Bias", "편향"),
    "metrics": ("Metrics", "지표"),
    "tradeoffs": ("Trade-offs", "상충 관계"),
    "mitigation": ("Mitigation", "완화"),
}
GROUP_METRICS = ("selection_rate", "tpr", "fpr", "ppv")
HEADLINES = (
    "accuracy",
    "demographic_parity",
    "equalized_odds",
    "equal_opportunity",
    "predictive_equality",
    "predictive_parity",
)

ADULT = Reference(
    "Becker, B. and Kohavi, R. (1996)",
    "Adult",
    "UCI Machine Learning Repository. CC BY 4.0",
    "https://doi.org/10.24432/C5XW20",
)
KAMIRAN = Reference(
    "Kamiran, F. and Calders, T. (2012)",
    "Data preprocessing techniques for classification without discrimination",
    "Knowledge and Information Systems 33",
    "https://doi.org/10.1007/s10115-011-0463-8",
)
HARDT = Reference(
    "Hardt, M., Price, E. and Srebro, N. (2016)",
    "Equality of Opportunity in Supervised Learning",
    "Advances in Neural Information Processing Systems 29",
    "https://arxiv.org/abs/1610.02413",
)
GUO = Reference(
    "Guo, C., Pleiss, G., Sun, Y. and Weinberger, K. Q. (2017)",
    "On Calibration of Modern Neural Networks",
    "Proceedings of Machine Learning Research (PMLR) 70",
    "https://proceedings.mlr.press/v70/guo17a.html",
)
KLEINBERG = Reference(
    "Kleinberg, J., Mullainathan, S. and Raghavan, M. (2017)",
    "Inherent Trade-Offs in the Fair Determination of Risk Scores",
    "Innovations in Theoretical Computer Science",
    "https://arxiv.org/abs/1609.05807",
)


def lesson(
    name: str,
    v: Voice,
    *,
    title: str,
    standfirst: str,
    overview: Sequence[Paragraph],
    symbols: Sequence[tuple[str, str]],
    experiments: Sequence[Experiment],
    concepts: Sequence[Section],
    summary: Sequence[str],
    notation: Sequence[tuple[str, str]],
    references: Sequence[Reference],
) -> Lesson:
    number, short = list(CHAPTERS).index(name) + 1, v.pick(*CHAPTERS[name])
    return Lesson(
        name=name,
        number=number,
        short=short,
        kicker=v.pick(f"Chapter {number} · {short}", f"{number}장 · {short}"),
        title=title,
        standfirst=standfirst,
        overview=overview,
        symbols=symbols,
        opening=_opening(v),
        sample=_sample_controls(v),
        carried=_carried_inputs(v) if number > 1 else [],
        experiments=experiments,
        concepts=concepts,
        summary=summary,
        notation=Table(v.pick(["Symbol", "Meaning"], ["기호", "뜻"]), [*symbols, *notation], text_columns=2),
        references=[ADULT, *references] if v.subject.is_adult else references,
    )


def group_choice(name: str, label: str, v: Voice) -> Choice:
    return Choice(name, label, getattr(v.settings, name), [(group, group) for group in v.subject.groups])


def abbreviation(metric: str, formula: str, v: Voice) -> tuple[str, str]:
    return metric.upper(), f"{terms.name(metric, v.lang)}: {formula}"


def gap_notation(v: Voice) -> list[tuple[str, str]]:
    return [
        (
            v.metric("demographic_parity"),
            v.pick(
                "Demographic parity gap: the highest selection rate minus the lowest",
                "Demographic Parity(선정률 동등성) 격차: 가장 높은 선정률에서 가장 낮은 선정률을 뺀 값",
            ),
        ),
        (
            v.metric("equalized_odds"),
            v.pick(
                "Equalized odds gap: the larger of the TPR gap and the FPR gap",
                "Equalized Odds(오류율 동등성) 격차: TPR 격차와 FPR 격차 중 큰 값",
            ),
        ),
    ]


def metric_rows(
    audit: Audit, groups: Iterable[int], rates: Sequence[str], v: Voice
) -> Mapping[tuple[str, int | None], float]:
    """List an audit for a table of comparisons: accuracy and the gaps, then each rate for each group."""
    results, groups = v.results(audit), list(groups)
    rows: dict[tuple[str, int | None], float] = {(name, None): headline(audit, name) for name in HEADLINES}
    for rate in rates:
        for group in groups:
            rows[rate, group] = results[group].ece if rate == "ece" else results[group].rates[rate].value
    return rows


def row_name(metric: str, group: int | None, v: Voice) -> str:
    return v.metric(metric) if group is None else f"{v.metric(metric)} · {v.group(group)}"


def frame(
    xs: Iterable[float | None], ys: Iterable[float | None], x_step: float, y_step: float
) -> list[Record]:
    """Give the two corners, on round numbers, of axes that hold these values."""
    (left, right), (bottom, top) = _rounded_out(xs, x_step), _rounded_out(ys, y_step)
    return [{"x": left, "y": bottom}, {"x": right, "y": top}]


def _rounded_out(values: Iterable[float | None], step: float) -> tuple[float, float]:
    steps = [round(value / step, 6) for value in values if value is not None and not isnan(value)] or [0]
    low = floor(min(steps))
    return round(low * step, 6), round(max(ceil(max(steps)), low + 1) * step, 6)


def _opening(v: Voice) -> str:
    subject = v.subject
    origin = subject.file or "UCI Adult"
    return sentences(
        v.pick(
            f"The sample is {v.sampled} of {origin}, shuffled with seed "
            f"{v.settings.seed}: 60% to train on, 20% for calibration and 20% for evaluation. “Selected” "
            f"means that the model predicts {v.positive}. Intervals are 95% confidence intervals.",
            f"{origin}의 {with_particle(v.sampled, '을/를')} 무작위 순서로 놓고(시드 {v.settings.seed}) "
            f"학습 집합 60%, 보정 집합 20%, 평가 집합 20%로 나눴습니다. ‘선정’은 {v.positive} 사람이라고 "
            "모델이 예측했다는 뜻입니다. 신뢰구간은 모두 95% 수준입니다.",
        ),
        subject.remarks.get(v.lang, ""),
    )


def _sample_controls(v: Voice) -> list[Control]:
    everything = v.pick(f"All {v.subject.rows:,}", f"전체 {v.subject.rows:,}")
    sizes = [(str(size), f"{size:,}" if size < v.subject.rows else everything) for size in v.subject.samples]
    return [
        Whole("seed", v.pick("Seed", "시드"), v.settings.seed, *RANGES["seed"][:2]),
        Choice("sample", v.pick("Sample size", "표본 크기"), str(v.settings.sample), sizes),
    ]


def _carried_inputs(v: Voice) -> list[Control]:
    if v.settings.inputs == v.subject.defaults.inputs:
        return []
    reset = Preset(v.pick("Use the default inputs", "기본 입력으로 되돌리기"), {"inputs": None})
    note = v.pick(
        "This model reads the inputs that you chose in chapter 1.", "1장에서 고른 입력으로 학습한 모델입니다."
    )
    return [Presets([reset], note)]
