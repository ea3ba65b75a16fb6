"""Proposes the orders that a table's sample obeys, and joins those that hold into chains."""

from collections.abc import Sequence
from functools import partial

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
        alike: dict[str, dict[str, Floats]] = {}
        columns = table.snapshot.info.usable_columns
        for column in columns:
            if (group := family(column)) and group != "interval":
                values = as_floats(table.sample()[column.name])
                if column.numeric:
                    group = "count" if decimal_places(values, share=0.98) == 0 else "measure"
                alike.setdefault(group, {})[column.name] = values
        search = partial(find_steps, error=float(settings.max_error), check=table.budget.check)
        steps = {
            (step.lower, step.upper): step
            for group, values in alike.items()
            for step in search(values, moments=group in ("date", "time"))
        }
        timestamps = {column.name for column in columns if column.kind == "timestamp"}
        if timestamps and len(alike["date"]) > len(timestamps):
            # A date stands for its whole day, so a timestamp on that day ties with it.
            days = {name: np.floor(each / DAY) * DAY for name, each in alike["date"].items()}
            for step in search(days, moments=True):
                if (step.lower in timestamps) != (step.upper in timestamps):
                    steps[step.lower, step.upper] = step
        # An order of instants does not follow by way of a date.
        instants = [step for pair, step in steps.items() if timestamps.issuperset(pair)]
        needed = dict.fromkeys([*reduced([*steps.values()]), *reduced(instants)])
        best = sorted(needed, key=lambda step: -step.overlap)[:_MOST_STEPS]
        self._steps = {_order([step]): step for step in best}
        return [_order([step]) for step in best]

    def find(self, search: Search) -> Found:
        """The last run's chains stay while they hold, or each new sample would join them anew."""
        known, steps = _unexplained(search, search.recounted), _unexplained(search, search.proposed)
        new = [each for each in steps if not any(_covers(old, each) for old in known)]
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


def _covers(chain: Measured, step: Measured) -> bool:
    return _is_part(step.law, chain.law) and step.violating_rows <= chain.violating_rows


def _is_part(step: Law, chain: Law) -> bool:
    return step.column_names == chain.column_names or chain.implies(step)


def _order(chain: Sequence[Step]) -> Order:
    steps = (f" {'<' if step.strict else '<='} {quoted(step.upper)}" for step in chain)
    return Order(quoted(chain[0].lower) + "".join(steps))


FINDER = OrderFinder
