"""Proposes the orders that a table's sample obeys, and joins those that hold into chains."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tablelaw.compute.rounding import decimal_places
from tablelaw.compute.sample import as_floats
from tablelaw.compute.table import OpenTable
from tablelaw.findings.laws import Measured
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.notation import quoted
from tablelaw.laws.order.law import MAX_COLUMNS, Order, family
from tablelaw.laws.order.search import DAY, Floats, Step, chains, find_steps, reduced
from tablelaw.laws.protocols import Law
from tablelaw.laws.settings import DiscoverySettings

_MOST_STEPS = 40


class OrderFinder(Finder):
    def __init__(self) -> None:
        self._steps: dict[Law, Step] = {}

    def propose(self, table: OpenTable, settings: DiscoverySettings) -> list[Order]:
        alike: defaultdict[str, dict[str, Floats]] = defaultdict(dict)
        for column in table.snapshot.info.usable_columns:
            if (group := family(column)) and group != "interval":
                values = as_floats(table.sample()[column.name])
                if column.numeric:
                    group = "count" if decimal_places(values, share=0.98) == 0 else "measure"
                elif column.kind == "timestamp":
                    alike["timestamp"][column.name] = values
                    # Beside a date, the law takes a timestamp for its day.
                    values = np.floor(values / DAY) * DAY
                alike[group][column.name] = values
        error, check = float(settings.max_error), table.budget.check
        timestamps = set(alike.get("timestamp", ()))
        steps = [
            step
            for group, values in alike.items()
            for step in find_steps(values, error, group not in ("count", "measure"), check)
            if group == "timestamp" or not timestamps >= {step.lower, step.upper}
        ]
        best = sorted(reduced(steps), key=lambda step: -step.overlap)[:_MOST_STEPS]
        self._steps = {_order([step]): step for step in best}
        return [_order([step]) for step in best]

    def find(self, search: Search) -> Found:
        """The last run's chains stay while they hold, or each new sample would join them anew."""
        known, steps = _unexplained(search, search.recounted), _unexplained(search, search.proposed)
        new = [each for each in steps if not any(_is_part(each.law, old.law) for old in known)]
        found = {each.law: each for each in (*known, *self._chained(search, new))}

        def rank(chain: Measured) -> tuple[bool, int]:
            places = (at for at, step in enumerate(steps) if _is_part(step.law, chain.law))
            return chain.error > 0, min(places, default=len(steps))

        return Found({"order": sorted(found.values(), key=rank)})

    def _chained(self, search: Search, steps: Sequence[Measured]) -> list[Measured]:
        held = {each.law: each for each in steps}
        joined = chains([self._steps[law] for law in held], MAX_COLUMNS)
        longer = [_order(chain) for chain in joined if len(chain) > 1]
        held |= {each.law: each for each in search.holding(Order.measure(longer, search.table))}
        # The steps of a chain may each hold well enough, though not all together.
        parts = ([c] if _order(c) in held else [[step] for step in c] for c in joined)
        return [held[_order(part)] for each in parts for part in each]


def _unexplained(search: Search, counted: Sequence[Measured]) -> list[Measured]:
    """Return the orders that hold, and that no formula explains."""
    formulas: list[set[str]] = []
    for each in search.found.get("formula", ()):
        # Formulas that share a column also explain the order of their other columns.
        own = set(each.law.column_names)
        formulas.append(own.union(*(o for o in formulas if o & own and 2 in (len(o), len(own)))))
    return [
        each
        for each in search.holding(counted)
        if not any(columns.issuperset(each.law.column_names) for columns in formulas)
    ]


def _is_part(step: Law, chain: Law) -> bool:
    return step.column_names == chain.column_names or chain.implies(step)


def _order(chain: Sequence[Step]) -> Order:
    steps = (f" {'<' if step.strict else '<='} {quoted(step.upper)}" for step in chain)
    return Order(quoted(chain[0].lower) + "".join(steps))


FINDER = OrderFinder
