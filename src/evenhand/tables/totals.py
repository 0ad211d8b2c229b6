"""The row of totals that ends many spreadsheets, which must not be counted as people."""

import re
from collections.abc import Sequence

from evenhand.core.names import fold

_WORDS = re.compile(r"((grand )?totals?|합 ?계|총 ?계|총 ?합계?):?")


def is_total(last_row: Sequence[object]) -> bool:
    """Whether a row is the word "total", then only numbers, with some cell blank."""
    filled = [text for cell in last_row if (text := fold(cell))]
    return (
        0 < len(filled) < len(last_row)
        and bool(_WORDS.fullmatch(filled[0]))
        and not any(re.search(r"[^\W\d]", text) for text in filled[1:])
    )
