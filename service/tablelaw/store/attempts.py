"""An attempt while it is being written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from tablelaw.findings.audits import AnomalyRow
from tablelaw.findings.evidence import Suspect, Violation
from tablelaw.findings.history import Digest
from tablelaw.findings.tables import TableResult
from tablelaw.store.secrets import sealed

_CELL_VALUES = ("observed", "expected", "point")


@dataclass
class Attempt:
    connection: Connection
    attempt_id: int
    result: TableResult
    finished_at: datetime
    keep_values: bool
    digest: Digest

    @property
    def withheld(self) -> Mapping[str, None]:
        """The columns to store as NULL, whatever the findings hold."""
        return {} if self.keep_values else dict.fromkeys(_CELL_VALUES)

    def fingerprints(self, rows: Iterable[Violation | AnomalyRow | Suspect]) -> list[str]:
        return [sealed(self.digest, row.row_key, row.fingerprint) for row in rows]
