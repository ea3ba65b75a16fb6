"""How formulas and orders are written: names, numbers, durations and arithmetic."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from tablelaw.words import double_quoted

Tree: TypeAlias = "str | float | tuple[str, Tree, Tree]"
"""A column's name, a number, or an operator with its two sides."""

UNITS_PER_DAY = {"day": 1, "hour": 24, "minute": 1_440, "second": 86_400}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}

_MAX_TOKENS = 400
_PLAIN_NAME = r"[^\W\d]\w*"
_QUOTED_NAME = r'"(?:[^"]|"")+"'
_NUMBER = rf"([0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?)(?: *({'|'.join(UNITS_PER_DAY)})s?\b)?"
_TOKEN = re.compile(rf"{_QUOTED_NAME}|{_PLAIN_NAME}|{_NUMBER}|[<>]=|\S")
_SIGNS = {"*": "×", "-": "−", "<=": "≤", ">=": "≥"}
_TYPED = {sign: typed for typed, sign in _SIGNS.items()}


def quoted(name: str) -> str:
    return name if re.fullmatch(_PLAIN_NAME, name) else double_quoted(name)


def typeset(text: str) -> str:
    """Return the text with mathematical signs, which may be read back as well."""
    return _TOKEN.sub(lambda token: _SIGNS.get(token[0], token[0]), text)


@lru_cache(maxsize=1024)
def parse(text: str, relations: tuple[str, ...] = ()) -> tuple[tuple[Tree, ...], tuple[str, ...]]:
    """Return the expressions in a text and the `relations` between them, or raise a ValueError."""
    tokens = [_TYPED.get(token[0], token[0]) for token in _TOKEN.finditer(text)][::-1]
    if len(tokens) > _MAX_TOKENS or tokens.count("(") > _MAX_TOKENS // 10:
        raise ValueError("is too long. Write it as a `check`")
    sides, between = [_expression(tokens)], []
    while tokens:
        if tokens[-1] not in relations:
            raise _unexpected(tokens.pop())
        between.append(tokens.pop())
        sides.append(_expression(tokens))
    return tuple(sides), tuple(between)


def _expression(tokens: list[str], operators: tuple[str, str] = ("+", "-")) -> Tree:
    def part() -> Tree:
        return _expression(tokens, ("*", "/")) if "+" in operators else _operand(tokens)

    tree = part()
    while tokens and tokens[-1] in operators:
        tree = (tokens.pop(), tree, part())
    return tree


def _operand(tokens: list[str]) -> Tree:
    if not tokens:
        raise ValueError("ends too early")
    token = tokens.pop()
    if token == "-":
        return ("-", 0.0, _operand(tokens))
    if token == "(":
        inner = _expression(tokens)
        if not tokens or tokens.pop() != ")":
            raise ValueError("lacks a closing bracket")
        return inner
    if number := re.fullmatch(_NUMBER, token):
        return float(number[1]) / UNITS_PER_DAY[number[2] or "day"]
    if re.fullmatch(_QUOTED_NAME, token):
        return token[1:-1].replace('""', '"')
    if re.fullmatch(_PLAIN_NAME, token):
        return token
    raise _unexpected(token)


def _unexpected(token: str) -> ValueError:
    return ValueError(
        f"cannot be read at `{token}`. Put a name with spaces or signs in double quotes, and "
        "write other SQL as a `check`"
    )


def evaluate(
    tree: Tree,
    column: Callable[[str], Any],
    number: Callable[[float], Any] = float,
    operators: Mapping[str, Callable[[Any, Any], Any]] = ARITHMETIC,
) -> Any:
    """Compute a tree over anything that has arithmetic, such as arrays or SQL expressions."""
    if isinstance(tree, tuple):
        left, right = (evaluate(side, column, number, operators) for side in tree[1:])
        return operators[tree[0]](left, right)
    return column(tree) if isinstance(tree, str) else number(tree)


def leaves(tree: Tree) -> list[str | float]:
    return [*leaves(tree[1]), *leaves(tree[2])] if isinstance(tree, tuple) else [tree]
