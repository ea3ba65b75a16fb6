"""Decides on the whole sample whether an equation is a law, and which of several to report."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tablelaw.laws.formula.search.equations import Equation, Factor, Rounding, Values

MAX_COLUMNS = 30
# With fewer values than this, a fitted rate or constant only restates the values themselves.
_MIN_DISTINCT = 8
_HABIT = 0.01


@dataclass(frozen=True, slots=True)
class Candidate:
    equation: Equation
    rounding: Rounding
    null_is_zero: bool
    rows: int
    """How many more rows obey it than would by chance."""


def completed(equation: Equation, values: Values, filled: Values) -> Equation:
    """Add the columns that are seldom other than zero, and explain just those rows."""
    numbers = [name for name, known in equation.quantities.items() if not known.moment]
    cells = {**filled, equation.target: values[equation.target]}
    while len(equation.columns) < MAX_COLUMNS:
        residuals, noise = equation.residuals(cells)
        allowance = noise + equation.allowance(Rounding.FRACTIONS, cells)
        broken = np.flatnonzero(np.abs(residuals) > allowance)
        missing, allowed = residuals[broken] / equation.scale, allowance[broken] / equation.scale
        best = (1, 0, "")
        for name in (name for name in numbers if len(broken) and name not in equation.columns):
            for sign in (1, -1):
                mended = _count(np.abs(missing - sign * filled[name][broken]) <= allowed)
                if mended > best[0]:
                    moved = np.abs(residuals - sign * equation.scale * filled[name]) > allowance
                    harmed = _count(moved) - (len(broken) - mended)
                    # The column may have wrong cells of its own.
                    if 2 * harmed < mended or (mended >= 5 and harmed <= len(moved) / 150):
                        best = (mended, sign, name)
        if best[0] < 2:
            break
        equation = replace(equation, terms=(*equation.terms, (best[1], (Factor(best[2]),))))
    return equation


def judged(equation: Equation, values: Values, filled: Values, error: float) -> Candidate | None:
    """Return None unless it holds, and would not with any one of its columns shuffled."""
    strict = {name: values[name] for name in equation.columns}
    zeroed = {name: filled[name] for name in strict} | {equation.target: values[equation.target]}
    gaps = equation.excess(Rounding.FRACTIONS, zeroed)[np.isnan(equation.residuals(strict)[0])]
    dated = any(equation.quantities[name].moment for name in strict)
    is_product = len(equation.terms) == 1 and len(strict) > 2
    adds_up = not (equation.is_partition or dated or is_product)
    null_is_zero = adds_up and _count(gaps <= 0) >= max(3, _count(gaps > 0) / max(error, 0.05))
    cells = zeroed if null_is_zero else strict
    tested = ~np.isnan(equation.residuals(cells)[0])
    cells, rows = {name: column[tested] for name, column in cells.items()}, _count(tested)
    counts = [_count(equation.excess(each, cells) > 0) for each in Rounding]
    rounding = _rounding(equation, counts, rows, error)
    # The exceptions of the longest sum may only show that it lacks a column.
    if (broken := counts[rounding]) > error * rows or len(cells) + bool(broken) > MAX_COLUMNS:
        return None
    if broken > _HABIT * rows and _may_be_habit(equation, cells):
        return None
    order = np.random.default_rng(0).permutation(rows)
    shuffles = (cells | {name: column[order]} for name, column in cells.items())
    by_chance = sorted(_count(equation.excess(rounding, each) > 0) for each in shuffles)
    if by_chance[0] < broken + 2 or by_chance[-1] < max(5 * broken, broken + 12 + 2 * len(cells)):
        return None
    plain = {*map(abs, equation.relation.values())} == {1}
    if counts[Rounding.NONE] > error * rows and not _is_rounding(equation, rounding, cells, plain):
        return None
    obeying = cells[equation.target][equation.excess(rounding, cells) <= 0]
    if not (plain and equation.constant in (0, 1)) and len(set(obeying.tolist())) < _MIN_DISTINCT:
        return None
    return Candidate(equation, rounding, null_is_zero, by_chance[-1] - broken)


def _may_be_habit(equation: Equation, cells: Values) -> bool:
    """Flags and grades often agree, and a stay often ends on the day that it began."""
    same_day = len(cells) == 2 and equation.quantities[equation.target].moment
    flags = all(np.isin(column, (0, 1)).all() for column in cells.values())
    grades = len(cells) == 2 and all(len(np.unique(c)) < _MIN_DISTINCT for c in cells.values())
    return flags or grades or (same_day and not equation.constant)


def _is_rounding(equation: Equation, rounding: Rounding, cells: Values, plain: bool) -> bool:
    """Rounding is small and ends at a sharp edge, while the errors of a good fit thin out."""
    excess = equation.excess(rounding, cells)
    near = _count((excess > 0) & (excess < equation.allowance(rounding, cells)))
    small = equation.coarseness(rounding, cells) <= (0.04 if plain else 0.012)
    return small and near <= len(excess) / 200


def _count(marks: np.ndarray) -> int:
    return int(np.count_nonzero(marks))


def _rounding(equation: Equation, broken: Sequence[int], rows: int, error: float) -> Rounding:
    """Allow no more rounding than the rows call for, so that a penny too much is noticed."""
    if broken[Rounding.FRACTIONS] > error * rows:
        return Rounding.ALL
    if broken[Rounding.TARGET] > broken[Rounding.FRACTIONS] + rows // 1000:
        return Rounding.FRACTIONS
    is_sum = all(c % 1 == 0 and len(term) == 1 for term, c in equation.relation.items())
    is_whole = all(equation.quantities[name].places == 0 for name in equation.columns)
    exact = (is_sum or is_whole) and broken[Rounding.NONE] == broken[Rounding.TARGET]
    return Rounding.NONE if exact else Rounding.TARGET


def independent(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Keep the plainest of them from which all the others follow."""

    def size(each: Candidate) -> tuple[int, int, int]:
        return len(each.equation.columns), each.rounding, len(str(each.equation))

    by_size = sorted(candidates, key=size)
    needed = [set(each.equation.columns) for each in _basis(by_size)]
    # If a further column is needed, the formula without it was only roughly true.
    full = [c for c in by_size if not any(set(c.equation.columns) < other for other in needed)]
    return _basis(sorted(full, key=lambda each: each.rounding))


