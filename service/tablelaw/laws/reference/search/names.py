"""What the names of a column, a key and its table say about a reference between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tablelaw.identifiers import IDENTIFIER_WORDS, words_of

_RUN_TOGETHER = re.compile(r"(id|key|code|num|number)$")
_PREPOSITIONS = {"at", "by", "for", "from", "of", "to", "via", "with"}
_SHORTEST_PART = 3


@dataclass(frozen=True, slots=True)
class Name:
    """A column's name in lower case and without separators. Numbered columns have empty names."""

    text: str = ""
    stem: str = ""
    """The thing that it names: `customer` for `customer_id`, and nothing for `id`."""
    marked: bool = False
    """It has a word that marks an identifier, or it ends in a preposition."""


def table_stem(name: str) -> str:
    return _without_plural("".join(words_of(name)))


def column_names(names: Sequence[str]) -> list[Name]:
    """Read a table's column names, without a short prefix that all of them have."""
    words = [words_of(name) for name in names]
    words = [each[:-1] if each and each[-1].isdigit() else each for each in words]
    if len(names) > 1 and len({tuple(each) for each in words}) == 1:
        return [Name()] * len(names)
    prefixes = {each[0] if len(each) > 1 else "" for each in words}
    if len(names) > 1 and len(prefixes) == 1 and 0 < len(prefixes.pop()) <= _SHORTEST_PART:
        words = [each[1:] for each in words]
    return [_name(each) for each in words]


def parts(stem: str) -> Iterator[str]:
    """Yield the stem, and then its beginnings and ends, the longest first."""
    yield stem
    for length in range(len(stem) - 1, _SHORTEST_PART - 1, -1):
        yield stem[-length:]
        yield _without_plural(stem[:length])


def has_part(whole: str, part: str) -> bool:
    return len(part) >= _SHORTEST_PART and (whole.startswith(part) or whole.endswith(part))


def table_evidence(column: Name, table: str) -> float:
    """Return the log odds that the column gains by naming the table."""
    if not column.stem:
        return 0
    if column.stem == table:
        return 7 if column.marked else 6
    if has_part(column.stem, table):
        return 4 if column.marked else 2
    if has_part(table, column.stem):
        return 2 + table.endswith(column.stem) if column.marked else 1.5
    return 0


def key_evidence(column: Name, key: Name) -> float:
    """Return the log odds that the column gains by having the key's name. `id` gains nothing."""
    if not key.stem:
        return 0
    if column.stem == key.stem:
        return 3 + key.marked + (column.text == key.text and key.marked)
    if has_part(column.stem, key.stem):
        return 3 if column.marked else 1.5
    return 0


def _name(words: list[str]) -> Name:
    text = "".join(words)
    stem = "".join(word for word in words if word not in IDENTIFIER_WORDS)
    if stem == text:
        stem = _RUN_TOGETHER.sub("", text)
    marked = stem != text or (len(words) > 1 and words[-1] in _PREPOSITIONS)
    return Name(text, _without_plural(stem), marked)


def _without_plural(word: str) -> str:
    """Cut the endings in which English singulars and plurals differ."""
    return word[:_SHORTEST_PART] + word[_SHORTEST_PART:].rstrip("eisy")
