"""`evenhand proxies`."""

from evenhand.api.proxies import proxies
from evenhand.cli import options as shared
from evenhand.cli.columns import Exclude, Inputs, column_names
from evenhand.cli.output import check_output, show


def run(
    files: shared.Files,
    /,
    *,
    by: shared.By,
    inputs: Inputs = (),
    exclude: Exclude = (),
    min_group: int = 0,
    confidence: shared.Confidence = 0.95,
    reading: shared.GroupReading = shared.GROUP_READING,
    output: shared.Output = shared.OUTPUT,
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
