"""One call of a user's task, from whatever it does to an output."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

from .._json import JsonObject
from .calls import CallTimeoutError, Runner
from .outputs import output_of, stray_key


class _Signalled(Protocol):
    @property
    def signal(self) -> threading.Event: ...


Argument = TypeVar("Argument", bound=_Signalled)


class Attempts:
    def __init__(self, runner: Runner, timeout_ms: float) -> None:
        self.runner = runner
        self.timeout_ms = timeout_ms
        self.first_raised: BaseException | None = None
        self.stray_key: str | None = None

    def error_text(self, error: BaseException) -> str:
        if isinstance(error, CallTimeoutError):
            return f"TimeoutError: The task did not finish within {self.timeout_ms:.0f} ms."
        return f"{type(error).__name__}: {error}".removesuffix(": ")

    def make(self, task: Callable[[Argument], object], argument: Argument) -> JsonObject:
        """A task that raises or runs out of time gives a failed output. One that is interrupted raises."""
        started = time.perf_counter()
        try:
            outcome = self.runner.call(partial(task, argument), self.timeout_ms)
        finally:
            argument.signal.set()
        timed: JsonObject = {"latencyMs": (time.perf_counter() - started) * 1000}
        if outcome.error is not None:
            # A Ctrl-C also reaches the task's child processes, whose end is not the application's failure.
            self.runner.raise_if_stopped()
            if self.first_raised is None and not isinstance(outcome.error, CallTimeoutError):
                self.first_raised = outcome.error
            return {**timed, "error": self.error_text(outcome.error)}
        try:
            self.stray_key = self.stray_key or stray_key(outcome.value)
            return {**timed, **output_of(outcome.value)}
        except Exception as error:
            return {**timed, "error": self.error_text(error)}
