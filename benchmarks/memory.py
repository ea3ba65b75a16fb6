"""Each feature on awkward tables of two sizes under one low limit of memory, and with plenty."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import tablelaw
from benchmarks.audits import LEDGER
from benchmarks.measure import in_new_process, print_table
from benchmarks.tables import from_query

SIZES = (2 * 10**6, 8 * 10**6)
LIMIT_MB, AMPLE_MB = 600, 12_000

# Three rows in five share one shop, and one in forty has an owner of its own.
_SHOPS = """
    SELECT id, if(id % 10 < 6, 'unknown', 'shop ' || id // 50) AS shop, md5(id::text) AS token,
           CASE WHEN hash(id) % 40 = 0 THEN 'person ' || hash(id, 1) % 10000000
                WHEN id % 10 < 6 THEN 'nobody' ELSE 'firm ' || id // 500 END AS owner
    FROM range({rows}) AS ids(id)
"""
# The fee follows the kind and the net amount, but is tripled in every 1,000th row.
_FEES = """
    SELECT id, 'c' || hash(id) % ({rows} // 5) AS customer, 1 + hash(id, 4) % 200 AS quantity,
           (hash(id, 2) % 3)::int AS kind, round(exp(hash(id, 3) % 1000000 / 1e5 + 2), 2) AS net,
           round(sqrt(net) * (10 + kind) * if(id % 1000 = 0, 3, 1), 2) AS fee
    FROM range({rows}) AS ids(id)
"""
_VALUES = (4, 4, 4, 6, 6, 6, 8, 8, 10, 10)
_CONDITIONS = ", ".join(f"(hash(hash(id) + {c}) % {n})::int AS c{c}" for c, n in enumerate(_VALUES))
# Four conditions decide, but for 1% of noise. Then a twentieth of three others goes missing.
_DECISIONS = f"""
    SELECT * EXCLUDE (id) REPLACE (
        {", ".join(f"if(hash(hash(id), {c}) % 20 = 0, NULL, c{c}) AS c{c}" for c in (1, 4, 7))})
    FROM (SELECT id, {_CONDITIONS},
                 if(hash(id) % 100 = 0, hash(id + 7) % 3, (c0 + c3 * c6 + c9) % 3)::int AS decision
          FROM range({{rows}}) AS ids(id))
"""


def _audit(determinant: str) -> dict[str, Any]:
    asked = {"name": "cost", "determinant": determinant, "dependent": "cost"}
    return {"discovery": False, "audits": [asked]}


def _decision(**settings: Any) -> dict[str, Any]:
    return {"discovery": False, "decisions": [{"decision": "decision", **settings}]}


_RULES = [{"determinant": "shop", "dependent": "owner"}, {"unique": "shop"}]
CASES: list[tuple[str, str, str, dict[str, Any]]] = [
    ("discovery, rules and suspects; one class has 60%", "shops", _SHOPS, {"rules": _RULES}),
    ("an audit", "ledger", LEDGER, _audit("amount")),
    ("an audit; 80% are one another's neighbours", "ledger", LEDGER, _audit("mostly_zero")),
    ("tolerance dependencies", "fees", _FEES, {"max_lhs": 2, "tolerance": 0.01, "key": "id"}),
    ("all reducts, rules and a tree", "decisions", _DECISIONS, _decision(tree=True)),
    (
        "all reducts and rules, with wildcards",
        "decisions",
        _DECISIONS,
        _decision(missing="wildcard"),
    ),
]


def digest(path: str, options: dict[str, Any]) -> str:
    result = tablelaw.profile(path, **options)
    if result.status != "ok":
        sys.exit(f"It ended {result.status}: {result.reason}")
    findings = replace(result, engine=None, seconds=0, recipe={})
    return hashlib.sha256(repr(findings).encode()).hexdigest()


def _lines(faults: list[str]) -> Iterator[list[object]]:
    for feature, name, query, options in CASES:
        small, large = (from_query(f"{name}-{n}.parquet", query.format(rows=n)) for n in SIZES)
        tight = options | {"engine": "pushdown", "limits": {"memory": f"{LIMIT_MB}MB"}}
        ample = options | {"engine": "hybrid", "limits": {"memory": f"{AMPLE_MB}MB"}}
        runs, digests = zip(
            in_new_process(digest, small, tight),
            in_new_process(digest, large, tight),
            in_new_process(digest, large, ample),
            strict=True,
        )
        if digests[1] != digests[2]:
            faults.append(f"The engines disagree: {feature}.")
        if max(run.peak_mb for run in runs[:2]) > LIMIT_MB:
            faults.append(f"The limit was passed: {feature}.")
        yield [feature, *runs]


def main() -> None:
    faults: list[str] = []
    tight = (f"{rows // 10**6} million rows in {LIMIT_MB} MB" for rows in SIZES)
    print_table(["", *tight, f"{SIZES[-1] // 10**6} million, `hybrid`"], _lines(faults))
    if faults:
        sys.exit("\n".join(faults))
