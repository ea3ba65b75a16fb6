"""`tablelaw.reduce()` and `tablelaw.normalize()`."""

from collections.abc import Mapping, Sequence

from tablelaw.advice.settings import DecisionSettings, NormalizeSettings
from tablelaw.budget import Budget
from tablelaw.errors import LimitError, SourceError
from tablelaw.findings.decisions import DecisionResult
from tablelaw.findings.schema import SchemaAdvice
from tablelaw.findings.tables import TableResult
from tablelaw.runner.ad_hoc import analyse_one
from tablelaw.settings import Settings


def reduce(
    source: object, table: str | None = None, *, decision: str | None = None, **settings: object
) -> DecisionResult:
    """Find which columns decide an outcome, by which rules, and where the table is inconsistent.

    `source` and `table` are as for `profile`. `settings` are those of an entry under `decisions`
    (`conditions`, `criterion`, `missing`, `tree`, ...), of a table (`where`, `exclude`, ...) and
    of a source, with `engine` and `limits`. Nothing is stored.
    """
    own, others = _parted(DecisionSettings, {"decision": decision, **settings})
    return decision_of(
        analyse_one(source, table, control=None, discovery=False, decisions=[own], **others)
    )


def normalize(
    source: object = None,
    table: str | None = None,
    *,
    dependencies: Sequence[object] | None = None,
    **settings: object,
) -> SchemaAdvice:
    """Find a table's minimal cover, candidate keys, normal form and decomposition.

    `dependencies`, such as `["a, b -> c"]`, replace those found in the data, and need no `source`.
    `settings` are those under `normalize`, and otherwise as for `reduce`. Nothing is stored.
    """
    settings["dependencies"] = dependencies
    if source is None:
        from tablelaw.advice.normal_forms.analysis import LISTED_TABLE, advise_on_list

        return advise_on_list(table or LISTED_TABLE, NormalizeSettings.checked(settings), Budget())
    own, others = _parted(NormalizeSettings, settings)
    return advice_of(
        analyse_one(source, table, control=None, discovery=False, normalize=own, **others)
    )


def decision_of(result: TableResult) -> DecisionResult:
    if not result.decisions:
        raise _nothing_found(result)
    return result.decisions[0]


def advice_of(result: TableResult) -> SchemaAdvice:
    if result.schema_advice is None:
        raise _nothing_found(result)
    return result.schema_advice


def _nothing_found(result: TableResult) -> Exception:
    error = LimitError if result.status == "partial" else SourceError
    return error(f"{result.table_name} was not analysed. {result.reason}")


def _parted(
    model: type[Settings], settings: Mapping[str, object]
) -> tuple[Settings, dict[str, object]]:
    """The model's own settings, checked, and the rest."""
    own = {name: value for name, value in settings.items() if name in model.model_fields}
    return model.checked(own), {name: settings[name] for name in settings.keys() - own}
