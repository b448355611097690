"""Holds an experiment's conversations: the server plays the user, and the program answers."""

import copy
import dataclasses
import math
import threading
import time
import uuid
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from .._json import Json, JsonObject, given
from .._operation import Operation, Reply, mutation
from .._progress import log
from .._transport import Transport
from ..errors import EvalgraphError, bad_input
from ..plugin import Message, Sample
from ..simulation import Conversation, Turn
from ..task import TaskItem
from .attempts import Attempts
from .outputs import is_refusal


class _UserTurn(Reply):
    message: str | None
    ended_by: str | None
    reason: str | None
    halted: bool
    model: str | None
    model_calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class _Exchange(Reply):
    user: str
    assistant: str


class _Dialogue(Reply):
    messages: Json
    exchanges: list[_Exchange]
    output: JsonObject
    error: str | None


OBSTACLE = Operation(
    str,
    "node.simulationObstacle",
    """query ($id: ID!, $user: SimulatedUserInput) {
      node(id: $id) { ... on Experiment { simulationObstacle(user: $user) } }
    }""",
)
NEXT_TURN = mutation("simulateUserTurn", _UserTurn, repeatable=True)
DIALOGUE = Operation(_Dialogue, "dialogue", "query ($turns: [DialogueTurnInput!]!) { dialogue(turns: $turns) {...} }")


@dataclass
class _Talk:
    """One conversation so far."""

    turns: list[JsonObject] = field(default_factory=list)
    user_turns: list[_UserTurn] = field(default_factory=list)
    waited_ms: float = 0
    dialogue: _Dialogue = field(default_factory=lambda: _Dialogue(messages=[], exchanges=[], output={}, error=None))

    def messages(self) -> list[Message]:
        return Sample.from_json({"transcript": copy.deepcopy(self.dialogue.messages)}).transcript or []

    def total(self, name: str) -> float | None:
        """Unknown if any part is."""
        amounts: list[float | None] = [getattr(turn, name) for turn in self.user_turns]
        return None if None in amounts else sum(filter(None, amounts))

    def output(self, ended_by: str, reason: str | None = None, error: str | None = None) -> JsonObject:
        simulation = given(
            ended_by=ended_by,
            reason=reason,
            turns=len(self.turns),
            model=next((turn.model for turn in self.user_turns if turn.model), None),
            duration_ms=self.waited_ms,
            **{name: self.total(name) for name in ("model_calls", "input_tokens", "output_tokens", "cost_usd")},
        )
        failure: JsonObject = {} if error is None else {"output": None, "error": error}
        return {**self.dialogue.output, **failure, "simulation": cast(JsonObject, simulation)}


class Conversations:
    def __init__(self, api: Transport, experiment_id: str, task: Conversation, max_cost_usd: float | None) -> None:
        self._api = api
        self._experiment_id = experiment_id
        self._task = task
        self._user = {**given(max_cost_usd=max_cost_usd), **task.user}
        # Set once the user can play no conversation. The rest are recorded as abandoned, since a missing one scores 0.
        self._halt_reason: str | None = None

    def check(self) -> None:
        """Raises if a scenario is malformed, or no model can play the user."""
        if obstacle := self._api.find(OBSTACLE, id=self._experiment_id, user=self._user):
            raise bad_input(obstacle)

    def hold(self, attempts: Attempts, item: TaskItem) -> JsonObject:
        """The time limit is for each answer."""
        talk = _Talk()
        if self._halt_reason is not None:
            return talk.output("USER_FAILED", self._halt_reason)
        known = {name: value for name, value in vars(item).items() if name not in ("input", "signal")}
        turn = Turn(message="", messages=[], conversation_id=str(uuid.uuid4()), **known)
        while True:
            try:
                said = self._ask_user(attempts, item, talk)
            except EvalgraphError as error:
                # A conversation that has grown too large to send says nothing about the others.
                if not is_refusal(error):
                    raise
                return talk.output("USER_FAILED", error.message)
            if said.message is None:
                return talk.output(said.ended_by or "USER_FAILED", said.reason)
            turn = dataclasses.replace(
                turn,
                turn=len(talk.turns) + 1,
                message=said.message,
                messages=[*talk.messages(), Message(role="user", content=said.message)],
                signal=threading.Event(),
            )
            if ending := self._answer(attempts, talk, turn) or self._stop(attempts, talk, turn):
                return ending

    def _ask_user(self, attempts: Attempts, item: TaskItem, talk: _Talk) -> _UserTurn:
        exchanges = [exchange.model_dump() for exchange in talk.dialogue.exchanges]
        fields = given(experiment_id=self._experiment_id, item_key=item.key, trial=item.trial, exchanges=exchanges)
        started = time.perf_counter()
        # The server bounds each call to the model, and Ctrl-C does not wait for one.
        outcome = attempts.runner.call(
            partial(self._api.get, NEXT_TURN, input={**fields, "user": self._user}), math.inf
        )
        talk.waited_ms += (time.perf_counter() - started) * 1000
        if outcome.error is not None:
            raise outcome.error
        said = cast(_UserTurn, outcome.value)
        talk.user_turns.append(said)
        if said.halted and self._halt_reason is None:
            self._halt_reason = said.reason or ""
            log.warning("The simulated user has stopped, and the remaining items are not run. %s", self._halt_reason)
        return said

    def _answer(self, attempts: Attempts, talk: _Talk, turn: Turn) -> JsonObject | None:
        """Gives the conversation's output if the application failed."""
        talk.turns.append({**attempts.make(self._task.respond, turn), "message": turn.message})
        try:
            talk.dialogue = self._api.get(DIALOGUE, turns=talk.turns)
        except EvalgraphError as error:
            if not is_refusal(error):
                raise
            return talk.output("APPLICATION_FAILED", error=f"Its answer could not be read. {error.message[-500:]}")
        failure = talk.dialogue.error
        return None if failure is None else talk.output("APPLICATION_FAILED", error=failure)

    def _stop(self, attempts: Attempts, talk: _Talk, turn: Turn) -> JsonObject | None:
        if self._task.stop_when is None:
            return None
        answered = dataclasses.replace(turn, messages=talk.messages(), signal=threading.Event())
        outcome = attempts.runner.call(partial(self._task.stop_when, answered), attempts.timeout_ms)
        if outcome.error is not None:
            return talk.output("USER_FAILED", f"stop_when failed: {attempts.error_text(outcome.error)}")
        return talk.output("STOP_CONDITION") if outcome.value else None
