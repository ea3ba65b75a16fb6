"""How finely a column's numbers are written."""

import numpy as np
from numpy.typing import NDArray

MAX_PLACES = 9


def decimal_places(values: NDArray[np.float64], share: float = 1.0) -> int | None:
    """Return the fewest decimal places that spell this share of the finite values.

    The noise of binary arithmetic, as in 0.1 + 0.2, is no place. None means more than nine.
    """
    finite = values[np.abs(values) < 1e15]
    for places in range(MAX_PLACES + 1):
        spelled = np.abs(finite - finite.round(places)) <= 1e-14 * np.abs(finite)
        if np.count_nonzero(spelled) >= share * len(finite):
            return places
    return None
