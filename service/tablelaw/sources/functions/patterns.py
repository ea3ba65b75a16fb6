"""Regular expressions that mean the same in Postgres, in DuckDB's RE2 and in Spark's Java."""

import re
import warnings

from sqlalchemy import func

from tablelaw.sources.protocols import DialectName, Expression

_IGNORE_CASE = "(?i)"
_MAX_REPEATS = 255
# Postgres would read these by its locale, and the others as ASCII.
_CLASSES = {"d": "0-9", "w": "A-Za-z0-9_", "s": r" \t\n\r\f"}
_ESCAPE = r"\\."
_REPEAT = r"[*+?]|\{\d+(?:,\d*)?\}"
_TOKEN = re.compile(
    rf"{_ESCAPE}|(?P<set>\[\^?\]?(?:{_ESCAPE}|[^\]\\])*\])|\(\?.|(?P<repeat>{_REPEAT})[?+]?|.",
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
    return text.collate("default").bool_op("~*" if "i" in flags else "~")(f"^(?:{body})$")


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
