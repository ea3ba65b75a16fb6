"""How differently two sets of columns group the rows, with or without wildcards.

The Jaccard distance follows Nguyen Long Giang (2012), and the entropy of Liang, Chin, Dang and
Yam (2002) is extended to covers after Nguyen Long Giang and Nguyen Hung Son (2013).
"""

import numpy as np

from tablelaw.analysis.counts import Floats
from tablelaw.analysis.rough.blocks import Blocks
from tablelaw.analysis.rough.classes import Classes
from tablelaw.budget import Budget
from tablelaw.findings.decisions import Distance


def distance(
    classes: Classes, left: tuple[str, ...], right: tuple[str, ...], budget: Budget
) -> Distance:
    whole = Blocks.whole(classes, None, budget)
    on_left, on_right, on_both = (
        whole.refined(columns).granule_sizes() for columns in (left, right, left + right)
    )
    on_either = on_left + on_right - on_both
    rows = int(classes.weights.sum())

    def mean(per_class: Floats) -> float:
        return round(float(np.average(per_class, weights=classes.weights)), 12)

    return Distance(
        left_columns=left,
        right_columns=right,
        jaccard=mean(1 - on_both / on_either),
        liang=mean((on_either - on_both) / rows),
        left_entropy=mean(1 - on_left / rows),
        right_entropy=mean(1 - on_right / rows),
    )
