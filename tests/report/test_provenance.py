from evenhand.language import Language
from evenhand.report.provenance import left_out
from evenhand.tables.source import Source


def test_skipped_rows_of_no_group_are_called_unknown():
    source = Source(skipped={("a",): 2, (None,): 4})
    assert left_out(source, Language.EN) == "Incomplete rows skipped: 6 (a 2 and (unknown) 4)."
