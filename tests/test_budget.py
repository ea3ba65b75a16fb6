import threading

import numpy as np
import pytest

from tablelaw.budget import Budget
from tablelaw.errors import MemoryLimitError, StoppedError, TimeLimitError


def test_a_spent_share_cancels_its_block_and_leaves_the_rest():
    budget = Budget(seconds=1000)
    cancelled = threading.Event()

    with budget.running():
        with budget.running(share=0.0002), budget.cancelling(cancelled.set):
            assert cancelled.wait(30)
            with pytest.raises(TimeLimitError):
                budget.check()

        budget.check()
        assert not budget.halted[0]


def test_a_stop_outlasts_a_share():
    budget = Budget()

    with budget.running(share=0.5):
        budget.stop()

    assert budget.halted[0]
    with pytest.raises(StoppedError):
        budget.check()


def test_memory_counts_from_the_start_of_the_work():
    held_before = np.ones(100 * 10**6, np.uint8)
    budget = Budget(memory_bytes=held_before.nbytes)
    budget.require_memory(60 * 10**6)

    taken = np.ones(60 * 10**6, np.uint8)

    with pytest.raises(MemoryLimitError, match="100 MB"):
        budget.require_memory(taken.nbytes)


def test_the_program_itself_counts_against_a_limit_with_room_for_it():
    free = Budget(memory_bytes=10**9).free_bytes

    assert 650 * 10**6 < free < 970 * 10**6
