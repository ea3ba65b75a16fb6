"""The base of all settings, and the kinds of value that they share."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Self, TypeVar
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import ErrorDetails

from tablelaw.errors import UsageError, suggestion
from tablelaw.urls import without_password

T = TypeVar("T")

VARIABLE = re.compile(r"\$\{(\w+)\}")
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
    )

    @classmethod
    def checked(cls, values: object) -> Self:
        """Validate, or raise a UsageError that names each wrong setting but not its value."""
        return checked(cls.model_validate, values)


def checked(validate: Callable[[object], T], values: object) -> T:
    """Apply one of pydantic's validators, and word its complaints as a UsageError."""
    try:
        return validate(values)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)[:100]
        causes = [problem for problem in problems if not _follows(problem, problems)]
        raise UsageError("\n".join(map(_worded, causes[:10]))) from None


def _follows(problem: ErrorDetails, problems: Sequence[ErrorDetails]) -> bool:
    """Whether another complaint explains this one."""
    place = problem["loc"]
    if problem["type"] == "missing":
        unknown = (p["loc"] for p in problems if p["type"] == "extra_forbidden")
        beside = (str(other[-1]) for other in unknown if other[:-1] == place[:-1])
        return bool(suggestion(str(place[-1]), beside))
    # pydantic drops a wrong entry from its list, and then finds the list too short.
    return any(len(p["loc"]) > len(place) and p["loc"][: len(place)] == place for p in problems)


def _setting_names(model: type[Settings]) -> list[str]:
    inherited = (name for child in model.__subclasses__() for name in _setting_names(child))
    return [*model.model_fields, *inherited]


def _worded(problem: ErrorDetails) -> str:
    place = "".join(
        f"[{p}]" if isinstance(p, int) else f".{without_password(p)}" for p in problem["loc"]
    )[1:]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    match problem["type"]:
        case "extra_forbidden" | "unexpected_keyword_argument":
            known = set(_setting_names(Settings))
            wrong = str(problem["loc"][-1])
            hint = " It belongs at another level." if wrong in known else suggestion(wrong, known)
            message = "is not a setting." + hint
        case "missing":
            message = "is missing"
        case "model_type" | "dict_type":
            message = "should hold settings, as `name: value`"
        case "tuple_type":
            message = "should be a list"
        case "greater_than" | "greater_than_equal":
            message = re.sub(r"datetime.timedelta\((?:seconds=)?(\d+)\)", r"\1s", message)
        case "too_short":
            message = "should not be empty"
    sentence = message if message.endswith((".", "?")) else message + "."
    return f"{place}: {sentence}" if place else sentence


def with_variables(text: str) -> str:
    """Fill in each `${NAME}` from the environment."""
    return VARIABLE.sub(_variable, text)


def variable_values(text: str) -> list[str]:
    return [_variable(match) for match in VARIABLE.finditer(text)]


def _variable(match: re.Match[str]) -> str:
    if match[1] not in os.environ:
        raise UsageError(f"The environment variable {match[1]} is not set.")
    value = os.environ[match[1]]
    before, after = match.string[: match.start()], match.string[match.end() :]
    if "://" in before and ("@" in after or before.endswith("password=")):
        # The colon may be the one between user and password.
        return quote(value, safe=":")
    return value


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


def switch(value: object) -> object:
    """Read `true` as a section with its defaults, and `false` as none."""
    if isinstance(value, bool):
        return {} if value else None
    return value


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value


Duration = Annotated[
    timedelta,
    BeforeValidator(parse_duration),
    PlainSerializer(lambda span: f"{span.total_seconds():f}s", when_used="json"),
    WithJsonSchema({"type": "string"}),
]
Timeout = Annotated[Duration, Field(gt=timedelta(0))]
# A decimal, so that a threshold is compared exactly as it was written.
Share = Annotated[Decimal, Field(ge=0, lt=1, decimal_places=18)]
ColumnNames = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed, json_schema_input_type=str | list[str]),
    AfterValidator(_without_repeats),
]
