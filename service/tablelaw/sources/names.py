"""The names that stand in SQL text, and names for columns that lack one."""

import re
from collections.abc import Iterable, Sequence

_STRING = r"'(?:[^']|'')*'"
_KEYWORDS = {"", "and", "or", "not", "in", "as", "select", "from", "where", "then"}


def mentioned_columns(expression: str, columns: Iterable[str]) -> tuple[str, ...]:
    """The columns whose names stand in an SQL expression, outside its strings."""
    tokens = re.findall(rf"""{_STRING}|"((?:[^"]|"")*)"|`([^`]*)`|([\w$]+)""", expression)
    words = {"".join(token).replace('""', '"').casefold() for token in tokens}
    return tuple(name for name in columns if name.casefold() in words)


def with_run_date(expression: str, day: str) -> str:
    """Put the SQL `day` for {run_date}, with or without quotes, but not inside a longer string."""
    pattern = rf"""'\{{run_date\}}'|\{{run_date\}}|({_STRING}|"[^"]*"|`[^`]*`)"""
    return re.sub(pattern, lambda match: match[1] or day, expression)


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """Append underscores until the name is free, in any case of its letters."""
    folded = {name.casefold() for name in taken}
    while wanted.casefold() in folded:
        wanted += "_"
    return wanted


def distinct_names(wanted: Sequence[str]) -> tuple[str, ...]:
    """Name blank columns by their position and number repeats, as DuckDB does."""
    reserved = {name.casefold() for name in wanted}
    names: dict[str, str] = {}
    for position, name in enumerate(wanted):
        base = name or f"column{position}"
        candidate, repeat = base, 0
        while (key := candidate.casefold()) in names or (candidate != name and key in reserved):
            repeat += 1
            candidate = f"{base}_{repeat}"
        names[key] = candidate
    return tuple(names.values())


def called_functions(sql: str) -> list[str]:
    """The names that stand before a bracket, outside strings, in lower case."""
    calls = re.findall(rf"""{_STRING}|(\w+)"?(?:\s|/\*.*?\*/|--.*\n)*\(""", sql)
    return sorted({name.lower() for name in calls} - _KEYWORDS)
