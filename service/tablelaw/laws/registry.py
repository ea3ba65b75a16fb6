"""Every kind of law, and the folder that holds it.

A folder's `law.py` lists its classes in `LAWS`. If they can be discovered, its `finder.py` names
a `Finder` class in `FINDER`, or a `SourceFinder` class in `SOURCE_FINDER`. Folders are imported
only when they are needed.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tablelaw.laws.protocols import Law

# Kinds are searched for and shown in this order.
KINDS = {
    "reference": "laws.reference",
    "rollup": "laws.rollup",
    "formula": "laws.formula",
    "dependency": "laws.dependency",
    "key": "laws.dependency",
    "order": "laws.order",
    "condition": "laws.condition",
    "filled": "laws.filled",
    "values": "laws.values",
    "range": "laws.range",
    "format": "laws.format",
    "check": "laws.check",
    "row_count": "laws.row_count",
    "fresh": "laws.fresh",
    "tolerance_dependency": "audits.discovery",
    "tolerance_key": "audits.discovery",
}
# Laws of these kinds are listed beside their column.
COLUMN_KINDS = ("filled", "range", "values", "format")


@cache
def law_class(kind: str) -> "type[Law]":
    classes: Iterable[type[Law]] = import_module(f"tablelaw.{KINDS[kind]}.law").LAWS
    return next(each for each in classes if each.kind == kind)


def law_from(kind: str, definition: Mapping[str, Any]) -> "Law":
    return law_class(kind).from_definition(definition)


def finders(kinds: Iterable[str], role: str) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Yield a new `FINDER` or `SOURCE_FINDER` of each folder, with those of the kinds in it."""
    wanted = set(kinds)
    for folder in dict.fromkeys(KINDS.values()):
        own = tuple(kind for kind, its in KINDS.items() if its == folder and kind in wanted)
        if own and (finder := _finder(folder, role)):
            yield finder(), own


def spans_tables(kind: str) -> bool:
    return _finder(KINDS[kind], "SOURCE_FINDER") is not None


@cache
def _finder(folder: str, role: str) -> Any:
    module = f"tablelaw.{folder}.finder"
    return find_spec(module) and getattr(import_module(module), role, None)
