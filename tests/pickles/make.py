"""Store one of everything that users pickle, with its answers: `python tests/pickles/make.py FOLDER`.

It uses only public names, so that any release can run it. Add a folder when the stored state changes, and
never rewrite one: each stands for files that users hold.
"""

import json
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from xgboost import XGBClassifier

import evenhand

ROWS = 400
draw = np.random.RandomState(0)
sex = draw.choice(["F", "M"], ROWS)
matrix = draw.normal((sex == "M")[:, None], size=(ROWS, 2))
y = (draw.normal(matrix.sum(axis=1)) > 1).astype(int)
words = np.where(y, "approved", "denied")  # the positive class sorts first
frame = pd.DataFrame(
    {
        "sex": sex,
        "years": 10 + 3 * matrix[:, 0],
        "grade": np.where(draw.rand(ROWS) < 0.1, np.nan, matrix[:, 1]),
        "job": draw.choice(np.array(["clerk", "cook", None]), ROWS),
    }
)
scored = {"by": sex, "score": matrix.sum(axis=1).round()}
ids = np.arange(ROWS)


def ours():
    """Give objects with no other library's estimator inside, which must load under any of their versions."""
    fair, plain = evenhand.FairLogisticRegression, evenhand.FairLogisticRegression(strength=0)
    bound = {"max_gap": 0.05, "confidence": None}
    lottery = {"constraint": "equalized_odds", "randomize": True, "max_gap": 0, "confidence": None}
    return {
        "policy": evenhand.fit_thresholds(**scored, label=y, max_gap=0.2, confidence=None),
        "lottery": evenhand.fit_thresholds(**scored, label=y, **lottery),
        "array": fair(strength=3).fit(matrix, y, sensitive_features=sex),
        "sparse": fair(strength=3).fit(sparse.csr_array(matrix), y, sensitive_features=sex),
        "frame": fair("equal_opportunity", 3, by="sex", positive="approved").fit(frame, words),
        "unfitted": fair(strength=7),
        "reweighed": evenhand.Reweighed(plain, by="sex").fit(frame, y),
        "thresholds": evenhand.GroupThresholds(plain, by="sex", positive="approved", **bound).fit(
            frame, words
        ),
        "randomised": evenhand.GroupThresholds(plain, by="sex", **lottery).fit(frame, y),
        "scorer": evenhand.scorer("equal_opportunity", by="sex", strength=0.5, positive="approved"),
        "ratio": evenhand.scorer("impact_ratio", by="sex", positive="approved", selection_is="harm"),
        "objective": evenhand.FairObjective(y, sex, learning_rate=0.2),
    }


def mixed():
    """Give other libraries' estimators that hold ours, or that ours hold."""
    trees = {"objective": evenhand.FairObjective(y, sex), "n_estimators": 3, "max_depth": 2, "n_jobs": 1}
    scoring = evenhand.scorer("demographic_parity", by="sex", strength=1)
    search = GridSearchCV(
        evenhand.FairLogisticRegression(by="sex"), {"strength": [0.1, 3]}, scoring=scoring, cv=2
    )
    return {
        "lightgbm": LGBMClassifier(**trees, verbose=-1).fit(matrix, y),
        "xgboost": XGBClassifier(**trees).fit(matrix, y),
        "search": search.fit(frame, y),
        "wrapped": evenhand.Reweighed(LogisticRegression()).fit(matrix, y, sensitive_features=sex),
    }


def regression(model, X):
    loss = model.loss_
    terms = [loss.bce, loss.ridge, loss.penalty, loss.total]
    return [
        model.predict(X),
        model.predict_proba(X)[:, 0],
        terms,
        *zip(*model.coefficients_.items(), strict=True),
    ]


def thresholds(model):
    return [model.predict(frame, id=ids), model.policy_.to_dict()["checksum"]]


QUESTIONS = {
    "policy": lambda one, _: [one.decide(**scored), list(one.thresholds.values())],
    "lottery": lambda one, _: [one.decide(**scored, id=ids), one.probability(**scored)],
    "array": lambda one, _: regression(one, matrix),
    "sparse": lambda one, _: regression(one, sparse.csr_array(matrix)),
    "frame": lambda one, _: regression(one, frame),
    "unfitted": lambda one, _: [repr(one)],
    "reweighed": lambda one, _: [one.predict_proba(frame)[:, 0], list(one.weights_.values())],
    "thresholds": lambda one, _: thresholds(one),
    "randomised": lambda one, _: thresholds(one),
    "scorer": lambda one, models: [one(models["frame"], frame, words)],
    "ratio": lambda one, models: [one(models["frame"], frame, words)],
    "objective": lambda one, _: [one.learning_rate],
    "lightgbm": lambda one, _: [one.predict(matrix, raw_score=True), one.objective.learning_rate],
    "xgboost": lambda one, _: [one.predict(matrix), one.objective.learning_rate],
    "search": lambda one, _: [one.predict(frame), one.score(frame, y)],
    "wrapped": lambda one, _: [one.predict_proba(matrix)[:, 0]],
}


def brief(values):
    """Keep every decision, as one text, and the first few of other numbers."""
    values = np.ravel(values)
    return values[:20].tolist() if values.dtype.kind == "f" else [" ".join(values.astype(str))]


def answers(models):
    """Give each object's decisions and its documented attributes, as one flat list."""
    return {
        name: [value for part in QUESTIONS[name](one, models) for value in brief(part)]
        for name, one in models.items()
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    given = {}
    for make in (ours, mixed):
        models = make()
        (folder / f"{make.__name__}.pickle").write_bytes(pickle.dumps(models, protocol=4))
        joblib.dump(models, folder / f"{make.__name__}.joblib", protocol=4)
        given[make.__name__] = answers(models)
    (folder / "answers.json").write_text(json.dumps(given) + "\n", encoding="utf-8")
