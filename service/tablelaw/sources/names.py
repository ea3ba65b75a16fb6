"""The names that stand in SQL text, and names for columns that lack one."""

import re
from collections.abc import Iterable, Iterator, Sequence

_COMMENT = r"--.*|/\*(?s:.*?)\*/"
_STRING = r"[eE]'(?:[^'\\]|\\(?s:.)|'')*'|'(?:[^']|'')*'|\$(?P<tag>\w*)\$(?s:.*?)\$(?P=tag)\$"
_NAME = r""""(?:[^"]|"")*"|`[^`]*`|\w[\w$]*"""
_TOKEN = re.compile(
    rf"(?P<day>'\{{run_date\}}'|\{{run_date\}})|{_COMMENT}|{_STRING}"
    rf"|(?P<name>{_NAME})(?P<call>(?:\s|(?>{_COMMENT}))*\()?"
)
_KEYWORDS = {"and", "or", "not", "in", "as", "select", "from", "where", "then"}


def _names(sql: str) -> Iterator[tuple[str, bool]]:
    """Each name outside strings and comments, in lower case, and whether a bracket follows."""
    for token in _TOKEN.finditer(sql):
        if name := token["name"]:
            bare = name[1:-1].replace('""', '"') if name[0] in '"`' else name
            yield bare.lower(), bool(token["call"])


def mentioned_columns(expression: str, columns: Iterable[str]) -> tuple[str, ...]:
    mentioned = {name for name, called in _names(expression) if not called}
    return tuple(name for name in columns if name.lower() in mentioned)


def called_functions(sql: str) -> list[str]:
    return sorted({name for name, called in _names(sql) if called} - _KEYWORDS)


def with_run_date(expression: str, day: str) -> str:
    """Put the SQL `day` for {run_date}, with or without quotes, but not inside a longer string."""
    return _TOKEN.sub(lambda token: day if token["day"] else token[0], expression)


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
