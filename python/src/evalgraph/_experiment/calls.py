"""Calls the user's functions, sync or async, with a deadline and several at a time."""

import asyncio
import contextvars
import inspect
import os
import queue
import threading
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

from .._progress import Progress
from ..errors import EvalgraphError, bad_input
from ..plugin._event_loop import event_loop

Entry = TypeVar("Entry")

CHECK_EVERY_SECONDS = 0.05
MAX_CONCURRENCY = 1_000


def checked_concurrency(concurrency: object) -> int:
    if not (isinstance(concurrency, int) and 1 <= concurrency <= MAX_CONCURRENCY):
        raise bad_input(f"concurrency is {concurrency!r}. It must be a whole number from 1 to {MAX_CONCURRENCY:,}.")
    return concurrency


class CallTimeoutError(Exception):
    """Distinct from any TimeoutError that the function itself raises."""


class _Threads:
    """Threads that are reused, and never waited for. With an executor's, a hung task would keep the program alive."""

    IDLE_SECONDS = 60

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def start(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="evalgraph-call", daemon=True).start()

    def _work(self) -> None:
        while True:
            try:
                self._jobs.get(timeout=self.IDLE_SECONDS)()
            except queue.Empty:
                if self._idle.acquire(blocking=False):
                    return
            else:
                self._idle.release()


@cache
def _threads_of(_process: int) -> _Threads:
    """By process, because a fork inherits no thread."""
    return _Threads()


@dataclass(frozen=True)
class Outcome:
    """What a function returned or raised. An exception is a value here, so that none is taken for the runner's own."""

    value: object = None
    error: BaseException | None = None


def in_thread(function: Callable[[], object]) -> "Future[Outcome]":
    """The thread sees the caller's context variables, and so its span."""
    future: Future[Outcome] = Future()
    future.set_running_or_notify_cancel()
    context = contextvars.copy_context()

    def job() -> None:
        try:
            future.set_result(Outcome(context.run(function)))
        except BaseException as error:
            future.set_result(Outcome(error=error))

    _threads_of(os.getpid()).start(job)
    return future


async def _settle(awaitable: Awaitable[object]) -> Outcome:
    try:
        return Outcome(await awaitable)
    # Even a SystemExit must not get out, since it would end the loop for every other task.
    except BaseException as error:
        return Outcome(error=error)


@dataclass(frozen=True)
class Runner:
    """How one run calls functions, and how it is stopped."""

    concurrency: int = 8
    loop: asyncio.AbstractEventLoop = field(default_factory=event_loop)
    """One loop serves every run, because an async HTTP client is bound to the loop on which it was first used."""
    signal: threading.Event | None = None
    """The user's. It is only read, so that it can serve another run."""
    stopped: threading.Event = field(default_factory=threading.Event)
    parent: "Runner | None" = None

    def child(self) -> "Runner":
        """A runner that stops when this one does, and can also be stopped alone."""
        return replace(self, stopped=threading.Event(), parent=self)

    def raise_if_stopped(self) -> None:
        if self.parent:
            self.parent.raise_if_stopped()
        if self.stopped.is_set() or (self.signal and self.signal.is_set()):
            raise EvalgraphError("INTERRUPTED", "It was interrupted.")

    def sleep(self, seconds: float) -> None:
        self.stopped.wait(seconds)
        self.raise_if_stopped()

    def call(self, function: Callable[[], object], timeout_ms: float) -> Outcome:
        """At the deadline a coroutine is cancelled. A thread cannot be, so it is left to end by itself."""
        deadline = time.monotonic() + timeout_ms / 1000
        outcome = self._wait(in_thread(function), deadline)
        if inspect.isawaitable(outcome.value):
            return self._wait(asyncio.run_coroutine_threadsafe(_settle(outcome.value), self.loop), deadline)
        return outcome

    def _wait(self, future: "Future[Outcome]", deadline: float) -> Outcome:
        try:
            while not future.done():
                self.raise_if_stopped()
                if (left := deadline - time.monotonic()) <= 0:
                    return Outcome(error=CallTimeoutError())
                wait([future], min(left, CHECK_EVERY_SECONDS))
            return future.result()
        finally:
            future.cancel()

    def each(self, entries: Iterable[Entry], count: int, work: Callable[[Entry], None], progress: Progress) -> None:
        """Runs `work` on each entry, at most `count` at once. After a failure or Ctrl-C it stops and raises."""
        source = iter(entries)
        taking = threading.Lock()
        failures: list[BaseException] = []

        def lane() -> None:
            try:
                while True:
                    with taking:
                        self.raise_if_stopped()
                        try:
                            entry = next(source)
                        except StopIteration:
                            return
                    work(entry)
            except BaseException as error:
                failures.append(error)
                self.stopped.set()

        lanes: list[Future[Outcome]] = []
        try:
            lanes.extend(in_thread(lane) for _ in range(min(self.concurrency, max(count, 1))))
            while wait(lanes, CHECK_EVERY_SECONDS).not_done:
                progress.draw()
        except BaseException:
            self.stopped.set()
            # A second Ctrl-C ends this wait too.
            wait(lanes)
            raise
        if failures:
            raise failures[0]
