"""Column names in SQL text."""

import re
from collections.abc import Iterable


def mentioned_columns(expression: str, columns: Iterable[str]) -> tuple[str, ...]:
    """The columns whose names stand in an SQL expression, outside its strings."""
    tokens = re.findall(r"""'(?:[^']|'')*'|"((?:[^"]|"")*)"|`([^`]*)`|([\w$]+)""", expression)
    words = {"".join(token).replace('""', '"').casefold() for token in tokens}
    return tuple(name for name in columns if name.casefold() in words)


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """Append underscores until the name is free, in any case of its letters."""
    folded = {name.casefold() for name in taken}
    while wanted.casefold() in folded:
        wanted += "_"
    return wanted
