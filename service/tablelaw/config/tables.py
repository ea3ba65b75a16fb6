"""Settings of one table: what to read, and what to look for."""

from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from tablelaw.advice.settings import DecisionSettings, NormalizeSettings
from tablelaw.audits.ledger.settings import LedgerSettings
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.laws.settings import DiscoverySettings, RuleSettings
from tablelaw.settings import switch
from tablelaw.sources.settings import ReadSettings
from tablelaw.watch.settings import WatchSettings

Discovery = Annotated[
    DiscoverySettings | None,
    BeforeValidator(switch, json_schema_input_type=DiscoverySettings | bool),
]
Watch = Annotated[
    WatchSettings | None,
    BeforeValidator(switch, json_schema_input_type=WatchSettings | bool),
]
Normalize = Annotated[
    NormalizeSettings | None,
    BeforeValidator(switch, json_schema_input_type=NormalizeSettings | bool),
]


class TableSettings(ReadSettings):
    discovery: Discovery = DiscoverySettings.model_construct()
    """Overrides the job's settings, key by key; false turns discovery off."""
    watch: Watch = None
    """Judges each night's rows by the table's past. Default: the job's setting."""
    rules: tuple[RuleSettings, ...] = ()
    audits: tuple[AuditSettings, ...] = ()
    ledger: LedgerSettings | None = None
    """The columns by which the ledger tests look for double payments and the like."""
    decisions: tuple[DecisionSettings, ...] = ()
    normalize: Normalize = None

    @model_validator(mode="after")
    def _checks_named_apart(self) -> Self:
        names = [rule.name for rule in self.rules if rule.name]
        if len(set(names)) < len(names):
            raise ValueError("two rules have the same name")
        if len({audit.name for audit in self.audits}) < len(self.audits):
            raise ValueError("two audits have the same name")
        return self
