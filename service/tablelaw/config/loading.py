"""Reads a configuration file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tablelaw.config.jobs import Config
from tablelaw.errors import UsageError
from tablelaw.settings import with_variables
from tablelaw.urls import is_spark, without_password

MAX_BYTES = 4 * 10**6
MAX_VALUES = 200_000
_SQLITE = "sqlite:///"


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """Leaves plain scalars as text for pydantic to type.

    YAML would read a column named `no` as false, `010` as 8 and `1:30` as 90. The parser is
    libyaml's, for speed, and the composer is Python's, which can be stopped at a limit.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [
            (tag, re.compile("^(?:true|false|True|False)$") if tag.endswith(":bool") else pattern)
            for tag, pattern in resolvers
            if tag.endswith((":null", ":merge", ":bool"))
        ]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, content: bytes) -> None:
        yaml.CSafeLoader.__init__(self, content)
        yaml.composer.Composer.__init__(self)
        self._values = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        # A key has no index.
        self._values += index is not None
        if self._values >= MAX_VALUES:
            raise UsageError(
                f"it holds {MAX_VALUES:,} values or more. Split it by job, and keep a long list "
                "of values in a table."
            )
        return super().compose_node(parent, index)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            # Left alone, the second of two `rules:` would silently replace the first.
            if key.value in seen:
                raise UsageError(f"line {key.start_mark.line + 1}: {key.value!r} is given twice.")
            seen.add(key.value)
            if not key.tag.endswith(":merge"):
                # A key is a name, also the setting `null`.
                key.tag = self.DEFAULT_SCALAR_TAG
            if key.value == "null" and value.value in ("NULL", "Null", "null"):
                # It is the text that a file has for NULL.
                value.tag = self.DEFAULT_SCALAR_TAG
        return node


def load_config(path: Path) -> Config:
    """Read and validate a file. Relative paths in it start at its folder."""
    try:
        document = _expanded(_parsed(path), iter(range(MAX_VALUES)))
        config = Config.checked(document).read_from(path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    folder = path.absolute().parent
    sources = {
        name: source.model_copy(update={"url": _anchored(source.url, folder)})
        for name, source in config.sources.items()
    }
    return config.model_copy(update={"store": _anchored(config.store, folder), "sources": sources})


def _parsed(path: Path) -> object:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UsageError(f"it is larger than {MAX_BYTES // 10**6} MB. Split it by job.")
        document = yaml.load(content, _Loader)
    except OSError as error:
        raise UsageError(
            f"cannot be read ({error.strerror}). `tablelaw init SOURCE` writes a configuration."
        ) from None
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(
            f"line {line} is not valid YAML. Check the indentation (spaces, not tabs), and put "
            'quotes around a value that starts with * or holds ": " or ${...}.'
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError("it is not YAML text in UTF-8 or UTF-16. Save it as UTF-8.") from None
    if not isinstance(document, dict):
        raise UsageError("it holds no settings. `tablelaw init SOURCE` writes a configuration.")
    return document


def _expanded(value: object, allowance: Iterator[int], place: tuple[object, ...] = ()) -> object:
    """Fill in `${NAME}`, after parsing, so that a variable's content is never read as YAML."""
    if next(allowance, None) is None or len(place) > 20:
        raise UsageError("its aliases repeat or nest without end. Write the settings out.")
    if isinstance(value, dict):
        return {key: _expanded(item, allowance, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, allowance, (*place, None)) for item in value]
    if not isinstance(value, str):
        return value
    expanded = with_variables(value)
    match place:
        case ("jobs", _, "tables", *_, "where" | "check") | ("jobs", _, "tables", _, "computed", _):
            # SQL is stored, so its variables are filled in only when a source runs it.
            return value
    return expanded


def _anchored(url: str, folder: Path) -> str:
    if url.startswith(_SQLITE):
        return _SQLITE + _anchored(url.removeprefix(_SQLITE), folder)
    # Behind a folder, a mistyped URL would pass for a path and be shown with its password.
    if "://" in url or is_spark(url) or without_password(url) != url:
        return url
    return str(folder / Path(url).expanduser())
