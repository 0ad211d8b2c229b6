"""Chapter 4's look inside each fix: the weights, the loss and the thresholds."""

from evenhand.lab.facts import MitigationFacts
from evenhand.lab.lesson.blocks import Drawn, Formula, MarkedTable
from evenhand.lab.lesson.voice import Voice, in_full
from evenhand.report.document import Table
from evenhand.report.numbers import decimal, people, percent


def workings(facts: MitigationFacts, v: Voice) -> list[Drawn]:
    return [_weights(facts, v), _loss(facts, v), _thresholds(facts, v)]


def _series(v: Voice) -> list[int]:
    return [v.series(group) for group in range(len(v.subject.groups))]


def _weights(facts: MitigationFacts, v: Voice) -> MarkedTable:
    def cell(group: int, label: int) -> str:
        rows = people(facts.training[group, label])
        return f"{decimal(facts.weights[group, label])}\n" + v.pick(f"{rows} rows", f"{rows}행")

    table = Table(
        [v.pick("Group", "집단"), "Y = 0", "Y = 1"],
        [[v.group(group), cell(group, 0), cell(group, 1)] for group in range(len(v.subject.groups))],
        v.pick("The data: reweighing’s weights", "데이터 단계: 재가중의 가중치"),
        v.pick(
            "Training rows. A row of group a and label y weighs P(a)·P(y) / P(a, y), which is above 1 "
            "where that combination is rarer than it would be under independence. ",
            "학습 집합 기준. 집단이 a, 레이블이 y인 행의 가중치는 P(a)·P(y) / P(a, y)입니다. 둘이 독립일 "
            "때보다 드문 조합은 1보다 큰 가중치를 받습니다. ",
        )
        + v.dash_note,
    )
    return MarkedTable(table, _series(v))


def _loss(facts: MitigationFacts, v: Voice) -> Formula:
    loss, baseline = facts.loss, facts.baseline_loss
    bce = v.moves(baseline.bce, loss.bce, lambda value: decimal(value, 4))
    square = v.moves(baseline.disparity, loss.disparity, lambda value: decimal(value, 4))
    total, difference = v.pick(("loss", "(difference in mean p̂)²"), ("손실", "(평균 p̂의 차이)²"))
    note = v.pick(
        f"Training rows. Against the baseline, the squared difference {square}. The binary cross-entropy "
        f"(BCE), which measures how badly the scores fit the labels, {bce}.",
        f"학습 집합 기준. 기본 모델과 비교하면 차이의 제곱은 {square}. 점수가 레이블과 얼마나 어긋나는지 "
        f"재는 이진 교차 엔트로피(Binary Cross-Entropy, BCE)는 {bce}.",
    )
    if len(v.subject.groups) > 2:
        note += v.pick(
            " The square is the mean over all pairs of groups.", " 제곱은 모든 집단 쌍에 대한 평균입니다."
        )
    return Formula(
        v.pick("The training: the penalty’s loss", "학습 단계: 벌점을 더한 손실"),
        [
            f"{decimal(loss.total, 4)}\n{total}",
            "=",
            f"{decimal(loss.bce, 4)}\nBCE",
            "+",
            f"{decimal(loss.ridge, 4)}\n‖w‖²/2n",
            "+",
            f"{in_full(loss.strength)}\nλ",
            "×",
            f"{decimal(loss.disparity, 4)}\n{difference}",
        ],
        note,
    )


def _thresholds(facts: MitigationFacts, v: Voice) -> MarkedTable:
    before, after = (v.results(facts.audits[method]) for method in ("baseline", "thresholds"))
    on_grid = len(v.subject.groups) == 2
    rows = [
        [
            v.group(group),
            decimal(facts.thresholds[group], 2 if on_grid else 3),
            *(percent(results[group].rates["selection_rate"].value) for results in (before, after)),
        ]
        for group in range(len(v.subject.groups))
    ]
    among = (
        v.pick("Of the 289 pairs", "289가지 조합 가운데")
        if on_grid
        else v.pick("Of all thresholds", "가능한 모든 기준값 가운데")
    )
    table = Table(
        v.pick(
            ["Group", "Threshold", "Selected at 0.50", "Selected now"],
            ["집단", "기준값", "0.50일 때 선정률", "지금 선정률"],
        ),
        rows,
        v.pick("The decision: post-processing’s thresholds", "판정 단계: 후처리가 고른 기준값"),
        v.pick(
            f"{among}, these have the least (1 − accuracy) + λ·(DP gap) on the calibration rows. The "
            "selection rates are on the evaluation rows.",
            f"{among} 보정 집합에서 (1 − 정확도) + λ·(DP 격차)가 가장 작은 것입니다. 선정률은 평가 집합 "
            "기준입니다.",
        ),
    )
    return MarkedTable(table, _series(v))
