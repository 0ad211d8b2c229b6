import pytest

from evenhand import InputError
from evenhand.tables.counting import count_decisions

PEOPLE = "name,g,d\nAn,F,yes\nBo,F,\nCy,M,yes\n"


def count(path, **options):
    return count_decisions(path, by="g", decision="d", options=options)


def test_a_closing_total_is_left_out_and_recorded(write):
    counts, source = count(write(PEOPLE + "Total,,2"), rejected="")
    assert (counts.sizes.sum(), source.options["total_rows_left_out"]) == (3, 1)


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("Sales Total,,\nDi,M,\n", "'Sales Total' in row 4.*a total"),
        ("\nTotal,,\nExported today,,\n", "'Total' in row 5.*a total"),
        ("\nExported today,,\n", "'Exported today' in row 5.*a note"),
        ("Di,M", "only 2 of the 3 cells.*cut short"),
    ],
)
def test_what_is_not_a_person_is_not_counted_as_rejected(ending, message, write):
    with pytest.raises(InputError, match=message):
        count(write(PEOPLE + ending), rejected="")


def test_a_last_person_of_unknown_group_is_counted(write):
    assert count(write(PEOPLE + "Di,,\n"), rejected="")[0].sizes.tolist() == [2, 1, 1]


@pytest.mark.usefixtures("any_size")
def test_a_pivot_tables_margin_is_no_group(write):
    rows = "g,d,n\nF,yes,18\nF,no,102\nM,yes,54\nM,no,126\nTotal,yes,72\n"
    with pytest.raises(InputError, match=r"'Total' in 'g'.*count twice"):
        count(write(rows + "Total,no,228\n"), count="n")
    assert count(write(rows + "Total,no,5\n"), count="n")[0].sizes.tolist() == [120, 180, 77]


def test_numbers_of_people_are_not_offered_as_sides(write):
    with pytest.raises(InputError, match="one row for yes and one for no"):
        count(write("g,n,d\nF,120,18\nM,180,54\n"), count="n")
