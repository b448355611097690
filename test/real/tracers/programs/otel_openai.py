"""OpenTelemetry's own instrumentation. The environment says where it puts content."""

from openai import OpenAI
from opentelemetry._logs import set_logger_provider
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from shared import QUESTION, SESSION, USER, ask_chat, start_tracing

spans = start_tracing()
logs = LoggerProvider()
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
set_logger_provider(logs)
OpenAIInstrumentor().instrument()

for name, order in [("logs first", [logs, spans]), ("spans first", [spans, logs])]:
    with spans.get_tracer("app").start_as_current_span(name, attributes={"user.id": USER, "session.id": SESSION}):
        ask_chat(OpenAI(), QUESTION)
    for provider in order:
        provider.force_flush()
