"""What is stored with a result so that its table can be read again in the same way."""

from datetime import date
from typing import Any

from tablelaw.config.jobs import Config, LimitSettings
from tablelaw.config.tables import TableSettings
from tablelaw.errors import TablelawError
from tablelaw.findings.history import StoredFinding
from tablelaw.runner.task import Task
from tablelaw.settings import Settings
from tablelaw.sources.names import with_run_date
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import location, without_password


class Recipe(Settings):
    source: SourceSettings
    table: TableSettings
    run_date: date
    limits: LimitSettings = LimitSettings.model_construct()
    selects_by_day: bool = True
    """Another run date would select other rows."""
    found_key: tuple[str, ...] = ()
    """The discovered key by which the store names the rows."""
    catalog: dict[str, Any] | None = None
    """What exports need to know of the table's form, keys and types."""


def recipe_of(task: Task, source: SourceSettings) -> dict[str, Any]:
    """Return a `Recipe` as JSON, without the password or Spark's options, which may hold one."""
    reading = {"key", "exclude", "where", "computed", "audits", "ledger"}
    table = task.settings.model_dump(mode="json", include=reading, exclude_defaults=True)
    discovery = task.job.discovery_for(task.settings)
    return {
        "source": source.model_dump(mode="json", exclude={"spark"}, exclude_defaults=True)
        | {"url": without_password(source.url)},
        "table": table
        | {"name": str(task.name), "discovery": discovery and discovery.model_dump(mode="json")},
        "run_date": task.run_date.isoformat(),
        "limits": task.job.limits.model_dump(mode="json", exclude_defaults=True),
        "selects_by_day": _selects_by_day(task.settings),
    }


def _selects_by_day(table: TableSettings) -> bool:
    filters = [table.where, *(rule.where for rule in table.rules)]
    return any(with_run_date(sql, "") != sql for sql in filters if sql)


def recipe_from(finding: StoredFinding, config: Config | None) -> Recipe:
    """A configuration supplies the source with its password; else libpq's own means apply."""
    if not finding.recipe:
        raise TablelawError(
            f"The last run could not read {finding.table_name}. `current_tables` has the reason."
        )
    recipe = Recipe.checked(finding.recipe)
    sources = config.sources if config else {}
    alike = (s for s in sources.values() if location(s.url) == location(recipe.source.url))
    source = sources.get(finding.source) or next(alike, recipe.source)
    return recipe.model_copy(update={"source": source})
