"""When a change in a discovery's error is news.

Bad news is told at once. Good news is told at once only if it is clear and the finding has not
just gone back on earlier good news; else it must last for SETTLED runs. So a dependency that
wavers around its threshold is called broken once, and not every other night.
"""

from typing import NamedTuple

from tablelaw.findings.history import ChangeName

# An error must grow or shrink by this factor, from where it was last told, to count as changed.
CLEAR_FACTOR = 1.25
# A broken finding whose error has shrunk by less than this may still be close to its threshold.
MENDED_FACTOR = 2
SETTLED = 3
# A finding that stays broken for this many runs is no longer measured.
PATIENCE = 7


class AlertState(NamedTuple):
    error: float
    """The error that was last told."""
    broken: bool = False
    wavering: bool = False
    """Bad news followed closely on good news."""
    probation: int = 0
    """For this many more runs, bad news means that the finding wavers."""
    good_runs: int = 0
    """Runs in a row with good news that has not been told."""
    broken_runs: int = 0
    """Runs in a row in which it was not accepted."""
    surge: int = 0
    """The most rows that newly broke it in a recent run."""
    counts: tuple[int, int] | None = None
    """Its violating and compared rows when it was last judged, if it has had others since."""

    @property
    def forgotten(self) -> bool:
        return self.broken_runs >= PATIENCE


def advance(
    before: AlertState, error: float, accepted: bool
) -> tuple[AlertState, ChangeName | None]:
    """Take in one more measurement."""
    wavering = before.wavering or before.probation > 0
    quiet = before._replace(probation=max(before.probation - 1, 0), good_runs=0, broken_runs=0)
    if not accepted:
        if before.broken:
            return quiet._replace(broken_runs=before.broken_runs + 1), None
        return AlertState(error, broken=True, wavering=wavering, broken_runs=1), "broken"
    if not before.broken and error > before.error * CLEAR_FACTOR:
        return AlertState(error, wavering=wavering), "worse"
    clearly_lower = error * (MENDED_FACTOR if before.broken else CLEAR_FACTOR) < before.error
    if not (before.broken or clearly_lower):
        return quiet, None
    if (clearly_lower and not before.wavering) or before.good_runs + 1 >= SETTLED:
        return AlertState(error, probation=PATIENCE), "better"
    return quiet._replace(good_runs=before.good_runs + 1), None
