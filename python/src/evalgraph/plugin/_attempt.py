"""One call of an evaluator, in turns. A turn ends when it returns or asks a model."""

import contextlib
import inspect
import itertools
import threading
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass
from typing import NoReturn, cast

from ._context import AsyncContext, Context
from ._evaluator import Evaluator
from ._faults import PluginError, fault_of
from ._json import Json, JsonObject
from ._sample import Sample


@dataclass(frozen=True)
class Setup:
    """An evaluator with all that it needs but samples."""

    evaluator: Evaluator
    config: object
    uses: Sequence[str]
    secrets: Mapping[str, str]


class _Dropped(BaseException):
    """Unwinds an evaluator that waits for a reply which will never come."""


class Attempt:
    returned: object = None
    fault: str | None = None
    """The first fault, which overrides any verdict."""
    ended = False

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._numbers = itertools.count()
        self._unsent: list[JsonObject] = []
        self._open: dict[Json, Future[Json]] = {}
        self._dropped = False
        # Only an evaluator that can wait for a model runs beside its caller.
        self._changed = threading.Condition() if setup.uses else None

    def start(self, subject: Sample | list[Sample]) -> list[JsonObject]:
        """Takes the first turn, and gives the questions that it asked."""
        if self._changed is None:
            self._run(subject)
            return []
        if self._setup.evaluator.is_async:
            from ._event_loop import start

            start(self._run_async(subject))
        else:
            threading.Thread(target=self._run, args=(subject,), daemon=True).start()
        return self._finish_turn()

    def resume(self, replies: Iterable[tuple[Json, Json]]) -> list[JsonObject]:
        for number, reply in replies:
            # The evaluator may have cancelled its wait.
            with contextlib.suppress(InvalidStateError):
                self._open.pop(number).set_result(reply)
        return self._finish_turn()

    def drop(self) -> None:
        self._dropped = True
        for waiting in list(self._open.values()):
            with contextlib.suppress(InvalidStateError):
                waiting.set_exception(_Dropped())

    def next_id(self) -> int:
        return next(self._numbers)

    def ask(self, question: JsonObject) -> Future[Json]:
        facility = question["type"]
        if facility != "repair" and facility not in self._setup.uses:
            self.refuse(f'called {facility}() without declaring it. Add uses=["{facility}"].')
        reply: Future[Json] = Future()
        self._open[question["id"]] = reply
        if self._dropped:
            raise _Dropped
        self.tell(question)
        return reply

    def tell(self, question: JsonObject) -> None:
        with cast(threading.Condition, self._changed):
            self._unsent.append(question)
        self._notify()

    def refuse(self, fault: str) -> NoReturn:
        self.fault = self.fault or fault
        raise PluginError(fault)

    def _call(self, subject: Sample | list[Sample]) -> object:
        evaluator = self._setup.evaluator
        if not evaluator.takes_context:
            return evaluator.function(subject)
        context = AsyncContext if evaluator.is_async else Context
        return evaluator.function(subject, context(self._setup.config, self._setup.secrets, self))

    def _run(self, subject: Sample | list[Sample]) -> None:
        try:
            self.returned = finish(self._call(subject))
        except BaseException as error:
            self.fault = self.fault or fault_of(error)
        self.ended = True
        self._notify()

    async def _run_async(self, subject: Sample | list[Sample]) -> None:
        try:
            returned = self._call(subject)
            self.returned = await returned if inspect.isawaitable(returned) else returned
        except BaseException as error:
            self.fault = self.fault or fault_of(error)
        self.ended = True
        self._notify()

    def _notify(self) -> None:
        if self._changed is not None:
            with self._changed:
                self._changed.notify()

    def _finish_turn(self) -> list[JsonObject]:
        changed = cast(threading.Condition, self._changed)
        with changed:
            changed.wait_for(lambda: self.ended or any(asked["type"] != "accept" for asked in self._unsent))
        if self._setup.evaluator.is_async and not self.ended:
            import asyncio

            # One more round of the loop lets questions that are asked together be sent together.
            finish(asyncio.sleep(0))
        with changed:
            questions = self._unsent
            self._unsent = []
        return questions


def finish(returned: object) -> object:
    """What a function returned, awaited if it is async."""
    if not inspect.isawaitable(returned):
        return returned
    from ._event_loop import start

    return start(cast(Awaitable[object], returned)).result()


def check_order(shown: list[Sample], samples: list[Sample]) -> None:
    """`shown` is the copy that a batch evaluator was given. Once it is sorted, its verdicts may follow either order."""
    if list(map(id, shown)) != list(map(id, samples)):
        raise PluginError("changed its list of samples. Sort a copy, and return the verdicts in the order given.")


def split_batch(returned: object, count: int) -> list[object]:
    """A batch's verdicts. With any other number of them, nothing says which belongs to which sample."""
    if hasattr(returned, "tolist"):
        returned = returned.tolist()
    if isinstance(returned, str | Mapping | set | frozenset) or not isinstance(returned, Iterable):
        raise PluginError(f"has a batch_size, so it must return a list of verdicts, not {type(returned).__name__}.")
    verdicts = list(returned)
    if len(verdicts) != count:
        raise PluginError(f"returned {len(verdicts)} verdicts for a batch of {count}.")
    return verdicts
