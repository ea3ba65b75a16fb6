"""What else a user waits for: start-up, the defaults, long and wide tables, limits."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import tables
from benchmarks.measure import TABLELAW, Measured, print_table, process, profile, typical

Row = list[str]


def drawn(name: str, rows: int, sizes: list[int]) -> Path:
    """Independent columns, with this many values each."""
    columns = (f"hash(hash(range, {n})) % {size} AS c{n}" for n, size in enumerate(sizes))
    return tables.from_query(name, f"SELECT {', '.join(columns)} FROM range({rows})")


def outcome(measured: Measured) -> str:
    [table] = json.loads(measured.output)["tables"]
    level = f" after level {table['complete_level']}" if table["status"] == "partial" else ""
    return f"{measured}, {table['status']}{level}"


def start_up() -> Iterator[Row]:
    yield ["`--help`", "0.3 s", str(typical(lambda: process(TABLELAW, "--help")))]
    with TemporaryDirectory() as folder:
        demo = [TABLELAW, "demo", "--store", f"sqlite:///{folder}/store.sqlite"]
        uncompiled = os.environ | {"NUMBA_CACHE_DIR": folder}
        first, second = (process(*demo, env=uncompiled, cwd=folder) for _ in range(2))
    notice = "says so" if "Compiling" in first.errors else "DOES NOT SAY SO"
    yield [
        "compiling, in the first `demo`",
        "20 s",
        f"{first.seconds - second.seconds:.1f} s, {notice}",
    ]


def defaults() -> Iterator[Row]:
    for path in (tables.nycflights_csv("flights"), tables.tpch_csv("lineitem", 0.1)):
        useful, complete = (
            typical(lambda keep=keep, path=path: profile(path, "--keep", keep)).seconds
            for keep in ("useful", "all")
        )
        measured = f"{useful:.2f} s against {complete:.2f} s, {useful / complete:.2f}×"
        yield [f"`keep: useful` against `all`, {path.stem}", "2×", measured]


def sizes() -> Iterator[Row]:
    small, large = tables.tpch("lineitem", 0.1), tables.tpch("lineitem", 1)
    for keep in ("useful", "all"):
        tenth = typical(lambda keep=keep: profile(small, "--keep", keep))
        whole = profile(large, "--keep", keep)
        measured = f"{whole} against {tenth}, {whole.seconds / tenth.seconds:.1f}×"
        yield [f"lineitem at scale 1 against 0.1, `keep: {keep}`", "12×, 2 GB", measured]


def width() -> Iterator[Row]:
    wide = drawn("wide.parquet", 100_000, [2 + n**3 // 400 for n in range(200)])
    measured = profile(wide, "--format", "json", "--time-per-table", "30s")
    yield ["200 columns × 100,000 rows, `time_per_table: 30s`", "ends", outcome(measured)]


def limits() -> Iterator[Row]:
    explosion = [drawn("explosion.parquet", 200, [3] * 40), "--max-lhs", "0", "--keep", "all"]
    for option, limit in (("--time-per-table", "3s"), ("--memory", "500MB")):
        measured = profile(*explosion, "--format", "json", option, limit)
        assert option != "--memory" or measured.peak_mb <= 500, f"the limit was passed: {measured}"
        yield [
            f"200 rows × 40 columns, no `max_lhs`, `{option} {limit}`",
            "holds",
            outcome(measured),
        ]
    slowest = max(seconds_to_stop(tables.tpch("lineitem", 1), after) for after in (2, 5, 8))
    yield [
        "Ctrl-C at 2, 5 and 8 s into lineitem at scale 1, the slowest",
        "2 s",
        f"{slowest:.2f} s",
    ]


def seconds_to_stop(path: Path, after_seconds: float) -> float:
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with TemporaryDirectory() as folder:
        command = [TABLELAW, "profile", path, "--keep", "all", "--max-lhs", "0"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as running:
            time.sleep(after_seconds)
            assert running.poll() is None, "the run ended before it could be interrupted"
            running.send_signal(signal.SIGINT)
            sent = time.perf_counter()
        return time.perf_counter() - sent


def main() -> None:
    parts = (start_up, defaults, sizes, width, limits)
    print_table(["whole process", "target", "measured"], (row for part in parts for row in part()))
