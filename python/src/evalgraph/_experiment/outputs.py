"""From what a task returned to an output, and from there to the server."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields

from .._json import Json, JsonObject, to_json
from .._operation import Identified, mutation
from .._transport import Transport
from ..errors import EvalgraphError
from ..task import TaskResult
from .transcripts import is_transcript

RECORD = mutation("recordOutputs", Identified, repeatable=True)

RESULT_KEYS = {field.name for field in fields(TaskResult)}
USAGE_NAMES = {
    "inputTokens": ("input_tokens", "prompt_tokens", "inputTokens"),
    "outputTokens": ("output_tokens", "completion_tokens", "outputTokens"),
    "totalTokens": ("total_tokens", "totalTokens"),
    "costUsd": ("cost_usd", "costUsd"),
}
# Anthropic and Bedrock leave these out of their input tokens. OpenAI and LiteLLM count them in `prompt_tokens`.
CACHE_NAMES = (
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cacheReadInputTokens",
    "cacheWriteInputTokens",
)


def _first(record: JsonObject, *names: str) -> Json:
    return next((record[name] for name in names if record.get(name) is not None), None)


def _document(given: Json) -> Json:
    """Retrievers' documents have fields of their own, which go to the metadata."""
    if not isinstance(given, dict):
        return {"id": str(given)} if isinstance(given, int) else {"text": given}
    known = ("id", "text", "page_content", "title", "score", "metadata")
    others = {key: value for key, value in given.items() if key not in known}
    metadata = given.get("metadata")
    return {
        "id": None if given.get("id") is None else str(given["id"]),
        "text": _first(given, "text", "page_content"),
        "title": given.get("title"),
        "score": given.get("score"),
        "metadata": {**others, **(metadata if isinstance(metadata, dict) else {})} or None,
    }


def _tool_call(given: Json) -> Json:
    """Also reads the shapes of OpenAI, Anthropic and LangChain, whose arguments would otherwise be lost."""
    if not isinstance(given, dict):
        return {"name": given}
    function = given.get("function")
    call = {**given, **function} if isinstance(function, dict) else given
    arguments = _first(call, "arguments", "args", "input")
    if isinstance(arguments, str) and (isinstance(function, dict) or given.get("type") == "function_call"):
        # OpenAI writes them as text, and a trace or a transcript of the same call gives an object.
        with suppress(ValueError):
            arguments = to_json(json.loads(arguments))
    return {
        "name": call.get("name"),
        "arguments": arguments,
        "result": call.get("result"),
        "success": call.get("success"),
    }


def _usage(given: Json) -> JsonObject:
    if not isinstance(given, dict):
        raise TypeError("The task's usage must be a dict, such as {'input_tokens': 10, 'output_tokens': 2}.")
    usage = {name: _first(given, *names) for name, names in USAGE_NAMES.items()}
    if isinstance(fresh := usage["inputTokens"], int) and "prompt_tokens" not in given:
        usage["inputTokens"] = fresh + sum(count for name in CACHE_NAMES if isinstance(count := given.get(name), int))
    return usage


def _as_list(result: JsonObject, name: str) -> list[Json] | None:
    value = result.get(name)
    if value is None or isinstance(value, list):
        return value
    raise TypeError(f"The task's {name} must be a list.")


def _is_result(returned: object, value: JsonObject) -> bool:
    """An answer may have a `transcript` of its own, such as the words of a recording, so only messages count."""
    if isinstance(returned, TaskResult):
        return True
    if not (isinstance(returned, Mapping) and value.keys() <= RESULT_KEYS):
        return False
    transcript = value.get("transcript")
    return is_transcript(transcript) if transcript else "output" in value


def stray_key(returned: object) -> str | None:
    """The key that makes a dict with an `output` the answer as a whole, which its author may not have meant."""
    if not (isinstance(returned, Mapping) and "output" in returned):
        return None
    return min(map(str, returned.keys() - RESULT_KEYS), default=None)


def output_of(returned: object) -> JsonObject:
    """Raises a TypeError for what cannot be stored."""
    try:
        value = to_json(returned)
    except TypeError as error:
        raise TypeError(f"The task returned what JSON cannot hold: {error}.") from None
    result = value if isinstance(value, dict) and _is_result(returned, value) else {"output": value}
    documents = _as_list(result, "documents")
    calls = _as_list(result, "tool_calls")
    output: JsonObject = {
        "output": result.get("output"),
        "documents": None if documents is None else [_document(document) for document in documents],
        "toolCalls": None if calls is None else [_tool_call(call) for call in calls],
        "transcript": result.get("transcript") or None,
        "metadata": result.get("metadata"),
        "latencyMs": result.get("latency_ms"),
        **_usage(result.get("usage") or {}),
    }
    return {key: value for key, value in output.items() if value is not None}


def is_refusal(error: EvalgraphError) -> bool:
    """The server will not take what was sent, which says nothing about other requests."""
    return error.code in ("BAD_USER_INPUT", "BAD_REQUEST", "LIMIT_EXCEEDED") and not error.busy


def save_outputs(api: Transport, experiment_id: str, outputs: list[JsonObject]) -> None:
    """An output that the server refuses becomes a failed one that says why, and the others are still saved."""
    try:
        api.get(RECORD, input={"experimentId": experiment_id, "outputs": outputs})
    except EvalgraphError as error:
        if error.applied:
            return
        if not is_refusal(error):
            raise
        if half := len(outputs) // 2:
            save_outputs(api, experiment_id, outputs[:half])
            save_outputs(api, experiment_id, outputs[half:])
            return
        failed = {key: outputs[0].get(key) for key in ("itemKey", "trial", "traceId", "spanId")}
        failed["error"] = f"The output could not be stored. {error.message[-500:]}"
        api.get(RECORD, input={"experimentId": experiment_id, "outputs": [failed]})
