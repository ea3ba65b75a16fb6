"""Rules as dbt tests: a properties file that declares their tables, and the macros it uses."""

import re
import zlib
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from tablelaw.settings import VARIABLE
from tablelaw.store.exports import TableRule

_HEADER = "# Written by `tablelaw export dbt`, which replaces this file each time.\n"


def dbt_files(rules: Sequence[TableRule]) -> dict[Path, str]:
    """The files to add to a dbt project, by their paths within it. `rules` are in table order."""
    sources: dict[tuple[str, str | None], dict[str, Any]] = {}
    for (source, table), group in groupby(rules, lambda one: (one.source, one.table)):
        schema, name = table.schema, table.name
        declared = sources.setdefault((source, schema), _source(source, schema))
        tests = [_test(one, number) for number, one in _numbered(list(group))]
        declared["tables"].append(
            {"name": _dbt_name(name), "identifier": _text(name), "data_tests": tests}
        )
    document = {"version": 2, "sources": list(sources.values())}
    properties = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=1000)
    return {
        Path("models/tablelaw.yml"): _HEADER + properties,
        Path("macros/tablelaw.sql"): files(__name__).joinpath("tablelaw.sql").read_text(),
    }


def _source(source: str, schema: str | None) -> dict[str, Any]:
    return {
        "name": "__".join(_dbt_name(part) for part in ("tablelaw", source, schema) if part),
        # A file has no schema; dbt would hold it as a seed.
        "schema": _text(schema) if schema else "{{ target.schema }}",
        "quoting": {"schema": True, "identifier": True},
        "tables": [],
    }


def _numbered(rules: Sequence[TableRule]) -> list[tuple[int, TableRule]]:
    """Rules on the same columns share an id, and dbt wants their names to differ."""
    by_id = groupby(rules, lambda one: one.finding_id)
    return [numbered for _, same in by_id for numbered in enumerate(same, start=1)]


def _test(one: TableRule, number: int) -> dict[str, Any]:
    rule, subject = one.rule, one.rule.law.subject

    def column(name: str) -> str:
        return _sql(one.computed[name]) if name in one.computed else _quoted(name)

    columns = [column(name) for name in subject.columns]
    arguments: dict[str, Any] = (
        {"columns": columns}
        if subject.dependent is None
        else {"determinant": columns, "dependent": column(subject.dependent)}
    )
    options = {
        # As text, since a float could reach SQL in a spelling that is not exact.
        "max_error": rule.max_error and f"{rule.max_error:f}",
        "ignore_nulls": rule.nulls == "ignore",
        "row_filter": one.where and _sql(one.where),
    }
    arguments |= {name: value for name, value in options.items() if value}
    kind = "tablelaw_unique" if subject.dependent is None else "tablelaw_dependency"
    name = f"{kind}_{one.finding_id}" + (f"_{number}" if number > 1 else "")
    return {kind: {"name": name, "arguments": arguments}}


def _sql(fragment: str) -> str:
    """The line break ends a trailing comment. dbt reads variables from its own environment."""
    parts = VARIABLE.split(f"({fragment}\n)" if "--" in fragment else f"({fragment})")
    return "".join(
        f"{{{{ env_var('{part}') }}}}" if position % 2 else _text(part)
        for position, part in enumerate(parts)
    )


def _quoted(name: str) -> str:
    return _text('"' + name.replace('"', '""') + '"')


def _text(value: str) -> str:
    """Keep dbt from running a name as Jinja."""
    return value.replace("{", "{{ '{' }}")


def _dbt_name(name: str) -> str:
    plain = re.sub(r"[^a-z0-9_]+", "_", name.lower())
    return name if plain == name else f"{plain}_{zlib.crc32(name.encode()):08x}"
