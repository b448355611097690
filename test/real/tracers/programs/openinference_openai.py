from openai import OpenAI
from openinference.instrumentation import using_attributes
from openinference.instrumentation.openai import OpenAIInstrumentor
from shared import QUESTION, SESSION, USER, ask_chat, ask_responses, start_tracing

provider = start_tracing()
OpenAIInstrumentor().instrument(tracer_provider=provider)
tracer = provider.get_tracer("app")

with using_attributes(user_id=USER, session_id=SESSION):
    with tracer.start_as_current_span("chat"):
        ask_chat(OpenAI(), QUESTION)
    with tracer.start_as_current_span("stream"):
        ask_chat(OpenAI(), QUESTION, stream=True)
    with tracer.start_as_current_span("responses"):
        ask_responses(OpenAI(), QUESTION)
