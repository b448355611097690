import os

os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_OTEL_ENABLED="true", LANGSMITH_OTEL_ONLY="true")

import langchain_app
from langchain_core.tracers.langchain import get_client, wait_for_all_tracers
from langsmith import traceable
from langsmith.wrappers import wrap_openai
from openai import OpenAI
from shared import QUESTION, SESSION, USER, ask_chat, atlas, start_tracing

start_tracing()


@traceable(name="traceable", metadata={"user_id": USER, "session_id": SESSION})
def answer(question: str) -> str:
    return ask_chat(wrap_openai(OpenAI()), question, traceable(run_type="tool")(atlas))


answer(QUESTION)
langchain_app.run()
wait_for_all_tracers()
get_client().flush()
