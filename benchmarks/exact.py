"""All minimal exact dependencies and keys, in a warm process, against HyFD, Pyro and HPIValid."""

import sys
from collections.abc import Iterator
from datetime import date
from functools import partial
from math import ceil

import tablelaw
from benchmarks import tables
from benchmarks.measure import print_table, warm_seconds
from benchmarks.peer import CsvTable, PeerRun, run_peer, spelled
from tablelaw.budget import CORES, Budget
from tablelaw.compute import column_sets
from tablelaw.compute.hybrid.reading import hybrid_counts
from tablelaw.config.tables import TableSettings
from tablelaw.laws.dependency.search.search import search_agree_sets
from tablelaw.sources.opening import open_source
from tablelaw.sources.settings import SourceSettings

# HyFD is tried on one thread too: with more, it can be slower and return false dependencies.
PEERS = {
    "HyFD": ("HyFD", {"threads": CORES}),
    "HyFD, 1 thread": ("HyFD", {"threads": 1}),
    "Pyro": ("Pyro", {"threads": CORES, "error": 0.0}),
}
LONG_TABLE_BYTES = 10**7
PATIENCE = 10


def run_peers(table: CsvTable, answer: list[str], our_seconds: float) -> dict[str, PeerRun]:
    """Once one has confirmed the answer, others are stopped at its time or `PATIENCE` times ours.

    A stopped peer counts as if it had finished then, so the ratio can only be understated.
    """
    is_long = table.path.stat().st_size > LONG_TABLE_BYTES
    runs, limit_seconds = {}, 300
    for name in sorted(PEERS, key=lambda name: (name == "Pyro") != is_long):
        algorithm, options = PEERS[name]
        runs[name] = run_peer(algorithm, table, limit_seconds, **options)
        if runs[name].agrees(answer):
            limit_seconds = ceil(min(limit_seconds, runs[name].seconds, PATIENCE * our_seconds))
    return {name: runs[name] for name in PEERS}


def dependency_rows(cases: list[CsvTable], disagreements: list[str]) -> Iterator[list[object]]:
    for table in cases:
        settings = {"delimiter": table.delimiter, "header": table.header, "keep": "all"}
        seconds, result = warm_seconds(
            partial(tablelaw.profile, table.path, max_error=0, max_lhs=0, **settings)
        )
        places = {column.name: place for place, column in enumerate(result.columns)}
        answer = [
            spelled((places[name] for name in found.determinant), places[found.dependent])
            for found in result.dependencies
        ]
        peers = run_peers(table, answer, seconds)
        fastest = min(peers.values(), key=lambda peer: peer.seconds)
        agreeing = [name for name, peer in peers.items() if peer.agrees(answer)]
        disagreements += [] if agreeing else [table.name]
        yield [
            *(table.name, f"{len(answer):,}", "; ".join(agreeing) or "NONE"),
            *peers.values(),
            f"{seconds:.2f} s",
            f"{'over ' * (fastest.answer is None)}{fastest.seconds / seconds:.1f}×",
        ]


def exact_keys(table: CsvTable) -> list[str]:
    """Read the file and search for keys alone, as HPIValid does."""
    budget = Budget()
    settings = SourceSettings(url=str(table.path), delimiter=table.delimiter, header=table.header)
    source = open_source(settings)
    [name] = source.tables()
    with source.snapshot(name, TableSettings(name="*"), date.today(), budget) as snapshot:
        counts = hybrid_counts(snapshot, [column.name for column in snapshot.info.columns], budget)
    width = len(counts.columns)
    judge = partial(counts.judge, max_violating_rows=0)
    found = search_agree_sets(judge, {width: range(width)}, width, None, budget)
    return [spelled(key) for key in column_sets.members(found.determinants)]


def key_rows(cases: list[CsvTable], disagreements: list[str]) -> Iterator[list[object]]:
    for table in cases:
        peer = run_peer("HPIValid", table)
        seconds, answer = warm_seconds(partial(exact_keys, table))
        agree = peer.agrees(answer)
        disagreements += [] if agree else [f"the keys of {table.name}"]
        yield [
            *(table.name, f"{len(answer):,}", "yes" if agree else "NO"),
            *(peer, f"{seconds:.2f} s", f"{peer.seconds / seconds:.1f}×"),
        ]


def main() -> None:
    cases = [
        CsvTable("letter", tables.public("dependencies/letter.csv"), ",", False),
        CsvTable("horse", tables.horse_csv(), ";", False),
        CsvTable("plista_1k", tables.public("dependencies/plista_1k.csv"), ";", False),
        CsvTable("flight_1k", tables.public("dependencies/flight_1k.csv"), ";"),
        CsvTable("lineitem", tables.tpch_csv("lineitem", 0.1)),
        CsvTable("flights", tables.nycflights_csv("flights")),
    ]
    if absent := [table.name for table in cases if table.path is None]:
        print(f"{', '.join(absent)}: {tables.NOT_RUN}\n")
    cases = [table for table in cases if table.path]
    disagreements: list[str] = []
    print_table(
        ["table", "dependencies", "agrees with", *PEERS, "tablelaw", "faster"],
        dependency_rows(cases, disagreements),
    )
    print_table(
        ["table", "keys", "agree", "HPIValid", "tablelaw", "faster"], key_rows(cases, disagreements)
    )
    if disagreements:
        sys.exit(f"The answers differ on {', '.join(disagreements)}.")
