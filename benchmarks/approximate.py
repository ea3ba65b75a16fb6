"""All minimal dependencies at g3 ≤ 0.05: the whole `tablelaw profile` process against Tane."""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from benchmarks import tables
from benchmarks.measure import TABLELAW, Measured, print_table, process, typical
from benchmarks.peer import CsvTable, run_peer, spelled

MAX_ERROR = 0.05
HEADER = [
    "table",
    "max_lhs",
    "dependencies",
    "agree",
    "Desbordante",
    "tablelaw",
    "faster",
    "memory",
]


@dataclass
class Comparison:
    ratios: list[float]
    disagreements: list[str]

    def rows(self, cases: list[tuple[CsvTable, int]]) -> Iterator[list[object]]:
        for table, max_lhs in cases:
            if table.path is None:
                yield [table.name, tables.NOT_RUN]
                continue
            limit = {"max_lhs": max_lhs} if max_lhs else {}
            peer = run_peer("Tane", table, error=MAX_ERROR, afd_error_measure="g3", **limit)
            ours, answer = time_and_answer(table, max_lhs)
            agree = peer.agrees(answer)
            self.disagreements += [] if agree else [table.name]
            self.ratios.append(peer.seconds / ours.seconds)
            yield [
                *(table.name, max_lhs or "none", f"{len(answer):,}", "yes" if agree else "NO"),
                f"{peer.seconds:.1f} s, {peer.peak_mb:,.0f} MB",
                ours,
                f"{self.ratios[-1]:.1f}×",
                f"{ours.peak_mb / peer.peak_mb:.0%}",
            ]
        yield ["geometric mean", *[""] * 5, f"{geometric_mean(self.ratios):.1f}×"]
        self.ratios.clear()


def time_and_answer(table: CsvTable, max_lhs: int) -> tuple[Measured, list[str]]:
    """Time runs into a new store each, and read the answer back from the last."""
    with TemporaryDirectory() as folder:
        store = Path(folder, "store.sqlite")

        def once() -> Measured:
            store.unlink(missing_ok=True)
            return process(
                *(TABLELAW, "profile", table.path, "--store", f"sqlite:///{store}"),
                *("--delimiter", table.delimiter, "--header" if table.header else "--no-header"),
                *("--keep", "all", "--max-error", MAX_ERROR, "--max-lhs", max_lhs),
            )

        measured = typical(once)
        with closing(sqlite3.connect(store)) as connection:
            query = "SELECT determinant, dependent FROM current_dependencies"
            stored = connection.execute(query).fetchall()
            query = "SELECT column_name, position - 1 FROM current_columns"
            places = dict(connection.execute(query).fetchall())
    return measured, [
        spelled((places[name] for name in json.loads(determinant)), places[dependent])
        for determinant, dependent in stored
    ]


def main() -> None:
    comparison = Comparison([], [])
    tuned = [
        (CsvTable("adult", tables.public("dependencies/adult.csv"), ";", header=False), 0),
        (CsvTable("flights", tables.nycflights_csv("flights")), 3),
        (CsvTable("lineitem", tables.tpch_csv("lineitem", 0.1)), 3),
    ]
    print_table(HEADER, comparison.rows(tuned))
    print("Tables chosen after tuning:\n")
    further = [
        (CsvTable("weather", tables.nycflights_csv("weather")), 0),
        (CsvTable("orders", tables.tpch_csv("orders", 1)), 3),
    ]
    print_table(HEADER, comparison.rows(further))
    print("A table of skewed flags:\n")
    print_table(HEADER, comparison.rows([(CsvTable("movies", tables.movies_csv()), 4)]))
    if comparison.disagreements:
        sys.exit(f"The answers differ on {', '.join(comparison.disagreements)}.")
