"""See where a model treats groups differently, how sure that is, and what each fix costs."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name loads on first use, so that `import evenhand` is instant, also in the browser.
# Editors and type checkers read the same names from __init__.pyi.
_HOMES = {
    "audit": "api.audit",
    "AuditResult": "api.audit_result",
    "GateResult": "api.gate",
    "Estimate": "core.intervals",
    "ll144": "api.ll144",
    "LL144Result": "api.ll144",
    "scorer": "estimators.scoring",
    "fit_thresholds": "api.thresholds",
    "Policy": "api.policy",
    "PolicyWarning": "api.cautions",
    "InputError": "core.errors",
    "proxies": "api.proxies",
    "ProxiesResult": "api.proxies",
    "scan": "api.scan",
    "ScanResult": "api.scan",
    "mitigate": "api.mitigate",
    "MitigationResult": "api.mitigate",
    "FairLogisticRegression": "estimators.logistic",
    "FairObjective": "estimators.boosting",
    "GroupThresholds": "estimators.thresholds",
    "Reweighed": "estimators.reweighed",
    "reweighing_weights": "estimators.reweighed",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    return getattr(import_module(f"evenhand.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
