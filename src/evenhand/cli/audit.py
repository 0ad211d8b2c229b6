"""`evenhand audit`."""

import sys
from typing import Annotated, Literal

from cyclopts import Parameter

from evenhand.api.audit import audit
from evenhand.cli import options as shared
from evenhand.cli.output import check_output, show
from evenhand.core.audit.requirements import Requirement
from evenhand.core.errors import InputError

_BROKEN, _UNDECIDED = 1, 3


def run(
    files: shared.Files,
    /,
    *,
    by: shared.By,
    label: shared.Label = None,
    decision: shared.Decision = None,
    score: shared.Score = None,
    threshold: shared.Threshold = None,
    within: Annotated[
        list[str] | None, Parameter(help="Also compare inside each stratum of this column, such as a job.")
    ] = None,
    reference: Annotated[
        list[str] | None,
        Parameter(help="The group to compare with, as a value or column=value. One for each --by column."),
    ] = None,
    selection_is: shared.SelectionIs = None,
    min_group: shared.MinGroup = 0,
    confidence: shared.Confidence = 0.95,
    require: Annotated[
        tuple[str, ...],
        Parameter(
            help="A bound such as 'demographic_parity<=0.1' or 'impact_ratio>=0.8'. Repeatable. "
            "Exit status: 0 all are met, 1 one is clearly broken, 3 too little data to decide."
        ),
    ] = (),
    on_inconclusive: Annotated[
        Literal["fail", "pass"] | None,
        Parameter(help="What to do when there is too little data to decide a requirement. By default, fail."),
    ] = None,
    reading: shared.AuditReading = shared.AUDIT_READING,
    output: shared.Output = shared.OUTPUT,
) -> int:
    check_output(output, files)
    if on_inconclusive and not require:
        raise InputError(
            "--on-inconclusive is for a gate, and without a requirement nothing can fail. "
            "Add one, as in --require 'demographic_parity<=0.1'."
        )
    for text in require:
        Requirement.parse(text)  # before a long read, not after it
    result = audit(
        files,
        by=by,
        label=label,
        decision=decision,
        score=score,
        threshold=threshold,
        within=within,
        reference=reference,
        selection_is=selection_is,
        min_group=min_group,
        confidence=confidence,
        **reading.given(),
    )
    if not require:
        show(result, output)
        return 0
    gate = result.check(require)
    show(gate, output)
    if not gate:
        # Last, and apart from the result, so that it is the first thing seen in a failed job's log.
        sys.stdout.flush()
        print(gate.summary(output.lang), file=sys.stderr)
    return (
        0 if gate.passes(on_inconclusive or "fail") else _BROKEN if gate.verdict == "broken" else _UNDECIDED
    )
