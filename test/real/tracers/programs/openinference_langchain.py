import langchain_app
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor
from shared import start_tracing

provider = start_tracing()
LangChainInstrumentor().instrument(tracer_provider=provider)
langchain_app.run()

# From here on, each model call has a span from either instrumentation.
OpenAIInstrumentor().instrument(tracer_provider=provider)
with provider.get_tracer("app").start_as_current_span("two tracers"):
    langchain_app.run_agent("agent", responses=False)
