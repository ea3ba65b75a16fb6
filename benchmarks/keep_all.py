"""The searches of `approximate` against the release, which is much quicker to run than Tane."""

from functools import partial

from benchmarks import tables
from benchmarks.release import Case, compare

_UCI = ("--delimiter", ";", "--no-header")


def options(max_lhs: int, *more: str, max_error: float = 0.05) -> list[object]:
    return ["--keep", "all", "--max-error", max_error, "--max-lhs", max_lhs, *more]


def main() -> None:
    """Each target is the release's lead over Tane, divided by the lead that we aim for."""
    adult = partial(tables.public, "dependencies/adult.csv")
    flights, weather = (partial(tables.nycflights_csv, n) for n in ("flights", "weather"))
    compare(
        [
            Case("movies", tables.movies_csv, 15 / 50, options(4)),
            Case("adult", adult, 45 / 60, options(0, *_UCI), runs=3),
            Case("flights", flights, 45 / 60, options(3), runs=3),
            Case(
                "lineitem", partial(tables.tpch_csv, "lineitem", 0.1), 45 / 60, options(3), runs=3
            ),
            Case("weather", weather, 7 / 12, options(0), runs=3),
            Case("orders", partial(tables.tpch_csv, "orders", 1), 6 / 12, options(3), runs=3),
            Case("horse, exact", tables.horse_csv, 1, options(0, *_UCI, max_error=0), runs=3),
        ]
    )
