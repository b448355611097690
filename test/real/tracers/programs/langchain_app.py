"""One LangChain application, for each tracer that can follow it."""

from typing import Any

from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnablePassthrough
from langchain_openai import ChatOpenAI
from shared import INSTRUCTIONS, MODEL, QUESTION, SESSION, USER, atlas

METADATA = {"user_id": USER, "session_id": SESSION}


class Library(BaseRetriever):
    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        return [Document(page_content="Paris is the capital.", metadata={"id": "d1"})]


def run_agent(name: str, responses: bool) -> None:
    agent = create_agent(ChatOpenAI(model=MODEL, use_responses_api=responses), [atlas], system_prompt=INSTRUCTIONS)
    agent.invoke({"messages": [{"role": "user", "content": QUESTION}]}, {"run_name": name, "metadata": METADATA})


def run() -> None:
    run_agent("agent", responses=False)
    run_agent("responses", responses=True)

    # The stand-in answers at once when it is shown a tool's result.
    earlier = ToolMessage("Nothing.", tool_call_id="call_0")
    prompt = ChatPromptTemplate([("system", "Use {context}"), earlier, ("user", "{question}")])
    chain = {"context": Library(), "question": RunnablePassthrough()} | prompt | ChatOpenAI(model=MODEL)
    chain.invoke(QUESTION, {"run_name": "rag", "metadata": METADATA})
