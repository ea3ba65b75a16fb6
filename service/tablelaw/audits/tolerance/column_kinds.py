"""Recognises columns that are not what their type says: identifiers, and numbers held as text."""

import re

from sqlalchemy import func, select

from tablelaw.identifiers import names_identifier
from tablelaw.sources.protocols import Column, Snapshot

_CURRENCY = r"(?:[-+(\s$€£¥₹]|USD|EUR|GBP|CHF|JPY)*"
# A leading zero marks a code.
_AMOUNT = re.compile(
    rf"{_CURRENCY}(?!0\d)\.?\d[\d.,'\s]*([eE][-+]?\d+)?{_CURRENCY}([%)]|CR|DR)?\s*"
)
_PLACEHOLDER = re.compile(
    r"\W*(|n\W?a|nan|null|none|nil|unknown|missing)\W*|#.*[!?]", re.IGNORECASE
)
_SAMPLED_ROWS, _LONGEST_AMOUNT = 1000, 64


def is_identifier(column: Column) -> bool:
    return names_identifier(column.name, whole=column.kind not in ("decimal", "float"))


def hides_numbers(snapshot: Snapshot, column: Column, *, or_nothing: bool) -> bool:
    """Whether a text column is no identifier, and yet half of its first values are numbers.

    Placeholders such as `N/A` do not count. A column that has only those gives `or_nothing`.
    """
    if column.kind != "text" or is_identifier(column):
        return False
    start = func.left(snapshot.as_text(column.name), _LONGEST_AMOUNT)
    is_known = snapshot.relation.c[column.name].is_not(None)
    texts = {text for (text,) in snapshot.rows(select(start).where(is_known).limit(_SAMPLED_ROWS))}
    values = [text for text in texts if not _PLACEHOLDER.fullmatch(text)]
    if not values:
        return or_nothing and bool(texts)
    return 2 * sum(bool(_AMOUNT.fullmatch(text)) for text in values) >= len(values)
