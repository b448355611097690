"""A trace for each item, with the task's own spans inside it. This module needs the `tracing` extra."""

import json
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field

from opentelemetry import context, trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from .._json import Json, JsonObject
from .._progress import log
from .._transport import Transport
from .outbox import Outbox

# A stream's span may end a moment after the task has its answer.
WAIT_FOR_SPANS_SECONDS = 2
POLL_SECONDS = 0.01


@dataclass
class _ItemTrace:
    outbox: Outbox[ReadableSpan]
    names: dict[int, str] = field(default_factory=dict)
    """Of each span that the task began, by its id."""
    ended: set[int] = field(default_factory=set)

    def open_names(self) -> set[str]:
        return {name for span_id, name in self.names.copy().items() if span_id not in self.ended}


_traces: dict[int, _ItemTrace] = {}


class _ItemSpans(SpanProcessor):
    def on_start(self, span: Span, parent_context: context.Context | None = None) -> None:
        if span.context and (item := _traces.get(span.context.trace_id)):
            item.names[span.context.span_id] = span.name

    def on_end(self, span: ReadableSpan) -> None:
        if span.context and (item := _traces.get(span.context.trace_id)):
            item.outbox.add(span, sum(len(str(value)) for value in (span.attributes or {}).values()))
            item.ended.add(span.context.span_id)


_provider = TracerProvider(sampler=ALWAYS_ON, shutdown_on_exit=False)
_provider.add_span_processor(_ItemSpans())
_heard: weakref.WeakSet[TracerProvider] = weakref.WeakSet([_provider])


def _hear_the_programs_spans() -> None:
    current = trace.get_tracer_provider()
    if isinstance(current, trace.ProxyTracerProvider):
        trace.set_tracer_provider(_provider)
    elif isinstance(current, TracerProvider) and current not in _heard:
        _heard.add(current)
        current.add_span_processor(_ItemSpans())


def _content(side: str, value: Json) -> dict[str, str]:
    if value is None:
        return {}
    if isinstance(value, str):
        return {f"{side}.value": _encodable(value)}
    return {f"{side}.value": json.dumps(value), f"{side}.mime_type": "application/json"}


def _encodable(text: str) -> str:
    """Protobuf refuses half of a surrogate pair, which a cut stream of tokens can end in."""
    return text.encode(errors="replace").decode()


class ItemTracer:
    def __init__(self, api: Transport, slug: str, name: str) -> None:
        def send(spans: list[ReadableSpan]) -> None:
            try:
                api.export_traces(slug, encode_spans(spans).SerializeToString())
            except Exception as error:
                # Outputs matter more than their traces, so the run goes on.
                log.warning("%d spans were not stored. %s", len(spans), error)

        _hear_the_programs_spans()
        self._name = name
        self._tracer = _provider.get_tracer("evalgraph")
        self._trace_ids: list[int] = []
        self._outbox = Outbox(send)
        # The names of spans that were waited for in vain, so that no other item waits for them.
        self._never_ending: set[str] = set()

    def trace(self, key: str, item_input: Json, run: Callable[[], JsonObject]) -> JsonObject:
        """Gives the output of `run`, with the ids that link it to its trace."""
        self._outbox.ready()
        attributes = {
            "openinference.span.kind": "CHAIN",
            "deployment.environment.name": "sdk-experiment",
            "metadata": json.dumps({"item_key": key}),
            **_content("input", item_input),
        }
        span = self._tracer.start_span(self._name, context.Context(), attributes=attributes)
        ids = span.get_span_context()
        if not ids.is_valid:
            # OTEL_SDK_DISABLED is set.
            return run()
        self._trace_ids.append(ids.trace_id)
        item = _traces[ids.trace_id] = _ItemTrace(self._outbox)
        with trace.use_span(span, end_on_exit=True, record_exception=False):
            output = run()
            span.set_attributes(_content("output", output.get("output")))
            if documents := output.get("documents"):
                span.set_attribute("retrieval.documents", json.dumps(documents))
            if "error" in output:
                span.set_status(trace.StatusCode.ERROR, _encodable(str(output["error"])))
            else:
                span.set_status(trace.StatusCode.OK)
        if item.names:
            # The server completes the output from its spans, so they go first.
            if "error" not in output:
                self._wait_until_ended(item)
            self._outbox.flush()
        return {
            **output,
            "traceId": trace.format_trace_id(ids.trace_id),
            "spanId": trace.format_span_id(ids.span_id),
            "spanCount": len(item.names) + 1,
        }

    def _wait_until_ended(self, item: _ItemTrace) -> None:
        deadline = time.monotonic() + WAIT_FOR_SPANS_SECONDS
        while (awaited := item.open_names() - self._never_ending) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if awaited and not self._never_ending:
            log.warning(
                'The span "%s" had not ended when its task did. An output with an open span gets no tool calls, '
                "transcript, tokens or cost from its trace.",
                min(awaited),
            )
        self._never_ending |= awaited

    def close(self) -> None:
        self._outbox.flush()
        for trace_id in self._trace_ids:
            del _traces[trace_id]
