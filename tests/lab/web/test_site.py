from io import BytesIO
from zipfile import ZipFile

from evenhand.lab.own_table import read_dataset
from evenhand.lab.web import site
from evenhand.lab.web.site import page_files


def bundled(files):
    with ZipFile(BytesIO(files["evenhand.zip"])) as bundle:
        return bundle.namelist()


def test_the_page_is_the_same_each_time_and_carries_the_datas_credit():
    files = page_files()
    assert files == page_files()
    assert {"evenhand/data/adult.npz", "evenhand/data/README.md"} <= set(bundled(files))


def test_a_users_table_replaces_adult(applicants):
    names = bundled(page_files(read_dataset(applicants, by=["region"], label="hired")))
    assert "table.npz" in names
    assert not any(name.startswith("evenhand/data") for name in names)


def test_charts_are_compiled_once_and_again_if_their_cache_is_cut_short(tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setenv("EVENHAND_CACHE", str(tmp_path))
    monkeypatch.setattr(site, "_compile_charts", lambda: compiled.append(True) or {"vega.js": "한"})
    assert site.chart_files() == site.chart_files() == {"vega.js": "한".encode()}
    assert len(compiled) == 1
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:-3])
    assert site.chart_files() == {"vega.js": "한".encode()}
    assert len(compiled) == 2
