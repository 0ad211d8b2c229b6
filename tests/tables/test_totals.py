import pytest

from evenhand import InputError, audit, fit_thresholds
from evenhand.tables.counting import count_decisions

pytestmark = pytest.mark.usefixtures("any_size")

PEOPLE = "name,g,d\nAn,F,yes\nBo,F,\nCy,M,yes\n"


def count(path, **options):
    return count_decisions(path, by="g", decision="d", options=options)


def test_a_closing_total_is_left_out_and_every_result_says_so(write):
    result = audit(write(PEOPLE + "\nTotal,,2"), by="g", decision="d", rejected="")
    assert result.overall.n == 3
    assert "Rows of totals or notes left out: 1." in result.to_text()
    assert (result + result).source.asked.total_rows_left_out == 2


def test_applying_a_policy_says_that_it_left_out_a_total(write, tmp_path):
    policy = fit_thresholds(by=list("aabb"), label=[0, 1, 0, 1], score=[1, 4, 1, 4], max_gap=1)
    applied = policy.apply(write("group,score\na,1\nb,4\nTotal,5\n"), tmp_path / "out.csv")
    assert "Rows of totals or notes left out: 1." in applied.to_text()
    assert (tmp_path / "out.csv").read_text(encoding="utf-8") == "group,score,decision\na,1,0\nb,4,1\n"


@pytest.mark.parametrize("last", ["Total,,1,40", "Total,,0,", "Total,,,"])
def test_a_last_row_that_could_be_a_person_is_never_dropped(last, write):
    with pytest.raises(InputError, match=r"Line 4 .*looks like a total"):
        count(write(f"name,g,d,age\nAn,F,1,30\nBo,M,0,50\n{last}\n"))


def test_a_real_group_may_be_named_total(write, tally):
    path = write("g,note,d\nShell,,1\nTotal,,0\nShell,,0\nTotal,,1\nTotal,,1\n")
    with pytest.raises(InputError, match="totals='keep'"):
        count(path)
    counts, _ = count(path, totals="keep")
    assert tally(counts) == {("Shell", 0): 1, ("Shell", 1): 1, ("Total", 0): 1, ("Total", 1): 2}


@pytest.mark.parametrize("subtotal", ["Sales Total,,,,1", ",,소계,,1", '"","Subtotal","","",1'])
def test_a_subtotal_is_refused_wherever_it_is(subtotal, write):
    rows = "1,An,Sales,F,1\n2,Bo,Sales,M,0\n" * 5000
    with pytest.raises(InputError, match=r"Line 10,002 of table\.csv.*a total"):
        count(write(f"id,name,team,g,d\n{rows}{subtotal}\n{rows}"))


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("Sales Total,,\nDi,M,\n", "Line 5 .*'Sales Total'.*a total"),
        ("\nTotal,,\nExported today,,\n", "Line 6 .*'Total'.*a total"),
        ("\nExported today,,\n", "Line 6 .*'Exported today'.*a note"),
        ("Di,M", "has 2 cells.*cut short"),
        ("M,yes\nDi,M,\n", "Line 5 .*has 2 cells"),
        ('"Lee, Al",M\nDi,M,\n', "Line 5 .*has 2 cells"),
        (",,\nExported today,,\n", "Line 6 .*a note"),
    ],
)
def test_what_is_not_a_person_is_not_counted_as_rejected(ending, message, write):
    with pytest.raises(InputError, match=message):
        count(write(PEOPLE + ending), rejected="")


def test_a_last_person_of_unknown_group_can_be_counted(write):
    assert count(write(PEOPLE + "Di,,\n"), rejected="", totals="keep")[0].sizes.tolist() == [2, 1, 1]


def test_a_pivot_tables_margin_is_no_group(write):
    rows = "g,d,n\nF,yes,18\nF,no,102\nM,yes,54\nM,no,126\nTotal,yes,72\n"
    with pytest.raises(InputError, match=r"'Total' in 'g'.*count twice"):
        count(write(rows + "Total,no,228\n"), count="n")
    assert count(write(rows + "Total,no,5\n"), count="n", totals="keep")[0].sizes.tolist() == [120, 180, 77]


def test_a_groups_own_total_is_no_group(write):
    with pytest.raises(InputError, match=r"'A Total' in 'g'.*count twice"):
        count(write("g,d\nA,1\nA,0\nA Total,1\nB,0\n"))


@pytest.mark.parametrize("rows", ["F,120,18\nM,180,54\n", "F,12,0\nM,18,1\n"])
def test_numbers_of_people_are_not_taken_for_decisions(rows, write):
    with pytest.raises(InputError, match="out_of='n'"):
        count(write("g,n,d\n" + rows), count="n")


def test_naming_both_sides_shows_that_they_are_decisions(write, tally):
    counts, _ = count(write("g,n,d\nF,12,0\nM,18,1\n"), count="n", selected=1, rejected=0)
    assert tally(counts) == {("F", 0): 12, ("M", 1): 18}
