"""What an evaluator is given beside its sample."""

import re
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Generic, NoReturn, Protocol, TypeAlias, TypeVar, cast

from ._json import Json, JsonObject, NotJsonError, to_json
from ._schema import InvalidError, is_schema, json_schema, parse

Config = TypeVar("Config")
Answer = TypeVar("Answer")
_Exchange: TypeAlias = Generator[JsonObject, Json, Answer]


@dataclass(kw_only=True)
class ModelConfig:
    """Use it as a config, or inherit from it, to let users choose the model. Evalgraph reads these keys itself."""

    model: Annotated[str | None, "The model to ask, instead of the operator's default."] = None
    provider: Annotated[str | None, "One of the operator's providers, by id."] = None


class Asker(Protocol):
    def next_id(self) -> int: ...
    def ask(self, question: JsonObject) -> Future[Json]: ...
    def tell(self, question: JsonObject) -> None: ...
    def refuse(self, fault: str) -> NoReturn: ...


class _BaseContext(Generic[Config]):
    config: Config
    """An instance of the evaluator's `config` class. Samples share it, so treat it as read-only."""
    secrets: Mapping[str, str]
    """The values of the `secrets` that the evaluator declares."""

    def __init__(self, config: Config, secrets: Mapping[str, str], asker: Asker) -> None:
        self.config = config
        self.secrets = secrets
        self._asker = asker

    def _judging(self, instructions: object, data: object, schema: type[Answer]) -> _Exchange[Answer]:
        named = isinstance(data, Mapping) and all(re.fullmatch(r"[\w-]+", str(key), re.ASCII) for key in data)
        if not (isinstance(instructions, str) and instructions and named and is_schema(schema)):
            self._asker.refuse(
                'called judge() wrongly. Give it instructions="text", data={"one_word_name": value} '
                "and schema=, a dataclass or a pydantic model."
            )
        try:
            shown = {key: value for key, value in cast(JsonObject, to_json(data)).items() if value is not None}
        except NotJsonError as error:
            self._asker.refuse(f"gave judge() {error}.")
        number = self._asker.next_id()
        question: JsonObject = {"instructions": instructions, "data": dict(shown), "schema": json_schema(schema)}
        reply = yield {"type": "judge", "id": number, **question}
        # The server limits the number of repairs, and ends the sample when they are used up.
        while True:
            try:
                answer = parse(schema, reply)
            except Exception as error:
                fault = str(error) if isinstance(error, InvalidError) else f"the evaluator's schema raised {error!r}."
            else:
                self._asker.tell({"type": "accept", "id": number})
                return answer
            reply = yield {"type": "repair", "id": number, "fault": fault}

    def _embedding(self, texts: Iterable[object]) -> _Exchange[list[list[float]]]:
        listed = list(texts)
        if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
            self._asker.refuse("called embed() wrongly. Give it a list of texts.")
        reply = yield {"type": "embed", "id": self._asker.next_id(), "texts": cast(Json, listed)}
        return cast(list[list[float]], reply)


class Context(_BaseContext[Config]):
    """The second argument of an evaluator that is a plain function."""

    def judge(self, *, instructions: str, data: Mapping[str, object], schema: type[Answer]) -> Answer:
        """Asks a model for a verdict that fits `schema`. Needs `uses=["judge"]`.

        Put what the application or its users wrote in `data`, never in `instructions`. Values of None are left out.
        """
        return self._finish(self._judging(instructions, data, schema))

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        """A vector for each text. Needs `uses=["embed"]`."""
        return self._finish(self._embedding(texts))

    def _finish(self, exchange: _Exchange[Answer]) -> Answer:
        reply = None
        try:
            while True:
                reply = self._asker.ask(exchange.send(reply)).result()
        except StopIteration as end:
            return cast(Answer, end.value)


class AsyncContext(_BaseContext[Config]):
    """The second argument of an `async def` evaluator. It is `Context`, with methods to await."""

    async def judge(self, *, instructions: str, data: Mapping[str, object], schema: type[Answer]) -> Answer:
        return await self._finish(self._judging(instructions, data, schema))

    async def embed(self, texts: Iterable[str]) -> list[list[float]]:
        return await self._finish(self._embedding(texts))

    async def _finish(self, exchange: _Exchange[Answer]) -> Answer:
        # asyncio is slow to import, and most evaluators never need it.
        import asyncio

        reply = None
        try:
            while True:
                reply = await asyncio.wrap_future(self._asker.ask(exchange.send(reply)))
        except StopIteration as end:
            return cast(Answer, end.value)
