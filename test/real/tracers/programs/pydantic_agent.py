from pydantic_ai import Agent, InstrumentationSettings
from shared import INSTRUCTIONS, MODEL, QUESTION, SESSION, USER, atlas, start_tracing

start_tracing()

# Its oldest format has other names for a tool's attributes.
for settings in [InstrumentationSettings(), InstrumentationSettings(version=2)]:
    Agent.instrument_all(settings)
    for api in ["openai-chat", "openai-responses"]:
        agent = Agent(f"{api}:{MODEL}", instructions=INSTRUCTIONS, tools=[atlas])
        agent.run_sync(QUESTION, conversation_id=SESSION, metadata={"user_id": USER})
