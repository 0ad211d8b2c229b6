"""`evenhand ll144`."""

from typing import Annotated

from cyclopts import Parameter

from evenhand.api.ll144 import ll144
from evenhand.cli import options as shared
from evenhand.cli.output import check_output, show


def run(
    files: shared.Files,
    /,
    *,
    sex: Annotated[str, Parameter(help="The column that holds sex.")],
    race: Annotated[str, Parameter(help="The column that holds race, or race/ethnicity.")],
    ethnicity: Annotated[
        str | None,
        Parameter(help="A separate column for Hispanic or Latino, which takes precedence over race."),
    ] = None,
    decision: shared.Decision = None,
    score: shared.Score = None,
    hispanic: Annotated[
        list[str] | None, Parameter(help="A value of --ethnicity that means Hispanic or Latino. Repeatable.")
    ] = None,
    exclude_small: Annotated[
        bool,
        Parameter(help="Leave categories under 2% of the data out of the ratios. They are still listed."),
    ] = False,
    selection_is: shared.SelectionIs = "benefit",
    confidence: shared.Confidence = 0.95,
    reading: shared.DecisionReading = shared.DECISION_READING,
    output: shared.Output = shared.OUTPUT,
) -> None:
    check_output(output, files)
    result = ll144(
        files,
        sex=sex,
        race=race,
        ethnicity=ethnicity,
        decision=decision,
        score=score,
        hispanic=hispanic,
        exclude_small=exclude_small,
        selection_is=selection_is or "benefit",
        confidence=confidence,
        **reading.given(),
    )
    show(result, output)
