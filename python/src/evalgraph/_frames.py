"""Rows from lists and from pandas, as a file for the server, whose rules then say which column is what."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias, cast

from ._json import MAX_SAFE_INTEGER, to_json
from ._transport import Upload
from .errors import bad_input

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = "Iterable[object] | DataFrame"
"""A DataFrame, or any iterable of dicts, dataclasses or pydantic models."""


def _column_values(frame: "DataFrame", at: int) -> list[object]:
    column = frame.iloc[:, at]
    present = column.dropna()
    if column.dtype.kind == "M" and column.dt.tz is None and (present == present.dt.normalize()).all():
        # pandas holds a date as its midnight.
        return list(column.dt.date)
    if column.dtype.kind == "f" and (present.abs() > MAX_SAFE_INTEGER).any():
        name = str(frame.columns[at])
        if name.lower().endswith(("id", "key")):
            raise bad_input(
                f'The column "{name}" holds ids that have lost digits, because pandas made them floats. '
                f'Read it as text, as with dtype={{"{name}": str}}.'
            )
    # A list made by the column itself would widen 32-bit floats.
    return list(column.to_numpy() if column.dtype.kind == "f" else column)


def _records(frame: "DataFrame") -> Iterator[dict[str, object]]:
    # An index with a name was a column once, such as the ids.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame
    names = [str(name) for name in frame.columns]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise bad_input(f'The DataFrame has two columns named "{twice}". Rename or drop one.')
    for values in zip(*(_column_values(frame, at) for at in range(len(names))), strict=True):
        yield dict(zip(names, values, strict=True))


def rows_file(rows: Rows, name: str) -> Upload:
    """JSON Lines, since an upload has no limit on its number of rows."""
    pandas = sys.modules.get("pandas")
    is_frame = pandas is not None and isinstance(rows, pandas.DataFrame)
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise bad_input(f"{name} must be a list of dicts or a DataFrame, but is a {type(rows).__name__}.")
    lines = []
    for at, row in enumerate(_records(cast("DataFrame", rows)) if is_frame else rows, 1):
        try:
            record = to_json(row)
        except TypeError as error:
            raise bad_input(f"{name}, row {at}: JSON cannot hold {error}.") from None
        if not isinstance(record, dict):
            raise bad_input(f'{name}, row {at}: it is a {type(row).__name__}. Give a dict, as in {{"input": ...}}.')
        lines.append(json.dumps(record).encode() + b"\n")
    if not lines:
        raise bad_input(f"{name} has no rows.")
    return Upload(name, b"".join(lines))


def frame_of(rows: Iterable[Mapping[str, object]], columns: list[str], numbers: Iterable[str]) -> "DataFrame":
    """Columns other than `numbers` keep their values as they are, so that an integer beside a gap stays one."""
    try:
        import pandas
    except ImportError:
        raise bad_input("This needs pandas. Install it with `pip install pandas`.") from None
    frame = pandas.DataFrame([[row.get(name) for name in columns] for row in rows], columns=columns, dtype=object)
    for name in numbers:
        frame[name] = pandas.to_numeric(frame[name])
    return frame
