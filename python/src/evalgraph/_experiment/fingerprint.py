"""A hash of what decides a local evaluator's scores, so that an edited one is not compared with its old self.

It reads compiled code, and not source files, which may be absent or newer than what is running. It follows what the
function names into the user's own code and values, and stops at installed libraries, of which it takes the version.
"""

import contextlib
import dataclasses
import dis
import enum
import functools
import hashlib
import re
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from importlib.machinery import PathFinder
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)

from pydantic import BaseModel

_PLAIN = (type(None), int, float, complex, str, bytes, range, date, time, timedelta, Decimal, Fraction, PurePath)
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


@functools.cache
def _is_users(module_name: str | None) -> bool:
    if module_name == "__main__":
        return True
    if (module_name or "").partition(".")[0] in (*sys.stdlib_module_names, "evalgraph"):
        return False
    file = getattr(sys.modules.get(module_name or ""), "__file__", None) or ""
    return not file.startswith(_LIBRARY_FOLDERS) and "site-packages" not in PurePath(file).parts


def _library(module_name: str | None, name: str) -> str:
    package = sys.modules.get((module_name or "").partition(".")[0])
    return f"{module_name}.{name} {vars(package).get('__version__') if package else None}"


def _names_in(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each name that the code loads or imports, with the instruction that does it."""
    for instruction in dis.get_instructions(code):
        if instruction.opcode in dis.hasname:
            yield instruction.opname, instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _members(module: ModuleType, names: list[str], seen: tuple[ModuleType, ...] = ()) -> object:
    """Of the user's module, only what the function may use. The rest of it is often the application itself."""
    if module in seen or not _is_users(module.__name__):
        return module
    used = {name: vars(module)[name] for name in names if name in vars(module) and not name.startswith("__")}
    return {
        name: _members(value, names, (*seen, module)) if isinstance(value, ModuleType) else value
        for name, value in used.items()
    }


def _closed_over(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        # A variable that is not yet assigned has an empty cell.
        with contextlib.suppress(ValueError):
            yield cell.cell_contents


def _table(value: object) -> object:
    """The content of an array or a DataFrame, such as a table of right answers. None for any other value."""
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.ndarray | numpy.generic):
        return value.tolist() if value.dtype.hasobject else [value.shape, hashlib.sha256(value.tobytes()).digest()]
    if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.DataFrame | pandas.Series):
        return value.to_csv()
    return None


def _parts_of_function(function: FunctionType) -> list[object]:
    used = list(_names_in(function.__code__))
    names = [name for _, name in used]
    values = [function.__globals__.get(name) for step, name in used if step in ("LOAD_GLOBAL", "LOAD_NAME")]
    for step, name in used:
        if step == "IMPORT_NAME":
            values.append(_imported(name))
    values.extend(_closed_over(function))
    values = [_members(value, names) if isinstance(value, ModuleType) else value for value in values]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, *values]


def _imported(name: str) -> object:
    """An import inside a function may not have run yet, so the user's module is read as a file."""
    top, _, rest = name.partition(".")
    spec = PathFinder.find_spec(top) if top else None
    for part in filter(None, rest.split(".")):
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    if not (spec and spec.origin and spec.has_location) or spec.origin.startswith(_LIBRARY_FOLDERS):
        return name
    with open(spec.origin, "rb") as file:
        return file.read()


def _attributes(value: object) -> dict[str, object]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    found = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    return {**found, **getattr(value, "__dict__", {})}


def _is_setting(value: object) -> bool:
    return isinstance(value, _PLAIN) or (isinstance(value, list | tuple) and all(map(_is_setting, value)))


def _is_declared(value: object, depth: int = 4) -> bool:
    """Whether a library's object holds this as a chain holds its prompt. A connection or a lock is no setting."""
    if isinstance(value, dict | list | tuple | set | frozenset):
        entries = list(value.values() if isinstance(value, dict) else value)
        return depth > 0 and (not entries or any(_is_declared(entry, depth - 1) for entry in entries))
    if isinstance(value, (*_PLAIN, enum.Enum, re.Pattern, BaseModel)) or dataclasses.is_dataclass(value):
        return True
    return _is_users((value if isinstance(value, FunctionType | type) else type(value)).__module__)


def _describe(value: object) -> tuple[str, list[object]]:
    """The value's own text, and the values that it is made of."""
    if isinstance(value, (*_PLAIN, enum.Enum)):
        return repr(value), []
    if isinstance(value, re.Pattern):
        return "pattern", [value.pattern, value.flags]
    if isinstance(value, CodeType):
        return "code", [value.co_code, getattr(value, "co_exceptiontable", b""), value.co_names, value.co_consts]
    if isinstance(value, dict):
        return "dict", list(value.copy().items())
    if isinstance(value, list | tuple):
        return "list", list(value)
    if isinstance(value, Set):
        # A set's order differs from run to run.
        return "set", [*sorted(repr(entry) if _is_setting(entry) else fingerprint(entry) for entry in value)]
    if isinstance(value, functools.partial):
        return "partial", [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return "method", [value.__func__, value.__self__]
    if isinstance(value, property):
        return "property", [value.fget]
    if isinstance(value, staticmethod | classmethod):
        return "static", [value.__func__]
    if isinstance(value, ModuleType):
        return _library(value.__name__, ""), []
    if isinstance(value, FunctionType) and _is_users(value.__globals__.get("__name__")):
        return "function", _parts_of_function(value)
    if isinstance(value, type):
        if not _is_users(value.__module__):
            return _library(value.__module__, value.__qualname__), []
        # Of the names that Python and libraries add to a class, some say only where in the file it is.
        own = {name: entry for name, entry in vars(value).items() if not name.startswith("__") or callable(entry)}
        return "class", [value.__bases__, own, vars(value).get("__pydantic_fields__")]
    if isinstance(value, BuiltinFunctionType | MethodDescriptorType):
        return value.__qualname__, [getattr(value, "__self__", None)]
    if (table := _table(value)) is not None:
        return "table", [table]
    attributes = _attributes(value)
    if "__wrapped__" in attributes:
        return "wrapper", [attributes["__wrapped__"]]
    if isinstance(value, FunctionType):
        # A library's factory may have closed over the user's settings or functions.
        kept = [cell for cell in _closed_over(value) if _is_setting(cell) or isinstance(cell, FunctionType)]
        return _library(value.__module__, value.__qualname__), [*kept]
    if _is_users(type(value).__module__) or isinstance(value, SimpleNamespace):
        return "object", [type(value), attributes]
    if isinstance(value, Mapping) and type(value).__module__ != "os":
        return "dict", list(value.items())
    # Of a library's object, such as a scorer or an HTTP client, only the settings count.
    settings = {name: entry for name, entry in attributes.items() if not name.startswith("_") and _is_declared(entry)}
    return "library object", [type(value), settings]


def fingerprint(function: object) -> str:
    digest = hashlib.sha256()
    # Holds each value, so that its id is not used again.
    seen: dict[int, tuple[int, object]] = {}
    waiting = deque([function])
    while waiting:
        value = waiting.popleft()
        if id(value) in seen:
            digest.update(f"as {seen[id(value)][0]};".encode())
            continue
        # Whether two equal constants are one object is the compiler's choice.
        if not isinstance(value, (*_PLAIN, tuple, frozenset, CodeType)):
            seen[id(value)] = (len(seen), value)
        text, parts = _describe(value)
        digest.update(f"{len(text)} {text} {len(parts)};".encode(errors="backslashreplace"))
        waiting.extend(parts)
    return digest.hexdigest()
