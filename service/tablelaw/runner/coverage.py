"""Notices what a change of the configuration has left behind in the store."""

from tablelaw.config.jobs import Config
from tablelaw.errors import TablelawError
from tablelaw.sources.patterns import matching_tables, parse_table_name
from tablelaw.store.connection import Store
from tablelaw.store.coverage import all_acceptances, current_targets, retire
from tablelaw.store.recall import Origin
from tablelaw.store.types import AnyRow
from tablelaw.urls import without_password


def origin_of(config: Config, source: str) -> Origin:
    return Origin(source, without_password(config.sources[source].url), config.path)


def retire_renamed(store: Store, config: Config) -> None:
    """Results under a job's or a source's former name must not pass for current ones."""
    origins = [origin_of(config, source) for source in config.sources]

    def is_former(target: AnyRow) -> bool:
        if job := config.jobs.get(target.job):
            return bool(job.source != target.source)
        # Containers may keep different configurations under one path.
        return any(origin.is_source_of(target) for origin in origins)

    own = [target for target in current_targets(store) if target.config_path == config.path]
    if former := [target.target_id for target in own if is_former(target)]:
        retire(store, former)


def unchecked_acceptances(store: Store, config: Config) -> list[TablelawError]:
    """Name the rules that were accepted for this configuration's data and that no job checks."""
    origins = {source: origin_of(config, source) for source in config.sources}
    accepted = [
        rule
        for rule in all_acceptances(store)
        if rule.config_path == config.path or any(o.is_source_of(rule) for o in origins.values())
    ]
    others = [
        target
        for target in (current_targets(store) if accepted else ())
        if target.config_path not in (config.path, "")
        and (target.config_path or target.job not in config.jobs)
    ]

    def is_checked(rule: AnyRow) -> bool:
        table = [parse_table_name(rule.table_name)]
        return any(
            origins[job.source].is_source_of(rule) and matching_tables(entry.name, table)
            for job in config.jobs.values()
            for entry in job.tables
        ) or any(
            target.table_name == rule.table_name
            and Origin(target.source, target.source_url).is_source_of(rule)
            for target in others
        )

    return [
        TablelawError(
            f"No job checks the accepted rule {rule.label} in {rule.table_name}. List the table, "
            f"or withdraw the rule with `tablelaw accept {rule.finding_id[:8]} --undo`."
        )
        for rule in accepted
        if not is_checked(rule)
    ]
