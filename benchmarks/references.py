"""How well references are found in databases without constraints, with default settings."""

from collections.abc import Iterator

import tablelaw
from benchmarks import schemas
from benchmarks.measure import print_table
from benchmarks.schemas import Link, Schema
from benchmarks.tables import NOT_RUN

_POOLED = ("adventureworks", "chinook", "northwind", "mondial")


def found_links(schema: Schema) -> set[Link]:
    results = tablelaw.profile(schema.database(), ["*"], kinds=["reference"])
    return {
        schemas.link(_bare(table), law.columns, _bare(law.references), law.referenced)
        for table, result in results.items()
        for law in (each.law for each in result.laws)
    }


def _bare(table: str) -> str:
    return table.removeprefix("main.")


def _figures(right: int, found: int, true: int) -> list[object]:
    shares = right / max(found, 1), right / true, 2 * right / (found + true)
    return [true, found, *(f"{share:.2f}" for share in shares)]


def _counts(schema: Schema) -> tuple[int, int, int]:
    found = found_links(schema)
    return len(found & schema.keys), len(found), len(schema.keys)


def _rows() -> Iterator[list[object]]:
    pooled = []
    for name in _POOLED:
        if (schema := schemas.public_schema(name)) is None:
            yield [name, NOT_RUN]
            continue
        pooled.append(_counts(schema))
        yield [name, *_figures(*pooled[-1]), _figures(*_counts(schema.anonymous()))[-1]]
    if pooled:
        yield ["these together", *_figures(*map(sum, zip(*pooled, strict=True)))]
    if lahman := schemas.public_schema("lahman"):
        true, found, _, recall, _ = _figures(*_counts(lahman))
        yield ["lahman, whose list is incomplete", true, found, "", recall]
    for schema in (schemas.tpch_schema(0.1), schemas.flights_schema(), schemas.catalog_schema()):
        yield [schema.name, *_figures(*_counts(schema)), _figures(*_counts(schema.anonymous()))[-1]]


def main() -> None:
    header = ["database", "true keys", "found", "precision", "recall", "F1", "F1 without names"]
    print_table(header, _rows())
