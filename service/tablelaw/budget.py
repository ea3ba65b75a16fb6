"""The time and memory that one table may use, and the means to stop its work."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import psutil

from tablelaw.errors import MemoryLimitError, StoppedError, TimeLimitError

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LEAST_BYTES = 400 * 10**6
_PROGRAM_BYTES = 300 * 10**6
_WORKING_BYTES = 250 * 10**6


class Budget:
    """Shared by everything that works on one table. The clock runs inside `running()`.

    Python code calls `check()`. A kernel polls `halted[0]` and returns early, and its caller
    then calls `check()` before it uses the result. A query is cancelled through `cancelling()`.
    """

    def __init__(
        self,
        seconds: float = 1800,
        memory_bytes: int = 4 * 10**9,
        progress: Callable[[str], None] = lambda _step: None,
    ) -> None:
        self.seconds = seconds
        self.memory_bytes = memory_bytes
        self.progress = progress
        self.halted = np.zeros(1, dtype=np.uint8)
        self._deadline = time.monotonic() + seconds
        self._overhead_bytes = 0
        self._stopped = False
        self._cancels: list[Callable[[], None]] = []
        self._lock = threading.Condition()
        self._depth = 0
        self._process = psutil.Process()
        resident = int(self._process.memory_info().rss)
        # The program itself counts, as far as that leaves enough to work. A caller's data does not.
        own_bytes = min(resident, _PROGRAM_BYTES, max(0, memory_bytes - _WORKING_BYTES))
        self._allowance_bytes = memory_bytes - own_bytes
        self._resident_at_start = resident

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def free_bytes(self) -> int:
        grown = self._process.memory_info().rss - self._resident_at_start
        return self._allowance_bytes - max(0, int(grown))

    def has_free(self, size_bytes: int) -> bool:
        return size_bytes <= self.free_bytes + self._overhead_bytes

    def require_memory(self, size_bytes: int) -> None:
        """Refuse an allocation that would pass the limit."""
        if not self.has_free(size_bytes):
            raise MemoryLimitError(
                f"The memory limit of {self.memory_bytes / 1e6:,.0f} MB ran out. "
                "Raise limits.memory, lower max_lhs or exclude columns."
            )

    def allow_overhead(self) -> None:
        """Stretch a limit that the libraries alone would pass, for work that cannot take less."""
        self._overhead_bytes = max(0, LEAST_BYTES - self._allowance_bytes)

    def check(self) -> None:
        if self._stopped:
            raise StoppedError("The run was stopped.")
        if self.halted[0] or not self.seconds_left:
            raise TimeLimitError(
                f"The time limit of {self.seconds:g} s ran out. "
                "Raise limits.time_per_table, lower max_lhs or exclude columns."
            )

    def stop(self) -> None:
        """End the work for good, from any thread."""
        with self._lock:
            self._stopped = True
            self._halt()

    @contextmanager
    def running(self, share: float = 1.0) -> Iterator[None]:
        """Halt the block once it has used `share` of the time left.

        Nested with a share below 1, it keeps time for what follows a search that ran out.
        """
        with self._lock:
            outer_deadline, self._depth = self._deadline, self._depth + 1
            self._deadline = time.monotonic() + share * self.seconds_left
            self._lock.notify_all()
        if self._depth == 1:
            threading.Thread(target=self._halt_when_late, name="clock", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._deadline, self._depth = outer_deadline, self._depth - 1
                self.halted[0] = self._stopped or not self.seconds_left
                self._lock.notify_all()

    @contextmanager
    def cancelling(self, cancel: Callable[[], None]) -> Iterator[None]:
        """Call `cancel`, from another thread, if the work is halted while the block runs."""
        with self._lock:
            self.check()
            self._cancels.append(cancel)
        try:
            yield
        finally:
            with self._lock:
                self._cancels.remove(cancel)

    def _halt_when_late(self) -> None:
        with self._lock:
            while self._depth:
                if not (seconds := self.seconds_left):
                    self._halt()
                self._lock.wait(seconds or None)

    def _halt(self) -> None:
        with self._lock:
            self.halted[0] = 1
            for cancel in self._cancels:
                cancel()
