"""`evenhand lab`."""

import io
import time
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import segno
from cyclopts import Group, Parameter, validators
from rich.console import Console

from evenhand.cli.commands import options_of
from evenhand.errors import InputError, answer
from evenhand.lab.own_table import read_dataset
from evenhand.lab.web.export import export as export_site
from evenhand.lab.web.server import LOOPBACK, network_addresses, serving, sharing_address
from evenhand.language import Language

_OWN_TABLE = Group("With your own table", sort_key=0)
_OnOwnTable = Parameter(group=_OWN_TABLE)


@options_of(read_dataset)
def lab_command(
    file: Annotated[str | None, Parameter(name="FILE")] = None,
    /,
    *,
    by: Annotated[tuple[str, ...], _OnOwnTable] = (),
    label: Annotated[str | None, _OnOwnTable] = None,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8350,
    no_open: bool = False,
    export: Path | None = None,
    share: bool = False,
    address: str | None = None,
    lang: Language | None = None,
    **options: Any,
) -> None:
    """Open four chapters on bias and fairness, with a model that trains in the browser.

    Args:
        file: Your own table, in place of the Adult data. Its rows stay on this computer.
        port: The port to serve on. If it is taken, a free one is used.
        no_open: Print the address, and do not open a browser.
        export: Write the lab to this folder as static files, for any web host.
        share: Serve the lab to others on this network, and print a QR code.
        address: With --share: which of this computer's IPv4 addresses to serve on.
        lang: The language to open in. By default, the browser's.
    """
    _check_audience(file, export, share, address)
    host = sharing_address(address) if share else LOOPBACK
    dataset = None
    if file is not None:
        if not (by and label):
            raise InputError(
                "A FILE needs --by, the group's column, and --label, the outcome's column.",
                "FILE을 쓰려면 집단 열(--by)과 결과 열(--label)을 지정해야 합니다.",
            )
        dataset = read_dataset(file, by=list(by), label=label, **options)
    elif by or label or options:
        raise InputError(
            "Those options describe a table: `evenhand lab FILE --by COLUMN --label COLUMN`.",
            "표가 있어야 쓸 수 있는 옵션입니다: `evenhand lab FILE --by COLUMN --label COLUMN`.",
        )

    from evenhand.lab.web.site import site_files  # late, so that --help and mistakes need not load the charts

    files = site_files(dataset, lang)
    if export is None:
        _serve(files, host, port, lang, share=share, open_browser=not no_open)
        return
    export_site(files, export.expanduser())
    print(
        (lang or Language.EN).pick(
            f"The lab is in {export}. Publish that folder on any static web host, such as GitHub Pages.\n"
            "It must be served: browsers do not run it from a double-clicked index.html.",
            f"{export} 폴더에 실습실을 내보냈습니다. GitHub Pages 같은 정적 웹 호스트에 올리세요.\n"
            "index.html을 더블 클릭해서 열면 브라우저가 실행하지 않습니다.",
        )
    )


def _check_audience(file: str | None, export: Path | None, share: bool, address: str | None) -> None:
    if file is not None and (share or export):
        raise InputError(
            f"{'--share' if share else '--export'} does not take a FILE: the page holds the table's rows, "
            "which must stay on this computer. Leave out FILE to teach with Adult, or pass on totals alone "
            "with `evenhand audit FILE --report out.html`.",
            f"{'--share' if share else '--export'} 옵션은 FILE과 함께 쓸 수 없습니다. 페이지에 표의 행이 "
            "그대로 담기므로 이 컴퓨터 밖으로 나가면 안 됩니다. FILE을 빼고 Adult로 수업하거나, `evenhand "
            "audit FILE --report out.html` 명령으로 집계만 전달하세요.",
        )
    if share and export:
        raise InputError(
            "--share serves the lab and --export writes it to a folder.",
            "실습실을 공유하는 --share와 폴더로 내보내는 --export는 함께 쓸 수 없습니다.",
            answer("Serve it", "공유합니다", export=None),
            answer("Write it", "내보냅니다", share=None),
        )
    if address is not None and not share:
        raise InputError(
            "--address says where --share serves.",
            "--address는 --share로 공유할 주소를 정하는 옵션입니다.",
            answer("Serve the lab to others", "다른 사람과 공유합니다", share=True),
            answer("Keep it to this computer", "이 컴퓨터에서만 엽니다", address=None),
        )


def _serve(
    files: Mapping[str, bytes],
    host: str,
    port: int,
    lang: Language | None,
    *,
    share: bool,
    open_browser: bool,
) -> None:
    say = (lang or Language.EN).pick
    with serving(files, port, host, compress=share) as origin, suppress(KeyboardInterrupt):
        url = f"{origin}?lang={lang}" if lang else origin
        print(say("The lab is at", "실습실 주소:"), url)
        if share:
            _print_qr_code(url)
            print(
                say("Anyone who can reach this address can open it.", "이 주소에 닿는 누구나 열 수 있습니다.")
            )
            if others := [other for other in network_addresses() if other != host]:
                advice = say("If the class cannot, try", "접속이 안 되면 다음을 붙여 보세요:")
                print(advice, ", ".join(f"--address {other}" for other in others))
        print(say("Press Ctrl+C to stop.", "끝내려면 Ctrl+C를 누르세요."), flush=True)
        if open_browser:
            webbrowser.open(url)
        while True:
            time.sleep(60)  # unlike waiting on a lock, Ctrl+C ends this on Windows too


def _print_qr_code(url: str) -> None:
    drawing = io.StringIO()
    segno.make_qr(url).terminal(out=drawing, compact=True)
    # The blocks are the code's light squares, so fix both colours, whatever the terminal's theme.
    Console().print(drawing.getvalue(), style="bright_white on black", end="", soft_wrap=True)
