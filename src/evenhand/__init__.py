"""See where a model treats groups differently, how sure that is, and what each fix costs."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name loads on first use, so that `import evenhand` is instant, also in the browser.
_HOMES = {
    "InputError": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
    return getattr(import_module(f"evenhand.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
