"""`evenhand proxies`."""

from evenhand.api.proxies import proxies
from evenhand.cli.columns import Exclude, Inputs, column_names
from evenhand.cli.options import OUTPUT, READING, By, Confidence, Files, Output, Reading
from evenhand.cli.output import check_output, show


def run(
    files: Files,
    /,
    *,
    by: By,
    inputs: Inputs = (),
    exclude: Exclude = (),
    min_group: int = 0,
    confidence: Confidence = 0.95,
    reading: Reading = READING,
    output: Output = OUTPUT,
) -> None:
    """Find the columns that give a group away, one by one and all together.

    Args:
        min_group: Leave out groups with fewer people. Those under 10 are always left out.
    """
    check_output(output, files)
    result = proxies(
        files,
        by=by,
        inputs=column_names(inputs) or None,
        exclude=column_names(exclude),
        min_group=min_group,
        confidence=confidence,
        **reading.given(),
    )
    show(result, output)
