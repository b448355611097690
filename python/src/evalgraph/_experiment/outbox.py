"""Batches what a run sends."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Entry = TypeVar("Entry")

BATCH_ENTRIES = 1_000
BATCH_CHARACTERS = 8_000_000
# After this long, more work would only add to what an outage loses.
STALLED_SECONDS = 2


class Outbox(Generic[Entry]):
    """Sends entries as they come: at once when idle, and otherwise together after the send that is under way.

    So a slow producer loses nothing in a crash, and a fast one pays for few requests.
    """

    def __init__(self, send: Callable[[list[Entry]], object]) -> None:
        self._send = send
        self._waiting: deque[tuple[Entry, int]] = deque()
        self._changed = threading.Condition()
        self._sending_since: float | None = None
        self._failure: Exception | None = None
        self._added = 0
        self._sent = 0

    def add(self, entry: Entry, size: int) -> None:
        with self._changed:
            if self._failure:
                return
            self._added += 1
            self._waiting.append((entry, size))
            if self._sending_since is None:
                self._sending_since = time.monotonic()
                threading.Thread(target=self._drain, name="evalgraph-outbox", daemon=True).start()

    def ready(self) -> None:
        """Holds a producer back while too much waits, or a send has stalled. Raises what made a send fail."""
        self._wait_until(
            lambda since: time.monotonic() - since < STALLED_SECONDS and len(self._waiting) < 5 * BATCH_ENTRIES
        )

    def flush(self) -> None:
        """Waits for the entries that have been added so far, and for no later ones."""
        wanted = self._added
        self._wait_until(lambda _: self._sent >= wanted)

    def _wait_until(self, may_go_on: Callable[[float], bool]) -> None:
        with self._changed:
            while not (self._sending_since is None or may_go_on(self._sending_since)):
                # Without a timeout, Windows would not let Ctrl-C through.
                self._changed.wait(0.5)
        if self._failure:
            raise self._failure

    def _next_batch(self) -> list[Entry]:
        batch: list[Entry] = []
        characters = 0
        with self._changed:
            while self._waiting and not self._failure and len(batch) < BATCH_ENTRIES and characters < BATCH_CHARACTERS:
                entry, size = self._waiting.popleft()
                batch.append(entry)
                characters += size
            self._sending_since = time.monotonic() if batch else None
            self._changed.notify_all()
        return batch

    def _drain(self) -> None:
        while batch := self._next_batch():
            try:
                self._send(batch)
                self._sent += len(batch)
            except Exception as error:
                self._failure = error
