"""A piece of work to time, and the fresh process in which it is timed."""

import json
import os
import pickle
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).parents[2]
Task = Callable[[], Any] | list[str]


@dataclass(frozen=True)
class Timing:
    seconds: float | None = None
    """The median run, or the time limit if `timed_out`. None if the task failed."""
    timed_out: bool = False
    peak_mb: float | None = None
    """The process's peak resident memory, its input included. Measured on Linux only."""
    added_mb: float | None = None
    """How far the work raised memory above what the process held once its input was ready."""
    note: str = ""
    """What `describe` said, or why the task failed."""

    @property
    def finished(self) -> bool:
        return self.seconds is not None and not self.timed_out


def call(prepare: Callable[..., Any], *args: Any, **kwargs: Any) -> Task:
    """Time the function that `prepare(*args, **kwargs)` returns. `prepare` itself is not timed.

    It may return `(function, describe)` instead: `describe(result)` is then shown beside the time.
    """
    return partial(prepare, *args, **kwargs)


def command(*words: str | Path) -> Task:
    """Time a whole process. The first word, such as `evenhand` or `python`, is the environment's own."""
    return [str(word) for word in words]


def measure(task: Task, python: Path, timeout: float, folder: Path, one_thread: bool = False) -> Timing:
    # Byte code is written as it would be for any user, or every import would be timed as a first one.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    variables["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(ROOT / "src")])
    if one_thread:
        variables |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with TemporaryDirectory() as exchange:
        answer = Path(exchange) / "answer.json"
        done = subprocess.run(
            [str(python), "-m", "benchmarks.harness.worker"],
            input=pickle.dumps((task, timeout, str(answer))),
            capture_output=True,
            cwd=folder,
            env=variables,
        )
        if answer.exists():
            return Timing(**json.loads(answer.read_text(encoding="utf-8")))
    errors = done.stderr.decode(errors="replace")
    if "Timeout (" in errors:  # the worker's watchdog
        return Timing(timeout, timed_out=True)
    return Timing(note=errors.strip() or f"ended with status {done.returncode}")
