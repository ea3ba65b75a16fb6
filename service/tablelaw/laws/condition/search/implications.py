"""Finds the values of one column that fix another, or decide whether it is NULL."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.intp]
"""A column's values by falling frequency, from 1. NULL is 0."""

MAX_VALUES = 12
_MAX_LISTED = 3
# If the columns were unrelated, at least this many rows would break it, and this many times more.
_MIN_EXPECTED, _MIN_LIFT = 25, 25
_MIN_SUPPORT = 0.02
# That some rows have the value which nearly all rows have is no news.
_MAX_SHARE = 0.85
# Values often go together by habit, so more exceptions than this speak against a law.
_MAX_VALUE_ERROR = 0.01


@dataclass(frozen=True, slots=True)
class Implication:
    when: str
    codes: tuple[int, ...]
    then: str
    outcome: int | bool
    """The code that `then` has, or whether it is filled."""
    only_then: bool
    strength: float
    """How many more rows obey it than would by chance."""
    rows: int
    violating_rows: int
    """Both count only the rows that its codes select."""

    @property
    def of_nulls(self) -> bool:
        return isinstance(self.outcome, bool)


def find_implications(
    columns: Mapping[str, Codes], categories: set[str], error: float, check: Callable[[], None]
) -> list[Implication]:
    """Any column's NULL and a category's values decide."""
    # All the rarer values of a column share one code.
    capped = {name: codes.clip(max=MAX_VALUES + 1) for name, codes in columns.items()}
    width = MAX_VALUES + 2
    sizes = np.array([np.bincount(codes, minlength=width) for codes in capped.values()])
    rows, names = int(sizes[0].sum()), list(columns)
    least = max(_MIN_EXPECTED, _MIN_SUPPORT * rows)
    targets = np.flatnonzero(sizes[:, :-1].max(axis=1) >= least)
    cells = np.array([capped[names[at]] + place * width for place, at in enumerate(targets)])
    found: list[Implication] = []
    determined: list[set[str]] = []
    for at, when in enumerate(names if len(targets) else ()):
        check()
        listed = when in categories and sizes[at, -1] <= 0.01 * rows
        if not listed and not least <= sizes[at, 0] <= rows - _MIN_EXPECTED:
            continue
        premise = capped[when] if listed else np.where(capped[when], width - 1, 0)
        joint = np.bincount((cells * width + premise).ravel(), minlength=len(targets) * width**2)
        tables = joint.reshape(len(targets), width, width)
        if listed:
            exact = tables.max(axis=1).sum(axis=1) == rows
            determined.append({names[target] for target in targets[exact]})
        for place in np.flatnonzero(_promising(tables, error) & (targets != at)):
            then = names[targets[place]]
            found += _of_nulls(when, then, tables[place], error, least)
            found += _of_values(when, then, tables[place, 1:], error, least)
    return [each for each in found if not _is_lookup(each, determined)]


def _is_lookup(found: Implication, determined: list[set[str]]) -> bool:
    """If one category determines both columns, their values only spell out that dependency."""
    pair = {found.when, found.then}
    return not found.of_nulls and any(pair <= each for each in determined)


def _pure(obeying: Codes, sizes: Codes, error: float) -> NDArray[np.bool_]:
    """Mark the codes, along the last axis, whose rows obey far more often than rows at large."""
    chance = 1 - obeying.sum(axis=-1, keepdims=True) / sizes.sum(axis=-1, keepdims=True).clip(1)
    few_exceptions = sizes - obeying <= np.minimum(error, chance / _MIN_LIFT) * sizes
    pure: NDArray[np.bool_] = few_exceptions & (sizes * chance >= _MIN_EXPECTED / 3)
    return pure


def _promising(tables: Codes, error: float) -> NDArray[np.bool_]:
    """Screen many tables of counts at once. Each has a row for each code of its outcome."""
    nulls = _pure(tables[:, 0], tables.sum(axis=1), error).any(axis=1)
    values = _pure(tables[:, 1:-1], tables[:, 1:].sum(axis=1, keepdims=True), error)
    return np.asarray(nulls | values.any(axis=(1, 2)))


def _deciding(obeying: Codes, sizes: Codes, error: float, least: float) -> tuple[Codes, float]:
    """Return the codes that give an outcome, and their strength. The last stands for many."""
    chance = 1 - obeying.sum() / max(sizes.sum(), 1)
    codes = np.flatnonzero(_pure(obeying, sizes, error)[:-1])
    support = sizes[codes].sum()
    strength = obeying[codes].sum() - (1 - chance) * support
    sound = support >= least and strength >= max(_MIN_EXPECTED, 0.01 * sizes.sum())
    return codes, float(strength) if sound and len(codes) <= _MAX_LISTED else 0


def _of_nulls(
    when: str, then: str, table: Codes, error: float, least: float
) -> Iterator[Implication]:
    sizes, options = table.sum(axis=0), []
    for filled, obeying in ((False, table[0]), (True, sizes - table[0])):
        codes, strength = _deciding(obeying, sizes, error, least)
        stray = obeying.sum() - obeying[codes].sum()
        rarer = min(obeying.sum(), sizes.sum() - obeying.sum())
        only_then = bool(stray <= min(error, 1 / _MIN_LIFT) * rarer)
        # That a column is filled somewhere is no news, unless it is filled only there.
        if strength and (only_then or not filled):
            listed, counts = tuple(map(int, codes)), _counts(obeying, sizes, codes)
            options.append(Implication(when, listed, then, filled, only_then, strength, *counts))
    yield from sorted(options, key=lambda each: (not each.only_then, len(each.codes)))[:1]


def _of_values(
    when: str, then: str, table: Codes, error: float, least: float
) -> Iterator[Implication]:
    sizes = table.sum(axis=0)
    # If nearly every value of `when` fixes the other column, that is a dependency.
    if table[:-1, :-1].max(axis=0).sum() >= (1 - error) * sizes.sum():
        return
    for code in np.flatnonzero(table[:-1].max(axis=1) >= _MIN_EXPECTED):
        codes, strength = _deciding(table[code], sizes, min(error, _MAX_VALUE_ERROR), least)
        if strength and table[code].sum() <= _MAX_SHARE * sizes.sum():
            listed = tuple(int(each) for each in codes if each) or (0,)
            counts = _counts(table[code], sizes, np.array(listed))
            yield Implication(when, listed, then, int(code) + 1, False, strength, *counts)


def _counts(obeying: Codes, sizes: Codes, codes: Codes) -> tuple[int, int]:
    return int(sizes[codes].sum()), int((sizes - obeying)[codes].sum())
