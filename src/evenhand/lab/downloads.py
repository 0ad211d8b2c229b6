"""The three routes by which the browser's runtime arrives. Each gives files by name, still unchecked."""

import subprocess
import sys
import tarfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen

from rich.progress import Progress

_SILENCE_SECONDS = 30
_TOOL_SECONDS = 900


class DownloadError(Exception):
    """The cause of a failed download, in the words of the server or the tool."""


def from_url(folder_url: str, names: Collection[str], progress: Progress) -> dict[str, bytes]:
    return {name: _read(f"{folder_url.rstrip('/')}/{name}", name, progress) for name in names}


def from_npm(npm: str, package: str, names: Collection[str], progress: Progress) -> dict[str, bytes]:
    command = [npm, "pack", package, "--ignore-scripts", "--no-update-notifier", "--loglevel=error"]
    with _saved_by(command, f"{package} (npm)", progress) as saved, tarfile.open(saved) as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in names}
        return {name: member.read() for name, member in members.items() if member}


def from_pip(wheel: str, progress: Progress) -> dict[str, bytes]:
    """Fetch a wheel for another platform. Its file name says all that pip needs to know."""
    project, version, python, _, platform = wheel.removesuffix(".whl").split("-")
    command = [sys.executable, "-m", "pip", "download", f"{project}=={version}", "--quiet", "--no-input"]
    command += ["--no-deps", "--only-binary=:all:", "--disable-pip-version-check"]
    command += [f"--platform={platform}", f"--python-version={python.removeprefix('cp')}"]
    with _saved_by(command, f"{project} {version} (pip)", progress) as saved:
        return {wheel: saved.read_bytes()}


def _read(url: str, title: str, progress: Progress) -> bytes:
    content = bytearray()
    try:
        with urlopen(url, timeout=_SILENCE_SECONDS) as response:
            size = int(response.headers.get("Content-Length", 0))
            task = progress.add_task(title, total=size or None)
            while chunk := response.read(1 << 16):
                content += chunk
                progress.advance(task, len(chunk))
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()  # it is also the open response
        raise DownloadError(f"{url}: {error}") from error
    if len(content) < size:
        raise DownloadError(f"{url}: the connection closed after {len(content):,} of {size:,} bytes")
    return bytes(content)


@contextmanager
def _saved_by(command: Sequence[str], title: str, progress: Progress) -> Iterator[Path]:
    """Run a package manager in an empty folder, and give the one file that it saves there."""
    task = progress.add_task(title, total=None)
    with TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=_TOOL_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise DownloadError(f"{title}: {error}") from error
        saved = next(Path(folder).iterdir(), None)
        if done.returncode or saved is None:
            raise DownloadError("\n".join([f"{title} failed:", *done.stderr.strip().splitlines()[-8:]]))
        progress.update(task, total=1, completed=1)
        yield saved
