"""A sign of life during a long read. Polars reports no share done, so this shows the time taken."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 1.0
"""The seconds before anything is shown."""


@contextmanager
def progress(text: str) -> Iterator[None]:
    """Show `text` on standard error, if that is a terminal and the block turns out to be slow."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(text, done), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def _tick(text: str, done: threading.Event) -> None:
    started = time.monotonic()
    if done.wait(PATIENCE):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(text), spinner="line") as status:
        while not done.wait(0.2):
            status.update(Text(f"{text} ({time.monotonic() - started:.0f} s)"))
