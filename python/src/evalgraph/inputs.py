"""The dicts that calls take. Each has the fields of the schema's input type of the same name, in snake case."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from typing_extensions import Required, TypedDict

FileFormat = Literal["CSV", "JSON", "JSONL", "PARQUET", "TSV", "XLSX", "YAML"]


class ItemSelectionInput(TypedDict, total=False):
    keys: Sequence[str]
    tags: Sequence[str]


class DocumentInput(TypedDict, total=False):
    id: str
    text: str
    title: str
    score: float
    metadata: Mapping[str, object]


class ToolCallInput(TypedDict, total=False):
    name: Required[str]
    arguments: object
    result: object
    success: bool


class ChatMessageInput(TypedDict):
    role: str
    content: str


class LiveInteractionInput(TypedDict, total=False):
    question: Required[str]
    answer: Required[str]
    external_id: str
    documents: Sequence[DocumentInput]
    tool_calls: Sequence[ToolCallInput]
    history: Sequence[ChatMessageInput]
    metadata: Mapping[str, object]
    metrics_set_id: str
    trace_id: str


class JudgeInput(TypedDict):
    kind: str
    model: str
    prompt_version: str


class ScoreInput(TypedDict, total=False):
    name: Required[str]
    value: Required[float | bool | str]
    trace_id: str
    span_id: str
    session_id: str
    live_interaction_id: str
    interaction_external_id: str
    passed: bool
    explanation: str
    author: str
    source: Literal["API", "HUMAN"]
    judge: JudgeInput
    external_id: str
    metadata: Mapping[str, object]


class _Promotion(TypedDict, total=False):
    key: str
    input: object
    expected_output: object
    use_answer: bool
    expected_doc_ids: Sequence[str]
    metadata: Mapping[str, object]
    tags: Sequence[str]


class PromotionInput(_Promotion):
    live_interaction_id: str


class TracePromotionInput(_Promotion, total=False):
    trace_id: Required[str]
    span_id: str


class SpanIdInput(TypedDict):
    trace_id: str
    span_id: str


LiveInteractionFilter = TypedDict(
    "LiveInteractionFilter",
    {
        "status": Sequence[str],
        "external_id": str,
        "has_errors": bool,
        "search": str,
        "score": Mapping[str, object],
        "from": datetime,
        "to": datetime,
    },
    total=False,
)
