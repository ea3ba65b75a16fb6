"""How far the rows that break a discovered law of another kind than a dependency are suspect."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from operator import gt
from typing import Any, NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.suspects.search.blame import SuspectCell
from tablelaw.suspects.search.columns import CheckedColumns
from tablelaw.suspects.search.faults import DATES, LIKELY, Cell, Fault
from tablelaw.suspects.search.numbers import position
from tablelaw.suspects.search.rows import Rows
from tablelaw.suspects.search.true_exceptions import TrueException, explained

BREAKS = "breaks a law"
# How likely a lone row that breaks such a law is to be wrong. The other kinds judge a value by
# itself, which `columns` does with more evidence: a rare category breaks a list of values too.
_PRECISION = {"formula": 0.9, "order": 0.9, "range": 0.7, "condition": 0.55}
_PRECISION |= {"key": 0.9, "reference": 0.9, "rollup": 0.9}
# The share of exceptions at which a law is as likely to be at fault as they are. Arithmetic,
# references and the order of events are rules. Most other laws only say what is usual.
_STRICT_ERROR, _USUAL_ERROR = 0.03, 0.002
_STRICT_KINDS = ("formula", "reference", "rollup")
_ONE_SIDED_ROWS, _FEW_ROWS = 20, 3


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
    error = found.error * unexplained / (_STRICT_ERROR if strict else _USUAL_ERROR)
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
    lacks_a_term = law.blamed and _lacks_a_term(rows, law.blamed, left)
    tendency = law.found.kind == "order" and not dated and _barely_broken(rows, columns, left)
    if chance < LIKELY or lacks_a_term or tendency:
        left = {}
    for row, due in left.items():
        cells = {name: rows.cell(row, name) for name in columns}
        odd = [name for name in columns if cells[name] in checked.faults[name]]
        column = odd[0] if odd else law.blamed or _first_out_of_order(cells, dated)
        share = 1 if odd or len(columns) == 1 else 0.8 if law.blamed else 0.55
        fault = Fault(BREAKS, chance * share, due if column == law.blamed else None)
        suspects.append(SuspectCell(row, column, fault, law.subject, columns))
    return suspects, [exception] if exception else []


def _lacks_a_term(rows: Rows, name: str, expected: Mapping[int, Cell]) -> bool:
    """Errors go both ways. Many rows that are all off one way have a part that the law omits."""
    pairs = (
        (position(rows.cell(r, name) or "", False), position(d or "", False))
        for r, d in expected.items()
    )
    above = [own > due for own, due in pairs if own is not None and due is not None]
    return len(above) > _ONE_SIDED_ROWS and len(set(above)) == 1


def _barely_broken(rows: Rows, columns: Sequence[str], broken: Collection[int]) -> bool:
    """Errors have any size. Several rows that mostly miss by 1 are the tail of a tendency."""

    def fall(row: int) -> float:
        numbers = (position(rows.cell(row, name) or "", False) for name in columns)
        return max((a - b for a, b in pairwise(n for n in numbers if n is not None)), default=0)

    return len(broken) > _FEW_ROWS and 2 * sum(fall(row) == 1 for row in broken) > len(broken)


def _first_out_of_order(cells: Mapping[str, Cell], dated: bool) -> str:
    """Return the first column that is less than the one before it, or else the last."""
    known = {name: text for name, text in cells.items() if text is not None}
    keys: list[Any] = [text if dated else position(text, False) or 0.0 for text in known.values()]
    falls = (name for name, pair in zip([*known][1:], pairwise(keys), strict=True) if gt(*pair))
    return next(falls, [*cells][-1])
