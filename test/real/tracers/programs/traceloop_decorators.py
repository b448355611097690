import langchain_app
from openai import OpenAI
from shared import QUESTION, SESSION, USER, ask_chat, ask_responses, atlas
from traceloop.sdk import Traceloop
from traceloop.sdk.decorators import task, tool, workflow
from traceloop.sdk.instruments import Instruments

Traceloop.init(app_name="app", telemetry_enabled=False, instruments={Instruments.OPENAI, Instruments.LANGCHAIN})
Traceloop.set_association_properties({"user_id": USER, "session_id": SESSION})
lookup = tool(name="atlas")(atlas)


@task(name="ask")
def ask(text: str) -> str:
    return ask_chat(OpenAI(), text, lookup)


@workflow(name="positional")
def positional(text: str) -> str:
    return ask(text)


@workflow(name="keyword")
def keyword(question: str) -> str:
    return ask_responses(OpenAI(), question, lookup)


positional(QUESTION)
keyword(question=QUESTION)
langchain_app.run()
