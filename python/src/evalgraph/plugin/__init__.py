"""The contract for evaluators written in Python. It needs only the standard library.

from evalgraph.plugin import Sample, as_text, evaluator

@evaluator(kind="short", version="1.0.0", description="Passes short answers.")
def short(sample: Sample) -> bool:
    return len(as_text(sample.output)) < 200
"""

from ._context import AsyncContext, Context, ModelConfig
from ._evaluator import Evaluator, evaluator
from ._json import Json, JsonObject, as_text
from ._sample import Document, Message, Sample, Simulation, Span, Tokens, ToolCall
from ._verdict import Result, Verdict, read_verdict

__all__ = [
    "AsyncContext",
    "Context",
    "Document",
    "Evaluator",
    "Json",
    "JsonObject",
    "Message",
    "ModelConfig",
    "Result",
    "Sample",
    "Simulation",
    "Span",
    "Tokens",
    "ToolCall",
    "Verdict",
    "as_text",
    "evaluator",
    "read_verdict",
]
