"""Replays nights of real tables through whole runs with the default settings, and counts alerts.

Each incident is planted on a seeded night, in a run on a copy of the store, so every night is
also a quiet one. $TABLELAW_BENCH_NIGHTS sets their number, and $TABLELAW_BENCH_JOB picks one job.
"""

import os
import random
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from benchmarks.incidents import JOBS, KINDS, Incident, Job, Replay
from benchmarks.measure import print_table
from benchmarks.tables import NOT_RUN
from tablelaw.config.jobs import Config
from tablelaw.runner.run import run_job

NIGHTS = int(os.environ.get("TABLELAW_BENCH_NIGHTS", "60"))
_ALERTS = """SELECT table_name, label || ': ' || coalesce(detail, '') FROM changes
    WHERE severity = 'alert' AND run_id = (SELECT max(run_id) FROM run_history)"""


def alerts(replay: Replay, store: Path, night: date, **settings: object) -> list[tuple[str, str]]:
    job = {"source": "replay", "tables": ["main.*"], **settings}
    sources = {"replay": {"url": str(replay.path)}}
    config = {"store": f"sqlite:///{store}", "sources": sources, "jobs": {"nightly": job}}
    run_job(Config.checked(config), "nightly", run_date=night)
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute(_ALERTS).fetchall()


def copied(store: Path) -> Path:
    copy = store.with_name("copy.sqlite")
    with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def planned(job: Job, nights: list[date]) -> dict[date, list[list[Incident]]]:
    """One run plants an incident of the same kind and size in each table that can have it."""
    chance = random.Random(1)
    ordinary = [night for night in nights[1:] if str(night - timedelta(1)) not in job.events]
    plan = defaultdict(list)
    for kind in KINDS:
        for size in kind.sizes:
            tables = [table for table in job.tables if kind.columns(table)]
            incidents = [Incident(kind, size, t, chance.choice(kind.columns(t))) for t in tables]
            plan[chance.choice(ordinary)] += [incidents] if incidents else []
    return plan


def replayed(replay: Replay, store: Path) -> Iterator[tuple[date, Incident | None, list[str]]]:
    """Yield the alerts of each quiet night, and those that name each incident."""
    nights = list(replay.nights(NIGHTS))
    plan = planned(replay.job, nights)
    for night in nights:
        planted = []
        for incidents in plan[night]:
            replay.show(night, incidents)
            planted.append((incidents, alerts(replay, copied(store), night)))
        replay.show(night)
        quiet = alerts(replay, store, night)
        yield night, None, [f"{table}: {text}" for table, text in quiet]
        for incidents, found in planted:
            for each in incidents:
                own = (t for name, t in set(found) - set(quiet) if name.endswith(each.table.name))
                yield night, each, [text for text in own if names(each, text)]


def names(incident: Incident, alert: str) -> bool:
    about_rows = ("row_count", "table_rows", "duplicate_share", "lost_share", "days_without_rows")
    return incident.column in alert if incident.column else alert.startswith(about_rows)


def cost(replay: Replay, folder: Path) -> str:
    """The CPU time of a later run, which has metrics to compare with, with and without it."""
    *_, before, night = replay.nights(NIGHTS)
    seconds = []
    for name, settings in [("on", {}), ("off", {"watch": False})]:
        store = folder / f"{name}.sqlite"
        replay.show(before)
        alerts(replay, store, before, **settings)
        replay.show(night)
        times = []
        for _ in range(3):
            copy, started = copied(store), time.process_time()
            alerts(replay, copy, night, **settings)
            times.append(time.process_time() - started)
        seconds.append(min(times))
    on, off = seconds
    return (
        f"A run takes {on:.2f} CPU seconds, and {off:.2f} without the watch ({1 - off / on:.0%})."
    )


def report(job: Job, results: list[tuple[date, Incident | None, list[str]]]) -> None:
    noisy = {night: found for night, incident, found in results if not incident and found}
    events = {night for night in noisy if str(night - timedelta(1)) in job.events}
    for night, found in noisy.items():
        event = job.events.get(str(night - timedelta(1)), "quiet")
        print(f"- {night} ({event}): {' | '.join(found)}")
    quiet = sum(not each and str(n - timedelta(1)) not in job.events for n, each, _ in results)
    print(f"\nQuiet nights with an alert: {len(noisy) - len(events)} of {quiet}.")
    planted = [(incident, found) for _, incident, found in results if incident]
    caught = sum(bool(found) for _, found in planted)
    once = sum(len(found) == 1 for _, found in planted)
    print(
        f"Incidents named on their first night: {caught} of {len(planted)}, {once} in one alert.\n"
    )
    for place, name in enumerate(("largest", "middle", "smallest")):
        sized = [
            bool(found) for each, found in planted if each.kind.sizes.index(each.size) == place
        ]
        print(f"- Of the {name} size of each kind: {sum(sized)} of {len(sized)}.")
    print()
    rows = []
    for kind in KINDS:
        for table in job.tables:
            own = [
                (each, found) for each, found in planted if (each.kind, each.table) == (kind, table)
            ]
            smallest = min((each.size for each, found in own if found), default="none")
            missed = [f"{each.size} {each.column}".strip() for each, found in own if not found]
            rows += [(kind.name, table.name, smallest, ", ".join(missed))] if own else []
    print_table(["incident", "table", "smallest caught", "missed"], rows)


def main() -> None:
    for job in JOBS:
        if os.environ.get("TABLELAW_BENCH_JOB", job.name) != job.name:
            continue
        print(f"## {job.name}{'' if job.tuned else ' (not tuned on)'}\n", flush=True)
        if (queries := job.load()) is None:
            print(NOT_RUN)
            continue
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            replay = Replay(job, queries, folder / "source.duckdb")
            report(job, list(replayed(replay, folder / "store.sqlite")))
            print(cost(replay, folder), "\n", flush=True)
