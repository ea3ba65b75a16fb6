"""Proposes the formulas that a table's sample obeys."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tablelaw.compute.rounding import decimal_places
from tablelaw.compute.sample import as_floats
from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.laws.finders import Finder
from tablelaw.laws.formula.law import Formula
from tablelaw.laws.formula.search.equations import Quantity, Values
from tablelaw.laws.formula.search.fitting import median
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
        constants = _constants(values, error)
        for each in find_formulas(values, quantities, error, table.budget.check)[:_MOST]:
            equation = replace(each.equation, quantities=quantities).naming(constants)
            within = each.equation.within(each.rounding)
            nulls = "zero" if each.null_is_zero else "ignore"
            # A law that could not be read back from the store would fail the next run.
            with suppress(UsageError):
                written = {"formula": str(equation), "within": within, "nulls": nulls}
                yield Formula.from_definition(written)


def _constants(values: Values, error: float) -> dict[float, str]:
    """Return the columns that nearly always hold one number, other than 0 and 1, by that number."""
    usual = {name: median(column) for name, column in values.items()}
    return {
        value: name
        for name, value in usual.items()
        if value not in (0, 1) and np.mean(values[name] == value) >= 1 - error
    }


FINDER = FormulaFinder
