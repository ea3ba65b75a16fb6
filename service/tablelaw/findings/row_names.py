"""The names of rows as people and the store get them, which may differ from the source's own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, ForwardRef, NamedTuple, TypeVar, get_args

from tablelaw.findings.history import Digest
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Measured, Remeasured

T = TypeVar("T")
_ROW_FIELDS = ("row_key", "witness_key", "left_key", "right_key")


class RowContent(NamedTuple):
    """What tells a row from others once it has moved."""

    digest: str
    identifiers: RowKey
    """Its cells that may turn out to be a key."""


@dataclass(frozen=True, slots=True)
class RowNames:
    unasked: Mapping[str, bool] = field(default_factory=dict)
    """The columns of a primary key that `key` does not name, and whether each is private."""
    contents: Mapping[tuple[object, ...], RowContent] = field(default_factory=dict, repr=False)
    """If rows are named by their place, the content of each row that a finding names."""
    shown_key: tuple[str, ...] = ()
    """A discovered key of such a table that people may see."""
    tracked_key: tuple[str, ...] = ()
    """One by which mutes follow their rows. It may be personal."""

    def content(self, key: RowKey | None) -> RowContent | None:
        return self.contents.get(tuple(key.values())) if key else None

    def shown(self, key: RowKey) -> RowKey:
        """Put the discovered key for the row's place."""
        if not self.shown_key or (content := self.content(key)) is None:
            return key
        found = {name: content.identifiers[name] for name in self.shown_key}
        # A file's rows keep their number, by which people and programs find them.
        return {**key, **found} if "_row" in key else found

    def stored(self, key: RowKey, digest: Digest) -> RowKey:
        """An e-mail address is hidden even in a column that seemed to hold none."""
        return dict(self.shown(key)) | {
            name: digest(name, str(key[name]))
            for name, private in self.unasked.items()
            if name in key and (private or "@" in str(key[name]))
        }


def rows_in(findings: object) -> Iterator[RowKey]:
    """Yield each row that some findings name, however deep they lie."""
    if isinstance(findings, dict):
        findings = list(findings.values())
    if _are_findings(findings):
        for finding in findings:  # type: ignore[attr-defined]
            yield from rows_in(finding)
        return
    kind: type = type(findings)
    rows, others = _fields(kind)
    yield from filter(None, (getattr(findings, name) for name in rows))
    for name in others:
        yield from rows_in(getattr(findings, name))


def renamed(
    findings: T,
    new_name: Callable[[RowKey], RowKey],
    new_fingerprint: Callable[[Any], str] | None = None,
) -> T:
    """Copy findings of any class with other names for their rows, so that no class is forgotten."""
    given: Any = findings
    if isinstance(given, dict) and _are_findings(values := list(given.values())):
        return dict(zip(given, renamed(values, new_name, new_fingerprint), strict=True))  # type: ignore[return-value]
    if _are_findings(given):
        return type(given)(renamed(each, new_name, new_fingerprint) for each in given)  # type: ignore[no-any-return]
    kind: type = type(given)
    rows, others = _fields(kind)
    changes: dict[str, object] = {n: new_name(key) for n in rows if (key := getattr(given, n))}
    if new_fingerprint and hasattr(given, "fingerprint"):
        changes["fingerprint"] = new_fingerprint(given)
    for name in others:
        own = getattr(given, name)
        if (new := renamed(own, new_name, new_fingerprint)) is not own:
            changes[name] = new
    return replace(given, **changes) if changes else findings


def _are_findings(value: object) -> bool:
    """Laws name no rows, and come by the million."""
    first = value[0] if isinstance(value, list | tuple) and value else None
    return is_dataclass(first) and not isinstance(first, Measured | Remeasured)


@cache
def _fields(kind: Any) -> tuple[list[str], list[str]]:
    """The fields of a class that name a row, or else those in which such findings may lie."""
    own = fields(kind) if is_dataclass(kind) else ()
    rows = [each.name for each in own if each.name in _ROW_FIELDS]
    return rows, [] if rows else [each.name for each in own if _may_name_rows(each.type)]


def _may_name_rows(annotation: Any) -> bool:
    """A type that the annotation leaves open might."""
    if annotation in (Any, object) or isinstance(annotation, str | ForwardRef):
        return True
    return any(_fields(annotation)) or any(map(_may_name_rows, get_args(annotation)))
