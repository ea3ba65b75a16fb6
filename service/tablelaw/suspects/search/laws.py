"""How far the rows that break a discovered law of another kind than a dependency are suspect."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import gt
from typing import Any, NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.suspects.search.blame import Case
from tablelaw.suspects.search.columns import Judged
from tablelaw.suspects.search.doubts import LIKELY, Cell, Doubt
from tablelaw.suspects.search.facts import Fact, explained
from tablelaw.suspects.search.numbers import DATES, position
from tablelaw.suspects.search.rows import Rows

BREAKS = "breaks a law"
# How likely a lone row that breaks such a law is to be wrong. The other kinds judge a value by
# itself, which `columns` does with more evidence: a rare category breaks a list of values too.
_TRUST = {"formula": 0.9, "order": 0.9, "range": 0.7, "condition": 0.7}
# The share of exceptions at which a law is as likely to be at fault as they are. Arithmetic and
# the order of events are rules. Most other laws only say what is usual.
_STRICT_ERROR, _USUAL_ERROR = 0.03, 0.002
_ONE_SIDED_ROWS = 20


class Broken(NamedTuple):
    found: Measured
    subject: Subject
    blamed: str | None


def is_trusted(found: Measured) -> bool:
    return found.kind in _TRUST and found.violating_rows > 0


def law_cases(
    law: Broken, expected: Mapping[int, Cell], rows: Rows, judged: Judged
) -> tuple[list[Case], list[Fact]]:
    """Blame a cell that is doubtful in itself, or else the law's choice, though less surely."""
    columns, cases = law.found.law.column_names, []
    fact = explained(law.subject, columns, expected, rows, judged.values)
    left = {row: due for row, due in expected.items() if not (fact and row in fact.marked)}
    dated = judged.values[columns[0]].kind in DATES
    strict = law.found.kind == "formula" or (law.found.kind == "order" and dated)
    error = law.found.error * len(left) / max(len(expected), 1)
    chance = _TRUST[law.found.kind] / (
        1 + (error / (_STRICT_ERROR if strict else _USUAL_ERROR)) ** 2
    )
    if chance < LIKELY or (law.blamed and _lacks_a_term(rows.columns[law.blamed], left)):
        left = {}
    for row, due in left.items():
        cells = {name: rows.columns[name][row] for name in columns}
        odd = [name for name in columns if cells[name] in judged.doubts[name]]
        column = odd[0] if odd else law.blamed or _first_out_of_order(cells, dated)
        share = 1 if odd or len(columns) == 1 else 0.8 if law.blamed else 0.55
        doubt = Doubt(BREAKS, chance * share, due if column == law.blamed else None)
        cases.append(Case(row, column, doubt, law.subject, columns))
    return cases, [fact] if fact else []


def _lacks_a_term(cells: Sequence[Cell], expected: Mapping[int, Cell]) -> bool:
    """Errors go both ways. Many rows that are all off one way have a part that the law omits."""
    pairs = (
        (position(cells[r] or "", False), position(d or "", False)) for r, d in expected.items()
    )
    above = [own > due for own, due in pairs if own is not None and due is not None]
    return len(above) > _ONE_SIDED_ROWS and len(set(above)) == 1


def _first_out_of_order(cells: Mapping[str, Cell], dated: bool) -> str:
    """Return the first column that is less than the one before it, or else the last."""
    known = {name: text for name, text in cells.items() if text is not None}
    keys: list[Any] = [text if dated else position(text, False) or 0.0 for text in known.values()]
    falls = (name for name, pair in zip([*known][1:], pairwise(keys), strict=True) if gt(*pair))
    return next(falls, [*cells][-1])
