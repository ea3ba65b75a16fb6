"""The law that two sums or products of a row's columns are equal."""

import operator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator
from sqlalchemy import BigInteger, Double, and_, case, cast, func, or_

from tablelaw.errors import UsageError
from tablelaw.findings.laws import Measured
from tablelaw.laws.formula.search.equations import PRECISION, SINGLE_PRECISION
from tablelaw.laws.notation import ARITHMETIC, Tree, evaluate, leaves, parse, typeset
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import RowLaw
from tablelaw.sources.functions.doubles import (
    LARGEST,
    MAX_FACTORS,
    SMALLEST,
    as_double,
    as_moment,
    double,
    is_single_precision,
)
from tablelaw.sources.protocols import Expression, Snapshot

_IN_SQL = ARITHMETIC | {"/": lambda a, b: a / func.nullif(b, double(0), type_=Double)}
_DATES = ("date", "timestamp")
_FACTORS: dict[str, Any] = {"+": max, "-": max, "*": operator.add, "/": operator.add}


def _checked(text: str, relations: tuple[str, ...] = ()) -> str:
    for side in parse(text, relations)[0]:
        # An everyday number, such as the 100 of a percentage, brings no overflow nearer.
        if (
            evaluate(side, lambda _: 1, lambda n: int(not 0.001 <= n <= 1000), _FACTORS)
            > MAX_FACTORS
        ):
            raise ValueError(f"multiplies more than {MAX_FACTORS} numbers. Write it as a `check`")
        if any(isinstance(n, float) and n and not SMALLEST <= n <= LARGEST for n in leaves(side)):
            raise ValueError(f"can hold numbers from {SMALLEST} to {LARGEST}")
    return text


def _equation(text: str) -> str:
    sides, _ = parse(text, ("=",))
    if len(sides) != 2 or not any(isinstance(n, str) for side in sides for n in leaves(side)):
        raise ValueError("should be one equation of columns, such as total = net + tax")
    return _checked(text, ("=",))


