"""Every route runs with the real npm and pip, against a loopback server that holds tiny stand-ins."""

import hashlib
import io
import json
import os
import shutil
import socket
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread

import pytest

from evenhand import InputError
from evenhand.lab.web import runtime
from evenhand.lab.web.runtime import NUMPY_WHEEL, PYODIDE_VERSION, runtime_files

NPM = shutil.which("npm")
WASM = "pyodide.asm.wasm"
PYODIDE = {name: f"stands in for {name}".encode() for name in runtime.SHA256 if name != NUMPY_WHEEL}


def wheel():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        info = "-".join(NUMPY_WHEEL.split("-")[:2]) + ".dist-info"
        version = NUMPY_WHEEL.split("-")[1]
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: numpy\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
    return packed.getvalue()


def npm_package(url):
    packed = io.BytesIO()
    about = {"name": "pyodide", "version": PYODIDE_VERSION}
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in {"package.json": json.dumps(about).encode(), **PYODIDE}.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    versions = {PYODIDE_VERSION: about | {"dist": {"tarball": f"{url}/pyodide.tgz"}}}
    listing = json.dumps({"name": "pyodide", "versions": versions}).encode()
    return {"/pyodide": listing, "/pyodide.tgz": packed.getvalue()}


FILES = {NUMPY_WHEEL: wheel(), **PYODIDE}
EXPECTED = {f"runtime/{name}": content for name, content in FILES.items()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:5] if self.path == self.server.cut_short else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def source(monkeypatch, tmp_path):
    """The one server behind the CDN, npm and pip. No npm is on PATH until a test says so."""
    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        url = server.url = f"http://127.0.0.1:{server.server_address[1]}"
        server.asked, server.cut_short = [], None
        server.files = {f"/cdn/{name}": content for name, content in FILES.items()} | npm_package(url)
        server.files["/simple/numpy/"] = f'<a href="/cdn/{NUMPY_WHEEL}">{NUMPY_WHEEL}</a>'.encode()
        for name in list(os.environ):
            if name.upper().startswith(("PIP_", "NPM_", "EVENHAND_")) or name.upper().endswith("_PROXY"):
                monkeypatch.delenv(name)
        for name, value in {
            "EVENHAND_CACHE": tmp_path / "캐시 폴더",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{url}/simple",
            "PIP_NO_CACHE_DIR": 1,
            "npm_config_registry": url,
            "npm_config_cache": tmp_path / "npm",
        }.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(runtime, "PYODIDE_CDN", f"{url}/cdn/")
        monkeypatch.setattr(runtime, "SHA256", {n: hashlib.sha256(c).hexdigest() for n, c in FILES.items()})
        monkeypatch.setattr(shutil, "which", lambda _: None)
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache():
    """A cache that already holds NumPy, so that only Pyodide is downloaded."""
    folder = runtime.cache_folder() / f"runtime-{PYODIDE_VERSION}"
    folder.mkdir(parents=True)
    (folder / NUMPY_WHEEL).write_bytes(FILES[NUMPY_WHEEL])
    return folder


@pytest.fixture
def with_npm(monkeypatch):
    if not NPM:
        pytest.skip("npm is not on PATH. It comes with Node.js.")
    monkeypatch.setattr(shutil, "which", lambda _: NPM)


def test_the_first_start_uses_pip_and_the_cdn_and_the_second_nothing(source, capsys):
    assert runtime_files() == EXPECTED
    assert {"/simple/numpy/", f"/cdn/{WASM}"} <= set(source.asked)
    out, err = capsys.readouterr()
    assert (out, "Downloading" in err) == ("", True)

    source.asked.clear()
    assert runtime_files() == EXPECTED
    assert source.asked == []
    assert capsys.readouterr() == ("", "")


def test_npm_is_used_where_it_is_on_the_path(source, cache, with_npm):
    assert runtime_files() == EXPECTED
    assert set(source.asked) == {"/pyodide", "/pyodide.tgz"}


def test_when_npm_fails_the_advice_that_is_given_works(source, cache, with_npm, monkeypatch):
    del source.files["/pyodide"]
    with pytest.raises(InputError, match=r"(?s)Pyodide.*404.*EVENHAND_PYODIDE_URL to http") as failure:
        runtime_files()
    monkeypatch.setenv("EVENHAND_PYODIDE_URL", str(failure.value).split()[-1])
    assert runtime_files() == EXPECTED


def test_a_failure_of_pip_is_passed_on_in_its_own_words(source):
    del source.files["/simple/numpy/"]
    with pytest.raises(InputError, match=r"(?s)NumPy.*could not be downloaded.*No matching distribution"):
        runtime_files()


def test_a_missing_file_is_named(source, cache):
    del source.files[f"/cdn/{WASM}"]
    with pytest.raises(InputError, match=rf"{WASM}: HTTP Error 404"):
        runtime_files()


@pytest.mark.parametrize(("listening", "cause"), [(False, "refused"), (True, "timed out")])
def test_a_server_that_is_down_or_silent(cache, monkeypatch, listening, cause):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
            monkeypatch.setattr(runtime, "_SILENCE_SECONDS", 0.1)
        monkeypatch.setenv("EVENHAND_PYODIDE_URL", f"http://127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(InputError, match=rf"(?s){cause}.*Check the network"):
            runtime_files()


def test_a_download_that_is_cut_short_is_not_kept_and_the_next_one_works(source, cache):
    source.cut_short = f"/cdn/{WASM}"
    with pytest.raises(InputError, match="closed after 5 of"):
        runtime_files()
    assert not (cache / WASM).exists()
    source.cut_short = None
    assert runtime_files() == EXPECTED


def test_a_file_with_the_wrong_checksum_is_never_kept(source, cache):
    source.files[f"/cdn/{WASM}"] = b"<html>Please sign in to the Wi-Fi</html>"
    with pytest.raises(InputError, match=rf"{WASM} is not the expected file \(its SHA-256"):
        runtime_files()
    assert not (cache / WASM).exists()


@pytest.mark.parametrize("left", [None, b"", b"stands in", PYODIDE[WASM].upper()])
def test_only_the_damaged_file_of_a_cache_is_downloaded_again(source, cache, left):
    runtime_files()
    (cache / WASM).unlink()
    if left is not None:
        (cache / WASM).write_bytes(left)
    source.asked.clear()
    assert runtime_files() == EXPECTED
    assert source.asked == [f"/cdn/{WASM}"]
    assert (cache / WASM).read_bytes() == PYODIDE[WASM]


def test_a_cache_that_cannot_be_written_names_the_way_out():
    runtime.cache_folder().write_text("a file, where a folder should be")
    with pytest.raises(InputError, match="EVENHAND_CACHE"):
        runtime_files()
