"""Texts with some of their characters removed."""

from sqlalchemy import Text, func

from tablelaw.sources.protocols import DialectName, Expression


def without_trailing(dialect: DialectName, text: Expression, characters: str) -> Expression:
    arguments = (characters, text) if dialect == "spark" else (text, characters)
    return func.rtrim(*arguments, type_=Text)


def without_matches(
    dialect: DialectName, text: Expression, pattern: str, keep_first_group: bool = False
) -> Expression:
    """Remove every match of a pattern that all databases read alike."""
    if dialect == "spark":
        return func.regexp_replace(text, pattern, "$1" * keep_first_group, type_=Text)
    # Postgres refuses to match under a collation that ignores case or accents.
    plain = text.collate("default") if dialect == "postgres" else text
    return func.regexp_replace(plain, pattern, r"\1" * keep_first_group, "g", type_=Text)
