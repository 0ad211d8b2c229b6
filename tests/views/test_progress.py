import sys

from evenhand.views import progress


def work():
    with progress.progress("Working") as report:
        report(1, 4)


def test_quick_work_prints_nothing(capsys):
    work()
    assert capsys.readouterr() == ("", "")


def test_long_work_writes_a_line_to_a_log(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    work()
    assert capsys.readouterr() == ("", "Working: 25%\n")


def test_long_work_draws_a_bar_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    work()
    out, err = capsys.readouterr()
    assert not out
    assert "━" in err
    assert "25%" in err
