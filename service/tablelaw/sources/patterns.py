"""Reads the name of a table, or a pattern of names, and finds the tables that it means."""

import re
from collections.abc import Sequence
from fnmatch import translate

from tablelaw.errors import UsageError, suggestion
from tablelaw.sources.protocols import TableName

_PART = r'"(?:[^"]|"")+"|[^."]+'
_DEFAULT_SCHEMAS = ("public", "main", "default")
_STORE_SCHEMA = "tablelaw"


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
