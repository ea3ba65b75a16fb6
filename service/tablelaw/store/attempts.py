"""An attempt while it is being written."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from tablelaw.findings.history import Digest
from tablelaw.findings.tables import TableResult
from tablelaw.store.fingerprints import for_the_store

_CELL_VALUES = ("observed", "expected", "point")


@dataclass
class Attempt:
    connection: Connection
    attempt_id: int
    result: TableResult
    finished_at: datetime
    keep_values: bool
    digest: Digest

    def __post_init__(self) -> None:
        # Whatever is written is taken from here, so no table can get a private key.
        self.result = for_the_store(self.result, self.digest)

    @property
    def withheld(self) -> Mapping[str, None]:
        """The columns to store as NULL, whatever the findings hold."""
        return {} if self.keep_values else dict.fromkeys(_CELL_VALUES)
