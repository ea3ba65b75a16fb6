"""Orders texts by their bytes, as Arrow does, whatever their collation."""

from sqlalchemy import func

from tablelaw.sources.protocols import DialectName, Expression

_CHARSET = {"duckdb": (), "spark": ("UTF-8",)}


def bytewise(dialect: DialectName, text: Expression) -> Expression:
    """Return a value that sorts as the text's bytes do."""
    return text.collate("C") if dialect == "postgres" else func.encode(text, *_CHARSET[dialect])


def least_text(dialect: DialectName, text: Expression) -> Expression:
    """Return the aggregate that picks the first text in that order."""
    least = func.min(bytewise(dialect, text))
    return least if dialect == "postgres" else func.decode(least, *_CHARSET[dialect])
