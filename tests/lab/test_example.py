import pandas as pd


def test_the_example_audits_to_the_numbers_of_the_chapter(cli, tmp_path):
    path = tmp_path / "adult.csv"
    assert cli("example", path, "--seed", 3).status == 0
    rows = pd.read_csv(path)
    assert rows.split.tolist() == ["train"] * 3600 + ["calibration"] * 1200 + ["evaluation"] * 1200
    assert list(rows.columns[[0, 9, 14, 15, 16]]) == ["age", "sex", "income", "split", "score"]

    options = ["--by=sex", "--label=income", "--positive=>50K", "--score=score", "--where=split=evaluation"]
    audited = cli("audit", path, *options, "--format=json").json["breakdowns"][0]
    taught = cli("chapter", "metrics", "--seed=3", "--format=json").json["audit"]["breakdowns"][0]
    assert audited["gaps"] == taught["gaps"]


def test_a_bad_seed_or_path_writes_nothing(cli, tmp_path):
    assert "--seed" in cli("example", tmp_path / "adult.csv", "--seed=-1").err
    assert "folder does not exist" in cli("example", tmp_path / "no" / "adult.csv").err
    assert "'adult.csv'" in cli("example", tmp_path / "adult.xlsx").err
    assert not list(tmp_path.iterdir())


def test_replacing_a_file_is_said(cli, tmp_path):
    assert ["replacing the" in cli("example", tmp_path / "a.csv").err for _ in range(2)] == [False, True]
