"""Results as JSON, for `--format json`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.identity import Subject
from tablelaw.findings.tables import TableResult

_INTERNAL = {"fingerprint", "recipe", "subject", "sample", "point"}
_CELL_VALUES = {"observed", "expected"}


def table_document(result: TableResult, *, values: bool) -> dict[str, object]:
    """Every field of a result, each finding with its id. Cell values only with `values`."""
    hidden = _INTERNAL if values else _INTERNAL | _CELL_VALUES

    def record(finding: object) -> dict[str, object]:
        assert is_dataclass(finding)
        document: dict[str, object] = {}
        subject = getattr(getattr(finding, "rule", finding), "subject", None)
        if isinstance(subject, Subject):
            document["finding_id"] = subject.finding_id(result.source, result.table_name)
            document["label"] = subject.label
        for field in fields(finding):
            if field.name not in hidden:
                document[field.name] = plain(getattr(finding, field.name))
        if isinstance(finding, Dependency):
            document["g3"] = finding.g3
        return document

    def plain(value: object) -> object:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {name: plain(item) for name, item in value.items()}
        if isinstance(value, Sequence):
            return [plain(item) for item in value]
        return record(value) if is_dataclass(value) else str(value)

    return record(result)


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False))
