"""A greedy reduct against scikit-rough, and how its time grows when cells are missing."""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import tablelaw
from benchmarks import tables
from benchmarks.measure import ROOT, print_table, process, warm_seconds

CONDITIONS = 20
# The peer needs an old scikit-learn, so it runs in an environment of its own.
PEER_PACKAGES = ("--with", "scikit-rough==0.1.3", "--with", "scikit-learn==1.5.2")
PEER = """
import json, statistics, sys, time
import numpy as np
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
from skrough.disorder_measures import gini_impurity

cells = np.load(sys.argv[1]).astype(np.int64)
x, y, times = np.ascontiguousarray(cells[:, :-1]), cells[:, -1].copy(), []
for _ in range(4):
    started = time.perf_counter()
    [found] = get_approx_reduct_greedy_heuristic(x, y, gini_impurity, epsilon=0.0, seed=0)
    times.append(time.perf_counter() - started)
with open(sys.argv[2], "w") as report:
    json.dump([statistics.median(times[1:]), [int(column) for column in found.attrs]], report)
"""


def generated(rows: int, values: int, noise: float) -> NDArray[np.int64]:
    """Random conditions, then a decision that follows five of them but for a share of noise."""
    random = np.random.default_rng(0)
    x = random.integers(0, values, (rows, CONDITIONS))
    decided = (x[:, 2] + x[:, 5] * x[:, 8] + (x[:, 11] > x[:, 17])) % 3
    noisy = np.where(random.random(rows) < noise, random.integers(0, 3, rows), decided)
    return np.column_stack([x, noisy])


def as_table(cells: NDArray[np.int64], missing: float = 0) -> pa.Table:
    absent = np.random.default_rng(1).random(cells.shape) < missing
    columns = {f"c{n}": pa.array(cells[:, n], mask=absent[:, n]) for n in range(CONDITIONS)}
    return pa.table({**columns, "d": cells[:, -1]})


def greedy_reduct(table: pa.Table, **settings: object) -> list[int]:
    found = tablelaw.reduce(
        table, decision="d", reducts="greedy", rules="none", max_rows=0, **settings
    )
    return [int(name[1:]) for name in found.reducts[0].columns]


def peer_reduct(cells: NDArray[np.int64]) -> tuple[float, list[int]]:
    tables.CACHE.mkdir(exist_ok=True)
    given, report = tables.CACHE / "decision-table.npy", tables.CACHE / "peer-reduct.json"
    np.save(given, cells.astype(np.int8))
    uv = Path(shutil.which("uv") or ROOT / ".tools" / "bin" / "uv")
    isolated = ("run", "--quiet", "--no-project", "--isolated", "--python", "3.11")
    process(uv, *isolated, *PEER_PACKAGES, "python", "-c", PEER, given, report)
    seconds, reduct = json.loads(report.read_text(encoding="utf-8"))
    return seconds, reduct


def is_reduct(cells: NDArray[np.int64], columns: list[int]) -> bool:
    """Check by sorting. The generated tables are consistent, and their values below 8."""

    def decide(some: list[int]) -> bool:
        classes = cells[:, some] @ (8 ** np.arange(len(some), dtype=np.int64))
        order = np.argsort(classes)
        return not ((np.diff(classes[order]) == 0) & (np.diff(cells[order, -1]) != 0)).any()

    return decide(columns) and not any(decide([c for c in columns if c != d]) for d in columns)


def against_the_peer() -> Iterator[list[object]]:
    for values, noise in [(4, 0.0), (7, 0.0), (4, 0.05)]:
        cells = generated(1_000_000, values, noise)
        peer_seconds, theirs = peer_reduct(cells)
        seconds, ours = warm_seconds(partial(greedy_reduct, as_table(cells), criterion="jaccard"))
        if not is_reduct(cells, ours):
            sys.exit(f"{ours} is not a reduct.")
        yield [
            *(values, f"{noise:.0%}", f"{len(theirs)}", f"{len(ours)}"),
            *(f"{peer_seconds:.2f} s", f"{seconds:.2f} s", f"{peer_seconds / seconds:.1f}×"),
        ]


def with_missing_cells() -> Iterator[list[object]]:
    for values in (4, 7):
        small, large = (
            warm_seconds(partial(greedy_reduct, table, missing="wildcard", criterion="liang"))[0]
            for table in (as_table(generated(rows, values, 0), 0.05) for rows in (10**4, 10**5))
        )
        yield [values, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}×"]


def main() -> None:
    print("A greedy reduct of 1,000,000 rows × 20 conditions; the target is 2×.\n")
    header = ["values", "noise", "its reduct", "our reduct", "scikit-rough", "tablelaw", "ratio"]
    print_table(header, against_the_peer())
    print("With 5% of the cells missing, as wildcards; the target is at most 20×.\n")
    print_table(["values", "10,000 rows", "100,000 rows", "ratio"], with_missing_cells())
