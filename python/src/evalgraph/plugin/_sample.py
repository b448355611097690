"""What an evaluator is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Literal, TypeVar, cast

from ._json import Json, JsonObject, camel_case


@dataclass(kw_only=True)
class Document:
    """Something the application retrieved."""

    id: str | None = None
    text: str | None = None
    title: str | None = None
    score: float | None = None
    metadata: JsonObject = field(default_factory=dict)


@dataclass(kw_only=True)
class ToolCall:
    name: str
    id: str | None = None
    arguments: Json = None
    result: Json = None
    success: bool | None = None
    """None when the application did not say."""


@dataclass(kw_only=True)
class Message:
    """One turn of a conversation."""

    role: str
    content: str = ""
    reasoning: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    tool_call_id: str | None = None
    """In a tool's message, the call that it answers."""
    failed: bool = False
    """In a tool's message, that the call is said to have failed."""


@dataclass(kw_only=True)
class Span:
    """One step of a trace."""

    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str | None = None
    name: str
    kind: str = ""
    """Such as `LLM`, `TOOL` or `RETRIEVER`."""
    status: Literal["UNSET", "OK", "ERROR"] = "UNSET"
    start_ms: float = 0
    """Milliseconds since 1970."""
    duration_ms: float = 0
    model: str | None = None
    input: Json = None
    output: Json = None
    attributes: JsonObject = field(default_factory=dict)


@dataclass(kw_only=True)
class Tokens:
    input: int | None = None
    output: int | None = None
    total: int | None = None


@dataclass(kw_only=True)
class Simulation:
    """The simulated user's side of a conversation. Its amounts are no part of the application's."""

    ended_by: str
    """`GOAL_REACHED`, `GAVE_UP`, `SCRIPT_ENDED`, `STOP_CONDITION` or `TURN_LIMIT`."""
    reason: str | None = None
    turns: int = 0
    model: str | None = None
    model_calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    duration_ms: float | None = None


@dataclass(kw_only=True)
class Sample:
    """One test case with what the application did on it. A field that was not recorded is None."""

    key: str = "test"
    trial: int = 1
    input: Json = None
    expected_output: Json = None
    context: Json = None
    metadata: JsonObject = field(default_factory=dict)
    """The test case's metadata."""
    tags: list[str] = field(default_factory=list)
    eval_type: str | None = None
    output: Json = None
    """The answer, without any reasoning that the model wrote on the way to it."""
    reasoning: str | None = None
    raw_output: Json = None
    """The output as it was recorded. Present only when reasoning was taken out of it."""
    output_metadata: JsonObject = field(default_factory=dict)
    documents: list[Document] | None = None
    """Best first."""
    tool_calls: list[ToolCall] | None = None
    latency_ms: float | None = None
    tokens: Tokens | None = None
    cost_usd: float | None = None
    simulation: Simulation | None = None
    """Present when the conversation was held with a simulated user."""
    spans: list[Span] | None = None
    """By start time. Loaded only for an evaluator that `needs` or `reads` them."""
    transcript: list[Message] | None = None
    """The whole conversation. Like `spans`, it is loaded only when asked for."""
    baseline_output: Json = None
    """The baseline's answer to the same test case, for an evaluator that `needs` it."""

    @classmethod
    def from_json(cls, value: Mapping[str, object]) -> "Sample":
        """Reads keys in camel case or snake case, and passes over those that a later server adds."""
        return _build(cls, value)


_Part = TypeVar("_Part")
_PARTS: dict[str, type] = {
    "documents": Document,
    "tool_calls": ToolCall,
    "tokens": Tokens,
    "simulation": Simulation,
    "spans": Span,
    "transcript": Message,
}


@cache
def _field_names(part: type) -> dict[str, str]:
    return {key: each.name for each in fields(part) for key in (each.name, camel_case(each.name))}


def _build(part: type[_Part], value: object) -> _Part:
    if not isinstance(value, Mapping):
        return cast(_Part, value)
    names = cast(Callable[[type], dict[str, str]], _field_names)(part)
    given = {names[key]: item for key, item in value.items() if key in names and item is not None}
    for name in given.keys() & _PARTS.keys():
        inner = given[name]
        given[name] = (
            [_build(_PARTS[name], item) for item in inner] if isinstance(inner, list) else _build(_PARTS[name], inner)
        )
    return part(**given)
