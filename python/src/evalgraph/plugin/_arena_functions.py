"""Calls an arena's targets and hooks with the arguments that Agent Arena gives them."""

import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import cast

from ._attempt import finish
from ._evaluator import Function
from ._faults import PluginError
from ._json import Json, JsonObject, NotJsonError, to_json

_ANSWER_KEYS = ("output", "text", "answer")


class Record(dict[str, object]):
    """Its fields are both attributes, as in Agent Arena, and keys, as in a hook written in JavaScript."""

    def __getattr__(self, name: str) -> object:
        if name not in self:
            raise AttributeError(f'There is no field "{name}". The fields are: {", ".join(self)}.')
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value


def case_record(case: Mapping[str, object]) -> Record:
    metadata = cast(JsonObject, case.get("metadata") or {})
    return Record({**case, "metadata": metadata, "params": metadata.get("params") or {}})


def call(role: str, function: Function, arguments: list[Json]) -> Json:
    try:
        return to_json(_ROLES[role](function, arguments))
    except NotJsonError as error:
        raise PluginError(f"returned {error}.") from None


def _target(function: Function, arguments: list[Json]) -> object:
    prompt, details = arguments
    parameters = list(inspect.signature(function).parameters.values())
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    named = {parameter.name for parameter in parameters[1:]}
    given = {
        name: value
        for name, value in cast(JsonObject, details).items()
        if name in named or (takes_all and name != parameters[0].name)
    }
    answer = finish(function(prompt, **given))
    if isinstance(answer, Mapping):
        key = next((key for key in _ANSWER_KEYS if key in answer), None)
        return answer if key is None else {**answer, "output": answer[key]}
    return next(({"output": getattr(answer, key)} for key in _ANSWER_KEYS if hasattr(answer, key)), answer)


def _pre_request(function: Function, arguments: list[Json]) -> object:
    """Python hooks have the system prompt apart from the messages, and may change the request in place."""
    shown, case, model_key = cast(tuple[JsonObject, JsonObject, str], arguments)
    messages = cast(list[JsonObject], shown["messages"])
    system = messages.pop(0)["content"] if messages[0]["role"] == "system" else None
    prompt = next((turn["content"] for turn in reversed(messages) if turn["role"] == "user"), "")
    request = Record(
        prompt=prompt,
        messages=messages,
        system=system,
        max_tokens=shown.get("max_tokens"),
        temperature=shown.get("temperature"),
    )
    returned = finish(function(request, case_record(case), model_key))
    changed = to_json(request if returned is None else returned)
    if not isinstance(changed, dict):
        return changed
    if changed.pop("prompt", prompt) != prompt:
        raise PluginError("changed request.prompt, which is only a view. Change request.messages.")
    if (system := changed.pop("system", system)) and isinstance(turns := changed.get("messages"), list):
        turns.insert(0, {"role": "system", "content": system})
    return _without_none(changed)


def _post_process(function: Function, arguments: list[Json]) -> object:
    output, case, context = cast(tuple[Json, JsonObject, JsonObject], arguments)
    test_case = case_record(case)
    record = Record(context, test_case=test_case, params=test_case.params, project_root=Path(os.getcwd()))
    returned = finish(function(output, test_case, record))
    if not isinstance(returned, Mapping):
        return returned
    # An output that is handed back may have a "score" of its own, which is no verdict of the hook's.
    return {"output": returned} if returned == output else _without_none(returned)


def _on_result(function: Function, arguments: list[Json]) -> None:
    absent = dict.fromkeys(("output", "error", "score", "passed", "reason"))
    finish(function(Record({**absent, **cast(JsonObject, arguments[0])})))


def _without_none(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value is not None}


_ROLES: dict[str, Callable[[Function, list[Json]], object]] = {
    "target": _target,
    "pre_request": _pre_request,
    "post_process": _post_process,
    "on_result": _on_result,
}
