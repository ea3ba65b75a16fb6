"""Unshortened decision rules of a complete table whose classes outgrow memory."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import BigInteger, cast, func, select

from tablelaw.analysis.rough.rules import ValueRule
from tablelaw.engines.decisions.table import DecisionTable


def largest_rules(
    table: DecisionTable,
    conditions: Sequence[str],
    decision: str,
    value_rows: Mapping[str | None, int],
    most: int,
) -> Iterator[list[ValueRule]]:
    """Yield the rules of each of the largest classes, until there are `most` rules or more."""
    snapshot, names = table.snapshot, [*conditions, decision]
    *keys, own = table.cells(names).c
    granule = keys[:-1] or None
    size = cast(func.sum(own).over(partition_by=granule), BigInteger).label("granule")
    largest = func.max(own).over(partition_by=granule).label("largest")
    *values, support, premise_rows, rank = select(*keys, own, size, largest).subquery().c
    texts = (table.scales[n].text(snapshot, value) for n, value in zip(names, values, strict=True))
    query = select(support, premise_rows, *texts).order_by(rank.desc(), *values)
    rules: list[ValueRule] = []
    for rows, of_rows, *spelled, value in snapshot.rows(query.limit(most + len(value_rows))):
        # Equal values may be spelled apart, and a premise must have one spelling.
        premise = rules[0].premise if rules else tuple(zip(conditions, spelled, strict=True))
        rules.append(ValueRule(premise, decision, value, rows, of_rows, value_rows[value]))
        if sum(rule.support for rule in rules) == of_rows:
            yield rules
            rules = []
