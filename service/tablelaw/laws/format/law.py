"""The law that a column's values match a pattern."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from tablelaw.laws.columns import ColumnLaw
from tablelaw.sources.functions.patterns import matches, matches_quickly, portable
from tablelaw.sources.protocols import Expression, Snapshot


def _checked(pattern: str) -> str:
    portable(pattern)
    return pattern


@dataclass(frozen=True, slots=True)
class Format(ColumnLaw):
    """The pattern must match the whole value, and means the same in every database."""

    kind = "format"
    heading = "Formats"
    declared_by = ("pattern",)

    pattern: Annotated[str, Field(min_length=1, max_length=10_000), AfterValidator(_checked)]
    """A regular expression that the whole value must match."""

    def describe(self, values: bool = True) -> str:
        return f"{self.column} matches {self.pattern}"

    def validate(self, snapshot: Snapshot) -> None:
        # Each database spells fractions and times in its own way, whatever was loaded.
        if snapshot.column(self.column).kind not in ("text", "integer", "other"):
            raise self.mismatch(
                snapshot, "`pattern` needs text or whole numbers. Use `min`, `max` or `check`."
            )

    def allows(self, snapshot: Snapshot) -> Expression:
        return matches(snapshot.dialect, snapshot.as_text(self.column), self.pattern)

    def holds_quickly(self, snapshot: Snapshot) -> Expression:
        if snapshot.column(self.column).unreadable_cells:
            return self.holds(snapshot)
        return matches_quickly(snapshot, self.column, self.pattern)


LAWS = (Format,)
