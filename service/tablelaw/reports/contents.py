"""What the report shows, read from the views at one moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import chain
from typing import Any

from sqlalchemy import (
    BindParameter,
    Connection,
    FromClause,
    Integer,
    bindparam,
    func,
    select,
    tuple_,
)

from tablelaw.errors import UsageError, suggestion
from tablelaw.findings.identity import RowKey
from tablelaw.laws.registry import KINDS, law_from
from tablelaw.reports.diagrams import ends_of, reference_rules
from tablelaw.reports.listings import PLACE, Listing, Lists, Record, column_names, listed, records
from tablelaw.reports.packing import packed
from tablelaw.reports.values import ReadValues, with_values
from tablelaw.store.connection import Store
from tablelaw.store.views import view
from tablelaw.store.views.building import Query

RECENT_RUNS = 60
TRENDS_PER_TABLE = 6
# Each list gets an equal share of LIST_ROWS among the tables, within these bounds.
LIST_ROWS, SHORTEST_LIST, LONGEST_LIST = 10_000, 50, 1000
# A metric's past takes about as much space as this many rows of a list.
_ROWS_PER_METRIC = 15
_ROWS_PER_GROUP = 3
_IDS_PER_QUERY = 500

Place = tuple[str, ...]

_MOVES = ("broken", "worse", "better")
_LISTINGS = {
    "current_columns": Listing("position", cut=False),
    "current_rules": Listing("label", cut=False),
    "current_audits": Listing("audit dependent", cut=False),
    "current_violations": Listing("-triage -first_seen_at", "finding_id"),
    "current_anomaly_rows": Listing(
        "-triage rank -score", "finding_id", "-impact impact -score -neighbours"
    ),
    "current_anomaly_pairs": Listing("-dependent_distance", "finding_id", "-determinant_distance"),
    "current_audit_samples": Listing("audit", cut=False),
    "current_findings": Listing("rank", "kind", "-violating_rows -compared_rows"),
    "current_references": Listing("label", cut=False),
    "current_observations": Listing("kind message"),
    "current_suspects": Listing("-confidence label", "triage"),
    "current_metrics": Listing("muted -unusual of_column column_name -value metric"),
    "current_ledger_tests": Listing("test"),
    "current_ledger_groups": Listing("rank", "test muted", "-amount -row_count"),
    "current_ledger_digits": Listing("digits", cut=False),
    "current_mutes": Listing("-created_at"),
    "current_decisions": Listing("entry"),
    "current_attributes": Listing("-significance column_name", "entry"),
    "current_reducts": Listing("-greedy label", "entry"),
    "current_decision_rules": Listing("-support label", "entry", "-certainty -coverage"),
    "current_trees": Listing("entry"),
    "current_tree_nodes": Listing("depth node", "entry"),
    "current_normal_forms": Listing("basis"),
    "current_schema_dependencies": Listing("-role label"),
    "current_candidate_keys": Listing("label"),
    "current_schema_parts": Listing("part_name"),
}
_BY_DAY = Listing("run_date run_id", cut=False)


def report_contents(
    store: Store, jobs: Sequence[str], read_values: ReadValues | None = None
) -> dict[str, Any]:
    """Return the runs and tables of the given jobs, or of all; each table holds its own lists."""
    with store.reading() as connection:
        runs = _recent_runs(connection, jobs)
        chosen = sorted({run["job"] for run in runs})
        current = view("current_tables")
        query = select(current).where(current.c.job.in_(chosen))
        tables = records(connection, query.order_by(*current.c["table_name", "job", "source"]))
        limit = min(max(LIST_ROWS // max(len(tables), 1), SHORTEST_LIST), LONGEST_LIST)
        lists: dict[Place, Lists] = defaultdict(lambda: defaultdict(list))
        for name, (rows, how) in (_present(chosen) | _histories(connection, chosen)).items():
            for row in listed(connection, rows, how, limit):
                lists[tuple(map(row.pop, PLACE))][name].append(row)
        for own in lists.values():
            own["findings"].sort(key=lambda row: list(KINDS).index(row["kind"]))
        _add_trends(connection, lists)
        _add_past_of_metrics(connection, lists, limit)
        _name_rows_of_groups(connection, lists)
    refers = any(rule["kind"] == "reference" for own in lists.values() for rule in own["rules"])
    references = {each["finding_id"]: each for each in reference_rules(store)} if refers else {}
    for table in tables:
        place = tuple(table[part] for part in PLACE)
        own = lists[place]
        own["references"] += _references_among_rules(table["table_name"], own, references)
        for row in chain(own["findings"], own["rules"]):
            row["law"] = row["law"] and law_from(row["kind"], row["law"])
        if read_values is not None:
            table["values_error"] = with_values(place, own, read_values)
        table["lists"] = packed(own)
    return {"runs": runs, "tables": tables}


def _references_among_rules(
    table_name: str, own: Lists, references: Mapping[str, Record]
) -> list[Record]:
    """The map also draws the table's rules that are references, unless they were discovered."""
    drawn = {ends_of(each | {"table_name": table_name}) for each in own["references"]}
    return [
        {name: rule[name] for name in ("label", "compared_rows", "muted")}
        | {name: value for name, value in ends.items() if name not in PLACE}
        | {"orphan_rows": rule["violating_rows"], "accepted_as_rule": True}
        for rule in own["rules"]
        if (ends := references.get(rule["finding_id"])) and ends_of(ends) not in drawn
    ]


