"""Counts straight from lists of values, with no database."""

from collections import Counter

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute.hybrid.counts import HybridCounts


def counts_of(table, budget=None, merged=False):
    """`merged` gives equal rows as one, with a weight."""
    rows, weights = list(zip(*table.values(), strict=True)), None
    if merged:
        distinct = Counter(rows)
        rows, weights = list(distinct), np.array(list(distinct.values()))
    columns = {}
    for index, name in enumerate(table):
        codes = {None: 0}
        columns[name] = np.array([codes.setdefault(row[index], len(codes)) for row in rows], int)
    return HybridCounts.from_codes(columns, budget or Budget(), weights)
