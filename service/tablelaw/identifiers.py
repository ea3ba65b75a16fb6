"""Tells from a column's name whether it identifies something, as `vendor_no` does."""

import re

IDENTIFIER_WORDS = {"id", "uuid", "guid", "key", "pk", "fk", "sk", "ref"}
IDENTIFIER_WORDS |= {"code", "cd", "no", "nr", "num", "number"}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_CODES = {"zip", "postcode", "sku", "version"}
# A whole number under one of these names is no amount, though a decimal one may be.
_ENTITIES = {"vendor", "supplier", "customer", "client", "employee", "account", "invoice", "phone"}
_AMOUNTS = {"income", "salary", "wage", "price", "cost", "amount", "total", "revenue", "population"}
_COORDINATES = {"lat", "latitude", "lon", "lng", "longitude"}
_JOINED_ID = re.compile(r"(cust|order|part|supp|user|item|product|zip|post)(id|no|num|key|code)")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def names_identifier(name: str, *, whole: bool) -> bool:
    """`whole` says that the column holds no fractions."""
    words = [word for word in words_of(name) if not word.isdigit()] or [""]
    last = words[-1]
    if last in _ENTITIES:
        return whole
    stem = last.removeprefix(next(filter(last.startswith, _ENTITIES), ""))
    return words[0] == "id" or stem in IDENTIFIER_WORDS | _CODES or bool(_JOINED_ID.fullmatch(last))


def names_dotted_code(name: str) -> bool:
    """Such a column may hold 250.01, whereas a `mach_number` or a `voltage_ref` measures."""
    return not {"id", "code", "version"}.isdisjoint(words_of(name))


def names_amount(name: str) -> bool:
    """Such numbers may all have one length, as codes do."""
    return not _AMOUNTS.isdisjoint(words_of(name)[-1:])


def names_coordinate(name: str) -> bool:
    """Such numbers have one sign only because of where the rows so far happen to lie."""
    return not _COORDINATES.isdisjoint(words_of(name)[-1:])
