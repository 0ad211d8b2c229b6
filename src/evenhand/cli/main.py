"""The `evenhand` command."""

import errno
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from evenhand.errors import InputError, reason
from evenhand.report.document import visible
from evenhand.tables.writing import cleaning_up
from evenhand.version import __version__

BAD_INPUT, FAULT = 2, 70
_INTERRUPTED, _PIPE_CLOSED = 130, 141

# Each is the function `NAME_command` in its module, loaded only when it is called.
COMMANDS = {
    "lab": ("lab.command", "Open the interactive lab in a browser."),
    "chapter": ("lab.chapter_command", "Print one of the lab's chapters."),
    "example": ("lab.chapter_command", "Write the lab's scored rows to a CSV file."),
    "audit": ("tools.audit.command", "Measure how decisions differ between groups."),
    "ll144": ("tools.ll144.command", "Make the tables of New York City's Local Law 144."),
    "thresholds": (
        "tools.thresholds.command",
        "Find the cheapest thresholds that keep a gap within a bound.",
    ),
    "apply": ("tools.thresholds.command", "Decide rows with a saved policy."),
    "mitigate": ("tools.mitigation.command", "Compare three fixes on your own table."),
    "proxies": ("tools.proxies.command", "Find the columns that give a group away."),
    "scan": ("tools.scan.command", "Find subgroups where a rate is worse than elsewhere."),
}


def application() -> App:
    app = App(
        name="evenhand",
        help="See where a model treats groups differently, how sure that is, and what each fix costs.",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=lambda value: str(value) if value else None),
        result_action="return_int_as_exit_code_else_zero",
    )
    for position, (name, (module, summary)) in enumerate(COMMANDS.items()):
        app.command(f"evenhand.{module}:{name}_command", name=name, help=summary, sort_key=position)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command and give its exit status."""
    try:
        with cleaning_up():
            status = application()(list(arguments), exit_on_error=False, print_error=False)
            sys.stdout.flush()
    except InputError as error:
        lang = "ko" if "--lang=ko" in arguments or ("--lang", "ko") in pairwise(arguments) else "en"
        return _refuse(error.to_text(lang, flags=True), "오류" if lang == "ko" else "Error")
    except CycloptsError as error:
        hint = ". Repeat an option for each value, as in --by sex --by race, and quote a value with spaces."
        return _refuse(
            f"{error}".rstrip(".") + hint if isinstance(error, UnusedCliTokensError) else str(error)
        )
    except OSError as error:
        if error.filename is not None:
            return _refuse(str(error))
        # Python would try to write the rest again on its way out.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # The reader, such as `head`, has had enough. Windows calls that an invalid argument.
        if isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL):
            return _PIPE_CLOSED
        return _refuse(
            f"Cannot write the output: {reason(error)}." if error.errno == errno.ENOSPC else str(error)
        )
    except KeyboardInterrupt:
        return _INTERRUPTED
    return int(status or 0)


def _refuse(message: str, lead: str = "Error") -> int:
    print(f"{lead}: {visible(message)}", file=sys.stderr)
    return BAD_INPUT


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its local code page, which cannot hold both languages.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = run(sys.argv[1:])
    except SystemExit:
        raise
    except BaseException:  # a panic in Polars is no Exception
        # Python would exit with 1, which a CI job reads as a broken requirement.
        traceback.print_exc()
        print("Evenhand stopped on a fault of its own. Nothing was judged.", file=sys.stderr)
        status = FAULT
    gc.freeze()  # Python's last collection would be a fifth of a small command's time
    sys.exit(status)
