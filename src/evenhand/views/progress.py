"""Progress on standard error, for work that turns out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

QUIET_SECONDS = 1.0
LOG_SECONDS = 10.0


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function that hears the steps done and their total. A terminal gets a bar, and a log a line."""
    terminal = sys.stderr is not None and sys.stderr.isatty()
    due = monotonic() + (QUIET_SECONDS if terminal else LOG_SECONDS)
    bar = None

    def report(done: int, total: int) -> None:
        nonlocal bar, due
        if monotonic() < due:
            return
        if not terminal:
            print(f"{description}: {done / total:.0%}", file=sys.stderr)
            due = monotonic() + LOG_SECONDS
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(description)
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield report
