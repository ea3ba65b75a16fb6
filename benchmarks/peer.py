"""Runs Desbordante, the peer, in a process of its own.

With TABLELAW_BENCH_REUSE_PEER=1, its last answer and figures are read back instead.
"""

import json
import os
import signal
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import FailedError, in_new_process
from benchmarks.tables import CACHE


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
    answer: list[str] | None
    """None if it was stopped, after `seconds`."""

    def __str__(self) -> str:
        return f"{'over ' * (self.answer is None)}{self.seconds:.2f} s"

    def agrees(self, answer: list[str]) -> bool:
        return self.answer is not None and sorted(self.answer) == sorted(answer)


def spelled(determinant: Iterable[int], dependent: int | None = None) -> str:
    """A dependency or a key by the positions of its columns, alike for both tools."""
    return f"{sum(1 << column for column in determinant):x}>{dependent}"


def run_peer(algorithm: str, table: CsvTable, limit_seconds: int = 0, **options: object) -> PeerRun:
    kept = CACHE / f"peer-{algorithm}-{options.get('threads', 1)}-{table.name}.json"
    if os.environ.get("TABLELAW_BENCH_REUSE_PEER") and kept.exists():
        return PeerRun(**json.loads(kept.read_text()))
    source = [table.path, table.delimiter, table.header]
    try:
        measured, (seconds, answer) = in_new_process(
            desbordante_answer, algorithm, source, limit_seconds, options
        )
        found = PeerRun(seconds, measured.peak_mb, answer)
    except FailedError as failure:
        if failure.status != 128 + signal.SIGALRM:
            raise
        found = PeerRun(limit_seconds, 0, None)
    CACHE.mkdir(exist_ok=True)
    kept.write_text(json.dumps(asdict(found)))
    return found


def desbordante_answer(
    algorithm: str, source: list[Any], limit_seconds: int, options: dict[str, Any]
) -> tuple[float, list[str]]:
    import desbordante

    family = {"Tane": desbordante.afd, "HPIValid": desbordante.ucc}.get(algorithm, desbordante.fd)
    search = getattr(family.algorithms, algorithm)()
    signal.alarm(limit_seconds)
    started = time.perf_counter()
    search.load_data(table=tuple(source))
    search.execute(**options)
    seconds = time.perf_counter() - started
    signal.alarm(0)
    if algorithm == "HPIValid":
        return seconds, [spelled(key.indices) for key in search.get_uccs()]
    return seconds, [spelled(found.lhs_indices, found.rhs_index) for found in search.get_fds()]
