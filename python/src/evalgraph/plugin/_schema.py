"""Configs and judges' verdicts, declared as a pydantic model or a dataclass.

pydantic does its own checking. Dataclasses are checked here, so that a plugin needs no package at all.
"""

import dataclasses
import enum
import json
import reprlib
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Annotated, Literal, TypeAlias, TypeVar, cast, get_args, get_origin

from ._json import Json, JsonObject, NotJsonError, to_json

Parsed = TypeVar("Parsed")
Place: TypeAlias = tuple[str | int, ...]


class InvalidError(ValueError):
    """A value that does not fit its schema."""

    def __init__(self, problems: list[tuple[Place, str]]) -> None:
        self.problems = problems
        lines = [f"{'.'.join(map(str, place))}: {message}" if place else message for place, message in problems[:5]]
        super().__init__("; ".join(line.rstrip(".") for line in lines) + ".")


@dataclasses.dataclass(frozen=True)
class _Shape:
    schema: JsonObject
    parse: Callable[[Json, Place], object]


def is_schema(declared: object) -> bool:
    return isinstance(declared, type) and (
        hasattr(declared, "model_json_schema") or dataclasses.is_dataclass(declared) or declared is dict
    )


def json_schema(declared: type) -> JsonObject:
    return _shape_of(declared).schema


def parse(declared: type[Parsed], value: Json) -> Parsed:
    """Raises `InvalidError`, which lists each wrong field."""
    return cast(Parsed, _shape_of(cast(type, declared)).parse(value, ()))


def with_defaults(declared: type, given: JsonObject) -> JsonObject:
    """The config to store. It takes a default only where writing that out means the same as leaving it out."""
    parsed: object = parse(declared, given)
    stored = given
    for key, field in cast(dict[str, JsonObject], json_schema(declared).get("properties", {})).items():
        if key in given or field.get("default") is None:
            continue
        filled = {**stored, key: field["default"]}
        try:
            if _vars_of(parse(declared, filled)) == _vars_of(parsed):
                stored = filled
        except InvalidError:
            continue
    return stored


def _vars_of(parsed: object) -> object:
    """Some versions of pydantic tell two models apart by which fields were given, and that is no difference here."""
    return getattr(parsed, "__dict__", parsed)


def _refuse(place: Place, wanted: str, value: Json) -> typing.NoReturn:
    raise InvalidError([(place, f"must be {wanted}, but is {reprlib.repr(value)}.")])


_SCALARS: dict[object, tuple[str, str, tuple[type, ...]]] = {
    str: ("string", "text", (str,)),
    bool: ("boolean", "true or false", (bool,)),
    int: ("integer", "a whole number", (int,)),
    float: ("number", "a number", (int, float)),
    types.NoneType: ("null", "null", (types.NoneType,)),
}


@cache
def _shape_of(declared: type) -> _Shape:
    return _shape(declared, ())


def _shape(hint: object, parents: tuple[object, ...]) -> _Shape:
    origin = get_origin(hint) or hint
    arguments = get_args(hint)
    if hint in parents:
        return _Shape({}, lambda value, place: _shape_of(cast(type, hint)).parse(value, place))
    # A name that is still text is the inside of a recursive alias, such as Json.
    if hint is object or hint is typing.Any or isinstance(hint, str | typing.ForwardRef):
        return _Shape({}, lambda value, _: value)
    if origin is Annotated:
        inner = _shape(arguments[0], parents)
        # Any other note is a constraint of some library, which would go unchecked here.
        if all(isinstance(note, str) for note in arguments[1:]):
            return _Shape({**inner.schema, "description": " ".join(arguments[1:])}, inner.parse)
    if origin is Literal:
        return _choice(arguments)
    if origin in (typing.Union, types.UnionType):
        return _union([_shape(argument, parents) for argument in arguments])
    if origin in _SCALARS:
        return _scalar(hint)
    if origin in (list, set, frozenset, Sequence) or (origin is tuple and arguments[1:] in ((), (...,))):
        container = cast(Callable[[list[object]], object], list if origin is Sequence else origin)
        return _array(container, _shape(arguments[0] if arguments else object, parents))
    if origin in (dict, Mapping) and arguments[:1] in ((), (str,)):
        return _mapping(_shape(arguments[1] if arguments else object, parents))
    if isinstance(hint, type):
        if issubclass(hint, enum.Enum):
            return _choice(list(hint))
        if hasattr(hint, "model_json_schema"):
            return _model(cast(_Model, hint))
        if dataclasses.is_dataclass(hint):
            return _dataclass(hint, (*parents, hint))
    raise TypeError(f"A dataclass cannot be checked with the type {hint}. Use a simpler type, or a pydantic model.")


