import doctest
import inspect
import subprocess
import sys

import numpy as np
import pytest

import evenhand
from evenhand.options import own_args

public_names = pytest.mark.parametrize("name", evenhand.__all__)


def test_importing_the_package_loads_no_tool():
    script = "import sys, evenhand; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in loaded if name.startswith(("evenhand.tools", "evenhand.stats", "numpy"))]


@public_names
def test_the_example_runs(name):
    names = {"evenhand": evenhand, "np": np}
    example = doctest.DocTestParser().get_doctest(getattr(evenhand, name).__doc__, names, name, None, 0)
    assert any(step.want for step in example.examples)
    assert not doctest.DocTestRunner().run(example).failed


def callables():
    for name in evenhand.__all__:
        one = getattr(evenhand, name)
        if inspect.isfunction(one) or "Args:" in one.__doc__ or hasattr(one, "fit"):
            yield one
    yield from (evenhand.Policy.decide, evenhand.Policy.probability, evenhand.Policy.apply)


@pytest.mark.parametrize("one", list(callables()), ids=lambda one: one.__qualname__)
def test_every_argument_is_listed_and_described(one):
    arguments = [name for name in inspect.signature(one).parameters if name != "self"]
    assert sorted(own_args(one)) == sorted(arguments)


@pytest.mark.parametrize("name", [name for name in evenhand.__all__ if name.islower()])
def test_a_function_says_what_it_returns(name):
    assert "Returns:" in getattr(evenhand, name).__doc__


@pytest.mark.parametrize(
    ("name", "option"),
    [("audit", "postive"), ("proxies", "positive"), ("proxies", "rejected"), ("scan", "bins")],
)
def test_an_option_that_cannot_apply_is_refused(name, option):
    with pytest.raises(TypeError, match=option):
        getattr(evenhand, name)({"g": ["a"]}, **{option: "x"})
