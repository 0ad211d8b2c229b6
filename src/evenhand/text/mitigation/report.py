"""The comparison of fixes, as a document."""

from collections.abc import Sequence

from evenhand.core.mitigation.fixes import Fixes
from evenhand.core.source import Source
from evenhand.text import terms
from evenhand.text.document import Bullets, Document, Paragraph, Section
from evenhand.text.language import Language, with_particle
from evenhand.text.mitigation import tables
from evenhand.text.mitigation.charts import change_chart, tradeoff_chart
from evenhand.text.mitigation.summary import summary
from evenhand.text.numbers import people
from evenhand.text.source import opening


def mitigation_document(
    fixes: Fixes,
    inputs: Sequence[str],
    categorical: Sequence[str],
    ids: Sequence[str],
    source: Source,
    lang: Language,
) -> Document:
    baseline = fixes.methods["baseline"]
    selected = lang.pick("that the model predicts a positive", "모델이 양성으로 판정함")
    by = baseline.breakdown.name
    changes = [change_chart(fixes, metric, lang) for metric in ("accuracy", fixes.constraint)]
    sections = [
        Section(
            lang.pick("What each fix did", "방법마다 달라진 점"),
            [*summary(fixes, lang), tradeoff_chart(fixes, lang)],
        ),
        Section(lang.pick("Accuracy and gaps", "정확도와 격차"), [tables.gaps_table(fixes, lang), *changes]),
        Section(lang.pick("Each group's own rates", "집단별 비율"), [tables.rates_table(fixes, lang)]),
        Section(
            lang.pick("What was fitted", "학습한 내용"),
            [
                _inputs(inputs, categorical, ids, lang),
                _tuning(fixes, lang),
                tables.settings_table(fixes, lang),
            ],
        ),
        Section(
            lang.pick("How the penalty was tuned", "벌점 강도를 고른 과정"),
            [tables.path_table(fixes, lang)],
            report_only=True,
        ),
        Section(
            lang.pick("What this cannot tell", "이 결과로 알 수 없는 것"), [_limits(lang)], report_only=True
        ),
    ]
    title = lang.pick(f"Three fixes compared, by {by}", f"{by} 기준 완화 방법 세 가지 비교")
    return Document(
        lang, title, opening(source, baseline.audit.comparison.selection_is, lang, selected), sections
    )


def _inputs(
    inputs: Sequence[str], categorical: Sequence[str], ids: Sequence[str], lang: Language
) -> Paragraph:
    numeric, parts = [name for name in inputs if name not in categorical], []
    if names := lang.listing(numeric, len(numeric)):
        parts.append(lang.pick(f"as numbers, {names}", f"숫자로 읽은 열은 {names}"))
    if names := lang.listing(categorical, len(categorical)):
        parts.append(lang.pick(f"as categories, {names}", f"범주로 읽은 열은 {names}"))
    text = lang.pick("; ", ". ").join(parts) + "."
    if names := lang.listing(ids, len(ids)):
        text += lang.pick(f" Left out as IDs or dates: {names}.", f" ID나 날짜로 보여 뺀 열: {names}.")
    return Paragraph(text, lead=lang.pick("Inputs:", "입력:"))


def _tuning(fixes: Fixes, lang: Language) -> Paragraph:
    train, calibration = people(fixes.sizes["train"]), people(fixes.sizes["calibration"])
    gap, strength = terms.gap_name(fixes.constraint, lang).lower(), f"{fixes.chosen.strength:g}"
    goal = lang.pick("(1 − accuracy)", "(1 − 정확도)") + f" + {fixes.strength:g} × {gap}"
    return Paragraph(
        lang.pick(
            f"Each model is a logistic regression, fitted on {train} training rows. The penalty's strength, "
            f"{strength}, and the thresholds were chosen on {calibration} calibration rows, to minimise "
            f"{goal}. The other methods select at a probability of 0.5.",
            f"모델은 모두 학습 집합 {train}행으로 학습한 로지스틱 회귀입니다. 벌점 강도 "
            f"{with_particle(strength, '과/와')} 집단별 기준값은 보정 집합 {calibration}행에서 {goal}가 "
            "가장 작아지도록 골랐습니다. 나머지 방법의 기준값은 0.5입니다.",
        )
    )


def _limits(lang: Language) -> Bullets:
    english = [
        "Whether the labels are just. Every method learns from them, and accuracy is measured against them.",
        "How another kind of model, or another split, would fare. The intervals are about these fitted "
        "models on new people from the same population.",
        "Which changes are real when many are read at once. Each interval holds on its own, so among many "
        "a few will mislead.",
        "Harms that no rate here measures, and groups that the table does not record.",
    ]
    korean = [
        "레이블이 정당한지는 알 수 없습니다. 모든 방법이 그 레이블로 학습하고, 정확도도 그 레이블로 잽니다.",
        "다른 종류의 모델이나 다른 분할에서도 같을지는 알 수 없습니다. 신뢰구간은 여기서 학습한 모델을 "
        "같은 모집단의 새로운 사람들에게 적용할 때를 말합니다.",
        "신뢰구간은 하나하나 따로 성립합니다. 여러 개를 한꺼번에 보면 그중 몇 개는 빗나갈 수 있습니다.",
        "여기 있는 비율로 재지 못하는 피해와, 표에 기록되지 않은 집단은 드러나지 않습니다.",
    ]
    return Bullets(lang.pick(english, korean))
