"""Rules as dbt tests: a properties file that declares their tables, and the macros it uses."""

import re
import zlib
from collections.abc import Sequence
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from tablelaw.errors import UsageError, escaped
from tablelaw.reports.dbt.generic_tests import DbtTests, literal_text
from tablelaw.store.exports import TableRule

if TYPE_CHECKING:
    from tablelaw.sources.protocols import TableName

_HEADER = "# Written by `tablelaw export dbt`, which replaces this file each time.\n"


def dbt_files(rules: Sequence[TableRule]) -> tuple[dict[Path, str], list[str]]:
    """Return the files to add to a dbt project by their paths in it, and what was left out."""
    project, left_out = _Project(), []
    for one in rules:
        try:
            project.add(one)
        except UsageError as reason:
            left_out.append(f"Left out {one.title}: {escaped(str(reason)).rstrip('.')}.")
    document = {"version": 2, "sources": project.sources()}
    properties = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=1000)
    notes = "".join(f"# {line}\n" for line in left_out)
    return {
        Path("models/tablelaw.yml"): _HEADER + notes + properties,
        Path("macros/tablelaw.sql"): files(__name__).joinpath("tablelaw.sql").read_text(),
    }, left_out


class _Project:
    def __init__(self) -> None:
        self._tables: dict[tuple[str, str | None], dict[str, dict[str, Any]]] = {}
        self._test_names: set[str] = set()

    def add(self, one: TableRule) -> None:
        def reference(table: "TableName") -> str:
            name = self._table(one.source, table)["name"]
            return f"source('{_source_name(one.source, table.schema)}', '{name}')"

        kind = "unique" if one.rule.law.kind == "key" else one.rule.law.kind.replace("_", "")
        wanted = re.sub(r"\W+", "_", one.rule.name or f"tablelaw_{kind}_{one.finding_id}")
        for test in one.export(DbtTests(one, reference)):
            config = test.config | ({"severity": "warn"} if one.rule.severity == "warn" else {})
            body = {"name": self._unused(wanted + test.suffix), "arguments": test.arguments}
            tests = self._table(one.source, one.table).setdefault("data_tests", [])
            tests.append({test.generic: body | ({"config": config} if config else {})})

    def sources(self) -> list[dict[str, Any]]:
        return [
            {
                "name": _source_name(source, schema),
                # A file has no schema; dbt would hold it as a seed.
                "schema": literal_text(schema) if schema else "{{ target.schema }}",
                "quoting": {"schema": True, "identifier": True},
                "tables": list(tables.values()),
            }
            for (source, schema), tables in self._tables.items()
        ]

    def _table(self, source: str, table: "TableName") -> dict[str, Any]:
        declared = {"name": _dbt_name(table.name), "identifier": literal_text(table.name)}
        return self._tables.setdefault((source, table.schema), {}).setdefault(table.name, declared)

    def _unused(self, wanted: str) -> str:
        """Rules may share a name or an id, and dbt wants the names of its tests to differ."""
        names = (f"{wanted}_{number}" if number > 1 else wanted for number in count(1))
        name = next(name for name in names if name not in self._test_names)
        self._test_names.add(name)
        return name


def _source_name(source: str, schema: str | None) -> str:
    return "__".join(_dbt_name(part) for part in ("tablelaw", source, schema) if part)


def _dbt_name(name: str) -> str:
    plain = re.sub(r"[^a-z0-9_]+", "_", name.lower())
    return name if plain == name else f"{plain}_{zlib.crc32(name.encode()):08x}"
