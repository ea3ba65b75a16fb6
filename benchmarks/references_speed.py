"""The search for references beside Spider and Faida on TPC-H, and over many tables.

TABLELAW_BENCH_SCALE sets TPC-H's scale. The default is 1.
"""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import TABLELAW, Measured, in_new_process, print_table, process
from benchmarks.schemas import TPCH_TABLES
from benchmarks.tables import cached, tpch_csv
from tests.support import postgres


def search(url: object) -> tuple[Measured, int]:
    """Time a job that looks for references alone, and count those that it stores."""
    job = {
        "source": "it",
        "discovery": {"kinds": ["reference"]},
        "watch": False,
        "tables": [{"name": "*"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        config = {"sources": {"it": {"url": str(url)}}, "jobs": {"references": job}}
        Path(folder, "tablelaw.yml").write_text(json.dumps(config))
        run = process(TABLELAW, "run", cwd=folder)
        listed = process(TABLELAW, "export", "current_references", "--format", "json", cwd=folder)
    return run, len(json.loads(listed.output))


def peer_seconds(algorithm: str, paths: list[str]) -> tuple[float, int]:
    """Time reading and searching, without start-up, and count the inclusions."""
    import desbordante

    peer = getattr(desbordante.ind.algorithms, algorithm)()
    # Faida leaves a copy of the tables in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        started = time.perf_counter()
        peer.load_data(tables=[(path, ",", True) for path in paths])
        peer.execute(**({"max_arity": 1} if algorithm == "Faida" else {}))
        return time.perf_counter() - started, len(peer.get_inds())


def tpch_folder(scale: float) -> Path:
    def link_files(folder: Path) -> None:
        folder.mkdir()
        for table in TPCH_TABLES.split():
            (folder / f"{table}.csv").hardlink_to(tpch_csv(table, scale))

    return cached(f"tpch-{scale:g}-csv", link_files)


def many_tables(count: int) -> str:
    """SQL for tables of 500 to 1,500 rows, each of which refers to two earlier ones."""
    statements = []
    for number in range(count):
        parents = sorted({number // 2, number * 7 // 10} - {number})
        references = "".join(
            f", 1 + abs(hashtext(n || '-{number}-{p}')) % {_rows(p)} AS thing{p}_id"
            for p in parents
        )
        statements.append(
            f"CREATE TABLE thing{number} AS SELECT n AS id, md5((n + {number} * 9999)::text) AS "
            f"name, n % 17 AS units, n * 31 % 997 AS weight{references} "
            f"FROM generate_series(1, {_rows(number)}) AS t(n)"
        )
    return ";".join(statements)


def _rows(number: int) -> int:
    return 500 + number * 37 % 1000


def _beside_peers(scale: float) -> Iterator[list[object]]:
    folder = tpch_folder(scale)
    ours, found = search(folder)
    yield ["tablelaw, from start to exit", ours, f"{found} references"]
    for algorithm in ("Spider", "Faida"):
        run, (seconds, found) = in_new_process(peer_seconds, algorithm, sorted(folder.iterdir()))
        figures = f"{seconds:.2f} s, {run.peak_mb:,.0f} MB"
        yield [algorithm, figures, f"{found} inclusions", f"{seconds / ours.seconds:.1f}×"]


def _over_many_tables(counts: tuple[int, ...]) -> Iterator[list[object]]:
    with postgres.local_cluster() as cluster:
        for count in counts:
            with postgres.other_database(cluster.url, "UTF8") as url:
                postgres.execute(url, many_tables(count))
                run, found = search(url)
            yield [count, run, found, f"{1000 * run.seconds / count:.0f} ms"]


def main() -> None:
    scale = float(os.environ.get("TABLELAW_BENCH_SCALE", "1"))
    print_table([f"TPC-H at scale {scale:g}", "cost", "found", "ratio"], _beside_peers(scale))
    print_table(
        ["tables in Postgres", "cost", "references", "for each table"],
        _over_many_tables((100, 1000)),
    )
