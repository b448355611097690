"""Progress and warnings, which both go to standard error."""

import logging
import sys
import threading
import time
import warnings
from types import TracebackType

log = logging.getLogger("evalgraph")

LINE_EVERY_SECONDS = 10


class Progress:
    """A bar on a terminal or in a notebook. Anywhere else, a line now and then."""

    def __init__(self, title: str, total: int, quiet: bool) -> None:
        self._title = " ".join(title.split())
        self._quiet = quiet
        self._done = 0
        self._total = total
        self._remark = ""
        self._lock = threading.Lock()
        self._printed_at = time.monotonic()
        self._bar = None
        if not quiet and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            with warnings.catch_warnings():
                # In a notebook without widgets it warns, and then draws the bar as text.
                warnings.simplefilter("ignore")
                from tqdm.auto import tqdm
            # A saved notebook keeps every drawing of a text bar.
            pace = 0.1 if sys.stderr.isatty() else 1
            self._bar = tqdm(desc=self._title, total=total, leave=False, miniters=0, mininterval=pace, delay=pace)
        elif not quiet:
            print(f"{self._title}...", file=sys.stderr)

    def advance(self, remark: str = "") -> None:
        with self._lock:
            self._done += 1
            self._remark = remark

    def set(self, done: int, total: int, remark: str) -> None:
        self._done = done
        self._total = total
        self._remark = remark

    def draw(self) -> None:
        """Only the thread that made the bar draws it, since a notebook sends other threads' output elsewhere."""
        if self._bar is not None:
            self._bar.total = max(self._total, self._done)
            self._bar.set_postfix_str(self._remark, refresh=False)
            self._bar.update(self._done - self._bar.n)
        elif not self._quiet and time.monotonic() - self._printed_at > LINE_EVERY_SECONDS:
            self._printed_at = time.monotonic()
            print(f"{self._title}: {self._done} of {self._total} {self._remark}".rstrip(), file=sys.stderr)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        if self._bar is not None:
            self._bar.close()