def _scalar(hint: object) -> _Shape:
    name, wanted, accepted = _SCALARS[hint]

    def parse_scalar(value: Json, place: Place) -> object:
        if type(value) not in accepted:
            _refuse(place, wanted, value)
        return float(cast(float, value)) if hint is float else value

    return _Shape({"type": name}, parse_scalar)


def _choice(options: Sequence[object]) -> _Shape:
    values = [to_json(option) for option in options]

    def parse_choice(value: Json, place: Place) -> object:
        for option, written in zip(options, values, strict=True):
            if value == written and isinstance(value, bool) == isinstance(written, bool):
                return option
        _refuse(place, f"one of {', '.join(json.dumps(written) for written in values)}", value)

    typed: JsonObject = {"type": "string"} if all(isinstance(value, str) for value in values) else {}
    return _Shape({**typed, "enum": values}, parse_choice)


def _union(branches: list[_Shape]) -> _Shape:
    def parse_union(value: Json, place: Place) -> object:
        errors = []
        for branch in branches:
            try:
                return branch.parse(value, place)
            except InvalidError as error:
                errors.append(error)
        # The branch that got deepest into the value is most likely the one that was meant.
        raise max(errors, key=lambda error: len(error.problems[0][0]))

    return _Shape({"anyOf": [branch.schema for branch in branches]}, parse_union)


def _array(container: Callable[[list[object]], object], item: _Shape) -> _Shape:
    def parse_array(value: Json, place: Place) -> object:
        if not isinstance(value, list):
            _refuse(place, "a list", value)
        return container([item.parse(each, (*place, at)) for at, each in enumerate(value)])

    return _Shape({"type": "array", "items": item.schema}, parse_array)


def _mapping(item: _Shape) -> _Shape:
    def parse_mapping(value: Json, place: Place) -> object:
        if not isinstance(value, dict):
            _refuse(place, "an object", value)
        return {key: item.parse(each, (*place, key)) for key, each in value.items()}

    return _Shape({"type": "object", "additionalProperties": item.schema}, parse_mapping)


def _dataclass(declared: type, parents: tuple[object, ...]) -> _Shape:
    hints = typing.get_type_hints(declared, localns={"Json": Json}, include_extras=True)
    fields = [field for field in dataclasses.fields(declared) if field.init]
    shapes = {field.name: _shape(hints[field.name], parents) for field in fields}
    properties: JsonObject = {}
    required: list[str] = []
    for field in fields:
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        if default is dataclasses.MISSING:
            required.append(field.name)
        try:
            properties[field.name] = {**shapes[field.name].schema, "default": to_json(default)}
        except NotJsonError:
            properties[field.name] = shapes[field.name].schema

    def parse_dataclass(value: Json, place: Place) -> object:
        if not isinstance(value, dict):
            _refuse(place, "an object", value)
        problems: list[tuple[Place, str]] = [((*place, key), "is missing.") for key in required if key not in value]
        parsed = {}
        for key in (key for key in shapes if key in value):
            try:
                parsed[key] = shapes[key].parse(value[key], (*place, key))
            except InvalidError as error:
                problems += error.problems
        if problems:
            raise InvalidError(problems)
        try:
            return declared(**parsed)
        except (ValueError, AssertionError) as error:
            raise InvalidError([(place, str(error) or "is refused by __post_init__.")]) from error

    return _Shape({"type": "object", "properties": properties, "required": list(required)}, parse_dataclass)


class _Model(typing.Protocol):
    def model_json_schema(self) -> JsonObject: ...
    def model_validate_json(self, text: str, /) -> object: ...


def _model(model: _Model) -> _Shape:
    def parse_model(value: Json, place: Place) -> object:
        try:
            # From JSON, so that a strict model still takes a list for a tuple and text for an enum.
            return model.model_validate_json(json.dumps(value))
        except ValueError as error:
            if not hasattr(error, "errors"):
                raise
            raise InvalidError([((*place, *issue["loc"]), issue["msg"]) for issue in error.errors()]) from error

    schema = model.model_json_schema()
    definitions = cast(JsonObject, schema.pop("$defs", {}))
    return _Shape(cast(JsonObject, _inlined(schema, definitions, ())), parse_model)


def _inlined(schema: Json, definitions: JsonObject, parents: tuple[str, ...]) -> Json:
    """Without references, which the server's search for unknown keys and some providers do not follow."""
    if isinstance(schema, list):
        return [_inlined(item, definitions, parents) for item in schema]
    if not isinstance(schema, dict):
        return schema
    own = {key: _inlined(value, definitions, parents) for key, value in schema.items()}
    reference = own.get("$ref")
    if not isinstance(reference, str):
        return own
    del own["$ref"]
    name = reference.removeprefix("#/$defs/")
    target = {} if name in parents else _inlined(definitions.get(name, {}), definitions, (*parents, name))
    return {**cast(JsonObject, target), **own}
