"""What users stored keeps loading. Each folder here was written by `make.py`, under the code of its day."""

import copy
import io
import json
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import joblib
import pytest
from sklearn import clone
from sklearn.exceptions import InconsistentVersionWarning

import evenhand
from tests.pickles import make

HERE = Path(__file__).parent
FORMATS = pytest.mark.parametrize("folder", ["0.1.0", "plain"])
LOADERS = {"pickle": lambda path: pickle.loads(path.read_bytes()), "joblib": joblib.load}
# What other libraries say of their own estimators, once they are newer than the files.
MIXED = pytest.param(
    "mixed",
    marks=[
        pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
        pytest.mark.filterwarnings(r"ignore:(?s).*If you are loading a serialized model:UserWarning"),
    ],
)


class Subclass(evenhand.FairLogisticRegression):
    pass


def globals_in(value):
    found = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            found.add((module, name))
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickle.dumps(value))).load()
    return found


@FORMATS
@pytest.mark.parametrize("kind", ["ours", MIXED])
@pytest.mark.parametrize("writer", LOADERS)
def test_what_was_stored_answers_as_it_did_and_can_be_stored_again(folder, kind, writer):
    expected = json.loads((HERE / folder / "answers.json").read_bytes())[kind]
    loaded = LOADERS[writer](HERE / folder / f"{kind}.{writer}")
    for models in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert make.answers(models) == {name: pytest.approx(one, abs=1e-9) for name, one in expected.items()}
    assert {module for module, _ in globals_in(loaded) if module.startswith("evenhand")} == {"evenhand"}


@FORMATS
def test_a_pickle_loads_in_a_process_that_has_not_imported_the_package(folder):
    script = "import pickle, sys; pickle.load(sys.stdin.buffer)"
    stored = (HERE / folder / "ours.pickle").read_bytes()
    subprocess.run([sys.executable, "-W", "error", "-c", script], input=stored, check=True)


def test_a_new_pickle_holds_only_public_names_and_plain_data():
    found = globals_in(make.ours())
    others = {module.partition(".")[0] for module, _ in found if module != "evenhand"}
    assert others <= {"builtins", "functools", "numpy"}
    assert {name for module, name in found if module == "evenhand"} <= set(evenhand.__all__)


@pytest.mark.parametrize("module", ["api.audit", "core.errors", "core.models.logistic", "estimators.frames"])
def test_no_other_old_module_imports(module):
    with pytest.raises(ModuleNotFoundError):
        import_module(f"evenhand.{module}")


@pytest.mark.parametrize("again", [copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_of_a_subclass_is_whole_and_leaves_the_original_alone(again):
    model = Subclass(by="sex").fit(make.frame, make.y)
    model.note = "mine"
    twin = again(model)
    assert (type(twin), twin.note, twin.loss_.bce) == (Subclass, "mine", model.loss_.bce)
    for other in (twin, clone(twin).fit(make.frame, make.y)):
        assert (other.predict_proba(make.frame) == model.predict_proba(make.frame)).all()


def test_scikit_learn_still_warns_of_its_own_estimator_from_another_version(monkeypatch):
    stored = pickle.dumps(make.mixed()["wrapped"])
    monkeypatch.setattr("sklearn.base.__version__", "99")
    with pytest.warns(InconsistentVersionWarning):
        pickle.loads(stored)
