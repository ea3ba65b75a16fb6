"""The configuration's JSON Schema, in which each setting is described by its docstring.

Pydantic's `use_attribute_docstrings` would parse the source of every class in every run.
"""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from tablelaw.config.jobs import Config


def json_schema() -> JsonSchemaValue:
    return Config.model_json_schema(schema_generator=_Described)


class _Described(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return _described(super().model_schema(schema), schema["cls"])

    def dataclass_schema(self, schema: Any) -> JsonSchemaValue:
        return _described(super().dataclass_schema(schema), schema["cls"])


def _described(schema: JsonSchemaValue, settings: type) -> JsonSchemaValue:
    for each in reversed(settings.__mro__):
        if each.__module__.startswith("tablelaw."):
            definition: Any = ast.parse(inspect.getsource(each)).body[0]
            for statements in pairwise(definition.body):
                match statements:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        schema["properties"].get(name, {})["description"] = inspect.cleandoc(text)
    return schema
