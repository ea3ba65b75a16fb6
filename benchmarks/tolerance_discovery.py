"""Times the discovery of tolerance dependencies on TPC-H's lineitem at scale 0.1."""

import time

import tablelaw
from benchmarks.measure import print_table
from benchmarks.tables import tpch

RUNS = 3


def _cpu_seconds(**settings: object) -> float:
    started = time.process_time()
    tablelaw.profile(tpch("lineitem", 0.1), **settings)
    return time.process_time() - started


def main() -> None:
    # The least of a few runs leaves out compiling, and most of the machine's noise.
    without, with_it = (
        min(_cpu_seconds(**settings) for _ in range(RUNS)) for settings in ({}, {"tolerance": 0.01})
    )
    header = ["CPU s without a tolerance", "with 0.01", "tolerance discovery (≤ 5)"]
    print_table(header, [[f"{each:.1f}" for each in (without, with_it, with_it - without)]])
