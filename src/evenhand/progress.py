"""A sign of life on standard error, for work that turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

QUIET_SECONDS = 1.0
LOG_SECONDS = 10.0


@contextmanager
def progress(text: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function that hears the steps done and their total, for work that can count them.

    A terminal shows `text`, the time taken and any share done. A log gets a line for the share, now and then.
    """
    terminal = sys.stderr is not None and sys.stderr.isatty()
    status, due = text, monotonic() + LOG_SECONDS

    def report(done: int, total: int) -> None:
        nonlocal status, due
        status = f"{text}: {done / total:.0%}"
        if not terminal and sys.stderr is not None and monotonic() >= due:
            print(status, file=sys.stderr)
            due = monotonic() + LOG_SECONDS

    if not terminal:
        yield report
        return
    finished = threading.Event()
    ticker = threading.Thread(target=_tick, args=(lambda: status, finished), daemon=True)
    ticker.start()
    try:
        yield report
    finally:
        finished.set()
        ticker.join()


def _tick(status: Callable[[], str], finished: threading.Event) -> None:
    started = monotonic()
    if finished.wait(QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(status()), spinner="line") as line:
        while not finished.wait(0.2):
            line.update(Text(f"{status()} ({monotonic() - started:.0f} s)"))
