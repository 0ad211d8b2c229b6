"""`evenhand thresholds`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from evenhand.api.policy import check_holdout
from evenhand.api.thresholds import fit_thresholds
from evenhand.cli import options as shared
from evenhand.cli.cautions import cautions_shown
from evenhand.cli.output import check_output, show
from evenhand.core.errors import InputError
from evenhand.tables.writing import check_writable, write_whole

Constraint = Literal[
    "demographic_parity", "equal_opportunity", "predictive_equality", "equalized_odds", "impact_ratio"
]


def run(
    files: shared.Files,
    /,
    *,
    by: shared.By,
    label: shared.RequiredLabel,
    score: Annotated[str, Parameter(help="The column that holds the model's score, on any scale.")],
    constraint: Annotated[Constraint, Parameter(help="What to bound.")] = "demographic_parity",
    max_gap: Annotated[float | None, Parameter(help="The largest gap allowed, such as 0.05.")] = None,
    min_ratio: Annotated[
        float | None, Parameter(help="For impact_ratio: the least allowed, such as 0.8.")
    ] = None,
    confidence: Annotated[
        str, Parameter(help="How sure the bound must be to hold on new rows. 'none' fits these rows exactly.")
    ] = "0.95",
    single_threshold: Annotated[bool, Parameter(help="Give every group the same threshold.")] = False,
    randomize: Annotated[bool, Parameter(help="Allow a lottery among thresholds, drawn from an ID.")] = False,
    salt: Annotated[str | None, Parameter(help="Any text. It keeps each person's draw across fits.")] = None,
    false_positive_cost: Annotated[float, Parameter(help="The cost of selecting a negative.")] = 1,
    false_negative_cost: Annotated[float, Parameter(help="The cost of not selecting a positive.")] = 1,
    selection_is: shared.SelectionIs = None,
    min_group: Annotated[int, Parameter(help="Leave smaller groups outside the bound.")] = 0,
    holdout: Annotated[
        int | None,
        Parameter(help="Say what a gate on this many new rows could confirm. By default, as many."),
    ] = None,
    out: Annotated[Path | None, Parameter(help="Save the policy to this JSON file.")] = None,
    sql: Annotated[Path | None, Parameter(help="Save the policy to this file as one SQL expression.")] = None,
    reading: shared.LabelReading = shared.LABEL_READING,
    output: shared.Output = shared.OUTPUT,
) -> None:
    """Find the cheapest thresholds that keep a gap within a bound.

    Different cut-offs by protected group can be unlawful: 42 U.S.C. 2000e-2(l) forbids them for US
    employment tests. The best single threshold is always shown too.
    """
    check_output(output, files)
    written = [path for path in (out, sql, output.report) if path is not None]
    for path in written:
        check_writable(path, files)
    if len({path.expanduser().resolve() for path in written}) < len(written):
        raise InputError("--out, --sql and --report must name different files.")
    if holdout is not None:
        check_holdout(holdout)
    with cautions_shown(output):
        policy = fit_thresholds(
            files,
            by=by,
            label=label,
            score=score,
            constraint=constraint,
            max_gap=max_gap,
            min_ratio=min_ratio,
            confidence=_confidence(confidence),
            randomize=randomize,
            single_threshold=single_threshold,
            false_positive_cost=false_positive_cost,
            false_negative_cost=false_negative_cost,
            selection_is=selection_is,
            min_group=min_group,
            salt=salt,
            **reading.given(),
        )
    policy.holdout = holdout or policy.holdout
    if sql is not None:
        with write_whole(sql, files) as draft:
            draft.write_bytes(f"{policy.to_sql()}\n".encode())
    if out is not None:
        policy.save(out)
    show(policy, output)


def _confidence(text: str) -> float | None:
    try:
        return None if text.strip().lower() == "none" else float(text)
    except ValueError:
        raise InputError(f"confidence must be a number such as 0.95, or none, not {text!r}.") from None
