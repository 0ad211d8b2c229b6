"""Print a result in the format asked for, and write its report."""

import sys
from collections.abc import Sequence

from evenhand.api.result import Result, check_report_name
from evenhand.cli.options import Display, Output
from evenhand.tables.writing import check_writable
from evenhand.text.language import Language


def check_output(output: Output, files: Sequence[str]) -> None:
    """Refuse a report that cannot be written before the work, not after it."""
    if output.report is not None:
        check_writable(output.report, files)
        check_report_name(output.report)


def show(result: Result, output: Display) -> None:
    if isinstance(output, Output) and output.report is not None:
        result.to_html(output.report, lang=output.lang)
    match output.format:
        case "json":
            print(result.to_json())
        case "csv":
            text = result.to_csv(output.lang)
            # Excel takes a file for UTF-8 only if it starts with a byte order mark.
            print(text if text.isascii() or sys.stdout.isatty() else "\ufeff" + text, end="")
        case "markdown":
            print(result.to_markdown(output.lang), end="")
        case "table":
            from evenhand.views.terminal import draw

            draw(result.document(Language(output.lang)))
