"""What the report shows, read from the views at one moment and cut to a size fit for mail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Select, func, select, tuple_

from tablelaw.errors import UsageError, suggestion
from tablelaw.store.connection import Store
from tablelaw.store.views import view

Query = Select[*tuple[Any, ...]]

RECENT_RUNS = 60
TRENDS_PER_TABLE = 6
# Each list gets an equal share of LIST_ROWS among the tables, within these bounds.
LIST_ROWS, SHORTEST_LIST, LONGEST_LIST = 10_000, 50, 1000

_PLACE = ("job", "source", "table_name")


@dataclass(frozen=True, slots=True)
class Listing:
    """How a view is listed. A `-` before a column of `order` puts the largest first."""

    order: str
    per: str = ""
    """Each group of these columns is a list of its own."""
    cut: bool = True


_LISTINGS = {
    "current_columns": Listing("position", cut=False),
    "current_rules": Listing("label", cut=False),
    "current_audits": Listing("audit dependent", cut=False),
    "current_violations": Listing("-triage -first_seen_at", "finding_id max_error nulls"),
    "current_anomaly_rows": Listing("-triage -score", "audit dependent"),
    "current_audit_samples": Listing("audit", cut=False),
    "current_dependencies": Listing("declared -mu_plus violating_rows label"),
    "current_keys": Listing("duplicate_rows -declared label"),
    "current_observations": Listing("kind message"),
    "current_suspects": Listing("-triage -confidence label"),
    "current_tolerance_dependencies": Listing("violating_rows label"),
    "current_tolerance_keys": Listing("label"),
    "current_mutes": Listing("-created_at"),
    "current_decisions": Listing("entry"),
    "current_attributes": Listing("-significance column_name", "entry"),
    "current_reducts": Listing("-greedy label", "entry"),
    "current_decision_rules": Listing("-support label", "entry"),
    "current_trees": Listing("entry"),
    "current_tree_nodes": Listing("depth node", "entry"),
    "current_normal_forms": Listing("basis"),
    "current_schema_dependencies": Listing("-role label"),
    "current_candidate_keys": Listing("label"),
    "current_schema_parts": Listing("part_name"),
}
_BY_DAY = Listing("run_date run_id", cut=False)


def report_contents(store: Store, jobs: Sequence[str]) -> dict[str, Any]:
    """Return the runs and tables of the given jobs, or of all; each table holds its own lists.

    A row of a list that was cut has the list's full length as `listed_of`.
    """
    with store.reading() as connection:
        runs = _recent_runs(connection, jobs)
        chosen = sorted({run["job"] for run in runs})
        current = view("current_tables")
        query = select(current).where(current.c.job.in_(chosen))
        tables = _records(connection, query.order_by(*current.c["table_name", "job", "source"]))
        by_place = {tuple(table[name] for name in _PLACE): table for table in tables}
        limit = min(max(LIST_ROWS // max(len(tables), 1), SHORTEST_LIST), LONGEST_LIST)

        sources: dict[str, tuple[FromClause, Listing]] = {
            name.removeprefix("current_"): (view(name), how) for name, how in _LISTINGS.items()
        }
        sources |= _histories([run["run_id"] for run in runs])
        for name, (rows, how) in sources.items():
            result = connection.execute(_listed(rows, how, chosen, limit))
            names = list(result.keys())[len(_PLACE) :]
            for row in result:
                lists = by_place[row[: len(_PLACE)]].setdefault("lists", {})
                listed = lists.setdefault(name, {"names": names, "rows": []})
                listed["rows"].append([_shown(value) for value in row[len(_PLACE) :]])
    return {"runs": runs, "tables": tables}


def _recent_runs(connection: Connection, jobs: Sequence[str]) -> list[dict[str, Any]]:
    runs = view("run_history")
    known = set(connection.scalars(select(runs.c.job).distinct()))
    for job in set(jobs) - known:
        raise UsageError(f"The store has no run of a job {job!r}.{suggestion(job, known)}")
    newest_first = (runs.c.run_date.desc(), runs.c.run_id.desc())
    age = func.row_number().over(partition_by=runs.c.job, order_by=newest_first).label("age")
    aged = select(runs, age).where(runs.c.job.in_(jobs or known)).subquery()
    recent = select(aged).where(aged.c.age <= RECENT_RUNS)
    return _records(connection, recent.order_by(aged.c.run_id.desc()))


def _histories(run_ids: list[int]) -> dict[str, tuple[FromClause, Listing]]:
    def recent(name: str, columns: str) -> Query:
        rows = view(name)
        names = (*_PLACE, "run_id", "run_date", *columns.split())
        return select(*rows.c[names]).where(rows.c.run_id.in_(run_ids))

    changes = view("changes")
    told = "kind label change error_before error_after detail latest"
    news = recent("changes", told).where(~changes.c.muted)
    news = news.where(~changes.c.first_result | (changes.c.change != "new"))
    checks = "finding_id label open_rows"
    return {
        "changes": (news.subquery(), Listing("-latest -run_id change label")),
        "table_history": (recent("table_history", "row_count").subquery(), _BY_DAY),
        "rule_history": (recent("rule_history", f"{checks} max_error nulls").subquery(), _BY_DAY),
        "audit_history": (recent("audit_history", f"{checks} audit").subquery(), _BY_DAY),
        "dependency_history": (_liveliest(recent("dependency_history", "label g3")), _BY_DAY),
    }


def _liveliest(measurements: Query) -> FromClause:
    """Keep, for each table, the few findings whose error moved most."""
    rows = measurements.cte()
    place, finding = rows.c[_PLACE], rows.c[(*_PLACE, "label")]
    swing = func.max(rows.c.g3) - func.min(rows.c.g3)
    order = (swing.desc(), func.max(rows.c.g3).desc(), rows.c.label)
    rank = func.row_number().over(partition_by=list(place), order_by=order).label("rank")
    ranked = select(*finding, rank).group_by(*finding).having(func.max(rows.c.g3) > 0).subquery()
    kept = select(*ranked.c[(*_PLACE, "label")]).where(ranked.c.rank <= TRENDS_PER_TABLE)
    return select(rows).where(tuple_(*finding).in_(kept)).subquery()


def _listed(rows: FromClause, how: Listing, jobs: list[str], limit: int) -> Query:
    order: list[ColumnElement[Any]] = [
        rows.c[name[1:]].desc().nulls_last() if name.startswith("-") else rows.c[name]
        for name in how.order.split()
    ]
    names = [*_PLACE, *(column.name for column in rows.c if column.name not in _PLACE)]
    query = select(*rows.c[tuple(names)]).where(rows.c.job.in_(jobs))
    if not how.cut:
        return query.order_by(*order)
    group = [rows.c[name] for name in (*_PLACE, *how.per.split())]
    numbered = query.add_columns(
        func.count().over(partition_by=group).label("listed_of"),
        func.row_number().over(partition_by=group, order_by=order).label("place"),
    ).subquery()
    shown = select(*numbered.c[(*names, "listed_of")]).where(numbered.c.place <= limit)
    return shown.order_by(numbered.c.place)


def _records(connection: Connection, query: Query) -> list[dict[str, Any]]:
    return [dict(row) for row in connection.execute(query).mappings()]


def _shown(value: object) -> object:
    """Row keys become text here, since JavaScript would round a 64-bit integer."""
    if isinstance(value, dict):
        parts = (f"{name}={'NULL' if part is None else part}" for name, part in value.items())
        return ", ".join(parts)
    return value
