"""What a finding is about, and the id that follows it from run to run."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Nulls = Literal["equal", "ignore"]
# Integers and booleans stay what they are; every other value is the source's text for it.
RowKey = Mapping[str, int | bool | str | None]
_as_json = json.JSONEncoder(check_circular=False).encode


@dataclass(frozen=True, slots=True)
class Subject:
    """Names a finding within its table, whether that is a law, a check, a column or a metric."""

    kind: str
    columns: tuple[str, ...]
    dependent: str | None = None
    """The column that `columns` determine, for the kinds that have one."""
    terms: str | None = None
    """Whatever else tells it from other findings of its kind: an operator, a bound, a table."""
    text: str | None = field(default=None, compare=False)
    """Its label, unless that is the notation of a dependency or a key."""

    @property
    def all_columns(self) -> tuple[str, ...]:
        """The `columns`, and then the dependent if there is one."""
        return self.columns if self.dependent is None else (*self.columns, self.dependent)

    @property
    def label(self) -> str:
        if self.text is not None:
            return self.text
        columns = ", ".join(self.columns)
        if self.dependent is not None:
            arrow = "~>" if self.kind in ("audit", "tolerance_dependency") else "→"
            return f"{columns or '∅'} {arrow} {self.dependent}"
        return f"unique ({columns})" if self.kind in ("key", "rule") else columns

    @property
    def identity(self) -> tuple[object, ...]:
        """Columns count as a set, so that reordering a table's columns keeps its history."""
        parts = self.kind, tuple(sorted(self.columns)), self.dependent
        return parts if self.terms is None else (*parts, self.terms)

    def finding_id(self, source: str, table: str) -> str:
        return short_digest(_as_json([source, table, *self.identity]))


def short_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
