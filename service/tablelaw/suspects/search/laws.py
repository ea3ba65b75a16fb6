"""How far the rows that break a discovered law of another kind than a dependency are suspect."""

from collections.abc import Mapping
from itertools import pairwise
from operator import gt
from typing import Any, NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.suspects.search.blame import SuspectCell
from tablelaw.suspects.search.columns import CheckedColumns
from tablelaw.suspects.search.faults import (
    DATES,
    LIKELY,
    STRICT_ERROR,
    USUAL_ERROR,
    Cell,
    Fault,
    Values,
)
from tablelaw.suspects.search.numbers import position
from tablelaw.suspects.search.rows import Rows
from tablelaw.suspects.search.true_exceptions import TrueException, explained

BREAKS = "breaks a law"
# How likely a lone row that breaks such a law is to be wrong. The other kinds judge a value by
# itself, which `columns` does with more evidence: a rare category breaks a list of values too.
_PRECISION = {"formula": 0.9, "order": 0.9, "range": 0.7, "condition": 0.55}
_PRECISION |= {"key": 0.9, "reference": 0.9, "rollup": 0.9}
# Arithmetic, references and the order of events are rules. Most other laws only say what is usual.
_STRICT_KINDS = ("formula", "reference", "rollup")
# No currency has so small a coin, so such a miss is left over from a computation.
_ROUNDING = 1e-4
_ONE_SIDED_ROWS, _FEW_ROWS, _THIN = 20, 3, 10


class BrokenLaw(NamedTuple):
    found: Measured
    subject: Subject
    blamed: str | None


def points_at_errors(found: Measured) -> bool:
    return found.kind in _PRECISION and found.violating_rows > 0


def chance_of_error(found: Measured, unexplained: float = 1, dated: bool = False) -> float:
    """How likely a row that breaks it is wrong, if this share of such rows has no other cause."""
    # Several columns are often nearly unique by chance.
    one_key = found.kind == "key" and len(found.law.column_names) == 1
    strict = found.kind in _STRICT_KINDS or one_key or (found.kind == "order" and dated)
    error = found.error * unexplained / (STRICT_ERROR if strict else USUAL_ERROR)
    return _PRECISION[found.kind] / (1 + error**2)


def breaking(
    law: BrokenLaw, expected: Mapping[int, Cell], rows: Rows, checked: CheckedColumns
) -> tuple[list[SuspectCell], list[TrueException]]:
    """Blame a cell that has a fault of its own, or else the law's choice, though less surely."""
    columns, suspects = law.found.law.column_names, []
    exception = explained(law.subject, columns, expected, rows, checked.values)
    left = {
        row: due for row, due in expected.items() if not (exception and row in exception.marked)
    }
    dated = checked.values[columns[0]].kind in DATES
    chance = chance_of_error(law.found, len(left) / max(len(expected), 1), dated)
    if chance < LIKELY or _is_tendency(law, left, rows, checked.values[columns[0]]):
        left = {}
    for row, due in left.items():
        if law.found.kind == "formula" and 0 < abs(_miss(law, row, due, rows)) < _ROUNDING:
            continue
        cells = {name: rows.cell(row, name) for name in columns}
        odd = [name for name in columns if cells[name] in checked.faults[name]]
        column = odd[0] if odd else law.blamed or _first_out_of_order(cells, dated)
        share = 1 if odd or len(columns) == 1 else 0.8 if law.blamed else 0.55
        fault = Fault(BREAKS, chance * share, due if column == law.blamed else None)
        suspects.append(SuspectCell(row, column, fault, law.subject, columns))
    return suspects, [exception] if exception else []


def _is_tendency(law: BrokenLaw, expected: Mapping[int, Cell], rows: Rows, first: Values) -> bool:
    """Errors have any size and go both ways, unlike a tail, rounding or a term that is left out."""
    if law.found.kind == "condition" or first.kind in DATES:
        return False
    misses = [miss for row, due in expected.items() if (miss := _miss(law, row, due, rows))]
    if law.found.kind == "range":
        # A tail that crosses zero is as sparse just above it. A floor has many rows there, or none.
        reach = -2 * min(misses, default=0)
        near = (n for v, n in first.counts.items() if 0 <= (position(v, False) or 0) <= reach)
        return 0 < first.scale * sum(near) <= _THIN * len(misses)
    one_way = bool(law.blamed) and len({miss > 0 for miss in misses}) == 1
    by_one = 2 * sum(abs(miss) == 1 for miss in misses) > len(misses) > _FEW_ROWS
    return by_one or (one_way and len(misses) > _ONE_SIDED_ROWS)


def _miss(law: BrokenLaw, row: int, due: Cell, rows: Rows) -> float:
    cells = {n: position(rows.cell(row, n) or "", False) for n in law.found.law.column_names}
    if law.found.kind == "order":
        numbers = (number for number in cells.values() if number is not None)
        return max((a - b for a, b in pairwise(numbers)), default=0)
    own, right = cells.get(law.blamed or ""), position(due or "", False)
    if law.found.kind == "range":
        right = 0
    return 0 if own is None or right is None else own - right


def _first_out_of_order(cells: Mapping[str, Cell], dated: bool) -> str:
    """Return the first column that is less than the one before it, or else the last."""
    known = {name: text for name, text in cells.items() if text is not None}
    keys: list[Any] = [text if dated else position(text, False) or 0.0 for text in known.values()]
    falls = (name for name, pair in zip([*known][1:], pairwise(keys), strict=True) if gt(*pair))
    return next(falls, [*cells][-1])
