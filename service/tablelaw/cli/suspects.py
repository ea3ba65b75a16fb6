"""Suspect cells on the terminal, one line for all that have the same fault."""

from collections import Counter
from collections.abc import Sequence

from tablelaw.cli.wording import plain_label
from tablelaw.findings.evidence import Suspect
from tablelaw.words import listed, quoted_value, row_name

# Among the faults that are this certain, the commonest come first.
_SURE = 0.85
# All rows that break such a law are suspects, and the law's own line has counted them.
_TOLD_BY_THEIR_LAW = ("key", "reference", "rollup")
# A row with this many such cells is wrong as a whole, as a repeated header is.
_UNREADABLE, _HEADER_CELLS = ("not a number", "not a date"), 4
_BY_EXAMPLE = {
    "outlier": "is far from its other values",
    "broken format": "has values in another format",
    "not a number": "has values that are no numbers",
    "not a date": "has values that are no dates",
}
# The values of these cells are not at fault in themselves, so they share a line.
_NOT_BY_VALUE = ("breaks a law", "out of sequence", *_BY_EXAMPLE)
_FAULTS = {
    "misspelling": "a misspelling",
    "variant": "a variant",
    "garbled text": "garbled",
    "placeholder": "a placeholder",
    "broken format": "in a format of its own",
    "outlier": "far from all other values",
    "stray value": "unlike the usual values",
    "missing value": "missing",
}


def grouped(cells: Sequence[Suspect], values: bool) -> list[tuple[Suspect, str, str]]:
    """Return each group's first cell, its rows and its fault. Columns and reasons take turns."""
    groups: dict[tuple[str, str], list[Suspect]] = {}
    texts = Counter(row_name(each.row_key) for each in cells if each.reason in _UNREADABLE)
    headers: dict[str, Suspect] = {}
    for cell in (each for each in cells if each.subject.kind not in _TOLD_BY_THEIR_LAW):
        if cell.reason in _UNREADABLE and texts[row := row_name(cell.row_key)] >= _HEADER_CELLS:
            headers.setdefault(row, cell)
        else:
            by_value = values and cell.reason not in _NOT_BY_VALUE
            groups.setdefault((cell.column_name, _fault(cell, by_value)), []).append(cell)
    turns: Counter[tuple[str, str]] = Counter()
    lines = []
    for row, first in [*headers.items()][:1]:
        rows = row + f" and {len(headers) - 1:,} more" * (len(headers) > 1)
        least, *more = sorted({texts[each] for each in headers})
        fault = f"has text in {least}{' or more' * bool(more)} columns of numbers or dates"
        lines.append((0, (first, rows, fault)))
    for (column, fault), (first, *others) in sorted(
        groups.items(), key=lambda group: (-min(group[1][0].confidence, _SURE), -len(group[1]))
    ):
        turns[column, first.reason] += 1
        rows = row_name(first.row_key) + f" and {len(others):,} more" * bool(others)
        alike = all((c.observed, c.expected) == (first.observed, first.expected) for c in others)
        told = _fault(first, values) if alike else fault
        if values and not alike and first.reason in _BY_EXAMPLE:
            told = f"{column} {_BY_EXAMPLE[first.reason]}, as with {quoted_value(first.observed)}"
        lines.append((turns[column, first.reason], (first, rows, told)))
    return [line for _, line in sorted(lines, key=lambda each: each[0])]


def _fault(cell: Suspect, values: bool) -> str:
    column, subject = cell.column_name, cell.subject
    named = f"{column} {quoted_value(cell.observed)}" if values else column
    expected = quoted_value(cell.expected) if values and cell.expected is not None else None
    if cell.reason in ("misspelling", "variant"):
        return f"{named} is {_FAULTS[cell.reason]} of {expected or 'a commoner value'}"
    if cell.witness_key is not None and cell.reason in ("breaks a dependency", "missing value"):
        if subject.dependent is None:
            return f"{named} breaks {subject.label}"
        if column != subject.dependent:
            return f"{named} does not fit the row's {subject.dependent}"
        others = f"others with its {listed(subject.columns)}" if subject.columns else "others"
        if not values:
            return f"{column} differs from {others}"
        return f"{column} is {quoted_value(cell.observed)}; {others} have {expected}"
    fault = f"is {_FAULTS.get(cell.reason, cell.reason)}"
    if cell.reason.startswith("breaks"):
        fault = f"breaks {plain_label(subject.label)}"
        if subject.label.startswith((f"{column} is ", f"{column} has ", f"{column} matches ")):
            fault = f"breaks the law that it{subject.label.removeprefix(column)}"
    return f"{column if cell.observed is None else named} {fault}" + (
        f"; expected {expected}" if expected else ""
    )
