from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from evenhand.chapters.adult import load_adult
from evenhand.core.inputs import Numeric

NUMBERS = ["age", "education-num", "capital-gain", "capital-loss", "hours-per-week"]
WORDS = ["workclass", "marital-status", "occupation", "relationship"]


@dataclass
class Outside:
    """The lab's experiment, written again with pandas and scikit-learn."""

    train: pd.DataFrame
    calibration: pd.DataFrame
    evaluation: pd.DataFrame

    def encode(self, rows):
        encoder = make_column_transformer(
            (StandardScaler(), NUMBERS), (OneHotEncoder(handle_unknown="ignore"), WORDS), sparse_threshold=0
        )
        return encoder.fit(self.train).transform(rows)

    def scores(self, rows, weight=None):
        model = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        model.fit(self.encode(self.train), self.train.y, sample_weight=weight)
        return model.predict_proba(self.encode(rows))[:, 1]

    @staticmethod
    def judge(rows, scores, female=0.5, male=0.5):
        """Give the accuracy and the DP gap."""
        selected = pd.Series(scores >= np.where(rows.sex == "Female", female, male), rows.index)
        return (selected == rows.y).mean(), np.ptp(selected.groupby(rows.sex).mean().to_numpy())


@pytest.fixture(scope="session")
def outside():
    columns = {
        column.name: column.values
        if isinstance(column, Numeric)
        else np.array(column.categories)[column.codes]
        for column in load_adult()
    }
    adult = pd.DataFrame(columns).assign(y=lambda rows: rows.income == ">50K")

    def experiment(seed, keep=1.0):
        sample = adult.iloc[np.random.RandomState(seed).permutation(48842)[:6000]]
        train = sample[:3600]
        women = train.index[train.sex == "Female"]
        return Outside(train.drop(women[round(keep * len(women)) :]), sample[3600:4800], sample[4800:])

    return experiment


@pytest.fixture
def chapter(cli):
    def run(name, **settings):
        options = [f"--{option}={value}" for option, value in settings.items()]
        return cli("chapter", name, *options, "--format", "json").json

    return run
