"""Times the same command in this checkout and in the one that $TABLELAW_BENCH_RELEASE names."""

import compileall
import json
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import tables
from benchmarks.measure import ROOT, TABLELAW, Measured, print_table, process

VARIABLE = "TABLELAW_BENCH_RELEASE"


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    source: Callable[[], Path | str | None]
    target: float
    """This is the largest share of the release's time that we aim to take."""
    options: Sequence[object] | None = None
    """With options it is `tablelaw profile`, and without them a job with the default settings."""
    runs: int = 1


@cache
def _release() -> Path | None:
    """Return a copy of the release, so that it can have its bytecode and compiled kernels."""
    if not (given := os.environ.get(VARIABLE)):
        return None

    def copy(folder: Path) -> None:
        for part in ("service", "migrations"):
            shutil.copytree(Path(given, part), folder / part)

    folder = tables.cached("-".join(["release", *Path(given).resolve().parts[1:]]), copy)
    compileall.compile_dir(folder, quiet=1)
    return folder


def _run(checkout: Path, source: Path | str, options: Sequence[object] | None) -> Measured:
    env = os.environ | {"PYTHONPATH": str(checkout / "service")}
    with TemporaryDirectory() as folder:
        job = {"source": "data", "tables": ["*"]}
        config = {"sources": {"data": {"url": str(source)}}, "jobs": {"nightly": job}}
        Path(folder, "tablelaw.yml").write_text(json.dumps(config))
        command = ["run"] if options is None else ["profile", source, *options]
        return process(TABLELAW, *command, cwd=folder, env=env)


def _typical(runs: Sequence[Measured]) -> Measured:
    seconds, cpu_seconds = (median(getattr(r, n) for r in runs) for n in ("seconds", "cpu_seconds"))
    return Measured(seconds, max(r.peak_mb for r in runs), "", cpu_seconds=cpu_seconds)


def _row(case: Case, checkouts: Sequence[Path]) -> list[object]:
    if (source := case.source()) is None:
        return [case.name, tables.NOT_RUN]
    turns = [[_run(each, source, case.options) for each in checkouts] for _ in range(case.runs)]
    ours, *others = map(_typical, zip(*turns, strict=True))
    if not others:
        return [case.name, ours, f"not run: set {VARIABLE}"]
    [release] = others
    ratios = ours.seconds / release.seconds, ours.cpu_seconds / release.cpu_seconds
    return [case.name, ours, release, *(f"{ratio:.2f}×" for ratio in (*ratios, case.target))]


def compare(cases: Iterable[Case]) -> None:
    """Run each case in both checkouts by turns, each time into a new store."""
    checkouts = [ROOT, *filter(None, [_release()])]
    for checkout in checkouts:
        # These runs compile every kernel that the cases need.
        for max_error in (0, 0.05):
            options = ["--keep", "all", "--max-error", max_error, "--max-lhs", 2]
            _run(checkout, tables.movies_csv(), options)
        _run(checkout, tables.nycflights_csv("weather"), None)
    header = ["whole process", "tablelaw", "the release", "time", "CPU time", "target"]
    print_table(header, (_row(case, checkouts) for case in cases))
