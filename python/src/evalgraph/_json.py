"""Turns what Python programs hold into JSON."""

import dataclasses
import json
import math
import sys
from collections.abc import Iterator, Mapping, Set

from pydantic import BaseModel, JsonValue
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticSerializationError, to_jsonable_python

Json = JsonValue
JsonObject = dict[str, JsonValue]

MAX_SAFE_INTEGER = 2**53 - 1


def _number(value: float) -> Json:
    """Follows the server's rules for numbers in a file, since its JSON has only doubles."""
    if isinstance(value, int):
        return int(value) if abs(value) <= MAX_SAFE_INTEGER else str(int(value))
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() and abs(value) <= MAX_SAFE_INTEGER else float(value)


def _without_numpy(value: object) -> object:
    """Neither library is imported here: a program that holds their values has imported them."""
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.DataFrame):
            return value.to_dict("records")
        if isinstance(value, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
            return value.tolist()
        if isinstance(value, pandas.Period | pandas.Interval):
            return str(value)
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray):
            return list(value) if value.ndim else _without_numpy(value[()])
        if isinstance(value, numpy.floating):
            # Through its text, a 32-bit 0.1 stays 0.1.
            return float(str(value))
        if isinstance(value, numpy.datetime64 | numpy.timedelta64) and isinstance(value.item(), int):
            # In nanoseconds, `item` gives a bare count.
            return value.astype(f"{type(value).__name__}[us]").item()
        if isinstance(value, numpy.generic):
            return value.item()
    return value


def _convert(value: object) -> Json:
    if value is None or type(value) is str or type(value) is bool:
        return value
    if type(value) is int or type(value) is float:
        return _number(value)
    value = _without_numpy(value)
    if isinstance(value, Mapping):
        return {_key(key): _convert(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_convert(entry) for entry in value]
    if isinstance(value, Set):
        # A set's order differs from run to run, which would make the same item look edited.
        return sorted(map(_convert, value), key=json.dumps)
    if isinstance(value, BaseModel):
        return _convert(value.model_dump(mode="json", fallback=_convert))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: _convert(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Iterator):
        raise TypeError(f"a {type(value).__name__}. Read it to its end first, as with ''.join(chunks)")
    try:
        return _convert(to_jsonable_python(value))
    except (PydanticSerializationError, UnicodeDecodeError):
        raise TypeError(f"a value of type {type(value).__name__}") from None


def _key(key: object) -> str:
    converted = _convert(key)
    return converted if isinstance(converted, str) else json.dumps(converted)


def to_json(value: object) -> Json:
    """Raises a TypeError that names what JSON cannot hold."""
    try:
        return _convert(value)
    except RecursionError:
        raise TypeError("a value that contains itself, or is nested too deeply") from None


# Every other value is the user's own JSON, whose keys stay as they are.
_NESTED_INPUTS = {"documents", "tool_calls", "history", "judge", "selection", "score"}


def as_input(fields: Mapping[str, object]) -> dict[str, object]:
    """A mapping in snake case as an input object of the schema."""

    def nested(value: object) -> object:
        if isinstance(value, list | tuple):
            return [nested(entry) for entry in value]
        return as_input(value) if isinstance(value, Mapping) else value

    return {to_camel(key): nested(value) if key in _NESTED_INPUTS else value for key, value in fields.items()}


def given(**fields: object) -> dict[str, object]:
    """An input object of the fields that are not None."""
    return as_input({key: value for key, value in fields.items() if value is not None})
