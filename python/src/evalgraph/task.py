"""What a task is given, and what it may return."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from typing_extensions import TypeVar

from ._json import Json, JsonObject
from .replies import MediaReference

Input = TypeVar("Input", default=Json)


@dataclass(frozen=True, kw_only=True)
class TaskItem(Generic[Input]):
    """A test case without its expected output. Write `TaskItem[str]` to give `input` a type."""

    input: Input
    key: str = ""
    trial: int = 1
    """Counts from 1."""
    context: Json = None
    metadata: JsonObject = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    media_references: list[MediaReference] = field(default_factory=list)
    """Those in the input and the metadata, with whole URLs."""
    signal: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)
    """Set once the answer is no longer wanted. An async task is cancelled then, but a plain one has to look."""


@dataclass(frozen=True, kw_only=True)
class TaskResult:
    """What a task returns when it has more to say than its answer. A dict with the same keys works too."""

    output: object = None
    """Where there is a transcript, its last answer unless given."""
    transcript: object = None
    """The whole conversation, as a list of messages in OpenAI's, Anthropic's or another known shape."""
    documents: Sequence[object] | None = None
    """Best first. Each is text, or has `id`, `text`, `title`, `score` and `metadata`."""
    tool_calls: Sequence[object] | None = None
    """Each has `name`, `arguments`, `result` and `success`."""
    usage: object = None
    """Has `input_tokens`, `output_tokens`, `total_tokens` and `cost_usd`. OpenAI's names work too."""
    metadata: Mapping[str, object] | None = None
    latency_ms: float | None = None
    """The time that the task took, unless given."""
