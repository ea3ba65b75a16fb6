"""An attempt while it is being written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection

from tablelaw.findings.audits import AnomalyRow
from tablelaw.findings.evidence import Suspect, Violation
from tablelaw.findings.tables import TableResult
from tablelaw.store.muting import Seal, sealer

_CELL_VALUES = ("observed", "expected", "point")


@dataclass
class Attempt:
    connection: Connection
    attempt_id: int
    result: TableResult
    finished_at: datetime
    keep_values: bool

    @property
    def withheld(self) -> Mapping[str, None]:
        """The columns to store as NULL, whatever the findings hold."""
        return {} if self.keep_values else dict.fromkeys(_CELL_VALUES)

    def fingerprints(self, rows: Iterable[Violation | AnomalyRow | Suspect]) -> list[str]:
        return [self._seal(row.row_key, row.fingerprint) for row in rows]

    @cached_property
    def _seal(self) -> Seal:
        return sealer(self.connection)
