"""Audit.

Every rate for each group, from a label and a decision. `audit()` also works out every gap, ratio and
interval; the peers give rates alone. Findings and Fisher's tests come later, on demand, and the two
`to_dict()` jobs include them. Each library gets the text columns that its own pandas makes: Python objects
for Aequitas, which needs pandas 2, and Arrow strings for the rest. To cross columns, Aequitas first joins
them into one. Fairlearn computes four rates, and runs only on the first two jobs.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import AEQUITAS, FAIRLEARN, Bench, Peer, call, command

NAMES = {
    "sex": ["Female", "Male"],
    "race": ["White", "Black or African American", "Asian", "Native American", "Two or more races"],
    "age": ["18-24", "25-34", "35-44", "45-54", "55-64", "65 and over"],
    "branch": [f"Branch {number}" for number in range(2000)],
    "job": [f"Job {number}" for number in range(50)],
    "지역": ["서울특별시", "부산광역시", "대구광역시", "경기도", "강원특별자치도", "제주특별자치도"],
}
CROSSED = ("sex", "race", "age")
OUTCOME = ("--label", "label", "--decision", "decision")
POLARS_COMMAND = """
import sys, polars
print(polars.scan_csv(sys.argv[1]).group_by("race", "label", "decision").len().collect(engine="streaming"))
"""


def decisions(rows: int, by: tuple[str, ...]) -> pd.DataFrame:
    random = np.random.RandomState(0)
    score = random.random_sample(rows)
    label = random.random_sample(rows) < score
    groups = {name: np.array(NAMES[name], object)[random.randint(len(NAMES[name]), size=rows)] for name in by}
    return pd.DataFrame(
        groups | {"label": label.astype(int), "decision": (score >= 0.5).astype(int), "score": score.round(6)}
    )


def saved(path: Path, rows: int, by: tuple[str, ...], other_columns: int = 0) -> Path:
    import polars as pl

    others = [(pl.col("score") * number).round(2).alias(f"x{number}") for number in range(other_columns)]
    frame = pl.from_pandas(decisions(rows, by)).with_columns(others)
    (frame.write_parquet if path.suffix == ".parquet" else frame.write_csv)(path)
    return path


def with_objects(frame: pd.DataFrame, by: tuple[str, ...], objects: str | None) -> pd.DataFrame:
    """Rows may share a few string objects, as after `read_csv`, or each have its own, which is slower."""
    for name in by if objects else ():
        codes, names = frame[name].factorize()
        texts = np.array(list(names), object if objects == "shared" else str)[codes]
        frame[name] = pd.Series(texts.astype(object), dtype=object)
    return frame


def ours(rows: int, by: tuple[str, ...], outcome: str = "decision", objects: str | None = None):
    from evenhand import audit

    frame = with_objects(decisions(rows, by), by, objects)
    return lambda: audit(frame, by=list(by), label="label", **{outcome: outcome})


def ours_as_dict(rows: int, by: tuple[str, ...]):
    audit = ours(rows, by)
    return lambda: audit().to_dict()


def ours_over(rows: int, over: str | None):
    from evenhand import audit

    frame, days = decisions(rows, ("race",)), np.random.RandomState(1).randint(3 * 365, size=rows)
    frame["day"] = np.datetime64("2022-01-01", "s") + days * 86_400
    frame["month"] = frame["day"].dt.year * 100 + frame["day"].dt.month
    return lambda: audit(frame, by="race", label="label", decision="decision", over=over).periods


def aequitas(rows: int, by: tuple[str, ...], objects: str | None = None):
    from aequitas.group import Group

    frame = with_objects(decisions(rows, by), by, objects).drop(columns="score")
    frame = frame.rename(columns={"decision": "score", "label": "label_value"})

    def crossed():
        joined = frame[by[0]]
        for name in by[1:]:
            joined = joined + ", " + frame[name]
        return Group().get_crosstabs(frame.assign(crossed=joined), attr_cols=[*by, "crossed"])

    return crossed if len(by) > 1 else lambda: Group().get_crosstabs(frame, attr_cols=list(by))


def fairlearn(rows: int, by: tuple[str, ...]):
    from fairlearn import metrics
    from sklearn.metrics import precision_score

    frame = decisions(rows, by)
    rates = {
        "selection_rate": metrics.selection_rate,
        "tpr": metrics.true_positive_rate,
        "fpr": metrics.false_positive_rate,
        "ppv": precision_score,
    }
    columns = {"y_true": frame["label"], "y_pred": frame["decision"], "sensitive_features": frame[list(by)]}
    return lambda: metrics.MetricFrame(metrics=rates, **columns).by_group


def ours_on_file(path: Path, by: str):
    from evenhand import audit

    return lambda: audit(path, by=by, label="label", decision="decision")


def polars_on_file(path: Path, by: str):
    import polars as pl

    scan = pl.scan_parquet if path.suffix == ".parquet" else pl.scan_csv
    return lambda: scan(path).group_by(by, "label", "decision").len().collect(engine="streaming")


def frames(bench: Bench) -> None:
    def job(name, rows, by, goal=None, with_fairlearn=False, prepare=ours, **variation):
        peers = [Peer("Aequitas", call(aequitas, rows, by, variation.get("objects")), AEQUITAS, faster=goal)]
        if with_fairlearn:
            peers.append(Peer("Fairlearn", call(fairlearn, rows, by), FAIRLEARN))
        bench.job(name, call(prepare, rows, by, **variation), *peers, timeout=40)

    bench.heading("From a pandas frame")
    job("10,000 rows, 5 groups", 10_000, ("race",), 1, with_fairlearn=True)
    job("1M rows, 5 groups", 1_000_000, ("race",), 3, with_fairlearn=True)
    job("10M rows, 5 groups", 10_000_000, ("race",), 3.5)
    job("10M rows, three columns crossed into 60 groups", 10_000_000, CROSSED, 10)

    for name, over in (("36 periods", "month"), ("36 periods cut from 1,095 dates", "day")):
        once = Peer("One audit", call(ours_over, 10_000_000, None), within=2)
        bench.job(f"10M rows, {name}", call(ours_over, 10_000_000, over), once)

    bench.heading("From a pandas frame, other shapes")
    job("1M rows, 2,000 groups", 1_000_000, ("branch",), 2)
    job("1M rows, Korean group names", 1_000_000, ("지역",), 2)
    job("1M rows, groups as a few Python objects", 1_000_000, ("race",), 2, objects="shared")
    job("1M rows, groups as a Python object for each row", 1_000_000, ("race",), 2, objects="own")
    job("1M scores, with calibration (the peer gets decisions)", 1_000_000, ("race",), outcome="score")
    job("10,000 rows, 5 groups, then `to_dict()`", 10_000, ("race",), 1, prepare=ours_as_dict)
    job("1M rows, 2,000 groups, then `to_dict()`", 1_000_000, ("branch",), 2, prepare=ours_as_dict)


def files(bench: Bench) -> None:
    bench.heading("From a file, in Python")
    for name, file, rows, by, other_columns in (
        ("CSV, 10M rows", "long.csv", 10_000_000, "race", 0),
        ("Parquet, 10M rows", "long.parquet", 10_000_000, "race", 0),
        ("CSV, 200,000 rows of 204 columns", "wide.csv", 200_000, "race", 200),
        ("CSV, 2M rows of Korean text", "korean.csv", 2_000_000, "지역", 0),
    ):
        if bench.wants(name):
            path = saved(bench.folder / file, rows, (by,), other_columns)
            polars = Peer("Polars' scan and group-by", call(polars_on_file, path, by), within=1.5)
            bench.job(name, call(ours_on_file, path, by), polars)


def commands(bench: Bench) -> None:
    small = saved(bench.folder / "small.csv", 1200, CROSSED)
    medium = saved(bench.folder / "medium.csv", 1_000_000, tuple(NAMES))

    def audit(path, *words):
        return command("evenhand", "audit", path, *OUTCOME, *words)

    bench.heading("The command, from start to answer")
    importing = command("python", "-c", "import fairlearn.metrics")
    importing_fairlearn = Peer("Importing fairlearn.metrics", importing, FAIRLEARN, faster=2)
    bench.job("audit, 1,200 rows", audit(small, "--by", "sex"), importing_fairlearn)
    if bench.wants(name := "audit, 10M rows"):
        long = bench.folder / "long.csv"
        if not long.exists():
            saved(long, 10_000_000, ("race",))
        polars = Peer("A Polars script", command("python", "-c", POLARS_COMMAND, long), within=1.5)
        bench.job(name, audit(long, "--by", "race"), polars)
    bench.job("audit, 1M rows, 2,000 groups", audit(medium, "--by", "branch"))
    bench.job("audit --lang ko, 1M rows of Korean text", audit(medium, "--by", "지역", "--lang", "ko"))
    bench.job("audit --within, 1M rows, 50 strata", audit(medium, "--by", "race", "--within", "job"))
    bench.job("audit --within, 1M rows, 2,000 strata", audit(medium, "--by", "sex", "--within", "branch"))
    bench.job("audit --report, 1,200 rows", audit(small, "--by", "sex", "--report", "small.html"))
    crossed = [word for name in CROSSED for word in ("--by", name)]
    bench.job("audit --report, 1M rows, 60 groups", audit(medium, *crossed, "--report", "crossed.html"))
    for outcome in ("decision", "score"):
        ll144 = command(
            "evenhand", "ll144", medium, "--sex", "sex", "--race", "race", f"--{outcome}", outcome
        )
        bench.job(f"ll144 --{outcome}, 1M rows", ll144)


def run(bench: Bench) -> None:
    frames(bench)
    files(bench)
    commands(bench)
