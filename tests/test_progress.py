import io
import sys
import threading

import pytest

from evenhand import progress


class Terminal(io.StringIO):
    def __init__(self, awaited="Reading"):
        super().__init__()
        self.awaited = awaited
        self.shown = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited in text:
            self.shown.set()
        return super().write(text)


def test_a_slow_read_shows_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.progress("Reading [red]a.csv"):
        assert sys.stderr.shown.wait(30)
    assert "[red]a.csv" in sys.stderr.getvalue()


def test_a_quick_read_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 60)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.progress("Reading a.csv"):
        pass
    assert not sys.stderr.getvalue()


def test_a_terminal_shows_the_share_done(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal("Working: 25%"))
    with progress.progress("Working") as report:
        report(1, 4)
        assert sys.stderr.shown.wait(30)


@pytest.mark.parametrize(("seconds", "written"), [(60, ""), (0, "Working: 25%\n")])
def test_only_long_work_writes_to_a_log(capsys, monkeypatch, seconds, written):
    monkeypatch.setattr(progress, "LOG_SECONDS", seconds)
    with progress.progress("Working") as report:
        report(1, 4)
    assert capsys.readouterr() == ("", written)
