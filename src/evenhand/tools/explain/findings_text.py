"""The sentences of an explanation."""

from dataclasses import dataclass
from math import exp, isnan

from evenhand.language import Language, sentences
from evenhand.report import provenance, terms
from evenhand.report.amounts import amount_format
from evenhand.report.document import Paragraph
from evenhand.report.numbers import decimal, people, percent, signed
from evenhand.stats.comparison import Direction
from evenhand.stats.intervals import Estimate, confidence_level
from evenhand.stats.names import Group, spoken_name
from evenhand.tables.source import Source
from evenhand.tools.explain.findings import FEWEST_FOR_INTERVALS, ExplainedGap, Explanation, relative

_NEARLY_ALL = 0.98  # of the variance
_LITTLE_OVERLAP = 0.2


@dataclass(frozen=True)
class Wording:
    found: Explanation
    lang: Language

    @property
    def is_decision(self) -> bool:
        return self.found.outcome.kind == "decision"

    @property
    def factor(self) -> int:
        """Gaps in rates and in logarithms are shown in hundredths."""
        return 100 if self.is_decision or self.found.outcome.log else 1

    @property
    def unit(self) -> str:
        if self.is_decision:
            return self.lang.pick("percentage points", "%p")
        return (
            self.lang.pick("log points", "로그 포인트") if self.found.outcome.log else self.found.outcome.name
        )

    @property
    def interval(self) -> str:
        return self.lang.pick("{} interval", "{} 신뢰구간").format(confidence_level(self.found.confidence))

    def name(self, group: Group) -> str:
        return spoken_name(self.found.by, group)

    def gap(self, value: float) -> str:
        return signed(100 * value, 1) if self.factor > 1 else self._amount(value, signed=True)

    def limits(self, estimate: Estimate, *, ratio: bool = False) -> str:
        if isnan(estimate.low):
            return self.lang.pick("too little data", "자료 부족") if estimate.defined else ""
        ends = (decimal(end, 2) if ratio else self.gap(end) for end in (estimate.low, estimate.high))
        return self.lang.pick(" to ", "~").join(ends)

    def mean(self, value: float) -> str:
        return (
            percent(value)
            if self.is_decision
            else self._amount(exp(value) if self.found.outcome.log else value)
        )

    def opening(self, source: Source, direction: Direction | None) -> str:
        found, lang, name = self.found, self.lang, self.found.outcome.name
        groups = lang.listing([f"{self.name(group)} {people(n)}" for group, n in found.sizes.items()])
        total, unit = people(sum(found.sizes.values())), terms.unit(found.repeated, lang)
        reference = self.name(found.reference)
        parts = [
            lang.pick(f"{total} {unit}: {groups}.", f"모두 {total}{unit}입니다({groups})."),
            lang.pick(f"The reference is {reference}.", f"기준 집단: {reference}."),
        ]
        if found.outcome.log:
            parts.append(
                lang.pick(
                    f"Gaps are in the logarithm of {name}, and means are geometric.",
                    f"격차는 {name} 값에 로그를 취해 구했고, 평균은 기하평균입니다.",
                )
            )
        if source.asked.weight:
            parts.append(lang.pick("Means and gaps are weighted.", "평균과 격차에는 가중치를 적용했습니다."))
        if unknown := found.unknown and people(found.unknown):
            parts.append(
                lang.pick(
                    f"Left out because the group is unknown: {unknown}.",
                    f"집단을 알 수 없는 {unknown}{unit}은 제외했습니다.",
                )
            )
        if small := lang.listing([self.name(group) for group in found.too_small]):
            parts.append(
                lang.pick(f"Left out as too small: {small}.", f"인원이 너무 적어 제외한 집단: {small}.")
            )
        if self.is_decision:
            return sentences(provenance.opening(source, direction, lang, direction_matters=False), *parts)
        if direction:
            korean = "혜택" if direction == "benefit" else "불이익"
            parts.append(lang.pick(f"More {name} is a {direction}.", f"{name} 값은 클수록 {korean}입니다."))
        return sentences(*parts, provenance.rows_read(source, lang))

    def answer(self, gap: ExplainedGap) -> Paragraph:
        lang, name = self.lang, self.found.outcome.name
        group, reference = self.name(gap.group), self.name(gap.reference)
        own, other = (self.mean(self.found.means[each]) for each in (gap.group, gap.reference))
        what = lang.pick(f"Mean {name}", f"{name} 평균")
        if self.is_decision or self.found.outcome.log:
            rate = lang.pick("The selection rate", "선정률")
            what = (
                rate if self.is_decision else lang.pick(f"The geometric mean of {name}", f"{name} 기하평균")
            )
        raw = lang.pick(
            f"{what} is {own} for {group} and {other} for {reference}: a gap of {self._spoken(gap.raw)}.",
            f"{what}은 {group} 집단이 {own}, {reference} 집단이 {other}이며, 격차는 "
            f"{self._spoken(gap.raw)}입니다.",
        )
        if gap.confounded:
            lead = lang.pick("There are no similar people to compare.", "비교할 만한 비슷한 사람이 없습니다.")
            return Paragraph(sentences(raw, self.undefined([gap])), lead=lead)
        names = lang.listing([name for one in gap.inputs for name in one.columns], 5)
        left = self._spoken(gap.adjusted, with_limits=True)
        adjusted = lang.pick(
            f"Among people alike in {names}, it is {left}.", f"{names} 조건이 비슷한 사람끼리는 {left}입니다."
        )
        share = 1 - gap.adjusted.value / gap.raw.value if gap.raw.side else 0
        if 0.005 < share < 1:
            adjusted += lang.pick(
                f" So those inputs account for {percent(share, 0)} of it.",
                f" 격차의 {percent(share, 0)}가 이 조건들로 설명되는 셈입니다.",
            )
        lead, caveat = self._verdict(gap)
        return Paragraph(
            sentences(raw, adjusted, caveat, self._odds(gap)), "alert" if gap.clear else "plain", lead
        )

    def largest_input(self, gap: ExplainedGap) -> list[Paragraph]:
        """Name the input that most surely moves the gap, if any does."""
        clear = [one for one in gap.inputs if one.contribution.side]
        if not clear:
            return []
        lang, one = self.lang, max(clear, key=lambda one: abs(one.contribution.value))
        size = (
            f"{self._in_units(one.contribution.value)}{lang.pick(' ', '')}({self.limits(one.contribution)})"
        )
        if one.contribution.value * gap.raw.value > 0:
            text = lang.pick(
                f"The groups differ in it, and that accounts for {size} of the gap.",
                f"두 집단은 이 조건이 서로 다르며, 그 차이가 격차 가운데 {size}만큼을 설명합니다.",
            )
        else:
            text = lang.pick(
                f"It works against the gap: on its account alone, one would expect {size}.",
                f"격차와 반대 방향으로 작용합니다. 이 조건만 보면 예상되는 격차는 {size}입니다.",
            )
        lead = lang.pick(
            f"The largest clear contribution is from {one.name}.",
            f"뚜렷한 기여 가운데 가장 큰 것은 {one.name}입니다.",
        )
        return [Paragraph(text, lead=lead)]

    def undefined(self, gaps: list[ExplainedGap]) -> str:
        groups = self.lang.listing([self.name(gap.group) for gap in gaps])
        names = self.lang.listing(list(dict.fromkeys(name for gap in gaps for name in gap.confounded)))
        return self.lang.pick(
            f"The adjusted gap is undefined for {groups}, which can be told from the reference exactly by "
            f"{names}.",
            f"{groups} 집단은 {names} 열만으로 기준 집단과 완전히 갈리므로, 보정한 격차를 구할 수 없습니다.",
        )

    def overlap(self, gap: ExplainedGap) -> list[Paragraph]:
        lang, parts = self.lang, []
        for one in sorted(gap.unmatched, key=lambda one: -one.share)[:3]:
            own, share = self.name(one.group), percent(one.share, 0)
            other = self.name(gap.reference if one.group == gap.group else gap.group)
            parts.append(
                lang.pick(
                    f"{share} of {own} have a value of {one.name} that is almost never seen for {other}.",
                    f"{own} 집단의 {share}는 {one.name} 값이 {other} 집단에서는 거의 볼 수 없는 값입니다.",
                )
            )
        if gap.overlap < _LITTLE_OVERLAP:
            parts.append(
                lang.pick(
                    "Together, the inputs nearly tell the groups apart.",
                    "입력을 모두 합치면 두 집단이 거의 갈립니다.",
                )
            )
        if not parts or gap.confounded:
            return []
        rests = lang.pick(
            "So the adjusted gap rests on the others, or on extending a straight line.",
            "따라서 보정한 격차는 일부 사람만 비교했거나 직선을 연장해 얻은 값입니다.",
        )
        lead = lang.pick("The groups overlap only in part.", "두 집단이 일부만 겹칩니다.")
        return [Paragraph(sentences(*parts, rests), lead=lead)]

    def copies(self) -> list[Paragraph]:
        found, lang, name = self.found, self.lang, self.found.outcome.name
        # A score is made of its inputs.
        if not found.copies and not (found.r_squared >= _NEARLY_ALL and found.outcome.kind != "score"):
            return []
        names = lang.listing(found.copies) or lang.pick("the inputs", "입력")
        text = lang.pick(
            f"{name} can be read almost exactly from {names}. A column that is a part or a result of {name} "
            "accounts for any gap, and should be left out.",
            f"{names} 열만 보아도 {name} 값을 거의 그대로 알 수 있습니다. {name}의 일부이거나 그 결과인 열은 "
            "어떤 "
            "격차든 설명해 버리므로 빼야 합니다.",
        )
        return [Paragraph(text, "alert", lang.pick("Check the inputs.", "입력을 확인하세요."))]

    def caution(self) -> Paragraph:
        text = self.lang.pick(
            "An input that accounts for a gap may itself be biased. What is left is not proof of "
            "discrimination: it also holds whatever the table does not record.",
            "격차를 설명하는 입력에도 편향이 담겨 있을 수 있습니다. 남은 격차가 곧 차별의 증거인 것도 "
            "아닙니다. "
            "표에 없는 요인의 영향이 함께 들어 있기 때문입니다.",
        )
        return Paragraph(text, "note")

    def input_notes(self) -> str:
        found, lang = self.found, self.lang
        joint = [one.name for one in found.comparisons[0].inputs if one.columns[1:]]
        unused = [
            [name for name, why in found.unused.items() if why == each] for each in ("identifier", "constant")
        ]
        notes = [
            (
                joint,
                "Partly the same information, so only their sum is known: {}.",
                "정보가 겹쳐서 합계만 구한 입력: {}.",
            ),
            (list(found.numeric), "Fitted as a straight line: {}.", "직선 관계로 가정한 입력: {}."),
            (
                [f"{name} {people(n)}" for name, n in found.missing.items()],
                "Empty cells, taken as a value of their own: {}.",
                "빈칸을 별도의 값으로 본 입력: {}.",
            ),
            (
                [f"{name} {people(n)}" for name, n in found.alone.items()],
                "Rows alone in their category, which add nothing to the adjusted gap: {}.",
                "범주에 혼자뿐이어서 보정한 격차에 반영되지 않은 행: {}.",
            ),
            (
                unused[0],
                "Taken for an ID or free text, and used only if named: {}.",
                "ID나 자유 서술로 보아 쓰지 않은 열(직접 지정하면 사용): {}.",
            ),
            (unused[1], "The same for everyone, and not used: {}.", "값이 모두 같아 쓰지 않은 열: {}."),
        ]
        default = lang.pick(
            "No inputs were named, so the table's other columns were used. Name those that should matter.",
            "입력을 지정하지 않아 표의 나머지 열을 사용했습니다. 결과에 반영되어 마땅한 열만 골라 "
            "지정하세요.",
        )
        listed = [lang.pick(*words).format(lang.listing(names)) for names, *words in notes if names]
        return sentences("" if found.named else default, *listed)

    def method(self) -> list[str]:
        return self.lang.pick(
            [
                "“Alike” means adjusted by one linear regression on the groups and the inputs. Curves and "
                "combinations of inputs are not fitted, and what they carry may stay in the adjusted gap.",
                "The adjusted gap is an average. It can hide gaps in opposite directions, and says nothing "
                "of "
                "any one person.",
                "A contribution is the difference between the groups in an input, times what that input goes "
                "with in the outcome (Gelbach’s decomposition). It is not a cause.",
                "Each interval is for one figure. Among many inputs or groups, one may miss 0 by chance.",
            ],
            [
                "‘비슷한 사람’이란 집단과 입력을 넣은 선형 회귀로 보정했다는 뜻입니다. 곡선 관계나 "
                "입력끼리의 조합은 "
                "반영하지 않았으므로, 그 영향은 보정한 격차에 남을 수 있습니다.",
                "보정한 격차는 평균입니다. 방향이 반대인 격차가 서로 상쇄될 수 있고, 개인에 대해서는 알려 "
                "주지 않습니다.",
                "기여는 두 집단의 입력 차이에 그 입력의 회귀계수를 곱한 값입니다(Gelbach 분해). 원인을 "
                "뜻하지는 않습니다.",
                "신뢰구간은 수치마다 따로 구했습니다. 입력이나 집단이 많으면 그중 하나가 우연히 0을 벗어날 "
                "수 있습니다.",
            ],
        )

    def _amount(self, value: float, signed: bool = False) -> str:
        means = [exp(mean) if self.found.outcome.log else abs(mean) for mean in self.found.means.values()]
        return amount_format(max(means))(value, signed=signed)

    def _in_units(self, value: float) -> str:
        if self.is_decision:
            return self.gap(value) + self.lang.pick(" points", "%p")
        return f"{self.gap(value)} {self.unit}" if self.found.outcome.log else self.gap(value)

    def _spoken(self, estimate: Estimate, *, with_limits: bool = False) -> str:
        """In a sentence, a gap in logarithms is in per cent."""
        text, limits = self._in_units(estimate.value), self.limits(estimate)
        if self.found.outcome.log:
            share = relative(estimate)
            text, *ends = (f"{self.gap(each)}%" for each in (share.value, share.low, share.high))
            limits = self.lang.pick(" to ", "~").join(ends)
        if not with_limits or isnan(estimate.low):
            return text
        return self.lang.pick(f"{text} ({self.interval} {limits})", f"{text}({self.interval} {limits})")

    def _verdict(self, gap: ExplainedGap) -> tuple[str, str]:
        lang, adjusted, count = self.lang, gap.adjusted, len(self.found.comparisons)
        if isnan(adjusted.low):
            return terms.verdict_lead("too_little_data", lang), lang.pick(
                f"An interval needs about {FEWEST_FOR_INTERVALS} people in each group, and several who are "
                "alike.",
                f"신뢰구간을 구하려면 집단마다 {FEWEST_FOR_INTERVALS}명쯤은 있어야 하고, 서로 비슷한 사람도 "
                "여럿 "
                "필요합니다.",
            )
        if gap.clear and adjusted.value * gap.raw.value < 0:
            return lang.pick(
                "Among similar people, the gap turns round.", "비슷한 사람끼리는 격차의 방향이 바뀝니다."
            ), ""
        if gap.clear:
            return lang.pick(
                "Similar people still differ by group.", "비슷한 사람끼리도 격차가 있습니다."
            ), ""
        caveat = lang.pick(
            "That does not rule out a gap anywhere in the interval.",
            "다만 이 구간 안의 격차는 있을 수 있습니다.",
        )
        if adjusted.side:
            caveat = lang.pick(
                f"Among {count} comparisons, that could be chance.",
                f"비교를 {count}번 했으므로 우연일 수 있습니다.",
            )
        lead = lang.pick(
            "No clear gap among similar people.", "비슷한 사람끼리는 뚜렷한 격차를 찾지 못했습니다."
        )
        return lead, caveat if adjusted.high > adjusted.low else ""

    def _odds(self, gap: ExplainedGap) -> str:
        if gap.odds_ratio is None:
            return ""
        if not gap.odds_ratio.defined:
            return self.lang.pick(
                "The odds ratio is undefined: the group and the inputs separate the selected from the rest.",
                "집단과 입력만으로 선정 여부가 완전히 갈려서 오즈비는 구할 수 없습니다.",
            )
        value, limits = decimal(gap.odds_ratio.value, 2), self.limits(gap.odds_ratio, ratio=True)
        return self.lang.pick(
            f"The adjusted odds ratio is {value} ({limits}).", f"보정한 오즈비는 {value}({limits})입니다."
        )
