"""`evenhand scan`."""

from evenhand.api.scan import scan
from evenhand.cli import options as shared
from evenhand.cli.columns import Exclude, Inputs, column_names
from evenhand.cli.output import check_output, show


def run(
    files: shared.Files,
    /,
    *,
    label: shared.Label = None,
    decision: shared.Decision = None,
    score: shared.Score = None,
    threshold: shared.Threshold = None,
    metric: str = "error_rate",
    inputs: Inputs = (),
    exclude: Exclude = (),
    selection_is: shared.SelectionIs = None,
    min_group: int = 0,
    confidence: shared.Confidence = 0.95,
    reading: shared.ScanReading = shared.SCAN_READING,
    output: shared.Output = shared.OUTPUT,
) -> None:
    """Find subgroups of up to three conditions where a rate is worse than elsewhere.

    Half of the rows suggest subgroups, and the other half confirm them.

    Args:
        metric: error_rate, accuracy, selection_rate, base_rate, tpr, fpr, fnr, tnr, ppv or npv.
        min_group: Report no subgroup with fewer people.
    """
    check_output(output, files)
    result = scan(
        files,
        label=label,
        decision=decision,
        score=score,
        threshold=threshold,
        metric=metric,
        inputs=column_names(inputs) or None,
        exclude=column_names(exclude),
        selection_is=selection_is,
        min_group=min_group,
        confidence=confidence,
        **reading.given(),
    )
    show(result, output)