def _newest(rows: FromClause, jobs: Sequence[str], per: Sequence[str]) -> Query:
    newest_first = (rows.c.run_date.desc(), rows.c.run_id.desc())
    age = func.row_number().over(partition_by=rows.c[*per], order_by=newest_first).label("age")
    aged = select(rows, age).where(rows.c.job.in_(jobs)).subquery()
    return select(aged).where(aged.c.age <= RECENT_RUNS)


def _recent_runs(connection: Connection, jobs: Sequence[str]) -> list[Record]:
    runs = view("run_history")
    known = set(connection.scalars(select(runs.c.job).distinct()))
    for job in set(jobs) - known:
        raise UsageError(f"The store has no run of a job {job!r}.{suggestion(job, known)}")
    recent = _newest(runs, jobs or sorted(known), ["job"])
    return records(connection, recent.order_by(recent.selected_columns.run_id.desc()))


def _present(jobs: list[str]) -> dict[str, tuple[Query, Listing]]:
    queries = {name: select(view(name)).where(view(name).c.job.in_(jobs)) for name in _LISTINGS}
    pairs, audits = view("current_anomaly_pairs").c, view("current_audits").c
    # Only a strict audit fails on its pairs; the others are read by their flagged rows.
    strict = select(audits.job, audits.finding_id).where(audits.strict)
    of_strict = tuple_(pairs.job, pairs.finding_id).in_(strict)
    queries["current_anomaly_pairs"] = queries["current_anomaly_pairs"].where(of_strict)
    # A rule's own card lists the rows that break it.
    suspects, rules = view("current_suspects").c, view("current_rules").c
    of_rule = tuple_(suspects.job, suspects.finding_id).in_(select(rules.job, rules.finding_id))
    queries["current_suspects"] = queries["current_suspects"].where(~of_rule)
    of_column = view("current_metrics").c.column_name.is_not(None).label("of_column")
    queries["current_metrics"] = queries["current_metrics"].add_columns(of_column)
    return {name.removeprefix("current_"): (queries[name], how) for name, how in _LISTINGS.items()}


def _histories(connection: Connection, jobs: list[str]) -> dict[str, tuple[Query, Listing]]:
    """Runs are counted for each table, since those of one job may each read another."""
    attempts = _newest(view("table_history"), jobs, PLACE).subquery()
    run_ids = connection.scalars(select(attempts.c.run_id).distinct()).all()

    def recent(name: str, columns: str) -> Query:
        rows = view(name).c
        query = select(*rows[*PLACE, "run_id", "run_date", *columns.split()])
        return query.where(rows.run_id.in_(_listed_runs(run_ids)))

    changes = view("changes")
    told = "finding_id kind label change error_before error_after detail latest severity priority"
    news = recent("changes", told).where(~changes.c.muted)
    news = news.where(~changes.c.first_result | (changes.c.change != "new"))
    by_day = {
        "table_history": "row_count",
        "rule_history": "finding_id label open_rows",
        "audit_history": "finding_id label open_rows audit",
    }
    histories = {name: (recent(name, own), _BY_DAY) for name, own in by_day.items()}
    return {"changes": (news, Listing("-latest -run_id priority label")), **histories}