def _basis(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Gaussian elimination, over the terms of sums and over the powers in products."""
    kept, pivots = [], dict[Hashable, Mapping[Hashable, float]]()
    for candidate in candidates:
        rests = [_reduced(vector, pivots) for vector in _vectors(candidate.equation)]
        if all(rests):
            kept.append(candidate)
            pivots |= {next(iter(rest)): rest for rest in rests}
    return kept


def _vectors(equation: Equation) -> list[dict[Hashable, float]]:
    vectors: list[dict[Hashable, float]] = [{}]
    for term, coefficient in equation.relation.items():
        [(column, power, slope), *others] = term
        # Alone, 1 − a is as linear as a.
        is_linear = slope and power > 0 and not others
        vectors[0][(Factor(column),) if is_linear else term] = coefficient * (
            slope if is_linear else 1
        )
    if len(equation.terms) == 1 and not equation.constant:
        powers: dict[Hashable, float] = {(equation.target, 0): -1}
        for column, power, slope in equation.terms[0][1]:
            powers[column, slope] = powers.get((column, slope), 0) + power
        vectors.append(powers)
    return vectors


def _reduced(
    vector: dict[Hashable, float], pivots: Mapping[Hashable, Mapping[Hashable, float]]
) -> dict[Hashable, float]:
    for key, row in pivots.items():
        if key in vector:
            ratio = vector[key] / row[key]
            for other, amount in row.items():
                rest = vector.pop(other, 0) - ratio * amount
                # Rates are rounded, so what nearly cancels does cancel.
                if abs(rest) > 2e-3 * abs(ratio * amount):
                    vector[other] = rest
    return vector
