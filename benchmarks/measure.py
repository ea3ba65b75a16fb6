"""Times whole processes and warm calls, and prints the figures."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
TABLELAW = Path(sys.executable).with_name("tablelaw")

# A child's peak memory starts at its parent's, so a bare interpreter stands between.
_LAUNCHER = """
import json, os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as report:
    json.dump([time.perf_counter() - started, peak / 1e6, usage.ru_utime + usage.ru_stime], report)
code = os.waitstatus_to_exitcode(status)
sys.exit(128 - code if code < 0 else code)
"""


@dataclass(frozen=True, slots=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str
    errors: str = ""
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_mb:,.0f} MB"


class FailedError(Exception):
    def __init__(self, status: int, errors: str) -> None:
        super().__init__(f"The process exited with {status}:\n{errors}")
        self.status = status


def run(code: str) -> int:
    """Run Python in a fresh process, and return its exit status."""
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode


def process(
    *command: object,
    cwd: str | Path = ROOT,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Measured:
    """Time a program, given by its path, from start to exit."""
    with tempfile.NamedTemporaryFile("r") as report:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)]
        done = subprocess.run(launch, cwd=cwd, env=env, text=True, capture_output=True)
        if done.returncode not in statuses:
            raise FailedError(done.returncode, done.stderr)
        seconds, peak_mb, cpu_seconds = json.load(report)
    return Measured(seconds, peak_mb, done.stdout, done.stderr, cpu_seconds)


def profile(*arguments: object) -> Measured:
    """Time `tablelaw profile` into a new store."""
    with tempfile.TemporaryDirectory() as folder:
        return process(TABLELAW, "profile", *arguments, cwd=folder)


def in_new_process(function: Callable[..., Any], *arguments: object) -> tuple[Measured, Any]:
    """Call a module's function in a fresh interpreter. Arguments and result travel as JSON."""
    with tempfile.NamedTemporaryFile("r") as result:
        code = (
            f"import json, sys; from {function.__module__} import {function.__name__} as call\n"
            "with open(sys.argv[1], 'w') as out:\n"
            "    out.write(json.dumps(call(*json.loads(sys.argv[2]))))"
        )
        given = json.dumps(arguments, default=str)
        return process(sys.executable, "-c", code, result.name, given), json.load(result)


def typical(measure: Callable[[], Measured], runs: int = 3) -> Measured:
    """The median time and the highest peak, after a run that fills the caches."""
    measure()
    found = [measure() for _ in range(runs)]
    seconds = median(each.seconds for each in found)
    return Measured(seconds, max(each.peak_mb for each in found), found[-1].output)


def warm_seconds(call: Callable[[], T], runs: int = 3) -> tuple[float, T]:
    """The median time of a call in this process, after one that warms it up, and its result."""
    result, times = call(), []
    for _ in range(runs):
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
    return median(times), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        cells = [*map(str, row), *[""] * (len(header) - len(row))]
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
