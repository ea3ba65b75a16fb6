"""An equation as the search holds it: its spelling, its allowance, and the rows that it fits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from tablelaw.laws.formula.search.fitting import Floats, median
from tablelaw.laws.notation import UNITS_PER_DAY, quoted

PRECISION = 1e-14
"""Binary arithmetic may be off by this share of the amounts that go into it."""
SINGLE_PRECISION = 1e-6

Values = Mapping[str, Floats]


@dataclass(frozen=True, slots=True)
class Quantity:
    """What is known of a column, besides its values."""

    place: int
    moment: bool = False
    """It holds dates or times, counted in days."""
    places: int | None = None
    """Its decimal places, if it has a fixed number."""


class Rounding(IntEnum):
    """Which columns are taken to be rounded."""

    NONE = 0
    TARGET = 1
    FRACTIONS = 2
    ALL = 3
    """Whole numbers too, and the target may be cut off in place of rounded."""


class Factor(NamedTuple):
    """A column, or with a slope `1 + slope × column`. A power of -1 divides by it."""

    column: str
    power: int = 1
    slope: float = 0

    def values(self, values: Values) -> Floats:
        base = 1 + self.slope * values[self.column] if self.slope else values[self.column]
        return base if self.power > 0 else 1 / np.where(base == 0, np.nan, base)

    def __str__(self) -> str:
        name = quoted(self.column)
        if not self.slope:
            return name
        return f"(1 {'+' if self.slope > 0 else '-'} {name}{' / 100' * (abs(self.slope) < 1)})"


Term = tuple[Factor, ...]
Terms = tuple[tuple[float, Term], ...]


def term_values(term: Term, values: Values) -> Floats:
    first, *others = (factor.values(values) for factor in term)
    return prod(others, start=first)


@dataclass(frozen=True)
class Equation:
    """target = scale × Σ coefficient × term + constant"""

    target: str
    terms: Terms
    quantities: Mapping[str, Quantity]
    scale: float = 1
    constant: float = 0

    @cached_property
    def columns(self) -> tuple[str, ...]:
        factors = (factor.column for _, term in self.terms for factor in term)
        return tuple(dict.fromkeys((self.target, *factors)))

    @property
    def relation(self) -> dict[Term, float]:
        """The coefficients of a sum that is constant."""
        scaled = {term: self.scale * coefficient for coefficient, term in self.terms}
        return {(Factor(self.target),): -1.0, **scaled}

    @property
    def is_partition(self) -> bool:
        """Its columns add up to a constant, so none of them is the result."""
        return self.constant > 0 and set(self.relation.values()) == {-1}

    def naming(self, constants: Mapping[float, str]) -> "Equation":
        """Write a rate or an offset as the column that holds it, since it is a cell's value."""
        terms, scale, constant = self.terms, self.scale, self.constant
        if scale in constants:
            terms, scale = tuple((c, (*t, Factor(constants[scale]))) for c, t in terms), 1
        if abs(constant) in constants:
            offset = float(np.sign(constant)), (Factor(constants[abs(constant)]),)
            terms, scale, constant = (*((scale * c, t) for c, t in terms), offset), 1, 0
        return replace(self, terms=terms, scale=scale, constant=constant)

    def residuals(self, values: Values) -> tuple[Floats, Floats]:
        """How far each row is off, and how far the arithmetic alone may put it off."""
        parts = [c * term_values(term, values) for term, c in self.relation.items()]
        size = sum(map(np.abs, parts[1:]), np.abs(parts[0])) + abs(self.constant)
        return -sum(parts[1:], parts[0]) - self.constant, PRECISION * size

    def allowance(self, rounding: Rounding, values: Values) -> Floats | float:
        parts = self._allowance(rounding).items()
        return sum(c * np.abs(term_values(term, values)) if term else c for term, c in parts)

    def excess(self, rounding: Rounding, values: Values) -> Floats:
        """Positive in a row that breaks it, and NaN in a row that is no test."""
        residuals, noise = self.residuals(values)
        return np.abs(residuals) - noise - self.allowance(rounding, values)

    def coarseness(self, rounding: Rounding, values: Values) -> float:
        """The usual allowance, as a share of the range of most of the target's values."""
        ordered = np.sort(values[self.target])
        spread = ordered[-1 - len(ordered) // 50] - ordered[len(ordered) // 50]
        return median(np.atleast_1d(self.allowance(rounding, values))) / (float(spread) or 1e-100)

    def _allowance(self, rounding: Rounding) -> dict[Term, float]:
        """Each rounded column may be off by half its last place, times its weight."""
        parts: dict[Term, float] = {}

        def add(term: Term, amount: float) -> None:
            parts[term] = parts.get(term, 0) + amount

        for term, coefficient in self.relation.items() if rounding else ():
            for at, factor in enumerate(term):
                known, is_target = self.quantities[factor.column], factor.column == self.target
                needed = Rounding.ALL if known.places == 0 else Rounding.FRACTIONS
                if known.moment or (rounding < needed and not is_target):
                    continue
                if known.places is not None:
                    half = 0.5 * 10.0**-known.places * (1 + (is_target and rounding == 3))
                    rest = term[:at] + term[at + 1 :] if factor.power > 0 else (*term, factor)
                    add(rest, abs(coefficient * (factor.slope or 1)) * half)
                if known.places is None or (known.places > 4 and rounding > Rounding.TARGET):
                    add(term, abs(coefficient) * SINGLE_PRECISION)
        return parts

    def within(self, rounding: Rounding) -> str:
        parts = self._allowance(rounding).items()
        return " + ".join(_product(_rounded_up(c), term) for term, c in parts) or "0"

    def __str__(self) -> str:
        if self.is_partition:
            whole = sorted(((1.0, term) for term in self.relation), key=self._order)
            return f"{' + '.join(_product(*each) for each in whole)} = {_number(self.constant)}"
        timed = any(self.quantities[name].moment for name in self.columns)
        terms = sorted(self.terms, key=self._order)
        parts = [(c, _product(abs(c), term)) for c, term in terms]
        if self.scale != 1:
            parts = [(1, _scaled(self.scale, _sum(parts), len(parts) > 1, timed))]
        if self.constant:
            spell = _duration if self.quantities[self.target].moment else _number
            first = parts[0][0] < 0 < self.constant
            parts.insert(0 if first else len(parts), (self.constant, spell(abs(self.constant))))
        return f"{quoted(self.target)} = {_sum(parts)}"

    def _order(self, entry: tuple[float, Term]) -> tuple[bool, int, int]:
        coefficient, term = entry
        return coefficient < 0, -len(term), self.quantities[term[0].column].place


def _number(value: float) -> str:
    return np.format_float_positional(value, precision=12, fractional=False, trim="-")


def _rounded_up(value: float) -> float:
    step = 10 ** (np.floor(np.log10(value)) - 2)
    return float(np.ceil(value / step - 1e-6) * step)


def _duration(days: float) -> str:
    for unit, per_day in UNITS_PER_DAY.items():  # noqa: B007 - The last unit takes any fraction.
        if abs(days * per_day - round(days * per_day)) < 1e-9:
            break
    amount = _number(days * per_day)
    return f"{amount} {unit}{'s' * (amount != '1')}"


def _product(coefficient: float, term: Term) -> str:
    above = [str(factor) for factor in term if factor.power > 0]
    if coefficient != 1 or not above:
        above.insert(0, _number(coefficient))
    return " / ".join([" * ".join(above), *(str(factor) for factor in term if factor.power < 0)])


def _sum(parts: list[tuple[float, str]]) -> str:
    spelled = " ".join(f"{'-' if sign < 0 else '+'} {text}" for sign, text in parts)
    return spelled[2:] if parts[0][0] > 0 else f"-{spelled[2:]}"


def _scaled(scale: float, text: str, is_sum: bool, timed: bool) -> str:
    text = f"({text})" if is_sum else text
    if timed and scale in UNITS_PER_DAY.values():
        return f"{text} / {_duration(1 / scale)}"
    as_rate, as_divisor = _number(scale), _number(1 / scale)
    if len(as_rate.replace(".", "").strip("0")) > 7 or (
        is_sum and as_divisor.isdigit() and len(as_divisor) < 2
    ):
        return f"{text} / {as_divisor}"
    return f"{as_rate} * {text}"
