import pytest

from benchmarks.adult import adult_frame
from benchmarks.mitigation import INPUTS


@pytest.fixture(scope="session")
def adult():
    return adult_frame().iloc[:6_000]


@pytest.fixture
def X(adult):
    return adult[INPUTS]


@pytest.fixture
def y(adult):
    return (adult["income"] == ">50K").astype(int)


@pytest.fixture
def sex(adult):
    return adult["sex"]
