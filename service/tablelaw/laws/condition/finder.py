"""Proposes the conditions that a table's sample obeys."""

from collections.abc import Iterator, Sequence
from typing import cast

import pyarrow as pa
from sqlalchemy import select

from tablelaw.compute.sample import by_frequency, can_be_stored
from tablelaw.compute.table import OpenTable
from tablelaw.identifiers import names_identifier
from tablelaw.laws.concealment import is_concealed
from tablelaw.laws.condition.law import Condition
from tablelaw.laws.condition.search.choice import Coded, choose
from tablelaw.laws.condition.search.implications import MAX_VALUES, Codes, find_implications
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.protocols import Law
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.laws.values.law import Values
from tablelaw.sources.protocols import Column

_MOST = 8
_CATEGORIES = ("text", "other", "integer")


class ConditionFinder(Finder):
    def propose(self, table: OpenTable, settings: DiscoverySettings) -> Iterator[Condition]:
        values, coded = {}, {}
        for column in table.snapshot.info.usable_columns:
            values[column.name], codes = by_frequency(table.sample()[column.name])
            coded[column.name] = _coded(column, values[column.name], codes)
        categories = {c.name for c in table.snapshot.info.usable_columns if c.kind in _CATEGORIES}
        by_name, error = {name: c.codes for name, c in coded.items()}, float(settings.max_error)
        found = find_implications(by_name, categories, error, table.budget.check)
        # Some will turn out to repeat a law of another kind.
        for chosen in choose(found, coded, 2 * _MOST):
            each = chosen.first
            is_in = [_text(table, each.when, values[each.when], code) for code in each.codes]
            if isinstance(each.outcome, bool):
                filled, equals = each.outcome, None
            else:
                filled, equals = None, _text(table, each.then, values[each.then], each.outcome)
            if (filled is not None or equals is not None) and all(
                map(can_be_stored, [*is_in, equals])
            ):
                is_in.sort(key=lambda text: (text is None, len(text or ""), text))
                then = tuple(name for name in coded if name in chosen.then)
                yield Condition(each.when, tuple(is_in), then, equals, filled, each.only_then)

    def find(self, search: Search) -> Found:
        """The last run's conditions stay while they hold, even if this sample prefers others."""
        earlier = (*search.found.get("formula", ()), *search.found.get("dependency", ()))
        related = [each.law for each in earlier]
        new = [
            each
            for each in search.holding(search.proposed)
            if not _is_explained(cast(Condition, each.law), related)
        ]
        known = search.holding(each for each in search.recounted if not is_concealed(each.law))
        told = [set(each.law.column_names) for each in known]
        others = [e for e in new if all(len(its & {*e.law.column_names}) < 2 for its in told)]
        places = {each.law: at for at, each in enumerate(new)}
        kept = sorted([*known, *others][:_MOST], key=lambda each: places.get(each.law, _MOST))
        return Found({"condition": kept})


def _coded(column: Column, values: pa.Array, codes: Codes) -> Coded:
    common = values[:MAX_VALUES].to_pylist()
    zero = next((at + 1 for at, value in enumerate(common) if value in (0, "false")), None)
    is_number = column.numeric and not names_identifier(column.name, whole=True)
    return Coded(codes, len(values), zero, is_number, column.kind in ("date", "timestamp", "time"))


def _is_explained(law: Condition, others: Sequence[Law]) -> bool:
    """A column that follows from another is NULL along with it, and has the value that it gives.

    But that a column is 0 somewhere says more than the dependency which runs the other way.
    """

    def related(then: str) -> bool:
        return any({law.when, then} <= {*other.column_names} for other in others)

    if law.equals is None:
        return law.is_in == (None,) and all(map(related, law.then))
    if not law.equals.strip("0."):
        deciding = (other.column_names for other in others if other.column_names[-1:] == law.then)
        return any(law.when in columns for columns in deciding)
    return related(law.then[0])


def _text(table: OpenTable, name: str, values: pa.Array, code: int) -> str | None:
    """Spell a value as the source does, since its digest is matched with that text later."""
    if code == 0:
        return None
    text: str = values.cast(pa.string())[code - 1].as_py()
    snapshot = table.snapshot
    if snapshot.column(name).kind in _CATEGORIES:
        return text
    query = select(snapshot.as_text(name)).where(Values(name, (text,)).holds(snapshot))
    return next((str(spelled) for (spelled,) in snapshot.rows(query.limit(1))), None)


FINDER = ConditionFinder
