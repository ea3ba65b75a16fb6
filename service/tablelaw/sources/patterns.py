"""Which entry under `tables` applies to which table of a source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from typing import Any, Generic, TypeVar

from tablelaw.errors import UsageError, suggestion
from tablelaw.sources.protocols import TableName
from tablelaw.sources.settings import ReadSettings

Entry = TypeVar("Entry", bound=ReadSettings)

_PART = r'"(?:[^"]|"")+"|[^."]+'
_DEFAULT_SCHEMAS = ("public", "main", "default")
_STORE_SCHEMA = "tablelaw"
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


def matching_tables(name: str, available: Sequence[TableName]) -> list[TableName]:
    """Return all that a pattern fits, or the one table that a plain name means, if any."""
    *schema, table = _parts(name)
    table_fits = _compiled(table).fullmatch
    schema_fits = _compiled(schema[0] if schema else "*").fullmatch
    found = [t for t in available if table_fits(t.name) and schema_fits(t.schema or "")]
    if not schema or _has_wildcard(schema[0]):
        found = [t for t in found if t.schema != _STORE_SCHEMA]
    if is_pattern(name):
        return [t for t in found if not t.only_by_name]
    if len(found) < 2:
        return found
    if preferred := [t for t in found if t.schema in _DEFAULT_SCHEMAS]:
        return preferred[:1]
    raise UsageError(f"Several schemas have a table {name}. Write {found[0]} or {found[1]}.")


def is_pattern(name: str) -> bool:
    return any(map(_has_wildcard, _parts(name)))


def no_match_error(name: str, available: Sequence[TableName]) -> UsageError:
    if is_pattern(name):
        schemas = ", ".join(sorted({t.schema for t in available if t.schema})[:10])
        hint = f" The source has tables in: {schemas}." if schemas else ""
        return UsageError(f"The pattern {name!r} matches no table.{hint}")
    bare = len(_parts(name)) == 1
    known = (str(TableName(None, t.name) if bare else t) for t in available)
    return UsageError(f"The source has no table {name!r}.{suggestion(name, known)}")


def parse_table_name(name: str) -> TableName:
    """The inverse of `str(TableName)`."""
    *schema, table = map(_unquoted, _parts(name))
    return TableName(schema[0] if schema else None, table)


def _parts(name: str) -> list[str]:
    parts = re.fullmatch(rf"(?:({_PART})\.)?({_PART})", name)
    if parts is None:
        raise UsageError(
            f"{name!r} is no table name. Write table or schema.table, "
            "with double quotes around a part that holds a dot or a quote."
        )
    return [part for part in parts.groups() if part is not None]


def _unquoted(part: str) -> str:
    return part[1:-1].replace('""', '"') if part.startswith('"') else part


def _has_wildcard(part: str) -> bool:
    return not part.startswith('"') and ("*" in part or "?" in part)


def _compiled(part: str) -> re.Pattern[str]:
    if _has_wildcard(part):
        return re.compile(translate(part.replace("[", "[[]")))
    return re.compile(re.escape(_unquoted(part)))
