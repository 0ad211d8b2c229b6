"""Time one task, read from standard input, in this process, and write the answer as JSON."""

import faulthandler
import json
import pickle
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

SLOW_SECONDS = 3.0
BUDGET_SECONDS = 1.0
FEWEST_RUNS, MOST_RUNS = 3, 200


def median_seconds(work: Callable[[], object], before: Callable[[], None] = lambda: None) -> float:
    """The first run only warms up, unless it is so slow that warming up makes no difference."""

    def once() -> float:
        before()
        start = perf_counter()
        work()
        return perf_counter() - start

    if (first := once()) > SLOW_SECONDS:
        return first
    runs: list[float] = []
    while len(runs) < FEWEST_RUNS or (len(runs) < MOST_RUNS and sum(runs) < BUDGET_SECONDS):
        runs.append(once())
    return statistics.median(runs)


def memory_mb(field: str) -> float:
    lines = Path("/proc/self/status").read_text(encoding="utf-8").splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def time_call(prepare: Callable[[], Any], timeout: float) -> dict[str, Any]:
    prepared = prepare()
    function, describe = prepared if isinstance(prepared, tuple) else (prepared, lambda _: "")
    results: list[object] = []

    def before() -> None:
        results.clear()  # or two results would count towards the peak
        faulthandler.dump_traceback_later(timeout, exit=True)  # stops even code that never returns to Python

    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_bytes(b"5")  # forget the peak that making the input reached
        ready = memory_mb("VmRSS")
    answer: dict[str, Any] = {"seconds": median_seconds(lambda: results.append(function()), before)}
    faulthandler.cancel_dump_traceback_later()
    if sys.platform == "linux":
        answer |= {"peak_mb": memory_mb("VmHWM"), "added_mb": memory_mb("VmHWM") - ready}
    return answer | {"note": str(describe(results[0]))}


def time_command(words: list[str], timeout: float) -> dict[str, Any]:
    program = shutil.which(words[0], path=Path(sys.executable).parent) or words[0]

    def work() -> None:
        subprocess.run([program, *words[1:]], stdout=subprocess.PIPE, check=True, timeout=timeout)

    try:
        answer = {"seconds": median_seconds(work)}
    except subprocess.TimeoutExpired:
        return {"seconds": timeout, "timed_out": True}
    if sys.platform == "linux":
        import resource

        answer["peak_mb"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    return answer


if __name__ == "__main__":
    task, timeout, path = pickle.load(sys.stdin.buffer)
    answer = time_command(task, timeout) if isinstance(task, list) else time_call(task, timeout)
    Path(path).write_text(json.dumps(answer), encoding="utf-8")
