"""Everything that one run learned about one table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from tablelaw.findings.audits import AuditResult, ToleranceDependency, ToleranceKey
from tablelaw.findings.decisions import DecisionResult
from tablelaw.findings.dependencies import Dependency, Key
from tablelaw.findings.evidence import Observation, RuleResult, Suspect
from tablelaw.findings.laws import Converted, Measured, Remeasured
from tablelaw.findings.ledger import LedgerResult
from tablelaw.findings.metrics import WatchResult
from tablelaw.findings.row_names import RowNames
from tablelaw.findings.schema import SchemaAdvice

TableStatus = Literal["ok", "partial", "empty", "skipped", "failed"]
EngineName = Literal["hybrid", "pushdown"]


@dataclass(frozen=True, slots=True)
class ColumnProfile:
    name: str
    data_type: str
    null_count: int | None = None
    distinct_count: int | None = None
    skipped_reason: str | None = None


@dataclass(frozen=True, slots=True)
class TableResult:
    """Only `ok` and `partial` results carry discoveries; any result lists its declared checks."""

    source: str
    table_name: str
    status: TableStatus
    reason: str | None = None
    transient: bool = False
    """The fault behind `reason` may pass by itself."""
    missing: bool = False
    """The source no longer has the table."""
    filtered: bool = False
    """Row security may hide rows from the reader, and a hidden row can fake a key."""
    row_count: int | None = None
    engine: EngineName | None = None
    seconds: float = 0.0
    searched: bool = False
    """Discovery ran, so the absence of a dependency means something."""
    complete_level: int | None = None
    """After a partial search: up to this many columns, nothing is missing."""
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """The settings by which `explain` reads the table again, as JSON, without any password."""
    columns: Sequence[ColumnProfile] = ()
    discoveries: Mapping[str, Sequence[Measured]] = field(default_factory=dict)
    """The discovered laws of each kind, the best first."""
    remeasured: Sequence[Remeasured] = ()
    pending: Sequence[Measured] = ()
    """The last run's laws between tables, which are judged once every table has been read."""
    observations: Sequence[Observation] = ()
    suspects: Sequence[Suspect] = ()
    rules: Sequence[RuleResult] = ()
    audits: Sequence[AuditResult] = ()
    tolerance: Decimal | None = None
    """The level at which tolerance dependencies were looked for, if they were."""
    decisions: Sequence[DecisionResult] = ()
    schema_advice: SchemaAdvice | None = None
    watch: WatchResult | None = None
    ledger: LedgerResult | None = None
    row_names: RowNames = field(default_factory=RowNames, repr=False)

    @property
    def laws(self) -> list[Measured]:
        """The discovered laws of all kinds."""
        return [each for found in self.discoveries.values() for each in found]

    @property
    def dependencies(self) -> Sequence[Dependency]:
        return Converted(self.discoveries.get("dependency", ()), Dependency.of)

    @property
    def keys(self) -> Sequence[Key]:
        return Converted(self.discoveries.get("key", ()), Key.of)

    @property
    def tolerance_dependencies(self) -> Sequence[ToleranceDependency]:
        return Converted(self.discoveries.get("tolerance_dependency", ()), ToleranceDependency.of)

    @property
    def tolerance_keys(self) -> Sequence[ToleranceKey]:
        return Converted(self.discoveries.get("tolerance_key", ()), ToleranceKey.of)

    @property
    def starved(self) -> bool:
        """A limit ended the search before its first level, and left nothing else to tell."""
        early = self.complete_level is not None and self.complete_level < 1
        return early and not (
            self.remeasured or self.decisions or self.schema_advice or self.ledger
        )
