import numpy as np
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.mitigation import scikit_learn_encoder
from evenhand import FairLogisticRegression, InputError, Reweighed, reweighing_weights


def test_kamiran_and_calders_ten_rows():
    sex, hired = ["M"] * 5 + ["F"] * 5, list("++++-++---")
    assert reweighing_weights(hired, sex) == pytest.approx([0.75] * 4 + [2] + [1.5] * 2 + [2 / 3] * 3)
    model = Reweighed(DecisionTreeClassifier()).fit(np.eye(10), hired, sensitive_features=sex)
    assert model.weights_ == pytest.approx(
        {("M", "+"): 0.75, ("M", "-"): 2, ("F", "+"): 1.5, ("F", "-"): 2 / 3}
    )


@pytest.mark.parametrize(("classes", "weights"), [(2, 6), (3, 9)])
def test_three_groups_get_a_weight_for_every_label(classes, weights):
    random = np.random.RandomState(0)
    group, label = random.choice(list("abc"), 300), random.randint(classes, size=300)
    assert len(np.unique(reweighing_weights(label, group))) == weights


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("nesting", ["pipeline", "pipelines", "search"])
def test_the_weights_reach_the_last_step(X, y, sex, routing, nesting):
    encoder, last = scikit_learn_encoder(dense=True), LogisticRegression(solver="newton-cholesky")
    inner = make_pipeline(encoder, make_pipeline(last) if nesting == "pipelines" else last)
    if nesting == "search":
        inner = GridSearchCV(inner, {"logisticregression__C": [1.0]}, cv=2)
    with config_context(enable_metadata_routing=routing):
        model = Reweighed(inner).fit(X, y, sensitive_features=sex)
    expected = FairLogisticRegression(strength=0).fit(X, y, reweighing_weights(y, sex))
    assert model.predict_proba(X) == pytest.approx(expected.predict_proba(X), abs=5e-3)


def test_a_pipeline_that_routes_weights_itself_is_left_to(X, y, sex):
    with config_context(enable_metadata_routing=True):
        inner = FairLogisticRegression().set_fit_request(sample_weight=True)
        model = Reweighed(make_pipeline(inner)).fit(X, y, sensitive_features=sex)
    expected = FairLogisticRegression().fit(X, y, reweighing_weights(y, sex), sensitive_features=sex)
    assert model.predict_proba(X) == pytest.approx(expected.predict_proba(X))


@pytest.mark.parametrize("inner", [KNeighborsClassifier(), make_pipeline(KNeighborsClassifier())])
def test_a_classifier_without_weights_is_refused(X, y, sex, inner):
    with pytest.raises(InputError, match=r"KNeighborsClassifier\.fit takes no sample_weight"):
        Reweighed(inner).fit(X[["age"]], y, sensitive_features=sex)


def test_it_offers_only_what_its_estimator_does():
    assert not hasattr(Reweighed(CalibratedClassifierCV()), "decision_function")
    assert hasattr(Reweighed(LogisticRegression()), "decision_function")


def test_weights_that_only_a_scaler_requests_are_refused(X, y, sex):
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        inner = make_pipeline(scaler, LogisticRegression().set_fit_request(sample_weight=False))
        with pytest.raises(InputError, match="LogisticRegression does not request sample_weight"):
            Reweighed(inner).fit(X[["age"]], y, sensitive_features=sex)


def scaled(last):
    return make_pipeline(StandardScaler(), last)


@pytest.mark.parametrize(
    "inner",
    [
        CalibratedClassifierCV(scaled(LogisticRegression())),
        CalibratedClassifierCV(KNeighborsClassifier()),
        CalibratedClassifierCV(GridSearchCV(LogisticRegression(), {"C": [1]})),
        scaled(VotingClassifier([("one", CalibratedClassifierCV(KNeighborsClassifier()))])),
        BaggingClassifier(CalibratedClassifierCV(KNeighborsClassifier())),
        BaggingClassifier(bootstrap=False),
        VotingClassifier([("one", CalibratedClassifierCV(KNeighborsClassifier()))], n_jobs=2),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_an_estimator_that_would_swallow_the_weights_is_refused(X, y, sex, inner):
    with pytest.raises(InputError, match="weights"):
        Reweighed(inner).fit(X[["age"]], y, sensitive_features=sex)


@pytest.mark.filterwarnings("ignore")
def test_a_search_cannot_choose_a_model_that_swallows_the_weights(X, y, sex):
    search = GridSearchCV(CalibratedClassifierCV(), {"estimator": [scaled(LogisticRegression())]})
    with pytest.raises(ValueError, match="accept sample_weight"):
        Reweighed(search).fit(X[["age"]], y, sensitive_features=sex)


def test_routed_weights_must_reach_every_classifier_inside(X, y, sex):
    with config_context(enable_metadata_routing=True):
        asks = LogisticRegression().set_fit_request(sample_weight=True)
        for inner in (
            CalibratedClassifierCV(
                make_pipeline(StandardScaler().set_fit_request(sample_weight=True), KNeighborsClassifier())
            ),
            VotingClassifier([("asks", asks), ("cannot", KNeighborsClassifier())]),
        ):
            with pytest.raises(InputError, match="KNeighborsClassifier does not request"):
                Reweighed(inner).fit(X[["age"]], y, sensitive_features=sex)


@pytest.mark.parametrize("routing", [False, True])
def test_calibration_and_bagging_that_pass_the_weights_on_close_the_gap(y, sex, routing):
    man = (sex == "Male").to_numpy(float)[:, None]
    with config_context(enable_metadata_routing=routing):
        last = LogisticRegression()
        if routing:
            last = make_pipeline(last.set_fit_request(sample_weight=True))
        for inner in (
            CalibratedClassifierCV(last),
            BaggingClassifier(LinearDiscriminantAnalysis(), random_state=0),  # it draws rows by weight
        ):
            model = Reweighed(inner).fit(man, y, sensitive_features=sex)
            assert np.ptp(model.predict_proba(man)[:, 1]) < 0.03
