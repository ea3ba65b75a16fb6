"""How many wrong cells the suspects find, and how many right ones they accuse."""

import string
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import duckdb
import pyarrow as pa

import tablelaw
from benchmarks.measure import print_table
from benchmarks.tables import NOT_RUN, nycflights_csv, public, tpch

Cells = Set[tuple[int, str]]
Table = dict[str, list[Any]]

SCORES = ["errors", "suspects", "precision", "recall", "F1"]
TUNED = ["hospital", "flights", "beers", "billionaire"]
OPEN_TUNED = ["alcohol_use", "county_deaths", "infections", "nitrate_violations", "vaccination"]
OPEN_UNSEEN = ["county_cases", "flood_maps", "median_earnings", "test_scores"]
# Every cell of this column has a unit that its clean twin lacks, which is one note's worth.
NOTED = {("beers", "ounces")}
RATES = (0.002, 0.02)


def _query(sql: str) -> Table:
    return duckdb.sql(sql).to_arrow_table().to_pydict()


def _text(path: Path) -> Table:
    return _query(f"FROM read_csv('{path}', all_varchar = true)")


def _suspects(source: object) -> dict[tuple[int, str], float]:
    """Return the confidence of each suspect cell."""
    found = tablelaw.profile(source).suspects
    return {(each.row_key["_row"] - 1, each.column_name): each.confidence for each in found}


def _scores(errors: Cells, suspects: Cells) -> list[object]:
    hits = len(errors & suspects)
    shares = (
        hits / max(1, len(suspects)),
        hits / len(errors),
        2 * hits / (len(errors) + len(suspects)),
    )
    return [f"{len(errors):,}", f"{len(suspects):,}", *(f"{share:.3f}" for share in shares)]


def _labelled(names: Sequence[str], judged: list[tuple[float, bool]]) -> Iterator[list[object]]:
    """Score against the clean twins, and note each suspect's confidence and whether it is wrong."""
    scores = []
    for name in names:
        stem = f"dirty/{name}" if name in TUNED else f"dirty/open_data/{name}"
        dirty, clean = public(f"{stem}_dirty.csv"), public(f"{stem}_clean.csv")
        if dirty is None or clean is None:
            yield [name, NOT_RUN]
            continue
        found, right = _text(dirty), _text(clean)
        errors = {
            (row, column)
            for column, own in zip(found, right.values(), strict=True)
            for row, value in enumerate(own)
            if value != found[column][row] and (name, column) not in NOTED
        }
        suspects = _suspects(dirty)
        judged += [(confidence, cell in errors) for cell, confidence in suspects.items()]
        scores.append(2 * len(errors & suspects.keys()) / (len(errors) + len(suspects)))
        accused = len(_suspects(clean)) / sum(map(len, right.values()))
        yield [name, *_scores(errors, suspects.keys()), f"{accused:.3%}"]
    if scores:
        yield ["mean", "", "", "", "", f"{mean(scores):.3f}", ""]


def _calibration(judged: Sequence[tuple[float, bool]]) -> Iterator[list[object]]:
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1), (0, 1)):
        if own := [each for each in judged if low <= each[0] < high]:
            confidence, wrong = map(mean, zip(*own, strict=True))
            yield [f"{low} to {high}", f"{len(own):,}", f"{confidence:.2f}", f"{wrong:.3f}"]


def _false_alarms() -> Iterator[list[object]]:
    names = ["ledgers/nyc_taxis_2019_03.csv", "ledgers/boston_earnings_2017.csv"]
    paths = {name: public(name) for name in (*names, "dependencies/adult.csv")}
    paths |= {"nycflights13": nycflights_csv("flights"), "TPC-H lineitem": tpch("lineitem", 0.1)}
    for name, path in paths.items():
        yield [name, NOT_RUN if path is None else len(_suspects(path))]


def _joined_tables() -> Iterator[tuple[str, Table, list[str]]]:
    """Tables with real rules, and the columns that those rules bind."""
    orders, customer, nation, region = (
        tpch(name, 0.1) for name in ("orders", "customer", "nation", "region")
    )
    bound = ["c_name", "c_phone", "c_mktsegment", "n_name", "r_name"]
    yield (
        "TPC-H orders with customers",
        _query(
            f"SELECT o_orderkey, o_orderpriority, o_totalprice, {', '.join(bound)} FROM '{orders}' "
            f"JOIN '{customer}' ON c_custkey = o_custkey "
            f"JOIN '{nation}' ON n_nationkey = c_nationkey "
            f"JOIN '{region}' ON r_regionkey = n_regionkey WHERE c_custkey <= 2000 ORDER BY 1"
        ),
        bound,
    )
    flights, planes, airports = map(nycflights_csv, ("flights", "planes", "airports"))
    bound = ["tailnum", "manufacturer", "model", "engine", "dest", "name", "tzone"]
    yield (
        "January's flights with planes and airports",
        _query(
            f"SELECT day, flight, sched_dep_time, {', '.join(bound)} FROM '{flights}' "
            f"JOIN '{planes}' USING (tailnum) JOIN '{airports}' ON faa = dest "
            "WHERE month::int = 1 ORDER BY ALL"
        ),
        bound,
    )
    if taxis := public("ledgers/nyc_taxis_2019_03.csv"):
        yield "taxi trips", _query(f"FROM '{taxis}'"), ["pickup_borough", "dropoff_borough"]


def _spoiled(table: Table, columns: Sequence[str], rate: float) -> tuple[Table, Cells]:
    """Give half of the chosen cells a wrong letter, and the others another row's value."""
    random = Random(1)
    spoiled, errors = {name: list(values) for name, values in table.items()}, set()
    for column in columns:
        values = table[column]
        for row in random.sample(range(len(values)), round(rate * len(values))):
            right, wrong = values[row], random.choice(values)
            if right and random.random() < 0.5:
                at = random.randrange(len(right))
                wrong = right[:at] + random.choice(string.ascii_lowercase) + right[at + 1 :]
            if right and wrong and wrong != right:
                spoiled[column][row] = wrong
                errors.add((row, column))
    return spoiled, errors


def _planted() -> Iterator[list[object]]:
    for name, table, columns in _joined_tables():
        before = len(_suspects(pa.table(table)))
        for rate in RATES:
            spoiled, errors = _spoiled(table, columns, rate)
            found = _suspects(pa.table(spoiled)).keys()
            yield [name, f"{rate:.1%}", *_scores(errors, found), before]


def main() -> None:
    for title, groups in (("tuned on", [TUNED, OPEN_TUNED]), ("not tuned on", [OPEN_UNSEEN])):
        judged: list[tuple[float, bool]] = []
        scores = [row for names in groups for row in _labelled(names, judged)]
        print_table([title, *SCORES, "accused in the clean twin"], scores)
        print_table(["confidence", "suspects", "its mean", "share wrong"], _calibration(judged))
    print_table(["planted in", "share of cells", *SCORES, "suspects before"], _planted())
    print_table(["table with no known errors", "suspects"], _false_alarms())
