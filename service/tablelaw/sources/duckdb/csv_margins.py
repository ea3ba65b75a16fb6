"""The rows at a table's edges that are no data: units, totals and a footer.

To drop a row of data could hide a fault, so each kind needs more than one sign.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tablelaw.sources.duckdb.csv_layout import Row, shape

_TOTAL = re.compile(
    r"(?i)\W*((grand|sub|report) ?)?(totals?|totale|totaal|sum|summe|somme|gesamt(summe)?)\b.*"
)
_NOTE = re.compile(
    r"(?i)[*#©`]|(source|notes?):|(generated|exported|printed|created) (on|at|by)\b|end of\b"
    r"|page \d|\(?[\d,]+ (rows?|records?)\b"
)
_UNIT = re.compile(
    r"[(\[].+[)\]]|-+|[%#$€£]|[A-Z]{3}|°[CF]|([kmcµ]?[gmlsW]h?[23²³]?|h|t|min|days|pcs)(/\w+)?"
)
_MOSTLY = 0.9


@dataclass(frozen=True, slots=True)
class Margins:
    units: Row | None = None
    footer: Sequence[Row] = ()
    totals: Row | None = None
    perhaps_totals: Row | None = None
    """A last row that holds totals only if it adds up."""


def find_margins(first: Sequence[Row], last: Sequence[Row], width: int) -> Margins:
    """Judge by the first and the last rows below the header, which may be the same rows."""
    if width < 2:
        return Margins()
    filled = [row for row in first if any(row)]
    units = filled[0] if filled and _is_units(filled[0], _Usual(filled[1:], width)) else None
    last, footer = list(last), []
    # Notes are narrow, so the wide rows show what a row of data looks like.
    wide = [row for row in (*first, *last) if not _is_narrow(row, width)]
    usual = _Usual([row for row in wide if row != units], width)
    sparse = any(
        _is_narrow(row, width) and not _is_narrow(below, width)
        for rows in (filled, filter(any, last))
        for row, below in pairwise(rows)
    )
    while last and (not any(last[-1]) or _is_note(last, usual, sparse)):
        if any(row := last.pop()):
            footer.append(row)
    if not last:
        return Margins(units, footer)
    signs = _signs_of_totals(last[-1], _Usual([r for r in usual.rows if r != last[-1]], width))
    return Margins(units, footer, last[-1] if signs > 1 else None, last[-1] if signs == 1 else None)


class _Usual:
    """What the rows of data have in each column."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.rows, self.width = rows, width

    def cells(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if place < len(row) and row[place]]

    def has_figures(self, place: int) -> bool:
        cells = self.cells(place)
        return sum(shape(cell) != "text" for cell in cells) >= _MOSTLY * len(cells) > 0

    def is_filled(self, place: int) -> bool:
        return len(self.cells(place)) == len(self.rows) > 0


def _is_narrow(row: Row, width: int) -> bool:
    """A comma in a note splits it, if the note is not padded to the table's width."""
    return not any(row[1 if len(row) >= width else min(2, width - 1) :])


def _is_units(row: Row, below: _Usual) -> bool:
    over_figures = []
    for place, cell in enumerate(row):
        if not cell:
            continue
        if shape(cell) != "text" or cell in below.cells(place):
            return False
        if below.has_figures(place):
            over_figures.append(cell)
        elif cell[0] not in "([-":
            return False
    return any(map(_UNIT.fullmatch, over_figures))


def _is_note(rows: Sequence[Row], usual: _Usual, sparse: bool) -> bool:
    """Whether the last row has words in its first cell, unlike those above it, and little else.

    In a `sparse` table some rows of data have little else too, so many words prove nothing.
    """
    row = rows[-1]
    if not usual.rows or not row[0] or shape(row[0]) != "text" or row[0] in usual.cells(0):
        return False
    worded = bool(_NOTE.match(row[0]))
    if not _is_narrow(row, usual.width):
        return worded and " " in row[0] and (usual.has_figures(0) or len(row) != usual.width)
    if _TOTAL.fullmatch(row[0]) or (len(rows) > 1 and not any(rows[-2])):
        return True
    spaces, most = row[0].count(" "), max((cell.count(" ") for cell in usual.cells(0)), default=0)
    wordy = spaces > 0 if usual.has_figures(0) else spaces > most + 1 and not sparse
    return wordy or (worded and not any(map(_NOTE.match, usual.cells(0))))


def _signs_of_totals(row: Row, above: _Usual) -> int:
    """Count a label such as Total, and a gap where every other row has a figure or a value."""
    label = gap = figure = False
    for place, cell in enumerate([*row, *[""] * above.width][: above.width]):
        if not cell:
            gap = gap or above.is_filled(place)
        elif shape(cell) != "text":
            figure = True
        elif _TOTAL.fullmatch(cell) and not any(map(_TOTAL.fullmatch, above.cells(place))):
            label, gap = True, gap or above.has_figures(place)
        elif any(character.isalpha() for character in cell) and not above.has_figures(place):
            return 0
    return figure * (label + gap)
