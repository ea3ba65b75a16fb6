"""Default runs on wide tables, in which one rule on two columns is planted."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import print_table, profile
from benchmarks.tables import cached

ROWS = 20_000
PLANTED = "c0 and c1 determine c2"
MOST_VALUES = 5000


def _write(path: Path, random: np.random.Generator, others: list[pa.Array]) -> None:
    """Put the rule's columns before the others. It has 1% of errors."""
    first, second, wrong = (random.integers(size, size=ROWS) for size in (30, 20, 50))
    ruled = random.integers(50, size=(30, 20))[first, second]
    columns = [first, second, np.where(random.random(ROWS) < 0.01, wrong, ruled), *others]
    pq.write_table(pa.table(columns, [f"c{place}" for place in range(len(columns))]), path)


def independent_table(width: int, null_share: float = 0) -> Path:
    """The numbers of values are spread evenly on a log scale."""

    def write(path: Path) -> None:
        random = np.random.default_rng(width)
        sizes = np.exp(random.uniform(np.log(2), np.log(MOST_VALUES), width - 3)).round()
        cells = (random.integers(size, size=ROWS) for size in sizes)
        _write(path, random, [pa.array(c, mask=random.random(ROWS) < null_share) for c in cells])

    return cached(f"independent-{width}-{null_share:g}.parquet", write)


def correlated_table(width: int) -> Path:
    """Rare flags, counts, amounts and texts follow twelve hidden factors. Half have NULLs."""

    def write(path: Path) -> None:
        random = np.random.default_rng(width)
        factors, others = random.normal(size=(12, ROWS)), []
        for place in range(width - 3):
            weight = random.uniform(0.3, 0.95)
            score = weight * random.choice(factors) + random.normal(0, np.sqrt(1 - weight**2), ROWS)
            kinds = (
                score > random.uniform(0, 2.8),
                random.poisson(np.exp(score + random.uniform(-3, 2))),
                np.exp(3 + score).round(2),
                np.array([*"abcde"])[np.digitize(score, np.sort(random.normal(size=4)))],
                np.char.add("K", (random.zipf(random.uniform(1.3, 2.5), ROWS) % 999).astype(str)),
            )
            missing = random.random(ROWS) < random.choice([0, 0, 0, 0.02, 0.4, 0.9])
            others.append(pa.array(kinds[place % len(kinds)], mask=missing))
        _write(path, random, others)

    return cached(f"correlated-{width}.parquet", write)


CASES: dict[str, tuple[Callable[[], Path], str]] = {
    "100 columns": (partial(independent_table, 100), "5×"),
    "300 columns": (partial(independent_table, 300), "25×"),
    "1,500 columns": (partial(independent_table, 1500), "90×, to 2 columns"),
    "150 columns, 95% NULL": (partial(independent_table, 150, 0.95), "15 s"),
    "100 correlated columns": (partial(correlated_table, 100), ""),
}


def _runs() -> Iterator[list[object]]:
    profile(independent_table(100))  # This compiles the kernels.
    narrow = median(profile(independent_table(10)).cpu_seconds for _ in range(3))
    yield ["10 columns", f"{narrow:.1f}", "1×"]
    for name, (table, target) in CASES.items():
        run = profile(table())
        level = run.output.partition("is complete up to ")[2].partition(".")[0]
        yield [
            name,
            f"{run.cpu_seconds:.1f}",
            f"{run.cpu_seconds / narrow:.1f}×",
            target,
            run,
            level or ("nothing" if "partial" in run.output else "3 columns"),
            "found" if PLANTED in run.output else "missed",
        ]


def main() -> None:
    header = ["table", "CPU s", "to 10 columns", "target", "wall time, memory", "complete up to"]
    print_table([*header, "the rule"], _runs())
