"""The ledger tests' known values, and how many planted double payments rank near the top.

The scores were tuned on the utility's payments with seed 1, which is not used here.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

import tablelaw
from benchmarks.measure import print_table
from benchmarks.planted_payments import planted
from benchmarks.tables import NOT_RUN, public

ROLES = {"amount": "amount", "date": "day", "party": "party", "document": "document"}
PLANTED, TOP, SEEDS = 100, 500, (21, 22, 23)


def _utility(path: Path) -> pa.Table:
    names = "VendorNum AS party, Date AS day, InvNum AS document, Amount AS amount"
    return duckdb.read_parquet(str(path)).project(names).to_arrow_table()


def _purchase_orders(path: Path) -> pa.Table:
    """The orders have no invoices, so each is numbered by its own id."""
    names = (
        "vendorid AS party, orderdate::DATE AS day, 'PO' || (40000 + purchaseorderid) AS document, "
        "(subtotal + taxamt + freight)::DECIMAL(14, 2) AS amount"
    )
    return duckdb.read_parquet(str(path)).project(names).to_arrow_table()


def _known_values(ledger: pa.Table) -> Iterator[list[object]]:
    found = tablelaw.audit(ledger, **ROLES)
    groups = found.tests["duplicate"].groups
    worth = sum(row.amount for group in groups for row in group.rows[1:])
    yield ["duplicate groups", f"{len(groups):,}", "2,438"]
    yield ["surplus rows", f"{sum(group.row_count - 1 for group in groups):,}", "2,632"]
    yield ["their worth", f"{worth:,}", "6,628,485.35"]
    yield ["amounts of 10 or more", f"{sum(d.row_count for d in found.digits):,}", "177,763"]
    yield ["mean absolute deviation", f"{found.mean_absolute_deviation:.5f}", "0.00243"]


def _recall(name: str, ledger: pa.Table, same_day: bool) -> list[object]:
    """A copy counts if one of the first groups holds both it and its original."""
    payments, found, missed = ledger.to_pylist(), [], Counter()
    for seed in SEEDS:
        copies = planted(payments, PLANTED, seed, same_day)
        added = pa.Table.from_pylist([copy for *_, copy in copies], ledger.schema)
        result = tablelaw.audit(pa.concat_tables([ledger, added]), **ROLES, max_groups=TOP)
        groups = [
            {r.row_key["_row"] for r in g.rows} for g in result.tests["near_duplicate"].groups
        ]
        own = Counter(
            kind
            for row, (kind, place, _) in enumerate(copies, start=len(payments) + 1)
            if not any({row, place + 1} <= group for group in groups)
        )
        found.append(PLANTED - own.total())
        missed += own
    kinds = ", ".join(f"{count} {kind}" for kind, count in missed.most_common())
    return [name, f"{int(not same_day)} to 150", ", ".join(map(str, found)), kinds]


def main() -> None:
    payments = public("ledgers/corporate_payments_2010.parquet")
    orders = public("schemas/adventureworks/purchaseorderheader.parquet")
    if payments is None or orders is None:
        print(NOT_RUN)
        return
    ledgers = {
        "a utility's payments": _utility(payments),
        "purchase orders": _purchase_orders(orders),
    }
    print_table(["figure", "found", "known"], _known_values(_utility(payments)))
    print_table(
        ["ledger", "days later", f"of {PLANTED}, in the first {TOP}", "missed in all"],
        (_recall(*each, same_day) for each in ledgers.items() for same_day in (False, True)),
    )
