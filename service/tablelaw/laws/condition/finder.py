"""Proposes the conditions that a table's sample obeys."""

from collections.abc import Iterator

import pyarrow as pa
from sqlalchemy import select

from tablelaw.compute.sample import by_frequency, can_be_stored
from tablelaw.compute.table import OpenTable
from tablelaw.laws.concealment import is_concealed
from tablelaw.laws.condition.law import Condition
from tablelaw.laws.condition.search import find_implications
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.laws.values.law import Values

_MOST = 8


class ConditionFinder(Finder):
    def propose(self, table: OpenTable, settings: DiscoverySettings) -> Iterator[Condition]:
        sample, columns = table.sample(), table.snapshot.info.usable_columns
        values, codes = {}, {}
        for name in sample.column_names:
            values[name], codes[name] = by_frequency(sample[name])
        categories = {c.name for c in columns if c.kind in ("text", "other", "integer")}
        error, check = float(settings.max_error), table.budget.check
        for each in find_implications(codes, categories, error, check)[:_MOST]:
            is_in = [_text(table, each.when, values[each.when], code) for code in each.codes]
            if isinstance(each.outcome, bool):
                filled, equals = each.outcome, None
            else:
                filled, equals = None, _text(table, each.then, values[each.then], each.outcome)
            if (filled is not None or equals is not None) and all(
                map(can_be_stored, [*is_in, equals])
            ):
                listed = tuple(
                    sorted(is_in, key=lambda text: (text is None, len(text or ""), text))
                )
                yield Condition(each.when, listed, each.then, equals, filled, each.only_then)

    def find(self, search: Search) -> Found:
        """The last run's conditions stay while they hold, even if this sample prefers others."""
        new = search.holding(search.proposed)
        known = search.holding(each for each in search.recounted if not is_concealed(each.law))
        pairs = {frozenset(each.law.column_names) for each in known}
        others = [each for each in new if frozenset(each.law.column_names) not in pairs]
        places = {each.law: at for at, each in enumerate(new)}
        kept = sorted([*known, *others][:_MOST], key=lambda each: places.get(each.law, _MOST))
        return Found({"condition": kept})


def _text(table: OpenTable, name: str, values: pa.Array, code: int) -> str | None:
    """Spell a value as the source does, since its digest is matched with that text later."""
    if code == 0:
        return None
    text: str = values.cast(pa.string())[code - 1].as_py()
    snapshot = table.snapshot
    if snapshot.column(name).kind in ("text", "other", "integer"):
        return text
    query = select(snapshot.as_text(name)).where(Values(name, (text,)).holds(snapshot))
    return next((str(spelled) for (spelled,) in snapshot.rows(query.limit(1))), None)


FINDER = ConditionFinder
