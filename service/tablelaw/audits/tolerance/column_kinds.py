"""Recognises columns that are not what their type says: identifiers, and numbers held as text."""

import re

from sqlalchemy import func, select

from tablelaw.sources.protocols import Column, Snapshot

_ID_WORDS = {"id", "no", "nr", "num", "number", "code", "key", "ref", "zip", "postcode", "sku"}
# A whole number under one of these names is no amount, though a decimal one may be.
_ENTITIES = {"vendor", "supplier", "customer", "client", "employee", "account", "invoice", "phone"}
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_JOINED_ID = re.compile(r"(cust|order|part|supp|user|item|product|zip|post)(id|no|num|key|code)")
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


def names_identifier(name: str, *, whole: bool) -> bool:
    """Whether a name such as `vendor_no` marks an identifier. `whole` rules out fractions."""
    words = [word.lower() for word in _WORD.findall(name)] or [""]
    last = words[-1]
    if last in _ENTITIES:
        return whole
    stem = last.removeprefix(next(filter(last.startswith, _ENTITIES), ""))
    return words[0] == "id" or stem in _ID_WORDS or bool(_JOINED_ID.fullmatch(last))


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
