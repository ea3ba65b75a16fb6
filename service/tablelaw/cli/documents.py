"""Results as JSON, for `--format json`."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Rule
from tablelaw.findings.history import Digest, Published
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Converted, Measured
from tablelaw.findings.tables import TableResult

_INTERNAL = {"fingerprint", "recipe", "subject", "sample", "point", "law"}
_INTERNAL |= {"discoveries", "remeasured", "pending", "state", "row_names", "source_rows"}
_CELL_VALUES = {"observed", "expected", "amount", "details"}
# These kinds have a list of their own, with typed fields.
_LISTS = {
    "dependency": "dependencies",
    "key": "keys",
    "tolerance_dependency": "tolerance_dependencies",
    "tolerance_key": "tolerance_keys",
}
# A finding lies in a list, in a table, in the list of tables, in the run's document.
_FINDING_DEPTH = 4
_encode = json.JSONEncoder(ensure_ascii=False, default=asdict).encode


def table_document(
    result: TableResult, published: Published | None = None, *, values: bool
) -> dict[str, object]:
    """Every field of a result, each finding with its id. Cell values only with `values`."""
    hidden = _INTERNAL if values else _INTERNAL | _CELL_VALUES
    digest, verdicts = (published.digest, published.checks) if published else (Digest(), {})
    table = result.source, result.table_name

    def named(finding: object) -> dict[str, object]:
        about = getattr(finding, "rule", finding)
        if isinstance(about, Measured):
            id_ = about.law.concealed_subject(digest).finding_id(*table)
            law = about.law if values else about.law.with_cells(digest)
            own = {"kind": law.kind, "label": about.law.label(values), "law": law.definition()}
            return {"finding_id": id_, **own}
        if not isinstance(subject := getattr(about, "subject", None), Subject):
            return {}
        verdict = verdicts.get(getattr(about, "signature", ""))
        usual_id = subject.finding_id(*table)
        return {"finding_id": verdict.finding_id if verdict else usual_id, "label": subject.label}

    def record(finding: object) -> dict[str, object]:
        assert is_dataclass(finding)
        document = named(finding)
        for field in fields(finding):
            if field.name not in hidden:
                document[field.name] = plain(getattr(finding, field.name))
        if isinstance(finding, Dependency):
            document["g3"] = finding.g3
        if isinstance(finding, Rule):
            document |= {"nulls": finding.nulls, "law": finding.law.definition()}
        return document

    def plain(value: object) -> object:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {name: plain(item) for name, item in value.items()}
        if isinstance(value, Sequence):
            return [plain(item) for item in value]
        return record(value) if is_dataclass(value) else str(value)

    others = (found for kind, found in result.discoveries.items() if kind not in _LISTS)
    lists = {name: Converted(getattr(result, name), plain) for name in _LISTS.values()}
    return record(result) | lists | {"laws": [record(each) for found in others for each in found]}


def print_json(document: object) -> None:
    sys.stdout.writelines(_pieces(document))
    print()


def _pieces(value: object, depth: int = _FINDING_DEPTH) -> Iterator[str]:
    """Encode a table's findings one at a time, since a million at once would take gigabytes."""
    if depth and isinstance(value, dict):
        yield "{"
        for place, (name, item) in enumerate(value.items()):
            yield ", " if place else ""
            yield _encode({name: 0}).removeprefix("{").removesuffix("0}")
            yield from _pieces(item, depth - 1)
        yield "}"
    elif depth and isinstance(value, list | Converted):
        yield "["
        for place, item in enumerate(value):
            yield ", " if place else ""
            yield from _pieces(item, depth - 1)
        yield "]"
    else:
        yield _encode(value)
