import pytest

OPTIONS = "--label", "repaid", "--decision", "approved", "--count", "n"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "loans.csv"
    rows = ["<b>north,yes,yes,600", "<b>north,yes,no,400", "south,yes,yes,9000", "south,yes,no,1000"]
    path.write_text("\n".join(["region,repaid,approved,n", *rows]), encoding="utf-8")
    return path


def test_json_names_each_condition_and_the_size(cli, table):
    done = cli("scan", table, *OPTIONS, "--metric", "fnr", "--format", "json")
    (finding,) = done.json["findings"]
    assert (done.status, finding["conditions"], finding["n"]) == (
        0,
        [{"column": "region", "value": "<b>north"}],
        1_000,
    )
    assert finding["rate"]["low"] < 0.4 < finding["rate"]["high"]


def test_the_report_has_its_chart_and_keeps_text_as_text(cli, table, tmp_path):
    assert cli("scan", table, *OPTIONS, "--report", tmp_path / "report.html").status == 0
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;north" in html.partition("<svg")[2].partition("</svg>")[0]
    assert "<b>north" not in html


def test_an_undefined_rate_is_bad_input(cli, table):
    done = cli("scan", table, *OPTIONS, "--metric", "fpr")
    assert (done.status, done.out) == (2, "")
    assert "nobody is in its denominator" in done.err
