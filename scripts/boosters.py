"""LightGBM and XGBoost for the tests. Their wheels need an OpenMP library that pip cannot install."""

from importlib import import_module
from types import ModuleType

import pytest


def boosting_libraries() -> tuple[ModuleType, ModuleType]:
    try:
        return import_module("lightgbm"), import_module("xgboost")
    except OSError:
        pytest.skip("LightGBM needs OpenMP: install libgomp1, or Homebrew's libomp.", allow_module_level=True)
