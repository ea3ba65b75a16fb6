"""Finds the rules that a database's tables obey and the rows that break them."""

from importlib import import_module
from typing import TYPE_CHECKING

from tablelaw.errors import TablelawError

if TYPE_CHECKING:
    from tablelaw.reports.ledger_workbook import write_workbook
    from tablelaw.runner.advice_api import normalize, reduce
    from tablelaw.runner.api import profile, run
    from tablelaw.runner.ledger import audit

__all__ = ["TablelawError", "audit", "normalize", "profile", "reduce", "run", "write_workbook"]

_MODULES = {
    **dict.fromkeys(("profile", "run"), "runner.api"),
    **dict.fromkeys(("reduce", "normalize"), "runner.advice_api"),
    "audit": "runner.ledger",
    "write_workbook": "reports.ledger_workbook",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `tablelaw --help` does not wait for the engines."""
    if name not in _MODULES:
        raise AttributeError(f"module 'tablelaw' has no attribute {name!r}")
    return getattr(import_module(f"tablelaw.{_MODULES[name]}"), name)
