"""How far the rows that break a discovered law of another kind than a dependency are suspect."""

from collections.abc import Mapping
from typing import NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.suspects.search.blame import Case
from tablelaw.suspects.search.columns import Judged
from tablelaw.suspects.search.doubts import LIKELY, Cell, Doubt
from tablelaw.suspects.search.facts import Fact, explained
from tablelaw.suspects.search.rows import Rows

BREAKS = "breaks a law"
# How likely a lone row that breaks such a law is to be wrong. The other kinds judge a value by
# itself, which `columns` does with more evidence: a rare category breaks a list of values too.
_TRUST = {"formula": 0.9, "order": 0.85, "range": 0.7, "condition": 0.6}
_USUAL_ERROR = 0.03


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
    # The more rows break it for no known reason, the likelier it is that the law is at fault.
    error = law.found.error * len(left) / max(len(expected), 1)
    chance = _TRUST[law.found.kind] / (1 + (error / _USUAL_ERROR) ** 2)
    for row, due in left.items() if chance >= LIKELY else ():
        odd = [name for name in columns if rows.columns[name][row] in judged.doubts[name]]
        column = odd[0] if odd else law.blamed or columns[0]
        share = 1 if odd or len(columns) == 1 else 0.8 if law.blamed else 0.55
        doubt = Doubt(BREAKS, chance * share, due if column == law.blamed else None)
        cases.append(Case(row, column, doubt, law.subject, columns))
    return cases, [fact] if fact else []
