"""Classes in memory, handed out in several parts, as those of a large table are."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tablelaw.advice.decisions.partitioned.parts import OnePart
from tablelaw.budget import Budget
from tests.support.rough import classes_of


class Scattered:
    def __init__(self, whole, count):
        self._whole, self._count = whole, count
        self.sizes, self.wildcard, self.labels = whole.sizes, whole.wildcard, whole.labels
        self.passes = 0

    def map(self, function):
        self.passes += 1
        classes = self._whole.classes
        places = np.random.default_rng(0).integers(self._count, size=len(classes))
        for place in np.unique(places):
            yield function(classes.take(np.flatnonzero(places == place)), Budget())

    @contextmanager
    def projected(self, names):
        with self._whole.projected(names) as whole:
            yield Scattered(whole, self._count)

    @contextmanager
    def annotated(self, *how):
        with self._whole.annotated(*how) as whole:
            backwards = whole.classes.take(np.arange(len(whole.classes))[::-1])
            yield Scattered(replace(whole, classes=backwards), self._count)


def parts_of(table, count=1, wildcard=False):
    """The table's whole classes, in up to `count` parts."""
    return Scattered(OnePart(classes_of(table, wildcard).project(list(table)), Budget()), count)
