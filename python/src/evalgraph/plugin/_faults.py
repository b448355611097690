"""Says what went wrong in a plugin, in words that continue "The evaluator …"."""

import os
import sys
import traceback
from pathlib import Path

_PACKAGE = str(Path(__file__).parent.parent) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_MESSAGE_CHARACTERS = 1_000
_FRAMES_SHOWN = 4


class PluginError(Exception):
    """A breach of the plugin contract, with a message written for the plugin's author."""


def is_users_file(file: str) -> bool:
    """False for Evalgraph's own files, Python's, and those of installed packages."""
    if (file + os.sep).startswith(("<", _PACKAGE, _STANDARD_LIBRARY)):
        return False
    return {"site-packages", "dist-packages"}.isdisjoint(file.split(os.sep))


def fault_of(error: BaseException) -> str:
    if isinstance(error, PluginError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]
    places = [f'  File "{at.filename}", line {at.lineno}, in {at.name}\n    {at.line}' for at in frames]
    return "\n".join([_headline(error), *places[-_FRAMES_SHOWN:]])


def _headline(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"called sys.exit({'' if error.code is None else repr(error.code)})."
    if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
        return f"has a syntax error in {error.filename}, line {error.lineno}: {error.msg}"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return (
            f'imports "{error.name}", which {sys.executable} does not have. Install its package with '
            f'"{sys.executable} -m pip install", or set EVALGRAPH_PYTHON to an interpreter that has it.'
        )
    try:
        message = str(error)
    except Exception:
        message = ""
    if len(message) > _MESSAGE_CHARACTERS:
        message = f"{message[:_MESSAGE_CHARACTERS]}…"
    return f"raised {type(error).__name__}{message and ': '}{message}"
