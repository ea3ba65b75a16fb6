"""What a finding is about, and the id that follows it from run to run."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "dependency",
    "key",
    "rule",
    "audit",
    "tolerance_dependency",
    "tolerance_key",
    "observation",
    "column",
    "table",
]
Nulls = Literal["equal", "ignore"]
# Integers and booleans stay what they are; every other value is the source's text for it.
RowKey = Mapping[str, int | bool | str | None]


@dataclass(frozen=True, slots=True)
class Subject:
    """The kind and the columns of a finding. A key or a uniqueness rule has no dependent."""

    kind: Kind
    columns: tuple[str, ...]
    dependent: str | None = None

    @property
    def all_columns(self) -> tuple[str, ...]:
        """The `columns`, and then the dependent if there is one."""
        return self.columns if self.dependent is None else (*self.columns, self.dependent)

    @property
    def label(self) -> str:
        columns = ", ".join(self.columns)
        if self.dependent is not None:
            arrow = "~>" if self.kind in ("audit", "tolerance_dependency") else "→"
            return f"{columns or '∅'} {arrow} {self.dependent}"
        return f"unique ({columns})" if self.kind in ("key", "rule") else columns

    def finding_id(self, source: str, table: str) -> str:
        """Columns count as a set, so that reordering a table's columns keeps its history."""
        parts = json.dumps([source, table, self.kind, sorted(self.columns), self.dependent])
        return hashlib.blake2b(parts.encode(), digest_size=8).hexdigest()
