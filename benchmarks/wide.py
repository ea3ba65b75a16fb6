"""Default runs on wide tables of independent columns, in which one rule is planted."""

import resource
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import print_table, profile
from benchmarks.tables import cached

ROWS = 20_000
PLANTED = "c0, c1 → c2"
# Each case has its columns, its share of NULLs and the most values in a column.
CASES = ((10, 0, 5000), (100, 0, 5000), (300, 0, 5000), (1500, 0, 5000), (150, 0.95, 5000))


def wide_table(width: int, null_share: float, most_values: int) -> Path:
    """The numbers of values are spread evenly on a log scale. The rule has 1% of errors."""

    def write(path: Path) -> None:
        random = np.random.default_rng(width)
        sizes = np.exp(random.uniform(np.log(2), np.log(most_values), width)).round().astype(int)
        sizes[:3] = 30, 20, 50
        columns = [random.integers(size, size=ROWS) for size in sizes]
        ruled = random.integers(50, size=(30, 20))[columns[0], columns[1]]
        columns[2] = np.where(random.random(ROWS) < 0.01, columns[2], ruled)
        arrays = [
            pa.array(values, mask=random.random(ROWS) < null_share * (place > 2))
            for place, values in enumerate(columns)
        ]
        pq.write_table(pa.table(arrays, [f"c{place}" for place in range(width)]), path)

    return cached(f"wide-{width}-{null_share:g}-{most_values}.parquet", write)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _runs() -> Iterator[list[object]]:
    profile(wide_table(100, 0, 5000))  # This compiles the kernels.
    narrowest = 0.0
    for width, null_share, most_values in CASES:
        path, before = wide_table(width, null_share, most_values), _cpu_seconds()
        run = profile(path)
        seconds = _cpu_seconds() - before
        narrowest = narrowest or seconds
        _, partial, rest = run.output.partition("is complete up to ")
        yield [
            f"{width:,} columns, {null_share:.0%} NULL",
            f"{seconds:.1f}",
            f"{seconds / narrowest:.1f}×",
            run,
            rest.partition(".")[0] if partial else "3 columns",
            "found" if PLANTED in run.output else "missed",
        ]


def main() -> None:
    header = ["table", "CPU s", "to 10 columns", "wall time, memory", "complete up to", "the rule"]
    print_table(header, _runs())
