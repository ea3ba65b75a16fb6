"""Which cell is to blame when a row differs from the majority of its class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.faults import MISSING, OUT_OF_SEQUENCE, STRAY, Fault

DIFFERS = "breaks a dependency"
_UNSPECIFIC = (STRAY, OUT_OF_SEQUENCE)


class SuspectCell(NamedTuple):
    """What speaks against one cell. `columns` are those that the `subject` is about."""

    row: int
    column: str
    fault: Fault
    subject: Subject
    columns: Sequence[str]
    witness: int | None = None
    majority: int = 0
    differing: Sequence[str] = ()
    """Of the columns that the dependent determines, those where the witness has another value."""


HasFault = Callable[[int, str], bool]
"""Tells whether a row's value in a column has a fault of its own."""


def merged(suspects: Iterable[SuspectCell]) -> Iterable[SuspectCell]:
    """Keep each cell's first entry, with the most confidence and the most telling reason of all."""
    kept: dict[tuple[int, str], SuspectCell] = {}
    for suspect in suspects:
        first = kept.setdefault((suspect.row, suspect.column), suspect)
        if first is not suspect:
            old, new = first.fault, suspect.fault
            expected = new.expected if old.expected is None else old.expected
            fits = new.expected in (None, expected) and new.reason not in _UNSPECIFIC
            fault = Fault(
                (new if fits else old).reason, max(old.confidence, new.confidence), expected
            )
            kept[suspect.row, suspect.column] = first._replace(fault=fault)
    return kept.values()


def blame(
    suspects: Iterable[SuspectCell], checks: Counter[str | None], has_fault: HasFault
) -> Iterator[SuspectCell]:
    """Explain each row's broken dependencies by few cells.

    `checks` counts the dependencies of each column.
    """
    by_row: dict[int, list[SuspectCell]] = defaultdict(list)
    for suspect in suspects:
        by_row[suspect.row].append(suspect)

    def can_repair(suspect: SuspectCell) -> bool:
        """The expected value must not be at odds with a cell that is not suspect."""
        pair = [suspect.row] if suspect.witness is None else [suspect.row, suspect.witness]
        suspected = {each.column for row in pair for each in by_row.get(row, ())}
        return has_fault(suspect.row, suspect.column) or all(
            name in suspected or any(has_fault(row, name) for row in pair)
            for name in suspect.differing
        )

    for own in by_row.values():
        yield from _in_row(list(filter(can_repair, own)), checks, has_fault)


def _in_row(
    suspects: list[SuspectCell], checks: Counter[str | None], has_fault: HasFault
) -> Iterator[SuspectCell]:
    """A missing value is its own explanation: no other cell can be blamed for it."""
    gaps = {suspect.column for suspect in suspects if suspect.fault.reason == MISSING}
    wrong = list(
        _explain(
            [suspect for suspect in suspects if gaps.isdisjoint(suspect.columns)], checks, has_fault
        )
    )
    yield from wrong
    unreliable = gaps | {suspect.column for suspect in wrong}
    yield from (c for c in suspects if c.column in gaps and unreliable.isdisjoint(c.columns[:-1]))


def _explain(
    suspects: list[SuspectCell], checks: Counter[str | None], has_fault: HasFault
) -> Iterator[SuspectCell]:
    """Blame, in turn, the cell in most of the broken dependencies, less those that it obeys.

    A value that has a fault of its own comes first. A tie goes to a dependent, and then to the cell
    that the larger majority speaks against.
    """
    broken = Counter(suspect.column for suspect in suspects)

    def evidence_against(column: str) -> tuple[bool, int, int]:
        explained = sum(column in suspect.columns for suspect in suspects)
        majority = max(
            (suspect.majority for suspect in suspects if suspect.column == column), default=0
        )
        obeyed = max(0, checks[column] - broken[column])
        return has_fault(suspects[0].row, column), explained - obeyed, majority

    while suspects:
        against = {name: evidence_against(name) for suspect in suspects for name in suspect.columns}
        column = max(against, key=against.__getitem__)
        odd, weight, _ = against[column]
        explained = [suspect for suspect in suspects if column in suspect.columns]
        tied = {
            suspect.column for suspect in explained if against[suspect.column][:2] == (odd, weight)
        }
        # A cell that obeys as many dependencies as it breaks may be a true exception.
        explanations = 1 if odd else len({column, *tied}) + (weight <= 0)
        best = max(
            explained, key=lambda suspect: (suspect.column == column, suspect.fault.confidence)
        )
        confidence = max(suspect.fault.confidence for suspect in explained) / explanations
        expected = best.fault.expected if best.column == column else None
        yield best._replace(column=column, fault=Fault(DIFFERS, confidence, expected))
        suspects = [suspect for suspect in suspects if column not in suspect.columns]
