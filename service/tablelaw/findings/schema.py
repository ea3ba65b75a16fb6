"""Advice on a table's design."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SchemaAdvice:
    normal_form: str
