"""Settings of discovery, and of a rule of any kind."""

from dataclasses import fields
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, model_validator

from tablelaw.errors import UsageError, suggestion
from tablelaw.findings.evidence import Rule
from tablelaw.findings.laws import Measured
from tablelaw.laws.protocols import Law
from tablelaw.laws.registry import KINDS, law_class, spans_tables
from tablelaw.settings import Settings, Share

_TEXTBOOK_KINDS = ("dependency", "key")
_TOLERANCE_KINDS = ("tolerance_dependency", "tolerance_key")


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        hint = suggestion(kind, KINDS) or f" The kinds are {', '.join(KINDS)}."
        raise ValueError(f"is no kind of law.{hint}")
    return kind


class DiscoverySettings(Settings):
    kinds: tuple[Annotated[str, AfterValidator(_known_kind)], ...] | None = None
    """The kinds of law to look for. Default: all."""
    max_error: Share = Decimal("0.05")
    """The share of rows that may break a law."""
    max_lhs: int = Field(default=3, ge=0)
    """The most columns in a determinant or a key; 0 means no limit."""
    keep: Literal["useful", "all"] = "useful"
    """What a person wants to read, or every minimal dependency and key."""
    tolerance: Share | None = None
    """Also find the tolerance dependencies at this relative tolerance."""

    @property
    def searched_kinds(self) -> list[str]:
        by_default = _TEXTBOOK_KINDS if self.keep == "all" else KINDS
        wanted = {*(by_default if self.kinds is None else self.kinds)} - {*_TOLERANCE_KINDS}
        if self.tolerance is not None:
            wanted.update(_TOLERANCE_KINDS)
        return [kind for kind in KINDS if kind in wanted]

    @property
    def seeks_suspects(self) -> bool:
        """Otherwise only rules give any. Whoever asks only how tables relate should not wait."""
        return self.keep == "useful" and not all(map(spans_tables, self.searched_kinds))

    def allows(self, measured: Measured) -> bool:
        return measured.violating_rows <= self.max_error * measured.compared_rows


class RuleSettings(Settings):
    """The settings that all rules take. The others are the fields of the rule's law."""

    model_config = ConfigDict(extra="allow")

    name: str | None = Field(default=None, min_length=1)
    """Shown in place of the rule's words. A named rule keeps its id when it is edited."""
    where: str | None = None
    """An SQL filter on the rows that the rule is about."""
    max_error: Share = Decimal(0)
    """The share of rows that may break the rule."""
    severity: Literal["error", "warn"] = "error"
    """With `warn` it is checked and reported, but leaves the exit status alone."""

    @cached_property
    def rule(self) -> Rule:
        own = self.model_extra or {}
        law = _declared_class(own).from_definition(own)
        return Rule(law, self.max_error, self.where, self.name, self.severity)

    @model_validator(mode="after")
    def _states_a_law(self) -> Self:
        try:
            self.rule  # noqa: B018
        except UsageError as error:
            raise ValueError(" ".join(str(error).split("\n"))) from None
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> dict[str, Any]:
        schema = handler(core_schema)
        own = handler.resolve_ref_schema(schema)
        for kind in _declarable():
            of_kind = handler.resolve_ref_schema(handler(TypeAdapter(kind).core_schema))
            for name, setting in of_kind["properties"].items():
                forms = own["properties"].setdefault(name, {"anyOf": []})["anyOf"]
                forms += [setting] * (setting not in forms)
        own["additionalProperties"] = False
        return dict(schema)


def _declarable() -> list[type[Law]]:
    return [kind for kind in map(law_class, KINDS) if kind.declared_by]


def _declared_class(given: dict[str, Any]) -> type[Law]:
    settings = {kind: {each.name for each in fields(kind)} for kind in _declarable()}
    known = set(RuleSettings.model_fields).union(*settings.values())
    for wrong in given.keys() - known:
        raise UsageError(f"{wrong!r} is not a setting of a rule.{suggestion(wrong, known)}")
    filled = {name for name, value in given.items() if value not in (None, [], ())}
    fitting = [
        kind
        for kind, own in settings.items()
        if filled.intersection(kind.declared_by) and given.keys() <= own
    ]
    if not fitting:
        for empty in sorted(given.keys() - filled):
            raise UsageError(f"{empty}: should not be empty")
        marks = ", ".join(dict.fromkeys(kind.declared_by[0] for kind in settings))
        raise UsageError(f"give the settings of exactly one kind of rule, which has one of {marks}")
    return fitting[0]
