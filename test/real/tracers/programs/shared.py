"""What the programs have in common. Addresses and keys come from the libraries' usual environment variables."""

import json
from typing import Any

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

MODEL = "gpt-4o"
INSTRUCTIONS = "Be brief."
QUESTION = "Capital of France?"
USER = "u1"
SESSION = "s1"
PARAMETERS = {"type": "object", "properties": {"country": {"type": "string"}}, "required": ["country"]}


def atlas(country: str) -> str:
    """Looks up a country."""
    return f"{country} is governed from Paris."


def start_tracing() -> TracerProvider:
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return provider


def ask_chat(client: Any, question: str, tool: Any = atlas, stream: bool = False) -> str:
    """The usual tool loop over Chat Completions."""
    tools = [{"type": "function", "function": {"name": "atlas", "parameters": PARAMETERS}}]
    messages: list[Any] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    message = client.chat.completions.create(model=MODEL, messages=messages, tools=tools).choices[0].message
    messages.append(message.model_dump(exclude_none=True))
    for call in message.tool_calls:
        result = tool(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    if not stream:
        return client.chat.completions.create(model=MODEL, messages=messages, tools=tools).choices[0].message.content
    chunks = client.chat.completions.create(
        model=MODEL, messages=messages, tools=tools, stream=True, stream_options={"include_usage": True}
    )
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def ask_responses(client: Any, question: str, tool: Any = atlas) -> str:
    """The same over the Responses API."""
    tools = [{"type": "function", "name": "atlas", "parameters": PARAMETERS}]
    items: list[Any] = [{"role": "user", "content": question}]
    reply = client.responses.create(model=MODEL, instructions=INSTRUCTIONS, input=items, tools=tools)
    items += [item.model_dump(exclude_none=True) for item in reply.output]
    for call in reply.output:
        if call.type == "function_call":
            result = tool(**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
    return client.responses.create(model=MODEL, instructions=INSTRUCTIONS, input=items, tools=tools).output_text
