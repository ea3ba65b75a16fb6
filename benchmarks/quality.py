"""How many wrong cells the suspects find, and how many right ones they accuse."""

import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import pyarrow as pa

import tablelaw
from benchmarks.measure import print_table
from benchmarks.tables import NOT_RUN, nycflights_csv, public, tpch

Cells = set[tuple[int, str]]
Table = dict[str, list[Any]]

SCORES = ["errors", "suspects", "precision", "recall", "F1"]
BREWERY_STATE = {"determinant": "brewery_id", "dependent": "state"}
RATES = (0.002, 0.02)


def _query(sql: str) -> Table:
    return duckdb.sql(sql).to_arrow_table().to_pydict()


def _text(path: Path) -> Table:
    return _query(f"FROM read_csv('{path}', all_varchar = true)")


def _suspects(source: object, **settings: Any) -> Cells:
    found = tablelaw.profile(source, **settings).suspects
    return {(suspect.row_key["_row"] - 1, suspect.column_name) for suspect in found}


def _scores(errors: Cells, suspects: Cells) -> list[object]:
    hits = len(errors & suspects)
    shares = (
        hits / max(1, len(suspects)),
        hits / len(errors),
        2 * hits / (len(errors) + len(suspects)),
    )
    return [f"{len(errors):,}", f"{len(suspects):,}", *(f"{share:.3f}" for share in shares)]


def _labelled(name: str, note: str, only: Sequence[str] = (), **settings: Any) -> list[object]:
    """Score against the clean twin. Errors count in `only` these columns; suspects in any."""
    dirty, clean = public(f"dirty/{name}_dirty.csv"), public(f"dirty/{name}_clean.csv")
    if dirty is None or clean is None:
        return [name, note, NOT_RUN]
    errors = {
        (row, column)
        for (column, found), right in zip(_text(dirty).items(), _text(clean).values(), strict=True)
        for row in range(len(found))
        if found[row] != right[row] and (column in only or not only)
    }
    return [name, note, *_scores(errors, _suspects(dirty, **settings))]


def _false_alarms() -> Iterator[list[object]]:
    names = [f"dirty/{name}_clean.csv" for name in ("hospital", "beers", "flights")]
    names += ["ledgers/nyc_taxis_2019_03.csv", "ledgers/boston_earnings_2017.csv"]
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
            yield [name, f"{rate:.1%}", *_scores(errors, _suspects(pa.table(spoiled))), before]


def main() -> None:
    place = ["city", "state"]
    labelled = [
        _labelled("hospital", "defaults"),
        _labelled("beers", "city and state", place),
        _labelled("beers", "with the rule brewery_id → state", place, rules=[BREWERY_STATE]),
        _labelled("flights", "max_error 0.3", max_error=0.3),
        _labelled("flights", "max_error 0.5", max_error=0.5),
    ]
    print_table(["table", "settings", *SCORES], labelled)
    print_table(["planted in", "share of cells", *SCORES, "suspects before"], _planted())
    print_table(["table with no known errors", "suspects"], _false_alarms())
