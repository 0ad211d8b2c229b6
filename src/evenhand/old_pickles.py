"""Lets the pickles of release 0.1.0 load. They name inner modules, which have since moved.

A pickle imports each module that it names, so this is an import hook. It knows only the names that those
pickles hold. Later ones name nothing but `evenhand.NAME`, so the table never grows.
"""

import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from types import ModuleType

_FIELDS = f"{__name__}:_Fields"
_MOVED = {
    "evenhand.api.policy": {"Policy": "evenhand:Policy"},
    "evenhand.core.models.encoder": {"Encoder": _FIELDS, "Scale": _FIELDS, "Categories": _FIELDS},
    "evenhand.core.models.loss": {"LossTerms": _FIELDS},
    "evenhand.estimators.boosting": {"FairObjective": "evenhand:FairObjective"},
    "evenhand.estimators.logistic": {"FairLogisticRegression": "evenhand:FairLogisticRegression"},
    "evenhand.estimators.reweighed": {"Reweighed": "evenhand:Reweighed"},
    "evenhand.estimators.scoring": {"Scorer": "evenhand.tools.audit.scoring:Scorer"},
    "evenhand.estimators.thresholds": {"GroupThresholds": "evenhand:GroupThresholds"},
}
_PACKAGES = ("evenhand.api", "evenhand.core", "evenhand.core.models", "evenhand.estimators")


class _Fields:
    """Stands for an inner object, and reads as the dict that its owner now stores in its place."""

    def keys(self) -> Iterable[str]:
        return vars(self).keys()

    def __getitem__(self, name: str) -> object:
        return vars(self)[name]


class _Importer:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in _MOVED and name not in _PACKAGES:
            return None
        # Inheriting importlib.abc.Loader would slow every `import evenhand`.
        return ModuleSpec(name, self, is_package=name in _PACKAGES)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None  # the default, empty module

    def exec_module(self, module: ModuleType) -> None:
        from pkgutil import resolve_name

        for name, home in _MOVED.get(module.__name__, {}).items():
            setattr(module, name, resolve_name(home))


def install() -> None:
    sys.meta_path.append(_Importer())
