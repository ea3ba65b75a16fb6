"""The law that some columns ascend, or descend, within each row."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import Boolean, Date, Double, and_, case, cast, false, func, or_

from tablelaw.errors import UsageError
from tablelaw.laws.notation import parse, typeset
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import RowLaw
from tablelaw.sources.functions.literals import may_hold_nan, typed_literal
from tablelaw.sources.functions.types import compare_as_doubles
from tablelaw.sources.protocols import Column, Expression, Snapshot

_SIGNS = ("<", "<=", ">", ">=")
MAX_COLUMNS = 20


def family(column: Column) -> str | None:
    """Columns of one family can be compared."""
    if column.kind in ("text", "other"):
        return None
    return "number" if column.numeric else "date" if column.kind == "timestamp" else column.kind


def _chain(text: str) -> str:
    names, signs = parse(text, _SIGNS)
    if not all(isinstance(name, str) for name in names) or len({sign[0] for sign in signs}) != 1:
        raise ValueError("should be columns in one direction, such as ordered <= paid < shipped")
    if not len(set(names)) == len(names) <= MAX_COLUMNS:
        raise ValueError(f"can name up to {MAX_COLUMNS} columns, each once")
    return text


@dataclass(frozen=True, slots=True)
class Order(RowLaw):
    """A NULL is passed over, so its neighbours are compared with each other. NaN breaks it."""

    kind = "order"
    heading = "Orders"
    declared_by = ("order",)

    order: Annotated[str, AfterValidator(_chain)]
    """Columns with <, <=, > or >= between them."""

    @property
    def column_names(self) -> tuple[str, ...]:
        """From the least to the greatest."""
        return self._ascending[0]

    @property
    def _ascending(self) -> tuple[tuple[str, ...], list[bool]]:
        """The columns, and for each step whether it is strict."""
        names, signs = parse(self.order, _SIGNS)
        step = 1 if signs[0][0] == "<" else -1
        return tuple(map(str, names[::step])), ["=" not in sign for sign in signs[::step]]

    def describe(self, values: bool = True) -> str:
        return typeset(self.order)

    def meaning(self) -> str:
        return f"In each row, {self.describe()}. A NULL is passed over."

    def identity(self) -> object:
        return self._ascending

    def implies(self, other: Law) -> bool:
        """It also explains that one of its columns is 0 where a greater one is."""
        if other.kind == "condition" and "equals" in other.definition():
            return set(other.column_names) <= set(self.column_names)
        if not isinstance(other, Order) or len(other.column_names) >= len(self.column_names):
            return False
        shared = tuple(name for name in self.column_names if name in other.column_names)
        return shared == other.column_names

    def validate(self, snapshot: Snapshot) -> None:
        columns = [snapshot.column(name) for name in self.column_names]
        if len(families := set(map(family, columns))) > 1 or None in families:
            types = ", ".join(f"{column.name} is {column.data_type}" for column in columns)
            raise UsageError(
                f"An order needs columns that are all numbers, all dates or all times, but in "
                f"{snapshot.info.name}, {types}. Convert them under `computed`, or write a `check`."
            )

    def holds(self, snapshot: Snapshot) -> Expression:
        names, strict = self._ascending
        steps = []
        for at in range(1, len(names)):
            tests = [_step(snapshot, low, names[at], strict[at - 1]) for low in names[:at]]
            steps.append(func.coalesce(*tests[::-1], type_=Boolean) if at > 1 else tests[0])
        # LEAST skips NULL, and false is less than true.
        return func.least(*steps, type_=Boolean) if len(steps) > 1 else steps[0]

    def compared(self, snapshot: Snapshot) -> Expression:
        known = [snapshot.relation.c[name].is_not(None) for name in self.column_names]
        return or_(*(and_(known[at], or_(*known[:at])) for at in range(1, len(known))))


def _step(snapshot: Snapshot, lower: str, upper: str, strict: bool) -> Expression:
    first, second = snapshot.column(lower), snapshot.column(upper)
    low: Expression = snapshot.relation.c[lower]
    high: Expression = snapshot.relation.c[upper]
    is_nan = may_hold_nan(snapshot.dialect, second)
    nan = and_(high == typed_literal(snapshot.dialect, second, "NaN"), low.is_not(None))
    kinds = {first.kind, second.kind}
    if kinds == {"date", "timestamp"}:
        # A date stands for its whole day.
        low, high = cast(low, Date), cast(high, Date)
    elif compare_as_doubles(snapshot.dialect, first, second):
        low, high = cast(low, Double), cast(high, Double)
    test = low < high if strict else low <= high
    # Every database sorts NaN above all numbers.
    return case((nan, false()), else_=test) if is_nan else test


LAWS = (Order,)
