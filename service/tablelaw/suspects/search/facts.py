"""Exceptions that are a fact about the table, and are said once instead of cell by cell."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tablelaw.findings.evidence import Observation
from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.doubts import Values, is_missing
from tablelaw.suspects.search.rows import Rows
from tablelaw.words import counted, listed

_MIN_BLOCK, _MAX_BLOCKS = 3, 3
_MOST = 0.8
_MAX_NOTES = 2
# The sample of a large table spells values of these kinds as the source does.
_EXPLAINING_KINDS = ("text", "integer", "date", "other")


class Fact(NamedTuple):
    rows: int
    subject: Subject
    columns: tuple[str, ...]
    how: str
    marked: Collection[int] = ()
    """Its rows among those that were read, if another column sets them apart."""


def blocks(subject: Subject, sizes: Iterable[int]) -> list[Fact]:
    """Tell whether a few large minorities make up most of a dependency's true exceptions."""
    ranked = sorted(sizes, reverse=True)
    large = [size for size in ranked[:_MAX_BLOCKS] if size >= _MIN_BLOCK]
    if not large or sum(large) < _MOST * sum(ranked):
        return []
    how = f"in {counted(len(large), 'block')} of equal {listed(subject.all_columns)}"
    return [Fact(sum(large), subject, subject.all_columns, how)]


def explained(
    subject: Subject,
    columns: Sequence[str],
    exceptions: Collection[int],
    rows: Rows,
    values: Mapping[str, Values],
) -> Fact | None:
    """Look for another column with values that mark most of these rows, and few others."""
    for name, own in values.items() if len(exceptions) >= _MIN_BLOCK else ():
        if name in columns or own.kind not in _EXPLAINING_KINDS:
            continue
        among = Counter(map(rows.columns[name].__getitem__, exceptions))
        marks = {
            value
            for value, count in among.items()
            if count >= max(_MIN_BLOCK, _MOST * own.rows_with(value)) and not is_missing(value)
        }
        if 2 * sum(map(among.__getitem__, marks)) >= len(exceptions):
            marked = {row for row in exceptions if rows.columns[name][row] in marks}
            how = f"that their {name} sets apart"
            return Fact(len(marked), subject, (*columns, name), how, marked)
    return None


def notes(facts: Iterable[Fact]) -> Iterator[Observation]:
    """Say the largest few. One that shares a column with a larger one mostly tells it again."""
    told: list[Fact] = []
    for fact in sorted(facts, key=lambda each: (len(each.subject.columns), -each.rows)):
        if len(told) < _MAX_NOTES and all({*fact.columns}.isdisjoint(t.columns) for t in told):
            told.append(fact)
            message = (
                f"{fact.subject.label} fails in {counted(fact.rows, 'row')} {fact.how}. "
                "They look like a change or a true exception, and are not listed as suspects."
            )
            yield Observation("exceptions", fact.columns, message, fact.rows)
