"""Follows the server's word on when to stop. The rule itself is the server's."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from .._json import given
from .._operation import Operation, Reply
from .._progress import log
from .._transport import Transport
from ..errors import EvalgraphError, bad_input
from .calls import Runner
from .gate import Gate

Slot = TypeVar("Slot")

ASK_EVERY_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 0.5


class _Standing(Reply):
    status: str
    allowance: int
    notes: list[str]


START = Operation(
    _Standing,
    "startEarlyStop",
    "mutation ($id: ID!, $input: StopEarlyInput!) { startEarlyStop(experimentId: $id, input: $input) {...} }",
)
FINISH = Operation(
    _Standing, "finishEarlyStop", "mutation ($id: ID!) { finishEarlyStop(experimentId: $id) {...} }", repeatable=True
)
STANDING = Operation(
    _Standing, "node.earlyStop", "query ($id: ID!) { node(id: $id) { ... on Experiment { earlyStop {...} } } }"
)


def stop_early_input(asked: object, gate: Gate | None, local_metrics: Sequence[str]) -> dict[str, object] | None:
    """None unless the run is to stop early."""
    if asked is None or asked is False:
        return None
    if not (asked is True or (isinstance(asked, Mapping) and asked.keys() <= {"seed"})):
        raise bad_input(f"stop_early is {asked!r}. It must be True, False or {{'seed': N}}.")
    seed = asked.get("seed") if isinstance(asked, Mapping) else None
    if seed is not None and not (type(seed) is int and 0 <= seed < 2**31):
        raise bad_input(f"The seed is {seed!r}. It must be a whole number from 0 to 2,147,483,647.")
    if gate is None:
        raise bad_input("Stopping early needs a verdict to stop for. Give a policy or a baseline.")
    fields = given(without_baseline=gate.without_baseline, promote=gate.promote, seed=seed, local_metrics=local_metrics)
    return {"policy": gate.policy, **gate.baseline(), **fields}


class _SettledError(Exception):
    """Ends the tasks, as any exception among them does."""


class Watch:
    """Holds tasks back to the server's allowance, and ends them once the verdict is settled."""

    def __init__(self, api: Transport, experiment_id: str) -> None:
        self._api = api
        self._id = experiment_id
        self._allowance: float = 0
        self._asked_at = -math.inf
        self._said: set[str] = set()
        self.stopped = False

    def begin(self, fields: Mapping[str, object]) -> None:
        """Only where the server scores nothing. Otherwise its scoring begins the watch."""
        self._api.get(START, id=self._id, input=fields)

    def pace(self, slots: Iterable[Slot], runner: Runner) -> Iterator[Slot]:
        for started, slot in enumerate(slots):
            if self._allowance < math.inf and time.monotonic() - self._asked_at > ASK_EVERY_SECONDS:
                self._ask()
            pause = 0.02
            while started >= self._allowance + runner.concurrency:
                runner.sleep(pause)
                pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)
                self._ask()
            yield slot

    def _ask(self) -> None:
        standing = self._api.get(STANDING, id=self._id)
        self._asked_at = time.monotonic()
        for note in standing.notes:
            if note not in self._said:
                self._said.add(note)
                log.warning("%s", note)
        if standing.status in ("STOPPED", "FINISHED"):
            self.stopped = True
            raise _SettledError
        self._allowance = standing.allowance if standing.status == "WATCHING" else math.inf

    @contextmanager
    def until_settled(self, runner: Runner) -> Iterator[Runner]:
        """Gives a runner that the verdict can stop, so that the run's own is still good for the check."""
        with suppress(_SettledError):
            yield runner.child()

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Tells the server at the end that nothing more will come. The last results may still have stopped the run."""
        try:
            yield
        except BaseException:
            with suppress(EvalgraphError):
                self._api.get(FINISH, id=self._id)
            raise
        self.stopped = self._api.get(FINISH, id=self._id).status == "STOPPED"
