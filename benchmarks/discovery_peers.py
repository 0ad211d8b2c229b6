"""The proxy check in scikit-learn and the scan in AIF360, as their users would write them."""

from itertools import pairwise

import numpy as np
import pandas as pd

MOST_DROPS = 5
PENALTY = 1.0  # AIF360's default, 1e-17, lists dozens of values in a subgroup


def proxies_in_scikit_learn(frame, by):
    """Each column's cross-validated AUC, then all together, then without the strongest, one at a time."""
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

    group, inputs = pd.factorize(frame[by])[0], frame.drop(columns=by)
    numbers = set(inputs.select_dtypes("number"))
    # Codes, since scikit-learn encodes them much faster than text.
    inputs = inputs.assign(**{name: pd.factorize(inputs[name])[0] for name in inputs if name not in numbers})
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(inputs, group))

    def auc(names):
        encode = make_column_transformer(
            (KBinsDiscretizer(20), [name for name in names if name in numbers]),  # ranges, to see a U shape
            (OneHotEncoder(handle_unknown="ignore"), [name for name in names if name not in numbers]),
        )
        model = make_pipeline(encode, LogisticRegression())
        return cross_val_score(model, inputs[names], group, cv=folds, scoring="roc_auc").mean()

    each = {name: auc([name]) for name in inputs}
    ranked = sorted(each, key=each.get, reverse=True)
    together = [auc(ranked[dropped:]) for dropped in range(MOST_DROPS + 1)]
    return ranked[0], each[ranked[0]], together[0]


def scan_in_aif360(frame, label, decision):
    """The subgroup with most errors. AIF360 takes only categories, so numbers are cut into ten ranges."""
    from aif360.detectors import bias_scan

    wrong, inputs = (frame[label] != frame[decision]).astype(int), frame.drop(columns=[label, decision])
    for name in inputs.select_dtypes("number"):
        edges = np.unique(np.quantile(inputs[name], np.linspace(0.1, 0.9, 9), method="lower"))
        names = [f"≤{edges[0]}", *(f"{low + 1}–{high}" for low, high in pairwise(edges)), f">{edges[-1]}"]
        inputs[name] = np.array(names, dtype=object)[np.searchsorted(edges, inputs[name])]
    subset, _ = bias_scan(inputs, wrong, favorable_value=1, overpredicted=False, penalty=PENALTY)
    inside = inputs[list(subset)].isin(subset).all(axis=1)
    return subset, int(inside.sum()), wrong[inside].mean()
