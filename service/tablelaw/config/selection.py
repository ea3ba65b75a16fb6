"""Which entry under `tables` applies to which table of a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tablelaw.errors import UsageError
from tablelaw.sources.patterns import is_pattern, matching_tables
from tablelaw.sources.protocols import TableName
from tablelaw.sources.settings import ReadSettings

Entry = TypeVar("Entry", bound=ReadSettings)

_LISTS = ("rules", "audits", "decisions", "exclude")
_CHECKS = ("rules", "audits", "decisions", "ledger")


@dataclass(frozen=True, slots=True)
class Selection(Generic[Entry]):
    tables: dict[TableName, Entry]
    """In the order of the entries, and of the source within a pattern."""
    unmatched: tuple[Entry, ...]


def select_tables(entries: Sequence[Entry], available: Sequence[TableName]) -> Selection[Entry]:
    """Give each table the entry that names it, else the first pattern that fits.

    The checks of any other pattern that fits are added to it, so that none is lost.
    """
    fitting: dict[TableName, list[Entry]] = {}
    unmatched = []
    for entry in entries:
        found = matching_tables(entry.name, available)
        if not found:
            unmatched.append(entry)
        for table in found:
            others = fitting.setdefault(table, [])
            if is_pattern(entry.name):
                others.append(entry)
            elif others and not is_pattern(others[0].name):
                raise UsageError(f"The table {table} is listed twice. Merge its entries.")
            else:
                others.insert(0, entry)
    tables = {
        table: _merged(table, [first, *(e for e in others if _adds_checks(e, first))])
        for table, (first, *others) in fitting.items()
    }
    return Selection(tables, tuple(unmatched))


def _checks(entry: ReadSettings) -> list[object]:
    declared = (getattr(entry, setting, None) or () for setting in _CHECKS)
    return [check for each in declared for check in (each if isinstance(each, tuple) else [each])]


def _adds_checks(entry: ReadSettings, first: ReadSettings) -> bool:
    own = _checks(first)
    return any(check not in own for check in _checks(entry))


def _merged(table: TableName, entries: Sequence[Entry]) -> Entry:
    """Join the entries' lists. Of other settings the first wins, unless a check depends on it."""
    if len(entries) == 1:
        return entries[0]
    values: dict[str, Any] = {}
    for entry in reversed(entries):
        values |= {setting: getattr(entry, setting) for setting in entry.model_fields_set}
    for setting in values.keys() & _LISTS:
        items = [item for entry in entries for item in getattr(entry, setting)]
        values[setting] = [item for i, item in enumerate(items) if item not in items[:i]]
    values["computed"] = {n: sql for e in reversed(entries) for n, sql in e.computed.items()}
    try:
        for entry in filter(_checks, entries):
            agrees = {
                "where": entry.where == values.get("where"),
                "computed": entry.computed.items() <= values["computed"].items(),
                "ledger": getattr(entry, "ledger", None) in (None, values.get("ledger")),
            }
            if differing := [setting for setting, same in agrees.items() if not same]:
                raise UsageError(f"they differ in `{differing[0]}`.")
        return entries[0].checked(values)
    except UsageError as error:
        names = " and ".join(repr(entry.name) for entry in entries)
        raise UsageError(
            f"The entries {names} apply to {table} together, but {error} "
            "Make them agree, or move one to another job."
        ) from None
