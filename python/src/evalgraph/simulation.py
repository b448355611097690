"""A task that is a whole conversation with a simulated user."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from ._json import Json, JsonObject, given
from .errors import bad_input
from .plugin import Message
from .replies import MediaReference


@dataclass(frozen=True, kw_only=True)
class Turn:
    """What the application is given on each turn. The scenario is not in it, since only the user knows that."""

    message: str
    """What the user has just said."""
    messages: list[Message]
    """The conversation so far, with tool calls and their results. It ends with `message`."""
    turn: int = 1
    """Counts from 1."""
    conversation_id: str = ""
    """Different for each conversation, trials included."""
    state: dict[str, object] = field(default_factory=dict)
    """The same dict on every turn of one conversation, and empty on the first."""
    key: str = ""
    trial: int = 1
    context: Json = None
    metadata: JsonObject = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    media_references: list[MediaReference] = field(default_factory=list)
    signal: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)
    """Set once the answer is no longer wanted."""


@dataclass(frozen=True)
class Conversation:
    """What `simulate_user` gives."""

    respond: Callable[[Turn], object]
    stop_when: Callable[[Turn], object] | None
    user: dict[str, object]


def simulate_user(
    respond: Callable[[Turn], object],
    *,
    model: str | None = None,
    provider: str | None = None,
    temperature: float | None = None,
    max_turns: int | None = None,
    max_cost_usd: float | None = None,
    stop_when: Callable[[Turn], object] | None = None,
) -> Conversation:
    """Makes a `task` that reads each item's input as a scenario, and has a script or a model play its user.

    Args:
        respond: Gives this turn's answer, or a `TaskResult` with this turn's tool calls and usage. It may be async.
        model: The model that plays the user. The server's judge unless given.
        temperature: 1 unless given, so that trials differ.
        max_turns: For scenarios with no `max_turns`. 20 unless given.
        max_cost_usd: Caps what the user spends in the whole experiment. The experiment's unless given.
        stop_when: Is asked after each answer, which is then the last of `messages`. True ends the conversation.
    """
    if not (callable(respond) and (stop_when is None or callable(stop_when))):
        raise bad_input("simulate_user needs a function from a turn to its answer, and stop_when one to True or False.")
    user = given(
        model=model, provider=provider, temperature=temperature, max_turns=max_turns, max_cost_usd=max_cost_usd
    )
    return Conversation(respond, stop_when, user)
