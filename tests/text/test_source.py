from evenhand.core.source import Source
from evenhand.text.language import Language
from evenhand.text.source import left_out


def test_skipped_rows_of_no_group_are_called_unknown():
    source = Source(skipped={("a",): 2, (None,): 4})
    assert left_out(source, Language.EN) == "Incomplete rows skipped: 6 (a 2 and (unknown) 4)."
