"""When the rows of a class outvote the others clearly."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Clarity:
    """When a majority is clear enough to doubt the other rows of its class.

    It has two rows or more, no fewer than the NULLs and over half of the others. The next
    commonest value has one row or at most `rival_share` as many. Errors strike rows one by one, so
    they leave most classes clear. If more than `divided_share` of the impure classes, and one, are
    not, the dependency is only a tendency, and its exceptions are no errors.
    """

    rival_share: Decimal
    divided_share: Decimal
