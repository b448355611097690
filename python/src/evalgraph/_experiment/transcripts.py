"""Tells a conversation from an answer's own `transcript`, as the server does. Reading it is left to the server."""

import re

from .._json import Json

_SAYS = {"content", "parts", "tool_calls", "toolCalls", "function_call", "refusal"}
_SPEAKERS = ("system", "user", "human", "assistant", "ai")
# Those of LangChain's messages, and of the items of OpenAI's Responses.
_TYPES = re.compile(r"(system|human|ai|tool)(Message(Chunk)?)?|reasoning|\w+_call(_output)?", re.IGNORECASE)


def _is_message(entry: Json) -> bool:
    match entry:
        case [speaker, _]:
            return speaker in _SPEAKERS
        case {"role": str()} if isinstance(entry, dict):
            return not _SAYS.isdisjoint(entry)
        case {"kind": "request" | "response", "parts": list()}:
            return True
        case {"type": "constructor", "id": [*_, str(name)]} | {"type": str(name)}:
            return bool(_TYPES.fullmatch(name))
    return False


def is_transcript(value: Json) -> bool:
    match value:
        case str():
            return bool(re.match(r"\s*\[\s*\{", value) and re.search(r"[\"']role[\"']\s*:", value))
        case list(entries) | {"messages": list(entries)} | {"input": list(entries)} | {"contents": list(entries)}:
            return any(map(_is_message, entries))
    return _is_message(value)
