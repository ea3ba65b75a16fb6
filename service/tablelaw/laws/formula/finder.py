"""Proposes the formulas that a table's sample obeys."""

from collections.abc import Iterator

import numpy as np

from tablelaw.compute.rounding import decimal_places
from tablelaw.compute.sample import as_floats
from tablelaw.compute.table import OpenTable
from tablelaw.laws.finders import Finder
from tablelaw.laws.formula.law import Formula
from tablelaw.laws.formula.search.equations import Quantity
from tablelaw.laws.formula.search.search import find_formulas
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.functions.doubles import LARGEST

_MOST = 100
_DAY = 86_400


class FormulaFinder(Finder):
    def propose(self, table: OpenTable, settings: DiscoverySettings) -> Iterator[Formula]:
        sample, values, quantities = table.sample(), {}, {}
        for place, column in enumerate(table.snapshot.info.usable_columns):
            if column.kind not in ("text", "other", "interval"):
                cells = as_floats(sample[column.name]) / (1 if column.numeric else _DAY)
                values[column.name] = cells = np.where(np.abs(cells) < LARGEST, cells, np.nan)
                # A few wrong cells with more places do not make a column any finer.
                places = decimal_places(cells, share=0.98) if column.numeric else None
                quantities[column.name] = Quantity(place, not column.numeric, places)
        error = float(settings.max_error)
        for each in find_formulas(values, quantities, error, table.budget.check)[:_MOST]:
            within = each.equation.within(each.rounding)
            yield Formula(str(each.equation), within, "zero" if each.null_is_zero else "ignore")


FINDER = FormulaFinder
