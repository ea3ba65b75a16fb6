"""Runs Desbordante, the peer, in a process of its own.

With TABLELAW_BENCH_REUSE_PEER=1, its last answer and figures are read back instead.
"""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import in_new_process

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


@dataclass(frozen=True, slots=True)
class CsvTable:
    name: str
    path: Path | None
    delimiter: str = ","
    header: bool = True


@dataclass(frozen=True, slots=True)
class PeerRun:
    seconds: float
    """Reading and searching, without start-up and without listing the results."""
    peak_mb: float
    answer: list[str]


def spelled(determinant: Iterable[int], dependent: int | None = None) -> str:
    """A dependency or a key by the positions of its columns, alike for both tools."""
    return f"{sum(1 << column for column in determinant):x}>{dependent}"


def run_peer(algorithm: str, table: CsvTable, **options: object) -> PeerRun:
    from benchmarks.tables import CACHE

    kept = CACHE / f"peer-{algorithm}-{table.name}.json"
    if os.environ.get("TABLELAW_BENCH_REUSE_PEER") and kept.exists():
        return PeerRun(**json.loads(kept.read_text()))
    source = [table.path, table.delimiter, table.header]
    measured, (seconds, answer) = in_new_process(desbordante_answer, algorithm, source, options)
    found = PeerRun(seconds, measured.peak_mb, answer)
    CACHE.mkdir(exist_ok=True)
    kept.write_text(json.dumps(asdict(found)))
    return found


def desbordante_answer(
    algorithm: str, source: list[Any], options: dict[str, Any]
) -> tuple[float, list[str]]:
    import desbordante

    family = {"Tane": desbordante.afd, "HPIValid": desbordante.ucc}.get(algorithm, desbordante.fd)
    search = getattr(family.algorithms, algorithm)()
    started = time.perf_counter()
    search.load_data(table=tuple(source))
    search.execute(**options)
    seconds = time.perf_counter() - started
    if algorithm == "HPIValid":
        return seconds, [spelled(key.indices) for key in search.get_uccs()]
    return seconds, [spelled(found.lhs_indices, found.rhs_index) for found in search.get_fds()]