@dataclass(frozen=True, slots=True)
class Formula(RowLaw):
    """It is computed to 14 digits. NaN and infinity break it; a division by zero is no test."""

    kind = "formula"
    heading = "Formulas"
    declared_by = ("formula",)

    formula: Annotated[str, AfterValidator(_equation)]
    """An equation of columns, numbers, + - * / and brackets. Dates and times count in days."""
    within: Annotated[
        str,
        AfterValidator(_checked),
        BeforeValidator(lambda value: value, json_schema_input_type=str | float),
    ] = "0"
    """How far the sides may differ: a number, a duration, or such as `0.005 * quantity`."""
    nulls: Literal["ignore", "zero"] = "ignore"
    """`zero` counts a NULL on the right side as 0. Otherwise its row is no test."""

    @property
    def _sides(self) -> tuple[Tree, ...]:
        return parse(self.formula, ("=",))[0]

    @property
    def _allowance(self) -> Tree:
        return parse(self.within)[0][0]

    @property
    def column_names(self) -> tuple[str, ...]:
        return _names(*self._sides, self._allowance)

    @property
    def blamed_column(self) -> str | None:
        return self._sides[0] if isinstance(self._sides[0], str) else None

    def describe(self, values: bool = True) -> str:
        return typeset(self.formula) + ", with NULL as 0" * (self.nulls == "zero")

    def meaning(self) -> str:
        margin = "exactly" if self.within == "0" else f"to within {typeset(self.within)}"
        return f"In each row, {self.describe()}. It should hold {margin}."

    def extent(self, measured: Measured, table_rows: int) -> str:
        """An allowance that varies with the row is too long for a line, and `explain` gives it."""
        margin = f", to within {typeset(self.within)}" * (self.within != "0")
        if _names(self._allowance):
            margin = ", up to rounding"
        return RowLaw.extent(self, measured, table_rows) + margin

    def identity(self) -> object:
        # A discovered allowance may change with the rows, while the law stays the same.
        return [self._sides, self.nulls]

    def implies(self, other: Law) -> bool:
        """A formula explains what else holds among its columns, and what they determine."""
        if other.kind not in ("dependency", "condition") or len(other.column_names) < 2:
            return False
        own, its = set(self.column_names), set(other.column_names)
        return its <= own or (own <= its and other.column_names[-1] in own)

    def validate(self, snapshot: Snapshot) -> None:
        for column in map(snapshot.column, self.column_names):
            if column.kind in ("text", "other"):
                raise UsageError(
                    f"A formula needs numbers, dates or times, but {column.name!r} of "
                    f"{snapshot.info.name} has the type {column.data_type}. Convert it under "
                    "`computed`."
                )

    def holds(self, snapshot: Snapshot) -> Expression:
        left, right = (self._value(snapshot, side) for side in self._sides)
        excess: Expression = func.abs(left - right, type_=Double)
        if self.within != "0":
            excess -= self._margin(snapshot, self._allowance)
        sides = ("+", self._sides[0], self._sides[1])
        noise = self._size(snapshot, sides) * double(PRECISION)
        if any(is_single_precision(snapshot.column(name)) for name in self.column_names):
            coarse = self._size(snapshot, sides, dates=False) * double(SINGLE_PRECISION)
            noise += func.coalesce(coarse, double(0))
        # NaN equals itself in SQL, so both tests compare with zero. The first is the cheaper.
        return or_(excess <= double(0), excess - noise <= double(0))

    def compared(self, snapshot: Snapshot) -> Expression:
        if "/" in self.formula + self.within:
            return self.holds(snapshot).is_not(None)
        needed = (name for name in self.column_names if not self._is_zero_if_null(name))
        return and_(True, *(snapshot.relation.c[name].is_not(None) for name in needed))

    def expected(self, snapshot: Snapshot) -> Expression | None:
        if (name := self.blamed_column) is None or snapshot.column(name).kind == "interval":
            return None
        value = self._value(snapshot, self._sides[1])
        if not snapshot.column(name).numeric:
            return snapshot.as_text(name, as_moment(snapshot, name, value))
        steps = double(10.0 ** self._places())
        whole = snapshot.column(name).kind == "integer"
        rounded = (
            cast(func.round(value), BigInteger) if whole else func.round(value * steps) / steps
        )
        return case((func.abs(value) < double(1e18), snapshot.as_text(name, rounded)))

    def _margin(self, snapshot: Snapshot, tree: Tree) -> Expression:
        """Each term loses its sign as a whole, since a negative rate makes `1 + rate` smaller."""
        if isinstance(tree, tuple) and tree[0] in "+-" and len(tree) == 3:
            margin: Expression = _IN_SQL[tree[0]](*(self._margin(snapshot, t) for t in tree[1:]))
            return margin
        return func.abs(self._value(snapshot, tree), type_=Double)

    def _places(self) -> int:
        """The decimal places of an expected value: none that are finer than the allowance."""
        ignoring_columns = ARITHMETIC | {"/": lambda a, b: b and a / b}
        fixed = evaluate(self._allowance, lambda _: 0, float, ignoring_columns)
        return next((places for places in range(6) if 10.0**-places <= 2.01 * fixed), 6)

    def _is_zero_if_null(self, name: str) -> bool:
        return self.nulls == "zero" and name not in _names(self._sides[0])

    def _size(self, snapshot: Snapshot, tree: Tree, dates: bool = True) -> Expression:
        """How large the amounts are that go into it, on which the error of arithmetic depends.

        Without `dates`, only their differences count: a millionth of a date is half an hour.
        """

        def is_left_out(part: Tree) -> bool:
            return not dates and isinstance(part, str) and snapshot.column(part).kind in _DATES

        if not isinstance(tree, tuple):
            return double(0) if is_left_out(tree) else self._value(snapshot, tree, unsigned=True)
        sign, *sides = tree
        if sign == "-" and all(map(is_left_out, sides)):
            return func.abs(self._value(snapshot, tree), type_=Double)
        sizes = (self._size(snapshot, side, dates) for side in sides)
        size: Expression = _IN_SQL["+" if tree[0] == "-" else tree[0]](*sizes)
        return size

    def _value(self, snapshot: Snapshot, tree: Tree, unsigned: bool = False) -> Expression:
        def cell(name: str) -> Expression:
            value = as_double(snapshot, name)
            value = func.coalesce(value, double(0)) if self._is_zero_if_null(name) else value
            return func.abs(value, type_=Double) if unsigned else value

        value: Expression = evaluate(tree, cell, double, _IN_SQL)
        return value


def _names(*trees: Tree) -> tuple[str, ...]:
    return tuple(dict.fromkeys(n for tree in trees for n in leaves(tree) if isinstance(n, str)))


LAWS = (Formula,)
