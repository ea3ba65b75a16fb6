"""The shape of a text: 9 for each digit, a for each small letter and A for each capital."""

import string
from collections.abc import Sequence

from sqlalchemy import case, func

from tablelaw.sources.functions.patterns import matches
from tablelaw.sources.protocols import DialectName, Expression

_CHARACTERS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_SHAPES = "9" * 10 + "a" * 26 + "A" * 26
_TO_SHAPE = str.maketrans(_CHARACTERS, _SHAPES)
_TO_PATTERN = str.maketrans(
    {"9": "[0-9]", "a": "[a-z]", "A": "[A-Z]"} | {each: "\\" + each for each in string.punctuation}
)


def shape(text: str) -> str:
    return text.translate(_TO_SHAPE)


def shape_of(dialect: DialectName, text: Expression, likely: Sequence[str]) -> Expression:
    """The `likely` shapes only make it faster, as DuckDB 2.0 matches 30 times as fast."""
    translated = func.translate(text, _CHARACTERS, _SHAPES)
    if dialect != "duckdb":
        return translated
    tests = ((matches(dialect, text, each.translate(_TO_PATTERN)), each) for each in likely)
    return case(*tests, else_=translated)
