"""`evenhand mitigate`."""

from typing import Literal

from evenhand.api.mitigate import mitigate
from evenhand.cli import options as shared
from evenhand.cli.columns import Exclude, Inputs, column_names
from evenhand.cli.output import check_output, show


def run(
    files: shared.Files,
    /,
    *,
    by: shared.By,
    label: shared.RequiredLabel,
    inputs: Inputs = (),
    exclude: Exclude = (),
    constraint: Literal["demographic_parity", "equal_opportunity", "equalized_odds"] = "demographic_parity",
    strength: float = 1.0,
    seed: int = 0,
    selection_is: shared.SelectionIs = None,
    min_group: int = 0,
    confidence: shared.Confidence = 0.95,
    reading: shared.LabelReading = shared.LABEL_READING,
    output: shared.Output = shared.OUTPUT,
) -> None:
    """Compare three fixes on your own table.

    Trains a logistic regression on 60% of the rows, tunes the fixes on 20%, and judges them on the rest.

    Args:
        constraint: The gap that the fixes are tuned for.
        strength: Tuning minimises (1 − accuracy) + strength × gap.
        seed: Shuffles the rows before they are split.
        min_group: List groups with fewer evaluation rows, but leave them out of gaps and fixes.
    """
    check_output(output, files)
    result = mitigate(
        files,
        by=by,
        label=label,
        inputs=column_names(inputs) or None,
        exclude=column_names(exclude),
        constraint=constraint,
        strength=strength,
        seed=seed,
        selection_is=selection_is,
        min_group=min_group,
        confidence=confidence,
        **reading.given(),
    )
    show(result, output)
