"""Finds the rules that a database's tables obey and the rows that break them."""

from importlib import import_module
from typing import TYPE_CHECKING

from tablelaw.errors import TablelawError

if TYPE_CHECKING:
    from tablelaw.runner.advice_api import normalize, reduce
    from tablelaw.runner.api import profile, run

__all__ = ["TablelawError", "normalize", "profile", "reduce", "run"]

_MODULES = {"profile": "api", "run": "api", "reduce": "advice_api", "normalize": "advice_api"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `tablelaw --help` does not wait for the engines."""
    if name not in _MODULES:
        raise AttributeError(f"module 'tablelaw' has no attribute {name!r}")
    return getattr(import_module(f"tablelaw.runner.{_MODULES[name]}"), name)
