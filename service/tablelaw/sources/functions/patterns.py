"""Regular expressions that mean the same in Postgres, in DuckDB's RE2 and in Spark's Java."""

import re
import warnings

from sqlalchemy import and_, func, or_

from tablelaw.sources.functions.byte_order import bytewise
from tablelaw.sources.functions.counting import is_among
from tablelaw.sources.functions.statistics import common_texts
from tablelaw.sources.protocols import DialectName, Expression, Snapshot

_IGNORE_CASE = "(?i)"
_MAX_REPEATS = 255
# Postgres would read these by its locale, and the others as ASCII.
_CLASSES = {"d": "0-9", "w": "A-Za-z0-9_", "s": r" \t\n\r\f"}
_ESCAPE = r"\\."
_REPEAT = r"[*+?]|\{\d+(?:,\d*)?\}"
_SET = rf"\[\^?+\]?+(?:{_ESCAPE}|[^\]\\])*\]"
_COUNTED = re.compile(rf"\^?(?P<one>{_SET}|\.)\{{(?P<least>\d+),(?P<most>\d+)\}}\$?")
_TOKEN = re.compile(
    rf"{_ESCAPE}|(?P<set>{_SET})|\(\?.|(?P<repeat>{_REPEAT})[?+]?|.",
    re.DOTALL,
)


def matches(dialect: DialectName, text: Expression, pattern: str) -> Expression:
    """Whether the whole text matches. A dot matches a line break too, and NULL gives NULL."""
    body = portable(pattern)
    flags = "si" if pattern.startswith(_IGNORE_CASE) else "s"
    if dialect == "duckdb":
        return func.regexp_full_match(text, f"(?{flags}){body}")
    if dialect == "spark":
        return func.regexp_like(text, rf"(?{flags}u)\A(?:{body})\z")
    # Postgres refuses to match under a collation that ignores case or accents.
    fits = text.collate("default").bool_op("~*" if "i" in flags else "~")
    if counted := _COUNTED.fullmatch(body):
        # It takes nine times as long over .{1,44} as over .* and the length.
        length = func.length(text).between(int(counted["least"]), int(counted["most"]))
        return and_(length, fits(f"^{counted['one']}*$"))
    return fits(f"^(?:{body})$")


def matches_quickly(snapshot: Snapshot, name: str, pattern: str) -> Expression:
    """Do what `matches` does for a column, but try the pattern on its common values only once."""
    dialect, text = snapshot.dialect, snapshot.as_text(name)
    common = common_texts(snapshot, name, lambda value: matches(dialect, value, pattern))
    known = [is_among(dialect, bytewise(dialect, text), common)] if common else []
    return or_(*known, matches(dialect, text, pattern))


def portable(pattern: str) -> str:
    """Respell a pattern, without its flag, or raise a ValueError for what engines disagree on."""
    body = pattern.removeprefix(_IGNORE_CASE)
    respelled = "".join(map(_token, _TOKEN.finditer(body)))
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(body)
    except (re.error, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return respelled


def _token(token: re.Match[str]) -> str:
    text = token[0]
    if token["set"]:
        return "[" + re.sub(rf"{_ESCAPE}|\[[:.=]?|&", _in_set, text[1:], flags=re.DOTALL)
    if token["repeat"] and any(int(count) > _MAX_REPEATS for count in re.findall(r"\d+", text)):
        raise ValueError(f"can count up to {_MAX_REPEATS} repeats. Use `check` with length()")
    possessive = token["repeat"] and text == token["repeat"] + "+"
    if possessive or text == "{" or (text.startswith("(?") and text != "(?:"):
        raise _unportable(text)
    if text[0] == "\\" and text[1:].lower() in _CLASSES:
        return f"[{'^' * text.isupper()}{_CLASSES[text[1].lower()]}]"
    return _escaped(text) if text[0] == "\\" else text


def _in_set(token: re.Match[str]) -> str:
    text = token[0]
    if text in ("[", "&"):
        # Java reads these as operators on sets.
        return "\\" + text
    if text[0] == "[":
        raise _unportable(text)
    return _CLASSES[text[1]] if text[1] in _CLASSES else _escaped(text)


def _escaped(text: str) -> str:
    if not text.isascii() or (text[1:].isalnum() and text[1:] not in "tnrf"):
        raise _unportable(text)
    return text


def _unportable(text: str) -> ValueError:
    return ValueError(
        f"databases disagree on the meaning of `{text}`. Use sets such as [A-Z], \\d, \\w, \\s, "
        "groups, | and repeats such as {2,5}, or write the database's own syntax in `check`"
    )
