"""Which cell is to blame when a row differs from the majority of its class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.doubts import MISSING, STRAY, Doubt

DIFFERS = "breaks a dependency"
_VAGUE = (STRAY, "out of sequence")


class Case(NamedTuple):
    """What speaks against one cell. `columns` are those that the `subject` is about."""

    row: int
    column: str
    doubt: Doubt
    subject: Subject
    columns: Sequence[str]
    witness: int | None = None
    majority: int = 0
    differing: Sequence[str] = ()
    """Of the columns that the dependent determines, those where the witness has another value."""


IsOdd = Callable[[int, str], bool]
"""Tells whether a row's value in a column is doubtful in itself."""


def merged(cases: Iterable[Case]) -> Iterable[Case]:
    """Keep each cell's first case, with the most confidence and the most telling reason of all."""
    kept: dict[tuple[int, str], Case] = {}
    for case in cases:
        first = kept.setdefault((case.row, case.column), case)
        if first is not case:
            old, new = first.doubt, case.doubt
            expected = new.expected if old.expected is None else old.expected
            fits = new.expected in (None, expected) and new.reason not in _VAGUE
            doubt = Doubt(
                (new if fits else old).reason, max(old.confidence, new.confidence), expected
            )
            kept[case.row, case.column] = first._replace(doubt=doubt)
    return kept.values()


def blame(cases: Iterable[Case], checks: Counter[str | None], is_odd: IsOdd) -> Iterator[Case]:
    """Explain the cases against each row's dependents by few cells.

    `checks` counts the dependencies of each column.
    """
    by_row: dict[int, list[Case]] = defaultdict(list)
    for case in cases:
        by_row[case.row].append(case)

    def can_mend(case: Case) -> bool:
        """The expected value must not be at odds with a cell that nothing doubts."""
        pair = [case.row] if case.witness is None else [case.row, case.witness]
        doubted = {each.column for row in pair for each in by_row.get(row, ())}
        return is_odd(case.row, case.column) or all(
            name in doubted or any(is_odd(row, name) for row in pair) for name in case.differing
        )

    for own in by_row.values():
        yield from _in_row(list(filter(can_mend, own)), checks, is_odd)


def _in_row(cases: list[Case], checks: Counter[str | None], is_odd: IsOdd) -> Iterator[Case]:
    """A missing value is its own explanation: no other cell can be blamed for it."""
    gaps = {case.column for case in cases if case.doubt.reason == MISSING}
    wrong = list(
        _explain([case for case in cases if gaps.isdisjoint(case.columns)], checks, is_odd)
    )
    yield from wrong
    unreliable = gaps | {case.column for case in wrong}
    yield from (c for c in cases if c.column in gaps and unreliable.isdisjoint(c.columns[:-1]))


def _explain(cases: list[Case], checks: Counter[str | None], is_odd: IsOdd) -> Iterator[Case]:
    """Blame, in turn, the cell in most of the broken dependencies, less those that it obeys.

    A value that is doubtful in itself comes first. A tie goes to a dependent, and then to the cell
    that the larger majority speaks against.
    """
    broken = Counter(case.column for case in cases)

    def case_against(column: str) -> tuple[bool, int, int]:
        explained = sum(column in case.columns for case in cases)
        majority = max((case.majority for case in cases if case.column == column), default=0)
        obeyed = max(0, checks[column] - broken[column])
        return is_odd(cases[0].row, column), explained - obeyed, majority

    while cases:
        against = {name: case_against(name) for case in cases for name in case.columns}
        column = max(against, key=against.__getitem__)
        odd, weight, _ = against[column]
        explained = [case for case in cases if column in case.columns]
        tied = {case.column for case in explained if against[case.column][:2] == (odd, weight)}
        # A cell that obeys as many dependencies as it breaks may be a true exception.
        explanations = 1 if odd else len({column, *tied}) + (weight <= 0)
        best = max(explained, key=lambda case: (case.column == column, case.doubt.confidence))
        confidence = max(case.doubt.confidence for case in explained) / explanations
        expected = best.doubt.expected if best.column == column else None
        yield best._replace(column=column, doubt=Doubt(DIFFERS, confidence, expected))
        cases = [case for case in cases if column not in case.columns]
