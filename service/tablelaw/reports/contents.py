"""What the report shows, read from the views at one moment and cut to a size fit for mail."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sqlalchemy import Connection, func, select, tuple_

from tablelaw.errors import UsageError, suggestion
from tablelaw.laws.registry import KINDS
from tablelaw.store.connection import Store
from tablelaw.store.views import view
from tablelaw.store.views.building import Query

Record = dict[str, Any]

RECENT_RUNS = 60
TRENDS_PER_TABLE = 6
# Each list gets an equal share of LIST_ROWS among the tables, within these bounds.
LIST_ROWS, SHORTEST_LIST, LONGEST_LIST = 10_000, 50, 1000

_PLACE = ("job", "source", "table_name")
_MOVES = ("broken", "worse", "better")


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
    "current_anomaly_rows": Listing("-triage rank -score", "audit dependent"),
    "current_anomaly_pairs": Listing("-dependent_distance", "audit dependent"),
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

    A row of a list that may be cut has the list's full length as `listed_of`.
    """
    with store.reading() as connection:
        runs = _recent_runs(connection, jobs)
        chosen, run_ids = sorted({run["job"] for run in runs}), [run["run_id"] for run in runs]
        current = view("current_tables")
        query = select(current).where(current.c.job.in_(chosen))
        tables = _records(connection, query.order_by(*current.c["table_name", "job", "source"]))
        by_place = {tuple(table[name] for name in _PLACE): table for table in tables}
        limit = min(max(LIST_ROWS // max(len(tables), 1), SHORTEST_LIST), LONGEST_LIST)

        def add(name: str, rows: Iterable[Record]) -> None:
            for row in rows:
                lists = by_place[tuple(row.pop(part) for part in _PLACE)].setdefault("lists", {})
                listed = lists.setdefault(name, {"names": list(row), "rows": []})
                listed["rows"].append([_shown(value) for value in row.values()])

        for name, (rows, how) in (_present(chosen) | _histories(run_ids)).items():
            add(name, _listed(connection, rows, how, limit))
        measurements = _recent("dependency_history", "label g3", run_ids)
        for table in tables:
            add("dependency_history", _trends(connection, table, measurements))
    return {"runs": runs, "tables": tables}


def _recent_runs(connection: Connection, jobs: Sequence[str]) -> list[Record]:
    runs = view("run_history")
    known = set(connection.scalars(select(runs.c.job).distinct()))
    for job in set(jobs) - known:
        raise UsageError(f"The store has no run of a job {job!r}.{suggestion(job, known)}")
    newest_first = (runs.c.run_date.desc(), runs.c.run_id.desc())
    age = func.row_number().over(partition_by=runs.c.job, order_by=newest_first).label("age")
    aged = select(runs, age).where(runs.c.job.in_(jobs or known)).subquery()
    recent = select(aged).where(aged.c.age <= RECENT_RUNS)
    return _records(connection, recent.order_by(aged.c.run_id.desc()))


def _present(jobs: list[str]) -> dict[str, tuple[Query, Listing]]:
    pairs, audits = view("current_anomaly_pairs").c, view("current_audits").c
    # Only a strict audit fails on its pairs; the others are read by their flagged rows.
    names = ("job", "finding_id", "audit")
    strict = tuple_(*pairs[names]).in_(select(*audits[names]).where(audits.strict))
    lists = {}
    for name, how in _LISTINGS.items():
        rows = select(view(name)).where(view(name).c.job.in_(jobs))
        rows = rows.where(strict) if name == "current_anomaly_pairs" else rows
        lists[name.removeprefix("current_")] = rows, how
    return lists


def _recent(name: str, columns: str, run_ids: list[int]) -> Query:
    rows = view(name)
    names = (*_PLACE, "run_id", "run_date", *columns.split())
    return select(*rows.c[names]).where(rows.c.run_id.in_(run_ids))


def _histories(run_ids: list[int]) -> dict[str, tuple[Query, Listing]]:
    changes = view("changes")
    told = "finding_id kind label change error_before error_after detail latest severity priority"
    news = _recent("changes", told, run_ids).where(~changes.c.muted)
    news = news.where(~changes.c.first_result | (changes.c.change != "new"))
    suggested = changes.c.kind.in_(KINDS)
    news = news.add_columns(suggested.label("suggested"))
    by_day = {
        "table_history": "row_count",
        "rule_history": "finding_id label open_rows max_error nulls",
        "audit_history": "finding_id label open_rows audit",
    }
    histories = {name: (_recent(name, own, run_ids), _BY_DAY) for name, own in by_day.items()}
    return {"changes": (news, Listing("-latest -run_id priority label")), **histories}


def _trends(connection: Connection, table: Record, measurements: Query) -> list[Record]:
    """Follow a few findings: those whose error has changed, then the first with exceptions."""

    def listed(name: str) -> Iterator[Record]:
        own = table.get("lists", {}).get(name, {"rows": []})
        return (dict(zip(own["names"], row, strict=True)) for row in own["rows"])

    findings = chain(
        (row for row in listed("changes") if row["suggested"] and row["change"] in _MOVES),
        (row for row in listed("dependencies") if row["violating_rows"]),
        (row for row in listed("keys") if row["duplicate_rows"]),
    )
    ids = list(dict.fromkeys(row["finding_id"] for row in findings))[:TRENDS_PER_TABLE]
    history = view("dependency_history").c
    own = measurements.where(history.job == table["job"], history.finding_id.in_(ids))
    return _records(connection, own.order_by(history.run_date, history.run_id)) if ids else []


def _listed(connection: Connection, query: Query, how: Listing, limit: int) -> Iterator[Record]:
    """Each long list takes a query of its own, where a window would sort a million rows whole."""
    columns = query.selected_columns
    order = [
        columns[name[1:]].desc().nulls_last() if name.startswith("-") else columns[name]
        for name in how.order.split()
    ]
    if not how.cut:
        yield from _records(connection, query.order_by(*order))
        return
    names = (*_PLACE, *how.per.split())
    group = [columns[name] for name in names]
    counting = query.with_only_columns(*group, func.count()).group_by(*group)
    lengths = {row[:-1]: row[-1] for row in connection.execute(counting)}
    long = [key for key, length in lengths.items() if length > limit]
    short = counting.with_only_columns(*group).having(func.count() <= limit).correlate(None)
    parts = [query.where(tuple_(*group).in_(short)) if long else query]
    parts += [query.where(*map(operator.eq, group, key)).limit(limit) for key in long]
    for part in parts:
        for row in _records(connection, part.order_by(*order)):
            yield row | {"listed_of": lengths[tuple(row[name] for name in names)]}


def _records(connection: Connection, query: Query) -> list[Record]:
    result = connection.execute(query)
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result.all()]


def _shown(value: object) -> object:
    """Row keys become text here, since JavaScript would round a 64-bit integer."""
    if isinstance(value, dict):
        parts = (f"{name}={'NULL' if part is None else part}" for name, part in value.items())
        return ", ".join(parts)
    return value