def _listed_runs(run_ids: Iterable[int]) -> BindParameter[Any]:
    """As a subquery they make Postgres plan badly, and as parameters they may be too many."""
    return bindparam("run_ids", [*run_ids], Integer(), expanding=True, literal_execute=True)


def _of_findings(
    connection: Connection, query: Query, wanted: Mapping[Place, Collection[str]]
) -> Iterator[tuple[Place, Record]]:
    """Read many tables' rows at once. The query's first column holds one of a table's ids."""
    names, id_column = column_names(query), query.selected_columns[0]
    # An id tells the table, which several jobs may read.
    places = {(id_, place[0]): place for place, ids in wanted.items() for id_ in ids}
    query = query.add_columns(id_column.table.c.job)
    ids = sorted({id_ for id_, _ in places})
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some = id_column.in_(ids[start : start + _IDS_PER_QUERY])
        for row in connection.execute(query.where(some)):
            if place := places.get((row[0], row[-1])):
                yield place, dict(zip(names, row, strict=False))


def _add_trends(connection: Connection, lists: Mapping[Place, Lists]) -> None:
    runs = {place: {run["run_id"] for run in own["table_history"]} for place, own in lists.items()}
    history = view("finding_history").c
    columns = "finding_id run_id run_date label violating_rows compared_rows"
    query = select(*history[*columns.split()]).order_by(history.run_date, history.run_id)
    query = query.where(history.run_id.in_(_listed_runs({*chain.from_iterable(runs.values())})))
    followed = {place: _followed(own) for place, own in lists.items()}
    for place, row in _of_findings(connection, query, followed):
        if row["run_id"] in runs[place]:
            lists[place]["finding_history"].append(row)


def _followed(own: Lists) -> list[str]:
    """Choose a few laws: those whose error has changed, then the first with exceptions."""
    laws: Iterator[Record] = chain(
        (row for row in own["changes"] if row["kind"] in KINDS and row["change"] in _MOVES),
        (row for row in own["findings"] if row["violating_rows"]),
    )
    return list(dict.fromkeys(row["finding_id"] for row in laws))[:TRENDS_PER_TABLE]


def _add_past_of_metrics(connection: Connection, lists: Mapping[Place, Lists], limit: int) -> None:
    """The unusual metrics come first in their list, and then those of the whole table."""
    by_newest: dict[date, dict[Place, set[str]]] = defaultdict(dict)
    for place, own in lists.items():
        if metrics := own["metrics"]:
            ids = {row["finding_id"] for row in metrics[: limit // _ROWS_PER_METRIC]}
            by_newest[max(row["period"] for row in metrics)][place] = ids
    history = view("metric_history").c
    columns = "finding_id scope period value expected_low expected_high unusual"
    query = select(*history[*columns.split()]).order_by(history.period)
    for newest, wanted in by_newest.items():
        recent = query.where(history.period > newest - timedelta(days=RECENT_RUNS))
        for place, row in _of_findings(connection, recent, wanted):
            lists[place]["metric_history"].append(row)


def _name_rows_of_groups(connection: Connection, lists: Mapping[Place, Lists]) -> None:
    """Give each ledger group the keys of its first rows."""
    keys: dict[Place, dict[str, list[RowKey]]] = defaultdict(dict)
    for place, own in lists.items():
        for group in own["ledger_groups"]:
            group["finding_id"] = group.pop("group_id")
            group["row_keys"] = keys[place][group["finding_id"]] = []
    query = select(*view("current_ledger_rows").c["group_id", "row_key"])
    for place, row in _of_findings(connection, query, keys):
        if len(first := keys[place][row["group_id"]]) < _ROWS_PER_GROUP:
            first.append(row["row_key"])
