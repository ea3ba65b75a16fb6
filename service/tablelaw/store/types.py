"""Column types that behave alike on SQLite and Postgres."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    DateTime,
    Dialect,
    Integer,
    Row,
    Text,
    TypeDecorator,
    cast,
    literal_column,
    type_coerce,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine, UserDefinedType

AnyRow = Row[*tuple[Any, ...]]

# SQLite numbers a key by itself only if its type is spelled INTEGER.
Id = BigInteger().with_variant(Integer(), "sqlite")

# Postgres can hold no NUL, in text or in JSON, so the store keeps the symbol for it.
_NUL_SYMBOL = "\N{SYMBOL FOR NULL}"
_ESCAPE = re.compile(r"\\(?:u0000|.)")
_encode = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, default=dict
).encode


def now() -> datetime:
    return datetime.now(UTC)


def to_json(value: object) -> str | None:
    if value is None:
        return None
    text = _encode(value)
    if "\\u0000" in text:
        return _ESCAPE.sub(lambda found: _NUL_SYMBOL if found[0] == "\\u0000" else found[0], text)
    return text


class Json(UserDefinedType[Any]):
    """`jsonb` or JSON text. SQLAlchemy's JSONB would load the Postgres dialect for SQLite too."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "TEXT"

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        return to_json

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any] | None:
        if dialect.name == "postgresql":
            return None
        return lambda text: None if text is None else json.loads(text)


@compiles(Json, "postgresql")
def _jsonb(*_: object, **__: object) -> str:
    return "JSONB"


class CellText(TypeDecorator[str]):
    """Text made of a source's values."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", _NUL_SYMBOL)


class Timestamp(TypeDecorator[datetime]):
    """A moment, read back in UTC. SQLite holds it as UTC text that sorts and compares."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class StoreTime(FunctionElement[datetime]):
    """The present by the store's clock, to compare with a `Timestamp`."""

    type = Timestamp()
    inherit_cache = True


@compiles(StoreTime)
def _current_timestamp(*_: object, **__: object) -> str:
    return "CURRENT_TIMESTAMP"


@compiles(StoreTime, "sqlite")
def _finer_than_seconds(*_: object, **__: object) -> str:
    return "strftime('%Y-%m-%d %H:%M:%f', 'now')"


def json_part(document: ColumnElement[Any], key: str, type_: TypeEngine[Any]) -> ColumnElement[Any]:
    """A member of a JSON object, as a value of the given type, which may be `Json()`."""
    member = _JsonMember(document, literal_column(key))
    if isinstance(type_, Json):
        return type_coerce(member, type_)
    return cast(_JsonText(document, literal_column(key)), type_)


class _JsonFunction(FunctionElement[Any]):
    inherit_cache = True
    on_postgres: str
    on_sqlite: str


class _JsonMember(_JsonFunction):
    inherit_cache = True
    on_postgres, on_sqlite = "({0} -> '{1}')", "json_extract({0}, '$.{1}')"


class _JsonText(_JsonMember):
    inherit_cache = True
    on_postgres = "({0} ->> '{1}')"


class Appended(_JsonFunction):
    """A JSON array with a text added to it, unless that is NULL."""

    type = Json()
    inherit_cache = True
    on_postgres = "coalesce({0} || to_jsonb({1}), {0})"
    on_sqlite = "CASE WHEN {1} IS NULL THEN json({0}) ELSE json_insert({0}, '$[#]', {1}) END"


@compiles(_JsonFunction)
def _json_function(element: _JsonFunction, compiler: SQLCompiler, **options: Any) -> str:
    form = element.on_postgres if compiler.dialect.name == "postgresql" else element.on_sqlite
    return form.format(*(compiler.process(part, **options) for part in element.clauses))
