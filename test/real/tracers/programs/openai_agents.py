import sys

from agents import Agent, Model, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool, set_trace_processors
from openai import AsyncOpenAI
from shared import INSTRUCTIONS, MODEL, QUESTION, SESSION, USER, atlas, start_tracing

# This removes the exporter that sends traces to OpenAI.
set_trace_processors([])


def run(name: str, model: str | Model) -> None:
    agent = Agent(name="guide", instructions=INSTRUCTIONS, model=model, tools=[function_tool(atlas)])
    Runner.run_sync(agent, QUESTION, run_config=RunConfig(workflow_name=name))


def run_both() -> None:
    run("responses", MODEL)
    run("chat", OpenAIChatCompletionsModel(MODEL, AsyncOpenAI()))


if sys.argv[1] == "openinference":
    from openinference.instrumentation import using_attributes
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    OpenAIAgentsInstrumentor().instrument(tracer_provider=start_tracing())
    with using_attributes(user_id=USER, session_id=SESSION):
        run_both()
else:
    from traceloop.sdk import Traceloop
    from traceloop.sdk.instruments import Instruments

    # Both instrumentations make a span for each model call.
    Traceloop.init(app_name="app", telemetry_enabled=False, instruments={Instruments.OPENAI, Instruments.OPENAI_AGENTS})
    Traceloop.set_association_properties({"user_id": USER, "session_id": SESSION})
    run_both()
