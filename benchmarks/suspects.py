"""The share of a default run's time that goes into finding suspects."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.from_postgres import load_table
from benchmarks.measure import print_table
from benchmarks.tables import from_query, nycflights_csv, public, tpch
from tablelaw.runner.ad_hoc import analyse_one
from tablelaw.runner.control import RunControl
from tests.support import postgres


def _timed(source: Path | str, engine: str) -> tuple[float, float, int]:
    """Return the seconds of the whole run and of its step for suspects, and their number."""
    steps = [(time.perf_counter(), "")]
    control = RunControl(lambda doing: steps.append((time.perf_counter(), doing)))
    result = analyse_one(source, None, control=control, engine=engine, discovery={})
    steps.append((time.perf_counter(), ""))
    ends = (end for end, _ in steps[1:])
    own = sum(
        end - start for (start, doing), end in zip(steps, ends, strict=False) if "suspect" in doing
    )
    return steps[-1][0] - steps[0][0], own, len(result.suspects)


def _rows(scale: float) -> Iterator[list[object]]:
    flights = from_query("flights-typed.parquet", _typed(nycflights_csv("flights")))
    small = from_query("flights-1000.csv", f"FROM '{flights}' LIMIT 1000")
    _timed(small, "auto")
    cases = [
        ("1,000 flights", small, "auto"),
        ("hospital", public("dirty/hospital_dirty.csv"), "auto"),
    ]
    for name, path in (("flights", flights), (f"lineitem {scale:g}", tpch("lineitem", scale))):
        cases += [(name, path, "hybrid"), (name, path, "pushdown")]
    yield from (_row(name, path, engine) for name, path, engine in cases if path is not None)
    if postgres.find_binaries() is not None:
        with postgres.local_cluster() as cluster:
            text = from_query("flights-typed.csv", f"FROM '{flights}'")
            load_table(cluster.url, "flights", flights, text)
            yield _row("flights in Postgres", cluster.url, "hybrid")


def _row(name: str, source: Path | str, engine: str) -> list[object]:
    whole, own, found = _timed(source, engine)
    return [name, engine, f"{whole:.2f} s", f"{own:.2f} s", f"{own / whole:.0%}", found]


def _typed(path: Path) -> str:
    return f"FROM read_csv('{path}', nullstr = 'NA')"


def main(scale: float = 0.1) -> None:
    print_table(["table", "engine", "run", "suspects", "share", "cells"], _rows(scale))
