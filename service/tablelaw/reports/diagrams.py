"""A source's tables and the references between them, as Mermaid or DBML text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tablelaw.errors import UsageError
from tablelaw.laws.reference.law import Reference
from tablelaw.store.connection import Store
from tablelaw.store.exports import rules_to_export
from tablelaw.store.queries import read_view
from tablelaw.words import counted, listed

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Diagram:
    tables: dict[str, dict[str, str]]
    """Each table's columns with their types. A parent outside the jobs has only its key."""
    references: Sequence[Record]

    def mermaid(self) -> Iterator[str]:
        yield "erDiagram"
        yield from (f"  {_mermaid_text(name)}" for name in self.tables)
        for each in self.references:
            parent, child = map(_mermaid_text, (each["referenced_table"], each["table_name"]))
            label = _mermaid_text(", ".join(each["key_columns"]) + _orphans(each, " ({})"))
            yield f"  {parent} ||{'--' if each['declared'] else '..'}o{{ {child} : {label}"

    def dbml(self) -> Iterator[str]:
        for name, columns in self.tables.items():
            yield f"Table {_dbml_name(name)} {{"
            yield from (f"  {_dbml_name(c)} {_dbml_name(its)}" for c, its in columns.items())
            yield "}\n"
        for each in self.references:
            child = _dbml_end(each["table_name"], each["key_columns"])
            parent = _dbml_end(each["referenced_table"], each["referenced_columns"])
            yield f"Ref: {child} > {parent}{_orphans(each, ' // {}')}"


def read_diagram(store: Store, source: str | None) -> Diagram:
    """Several jobs may read one table, and each reference is drawn once."""
    columns = _records(store, "current_columns", source)
    sources = sorted({each["source"] for each in columns})
    if not sources:
        of_source = f" of the source {source!r}" if source else ""
        raise UsageError(f"The store has no tables{of_source}. Run a job or `profile` first.")
    if len(sources) > 1:
        raise UsageError(f"The store has the sources {listed(sources)}. Choose one with --source.")
    tables: dict[str, dict[str, str]] = {}
    for each in sorted(columns, key=lambda each: (each["table_name"], each["position"])):
        tables.setdefault(each["table_name"], {})[each["column_name"]] = each["data_type"]
    found = sorted(_records(store, "current_references", source), key=lambda each: each["run_id"])
    rules = (each for each in reference_rules(store) if each["source"] == sources[0])
    latest = {ends_of(each): each for each in (*rules, *found)}
    for each in latest.values():
        for table, names in (
            ("table_name", "key_columns"),
            ("referenced_table", "referenced_columns"),
        ):
            for name in each[names]:
                tables.setdefault(each[table], {}).setdefault(name, "unknown")
    return Diagram(tables, [latest[place] for place in sorted(latest)])


def reference_rules(store: Store) -> Iterator[Record]:
    """The references that are rules, in the form of those that were discovered."""
    for one in rules_to_export(store, []):
        if isinstance(law := one.rule.law, Reference):
            snapshot: Any = one.stand_in()
            yield {
                "source": one.source,
                "finding_id": one.finding_id,
                "table_name": str(one.table),
                "key_columns": law.columns,
                "referenced_table": str(law.parent_name(snapshot)),
                "referenced_columns": law.referenced,
                "orphan_rows": one.violating_rows,
                "declared": False,
            }


def ends_of(reference: Record) -> tuple[Any, ...]:
    pairs = zip(reference["key_columns"], reference["referenced_columns"], strict=True)
    return reference["table_name"], *sorted(pairs), (reference["referenced_table"],)


def _records(store: Store, view: str, source: str | None) -> list[Record]:
    with read_view(store, view) as (names, rows):
        records: Iterator[Record] = (dict(zip(names, row, strict=True)) for row in rows)
        return [each for each in records if source in (None, each["source"])]


def _orphans(reference: Record, form: str) -> str:
    rows = reference["orphan_rows"]
    return form.format(counted(rows, "orphan")) if rows else ""


def _mermaid_text(text: str) -> str:
    """Mermaid has no escapes but its entity codes."""
    return '"' + re.sub(r"[^\w .,()-]", lambda found: f"#{ord(found[0])};", text) + '"'


def _dbml_name(name: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
    return '"' + name.translate(str.maketrans(escapes)) + '"'


def _dbml_end(table: str, columns: Sequence[str]) -> str:
    names = ", ".join(map(_dbml_name, columns))
    return f"{_dbml_name(table)}.{names if len(columns) == 1 else f'({names})'}"
