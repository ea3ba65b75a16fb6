"""Which job reads which table, across all the configurations that share a store."""

from collections.abc import Sequence

from sqlalchemy import select, update

from tablelaw.store.connection import Store
from tablelaw.store.tables import acceptances, attempts, runs, targets
from tablelaw.store.types import AnyRow


def current_targets(store: Store) -> Sequence[AnyRow]:
    """Each table that a job has, with the `source_url` and `config_path` of its last run."""
    query = (
        select(targets, runs.c.source_url, runs.c.config_path)
        .join_from(targets, attempts, attempts.c.attempt_id == targets.c.latest_id)
        .join(runs)
        .where(~(attempts.c.missing & (attempts.c.status == "skipped")))
    )
    with store.reading() as connection:
        return connection.execute(query).all()


def all_acceptances(store: Store) -> Sequence[AnyRow]:
    with store.reading() as connection:
        return connection.execute(select(acceptances).order_by(acceptances.c.created_at)).all()


def retire(store: Store, target_ids: Sequence[int]) -> None:
    """Take these tables out of the `current_*` views. Their history stays."""
    with store.writing() as connection:
        retired = update(targets).where(targets.c.target_id.in_(target_ids))
        connection.execute(retired.values(latest_id=None, published_id=None))
