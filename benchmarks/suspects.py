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
    tiny = f"SELECT flight, carrier, dest, air_time FROM '{flights}' LIMIT 200"
    hospital = public("dirty/hospital_dirty.csv")
    dirty = from_query("flights-dirty.parquet", _dirty(flights))
    cases = [
        ("200 flights, 4 columns", from_query("flights-200.parquet", tiny), "auto"),
        ("1,000 flights", small, "auto"),
        ("hospital", hospital, "auto"),
        ("hospital again", hospital, "auto"),
        ("dirty flights", dirty, "hybrid"),
    ]
    for name, path in (("flights", flights), (f"lineitem {scale:g}", tpch("lineitem", scale))):
        cases += [(name, path, "hybrid"), (name, path, "pushdown")]
    yield from (_row(name, path, engine) for name, path, engine in cases if path is not None)
    if postgres.find_binaries() is not None:
        for name, path in (("flights", flights), ("dirty flights", dirty)):
            with postgres.local_cluster() as cluster:
                text = from_query(f"{path.stem}.csv", f"FROM '{path}'")
                load_table(cluster.url, "flights", path, text)
                yield _row(f"{name} in Postgres", cluster.url, "hybrid")


def _row(name: str, source: Path | str, engine: str) -> list[object]:
    whole, own, found = _timed(source, engine)
    return [name, engine, f"{whole:.3f} s", f"{own:.3f} s", f"{own / whole:.0%}", found]


def _typed(path: Path) -> str:
    return f"FROM read_csv('{path}', nullstr = 'NA')"


def _dirty(flights: Path) -> str:
    """Add each flight's airline and airport, and mistype or swap 1% of the cells of those names."""
    airlines, airports = map(nycflights_csv, ("airlines", "airports"))
    spoiled = ", ".join(
        f"CASE hash(flight, time_hour, '{label}') % 200 WHEN 0 THEN lag({name}) OVER own "
        f"WHEN 1 THEN {name}[:3] || chr(97 + flight::int % 26) || {name}[5:] "
        f"ELSE {name} END AS {label}"
        for label, name in (("airline", "l.name"), ("airport", "p.name"), ("zone", "tzone"))
    )
    return (
        f"SELECT f.*, {spoiled} FROM '{flights}' f JOIN '{airlines}' l USING (carrier) "
        f"JOIN '{airports}' p ON faa = dest "
        "WINDOW own AS (ORDER BY time_hour, flight, carrier) ORDER BY time_hour, flight, carrier"
    )


def main(scale: float = 0.1) -> None:
    print_table(["table", "engine", "run", "suspects", "share", "cells"], _rows(scale))
