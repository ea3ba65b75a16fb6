"""The names that stand in SQL text, and names for columns that lack one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

# As Postgres and DuckDB read them. Every character beyond ASCII is a letter.
_LETTER = r"(?:[A-Za-z_]|[^\x00-\x7f])"
_LINE_COMMENT = r"--[^\r\n]*+"
_ESCAPED_TEXT = r"'(?:[^'\\]|\\.|'')*+'"
_STRING = (
    rf"[eE]{_ESCAPED_TEXT}(?:(?:\s|{_LINE_COMMENT})*{_ESCAPED_TEXT})*|'(?:[^']|'')*'"
    rf"|(?P<tag>\$(?:{_LETTER}|\d)*\$).*?(?P=tag)"
)
_NAME = rf""""(?:[^"]|"")*"|`[^`]*`|{_LETTER}(?:{_LETTER}|[\d$])*"""
_TOKEN = re.compile(
    rf"(?P<day>'\{{run_date\}}'|\{{run_date\}})|(?P<comment>{_LINE_COMMENT}|/\*)"
    rf"|(?P<text>{_STRING})|(?P<name>{_NAME})|(?P<number>\d\w*)|\S",
    re.ASCII | re.DOTALL,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_KEYWORDS = {"and", "or", "not", "in", "as", "select", "from", "where", "then"}

Token = re.Match[str]


def _tokens(sql: str) -> Iterator[Token]:
    """All but the comments, which nest."""
    position = depth = 0
    while token := (_COMMENT_MARK if depth else _TOKEN).search(sql, position):
        position = token.end()
        if depth or token[0] == "/*":
            depth += 1 if token[0] == "/*" else -1
        elif not token["comment"]:
            yield token


def _bare(token: Token) -> str:
    name = token["name"]
    return (name[1:-1].replace('""', '"') if name[0] in '"`' else name).lower()


def mentioned_columns(expression: str, columns: Iterable[str]) -> tuple[str, ...]:
    pairs = pairwise(_tokens(expression + "\n;"))
    mentioned = {_bare(token) for token, after in pairs if token["name"] and after[0] != "("}
    return tuple(name for name in columns if name.lower() in mentioned)


def called_functions(sql: str) -> list[str]:
    pairs = pairwise(_tokens(sql))
    called = {_bare(token) for token, after in pairs if token["name"] and after[0] == "("}
    return sorted(called - _KEYWORDS)


def names_after_a_dot(sql: str) -> set[str]:
    pairs = pairwise(_tokens(sql))
    return {_bare(token) for before, token in pairs if token["name"] and before[0] == "."}


def with_run_date(expression: str, day: str) -> str:
    """Put the SQL `day` for {run_date}, with or without quotes, but not inside a longer string."""
    for token in reversed([token for token in _tokens(expression) if token["day"]]):
        expression = expression[: token.start()] + day + expression[token.end() :]
    return expression


def without_literals(message: str, sql: str, variables: Iterable[str]) -> str:
    """Blank out what a database's message repeats of the literals and variables in `sql`.

    It goes word by word, as a message may quote a part of a literal, or change its case.
    """
    hidden = list(variables)
    for token in _tokens(sql):
        if token[0] in ("'", "$"):
            # This literal is never closed.
            hidden.append(sql[token.end() :])
            break
        hidden.append(token["text"] or token["number"] or "")
    text = " ".join(hidden).casefold()
    words = set(re.findall(r"\w+", text))

    def blanked(part: Token) -> str:
        found = re.findall(r"\w+", part[0].casefold())
        return "…" if any(w in words or (len(w) > 3 and w in text) for w in found) else part[0]

    return re.sub(r"""[^\s"']+""", blanked, message)


def without_private_literals(sql: str) -> str:
    """Blank out texts and long numbers, and drop comments. Short numbers are mostly bounds."""
    shown, end = "", 0
    for token in _tokens(sql):
        shown += " " * (token.start() > end)
        end = token.end()
        if token[0] == "'":
            # This literal is never closed.
            return f"{shown}'…".strip()
        is_long = len(token["number"] or "") > 5 and len(token["number"].rstrip("0")) > 3
        shown += "'…'" if token["text"] else "…" if is_long else token[0]
    return shown.strip()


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
