"""Proxies and the scan.

The table is Adult without `fnlwgt`, a survey weight; 1M rows are drawn from it with replacement. `proxies`
predicts sex from 13 columns: each alone, all together, and without each of the five strongest, in five folds.
scikit-learn does the same with a logistic regression on one-hot categories and ranges. `scan` looks for a
high error rate in the decisions of a logistic regression. AIF360's `bias_scan` has its default ten restarts
and a penalty of 1. It gives one subgroup, with its rate on the rows that chose it; Evenhand gives several,
with their rates on the confirming half. A command's time includes starting Python, on both sides. A peer
that is stopped gives a lower bound on the ratio, and no result to show.
"""

import sys

from benchmarks.adult import adult_frame
from benchmarks.discovery_peers import proxies_in_scikit_learn, scan_in_aif360
from benchmarks.harness import AIF360, Bench, Peer, call, command

SIZES = {"Adult": (None, 90), "1M rows": (1_000_000, 20)}
"""The rows and the time limit. On Adult the peers must finish, to show what they find."""


def table(rows, task):
    frame = adult_frame(rows).drop(columns="fnlwgt")
    if task == "proxies":
        return frame
    from evenhand.lab.dataset import load_adult
    from evenhand.models.encoder import Encoder
    from evenhand.models.logistic import fit_logistic

    *inputs, income = load_adult()
    design = Encoder.fit(inputs).encode(inputs)
    selected = fit_logistic(design, income.codes == 1).probability(design) >= 0.5
    whole = adult_frame().drop(columns="fnlwgt").assign(income=income.codes, decision=selected.astype(int))
    return whole if rows is None else whole.sample(rows, replace=True, random_state=0, ignore_index=True)


def aucs(strongest, auc, together):
    return f"{strongest} {auc:.3f}, together {together:.3f}"


def our_proxies(rows):
    from evenhand import proxies

    frame = table(rows, "proxies")

    def describe(result):
        return aucs(result.columns[0].name, result.columns[0].auc.value, result.together.auc.value)

    return lambda: proxies(frame, by="sex"), describe


def their_proxies(rows):
    import sklearn.linear_model  # noqa: F401  (imports are not timed)

    frame = table(rows, "proxies")
    return lambda: proxies_in_scikit_learn(frame, "sex"), lambda result: aucs(*result)


def our_scan(rows):
    from evenhand import scan
    from evenhand.language import Language
    from evenhand.report.conditions import short_condition

    frame = table(rows, "scan")

    def describe(result):
        found = [
            "; ".join(short_condition(condition, Language.EN) for condition in finding.conditions)
            + f" → {finding.n:,.0f} rows, {finding.inside.rate.value:.1%} wrong"
            for finding in result.findings
        ]
        return f"{len(found)} subgroups. First: {found[0]}. Second: {found[1]}"

    return lambda: scan(frame, label="income", decision="decision"), describe


def their_scan(rows):
    import aif360.detectors  # noqa: F401  (imports are not timed)

    frame = table(rows, "scan")

    def describe(result):
        subset, size, rate = result
        conditions = "; ".join(
            f"{name}: {', '.join(sorted(values))}" for name, values in sorted(subset.items())
        )
        return f"{conditions} → {size:,} rows, {rate:.1%} wrong"

    return lambda: scan_in_aif360(frame, "income", "decision"), describe


def run(bench: Bench) -> None:
    scan_options = "--label", "income", "--decision", "decision"
    tasks = (
        ("proxies", our_proxies, their_proxies, ("--by", "sex"), "scikit-learn", None, 5),
        ("scan", our_scan, their_scan, scan_options, "AIF360", AIF360, 10),
    )
    for task, ours, theirs, options, peer, environment, goal in tasks:
        bench.heading(f"`{task}`")
        for size, (rows, timeout) in SIZES.items():
            in_python = Peer(peer, call(theirs, rows), environment, faster=goal)
            bench.job(f"{task}, {size}, Python", call(ours, rows), in_python, timeout=timeout)
            if bench.wants(name := f"{task}, {size}, command"):
                path = bench.folder / f"{task}.csv"
                table(rows, task).to_csv(path, index=False)
                script = Peer(peer, command("python", "-m", __name__, task, path), environment, faster=goal)
                bench.job(name, command("evenhand", task, path, *options), script, timeout=timeout)


if __name__ == "__main__":
    import pandas as pd

    task, path = sys.argv[1:]
    if task == "proxies":
        print(proxies_in_scikit_learn(pd.read_csv(path), "sex"))
    else:
        print(scan_in_aif360(pd.read_csv(path), "income", "decision"))
