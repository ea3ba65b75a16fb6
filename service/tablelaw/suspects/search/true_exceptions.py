"""Exceptions that are no errors, and are said once instead of cell by cell."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tablelaw.findings.evidence import Observation
from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.faults import MOSTLY, Values, is_missing
from tablelaw.suspects.search.rows import Rows
from tablelaw.words import counted, listed

_MIN_BLOCK, _MAX_BLOCKS = 3, 3
_MAX_NOTES = 2
# The sample of a large table spells values of these kinds as the source does.
_EXPLAINING_KINDS = ("text", "integer", "date", "other")


class TrueException(NamedTuple):
    rows: int
    subject: Subject
    columns: tuple[str, ...]
    how: str
    marked: Collection[int] = ()
    """Its rows among those that were read, if another column sets them apart."""


def blocks(subject: Subject, sizes: Iterable[int]) -> list[TrueException]:
    """Tell whether a few large minorities make up most of a dependency's true exceptions."""
    ranked = sorted(sizes, reverse=True)
    large = [size for size in ranked[:_MAX_BLOCKS] if size >= _MIN_BLOCK]
    if not large or sum(large) < MOSTLY * sum(ranked):
        return []
    how = f"in {counted(len(large), 'block')} of equal {listed(subject.all_columns)}"
    return [TrueException(sum(large), subject, subject.all_columns, how)]


def explained(
    subject: Subject,
    columns: Sequence[str],
    exceptions: Collection[int],
    rows: Rows,
    values: Mapping[str, Values],
) -> TrueException | None:
    """Look for another column with values that mark most of these rows, and few others."""
    if len(exceptions) < _MIN_BLOCK:
        return None
    # Values that are missing together are missing for a reason. A wrong value has no such excuse.
    blank = all(is_missing(rows.cell(row, columns[-1])) for row in exceptions)
    places = np.fromiter(exceptions, np.int64)

    def marked(name: str) -> set[int]:
        spelled, codes = rows.encoded[name].values, rows.encoded[name].codes[places]
        counts = np.bincount(codes)
        marks = [
            code
            for code in np.flatnonzero(counts >= _MIN_BLOCK).tolist()
            if counts[code] >= MOSTLY * values[name].rows_with(spelled[code])
            and (blank or not is_missing(spelled[code]))
        ]
        return {*places[np.isin(codes, marks)].tolist()} if marks else set()

    others = (n for n, own in values.items() if n not in columns and own.kind in _EXPLAINING_KINDS)
    found = {name: marked(name) for name in others}
    name = max(found, key=lambda name: len(found[name]), default=None)
    if name is None or 2 * len(found[name]) < len(exceptions):
        return None
    how = f"that their {name} sets apart"
    return TrueException(len(found[name]), subject, (*columns, name), how, found[name])


def notes(true_exceptions: Iterable[TrueException]) -> Iterator[Observation]:
    """Report the largest few. Those that share a column mostly repeat each other."""
    told: list[TrueException] = []
    for exception in sorted(
        true_exceptions, key=lambda each: (len(each.subject.columns), -each.rows)
    ):
        if len(told) < _MAX_NOTES and all({*exception.columns}.isdisjoint(t.columns) for t in told):
            told.append(exception)
            label, lawless = exception.subject.label, exception.subject.kind == "cells"
            what = f"{label} is far out" if lawless else f"“{label}” fails"
            message = (
                f"{what} in {counted(exception.rows, 'row')} {exception.how}. "
                "They look like a change or a true exception, and are not listed as suspects."
            )
            yield Observation("exceptions", exception.columns, message, exception.rows)
