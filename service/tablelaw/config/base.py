"""The base of all settings, and the kinds of value that they share."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

_SECONDS = {
    "ms": Decimal("0.001"),
    **dict.fromkeys(("s", "sec", "second", "seconds"), Decimal(1)),
    **dict.fromkeys(("m", "min", "minute", "minutes"), Decimal(60)),
    **dict.fromkeys(("h", "hour", "hours"), Decimal(3600)),
    **dict.fromkeys(("d", "day", "days"), Decimal(86_400)),
    **dict.fromkeys(("w", "week", "weeks"), Decimal(604_800)),
}
_PART = r"(\d{1,9}(?:\.\d{1,9})?) *([a-z]+) *"


class Settings(BaseModel):
    # Validators are built on first use, which keeps start-up short.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


def parse_duration(value: object) -> timedelta:
    """Read `90s`, `1h30m` or `2 days`. A bare number is refused, as its unit would be a guess."""
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    if not parts or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError("write a duration with its unit, such as 90s, 30m, 1h30m or 7d")
    seconds = sum(Decimal(amount) * _SECONDS[unit] for amount, unit in parts)
    if seconds > 10**9:
        raise ValueError("a duration is at most 30 years")
    return timedelta(microseconds=int(seconds * 10**6))


def _without_repeats(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise ValueError("a column is named twice")
    return names


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value


Duration = Annotated[timedelta, BeforeValidator(parse_duration), WithJsonSchema({"type": "string"})]
Timeout = Annotated[Duration, Field(gt=timedelta(0))]
# A decimal, so that a threshold is compared exactly as it was written.
Share = Annotated[Decimal, Field(ge=0, lt=1, decimal_places=18)]
ColumnNames = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed, json_schema_input_type=str | list[str]),
    AfterValidator(_without_repeats),
]
