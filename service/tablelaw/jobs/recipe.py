"""What is stored with a result so that its table can be read again in the same way."""

from datetime import date
from typing import Any

from tablelaw.config.base import Settings
from tablelaw.config.sources import SourceSettings
from tablelaw.config.tables import TableSettings
from tablelaw.jobs.task import Task
from tablelaw.urls import without_password


class Recipe(Settings):
    source: SourceSettings
    table: TableSettings
    run_date: date


def recipe_of(task: Task, source: SourceSettings) -> dict[str, Any]:
    """Return a `Recipe` as JSON, without the password or Spark's options, which may hold one."""
    reading = {"key", "exclude", "where", "computed", "audits"}
    table = task.settings.model_dump(mode="json", include=reading, exclude_defaults=True)
    discovery = task.job.discovery_for(task.settings)
    return {
        "source": source.model_dump(mode="json", exclude={"spark"}, exclude_defaults=True)
        | {"url": without_password(source.url)},
        "table": table
        | {"name": str(task.name), "discovery": discovery and discovery.model_dump(mode="json")},
        "run_date": task.run_date.isoformat(),
    }
