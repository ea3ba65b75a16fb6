"""Counts, lists and values as they stand in a sentence."""

import re
from collections.abc import Mapping, Sequence

_LONGEST_VALUE = 40
_AMBIGUOUS = re.compile(r"|NULL| .*|.* |'.*|.*, .*")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def percent(share: float) -> str:
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"


def shortened(value: str | None) -> str:
    if value is None:
        return "NULL"
    return value if len(value) <= _LONGEST_VALUE else value[: _LONGEST_VALUE - 1] + "…"


def quoted_value(value: str | None) -> str:
    return "NULL" if value is None else f"'{shortened(value)}'"


def row_name(key: Mapping[str, object]) -> str:
    """A part of the key is quoted only if it could be misread, as a trailing space could."""

    def part(name: str, value: object) -> str:
        if name == "_row" and "_file" not in key:
            return f"row {value}"
        if isinstance(value, str) and (_AMBIGUOUS.fullmatch(value) or not value.isprintable()):
            return f"{name}={value!r}"
        return f"{name}={'NULL' if value is None else value}"

    return ", ".join(part(name, value) for name, value in key.items())


def double_quoted(name: str) -> str:
    """Quote a name as SQL does. Each caller knows which names need it."""
    return '"' + name.replace('"', '""') + '"'
