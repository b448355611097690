"""JSON values, and turning what Python code returns into them."""

import dataclasses
import enum
import json
import math
import numbers
import reprlib
from collections.abc import Mapping
from decimal import Decimal
from typing import TypeAlias

Json: TypeAlias = bool | int | float | str | list["Json"] | dict[str, "Json"] | None
JsonObject: TypeAlias = dict[str, Json]

_MAX_DEPTH = 200


class NotJsonError(ValueError):
    """Its message names the value and where it is, as in "nan as metrics.bleu"."""


def as_text(value: Json) -> str:
    """A string as it is, None as "", and anything else as JSON with sorted keys."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":"))


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def to_json(value: object, path: tuple[str, ...] = ()) -> Json:
    """Also reads NumPy's and PyTorch's values, dataclasses and pydantic models. Refuses what JSON would change."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, enum.Enum):
        return to_json(value.value, path)
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return float(value)
    if len(path) > _MAX_DEPTH:
        raise NotJsonError(f"a value that contains itself, or is nested more than {_MAX_DEPTH} levels deep")
    if isinstance(value, Mapping):
        return {as_text(to_json(key, path)): to_json(item, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item, (*path, str(at))) for at, item in enumerate(value)]
    if not isinstance(value, type | numbers.Number):
        if dataclasses.is_dataclass(value):
            return to_json({field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, path)
        if hasattr(value, "model_dump"):
            return to_json(value.model_dump(mode="json", by_alias=True), path)
        if hasattr(value, "tolist"):
            return to_json(value.tolist(), path)
    place = f" as {'.'.join(path)}" if path else ""
    kind = "is not a finite number" if isinstance(value, numbers.Number) else "JSON cannot hold"
    raise NotJsonError(f"{reprlib.repr(value)}{place}, which {kind}")
