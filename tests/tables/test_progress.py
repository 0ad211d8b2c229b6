import io
import sys
import threading

from evenhand.tables import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.shown = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "Reading" in text:
            self.shown.set()
        return super().write(text)


def test_a_slow_read_shows_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.progress("Reading [red]a.csv"):
        assert sys.stderr.shown.wait(30)
    assert "[red]a.csv" in sys.stderr.getvalue()


def test_a_quick_read_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 60)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress.progress("Reading a.csv"):
        pass
    assert not sys.stderr.getvalue()
