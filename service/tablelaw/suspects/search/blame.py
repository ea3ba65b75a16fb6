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
            reason = (new if fits else old).reason
            fault = Fault(reason, max(old.confidence, new.confidence), expected)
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

    def is_suspect(row: int, name: str) -> bool:
        return has_fault(row, name) or any(each.column == name for each in by_row.get(row, ()))

    def can_repair(suspect: SuspectCell) -> bool:
        """The expected value must not be at odds with a cell that is not suspect."""
        pair = [suspect.row] if suspect.witness is None else [suspect.row, suspect.witness]
        return has_fault(suspect.row, suspect.column) or all(
            any(is_suspect(row, name) for row in pair) for name in suspect.differing
        )

    for own in by_row.values():
        yield from _in_row(list(filter(can_repair, own)), checks, has_fault)


def _in_row(
    cells: list[SuspectCell], checks: Counter[str | None], has_fault: HasFault
) -> Iterator[SuspectCell]:
    """A missing value is its own explanation: no other cell can be blamed for it."""
    gaps = {each.column for each in cells if each.fault.reason == MISSING}
    filled = [each for each in cells if gaps.isdisjoint(each.columns)]
    wrong = list(_explain(filled, checks, has_fault))
    yield from wrong
    unreliable = gaps | {each.column for each in wrong}
    yield from (c for c in cells if c.column in gaps and unreliable.isdisjoint(c.columns[:-1]))


def _explain(
    cells: list[SuspectCell], checks: Counter[str | None], has_fault: HasFault
) -> Iterator[SuspectCell]:
    """Blame, in turn, the cell in most of the broken dependencies, less those that it obeys.

    A value that has a fault of its own comes first. A tie goes to a dependent, and then to the cell
    that the larger majority speaks against.
    """
    broken = Counter(each.column for each in cells)

    def evidence_against(column: str) -> tuple[int, int]:
        explained = sum(column in each.columns for each in cells)
        majority = max((each.majority for each in cells if each.column == column), default=0)
        obeyed = max(0, checks[column] - broken[column])
        return explained - obeyed, majority

    while cells:
        names = dict.fromkeys(name for each in cells for name in each.columns)
        # Other cells could not win against one with a fault, so they need not be weighed.
        faulty = [name for name in names if has_fault(cells[0].row, name)]
        against = {name: evidence_against(name) for name in faulty or names}
        column = max(against, key=against.__getitem__)
        weight, _ = against[column]
        explained = [each for each in cells if column in each.columns]
        tied = (each.column for each in explained if against[each.column][0] == weight)
        # A cell that obeys as many dependencies as it breaks may be a true exception.
        explanations = 1 if faulty else len({column, *tied}) + (weight <= 0)
        best = max(explained, key=lambda each: (each.column == column, each.fault.confidence))
        confidence = max(each.fault.confidence for each in explained) / explanations
        expected = best.fault.expected if best.column == column else None
        yield best._replace(column=column, fault=Fault(DIFFERS, confidence, expected))
        cells = [each for each in cells if column not in each.columns]
