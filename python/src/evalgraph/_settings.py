"""Where the server is, from the arguments, the environment or a data folder."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from .errors import EvalgraphError


@dataclass(frozen=True)
class Address:
    url: str
    api_key: str | None


def setting(value: str | None, variable: str) -> str | None:
    """An argument, or else its variable. One that CI leaves empty is not set."""
    value = os.environ.get(variable) if value is None else value
    return value if value and value.strip() else None


def blank_name(name: str, value: str | None, variable: str) -> str | None:
    """The name under which a setting was given as empty text, if it was."""
    given = os.environ.get(variable) if value is None else value
    if given is None or given.strip():
        return None
    return variable if value is None else name


def no_server(folder: Path) -> EvalgraphError:
    return EvalgraphError(
        "UNREACHABLE",
        f"No Evalgraph server has {folder.resolve()} open. Start one with `evalgraph serve` in the folder that holds "
        "it, name another folder as data_dir=, or give a server's address as url= or EVALGRAPH_URL.",
    )


def published_address(folder: Path) -> Address:
    """`evalgraph serve` writes this file into the folder of its embedded database, for that folder's owner."""
    try:
        address = json.loads((folder / "server.json").read_bytes())
        return Address(address["url"], address["token"])
    except (OSError, ValueError, KeyError):
        raise no_server(folder) from None
