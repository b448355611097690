"""One event loop for all async plugin code, so that a client made by one call still works in the next."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from functools import cache


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    """It has a thread of its own, because the caller may be inside another loop, as in a notebook."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # A task that calls sys.exit() stops the loop as well as failing.
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name="evalgraph-async", daemon=True).start()
    return loop


def start(work: Awaitable[object]) -> Future[object]:
    async def wait() -> object:
        return await work

    return asyncio.run_coroutine_threadsafe(wait(), event_loop())
