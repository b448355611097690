"""Sends operations to one server."""

import ipaddress
import json
import random
import re
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, TypeVar
from urllib.parse import urlsplit

import httpx2

from ._json import Json, JsonObject, to_json
from ._operation import Operation, Page
from .errors import EvalgraphError, bad_input

Value = TypeVar("Value")

OUTAGE_MS = 30_000
RETRY_SECONDS = 0.5
# A busy server may be in the middle of another's import.
BUSY_SECONDS = 300


@dataclass(frozen=True)
class Upload:
    """A value for a variable of the schema's type `File`."""

    name: str
    content: bytes | BinaryIO


def base_url(typed: str) -> str:
    with suppress(ValueError):
        url = urlsplit(typed.strip())
        if url.scheme in ("http", "https") and url.hostname and url.username is None and url.port != 0:
            return f"{url.scheme}://{url.netloc}{re.sub(r'(/graphql)?/*$', '', url.path)}"
    raise bad_input("The server's URL must look like http://127.0.0.1:4000, with no user or password in it.")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _encode(query: str, variables: Mapping[str, object]) -> tuple[str, dict[str, Upload]]:
    """The request as JSON, and the files that were taken out of it, by their paths."""
    files: dict[str, Upload] = {}

    def without_files(value: object, path: str) -> object:
        if isinstance(value, Upload):
            files[path] = value
            return None
        if isinstance(value, dict):
            return {key: without_files(entry, f"{path}.{key}") for key, entry in value.items()}
        return value

    try:
        return json.dumps({"query": query, "variables": to_json(without_files(dict(variables), "variables"))}), files
    except TypeError as error:
        raise bad_input(f"The request holds what JSON cannot: {error}.") from None


def _raise_errors(reply: Json) -> None:
    match reply:
        case {"errors": [{"message": str(message), **rest}, *_]}:
            extensions = rest.get("extensions")
            details = extensions if isinstance(extensions, dict) else {}
            error = EvalgraphError(str(details.get("code", "BAD_REQUEST")), message)
            error.busy = "retryAfterSeconds" in details
            error.applied = "applied" in details
            raise error


class Transport:
    def __init__(self, url: str, api_key: str | None = None, outage_ms: float = OUTAGE_MS) -> None:
        self.url = base_url(url)
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise bad_input("The API key holds a character that no key has.")
        self._key = key
        self._outage_seconds = outage_ms / 1000
        self._answered_once = False
        self._http = httpx2.Client(
            headers={"authorization": f"Bearer {key}"} if key else {},
            # An import answers only when it is done.
            timeout=httpx2.Timeout(None, connect=30),
            # A company's proxy cannot reach this machine's own server, and should not be sent its key.
            trust_env=not _is_loopback(self.url),
        )

    def request(self, query: str, variables: Mapping[str, object], *, repeatable: bool) -> JsonObject:
        """A `repeatable` request is tried again through a brief outage."""
        operations, files = _encode(query, variables)
        address = f"{self.url}/graphql"
        headers = {"accept": "application/json"}

        def send() -> JsonObject:
            if not files:
                json_headers = {**headers, "content-type": "application/json"}
                return self._data_of(self._http.post(address, content=operations, headers=json_headers))
            form = {"operations": operations, "map": json.dumps({at: [path] for at, path in enumerate(files)})}
            parts = {str(at): (file.name, file.content) for at, file in enumerate(files.values())}
            return self._data_of(self._http.post(address, data=form, files=parts, headers=headers))

        return self._with_retries(send, repeatable)

    def find(self, operation: Operation[Value], /, **variables: object) -> Value | None:
        return operation.read(self.request(operation.text, variables, repeatable=operation.repeatable))

    def get(self, operation: Operation[Value], /, **variables: object) -> Value:
        found = self.find(operation, **variables)
        if found is None:
            raise EvalgraphError("NOT_FOUND", "What this call was reading has been deleted.")
        return found

    def pages(self, operation: Operation[Page[Value]], /, **variables: object) -> Iterator[Value]:
        """Every node of a connection. Pages shrink while they are too large for the server."""
        first = 500
        after = None
        while True:
            try:
                page = self.get(operation, **variables, first=first, after=after)
            except EvalgraphError as error:
                if error.code != "LIMIT_EXCEEDED" or error.busy or first == 1:
                    raise
                first = max(first // 4, 1)
                continue
            yield from page.nodes
            if not page.page_info.has_next_page:
                return
            after = page.page_info.end_cursor

    def subscribe(self, query: str, variables: Mapping[str, object]) -> Generator[JsonObject, None, None]:
        """After a lost connection it subscribes again, so an event may come twice."""
        body, _ = _encode(query, variables)
        lost_at = None
        while True:
            try:
                with (
                    self._reaching(),
                    self._http.sse(
                        f"{self.url}/graphql",
                        method="POST",
                        content=body,
                        headers={"content-type": "application/json"},
                        max_event_size=None,
                    ) as events,
                ):
                    if not events.response.headers.get("content-type", "").startswith("text/event-stream"):
                        events.response.read()
                        yield self._data_of(events.response)
                        return
                    lost_at = None
                    for event in events:
                        if event.event == "complete":
                            return
                        if event.data:
                            reply = json.loads(event.data)
                            _raise_errors(reply)
                            yield reply["data"]
                raise EvalgraphError("UNREACHABLE", f"The server at {self.url} ended the subscription early.")
            except EvalgraphError as error:
                lost_at = lost_at or time.monotonic()
                if not (error.code == "UNREACHABLE" or error.busy) or self._has_given_up(lost_at):
                    raise
            time.sleep(RETRY_SECONDS)

    def export_traces(self, slug: str, body: bytes) -> None:
        """Sends an OTLP export in protobuf."""

        def send() -> None:
            headers = {"content-type": "application/x-protobuf", "x-project-slug": slug}
            status = self._http.post(f"{self.url}/v1/traces", content=body, headers=headers).status_code
            if status >= 400:
                raise EvalgraphError(
                    "UNREACHABLE" if status == 429 or status >= 500 else "BAD_REQUEST", f"HTTP {status}"
                )

        self._with_retries(send, repeatable=True)

    def download(self, path: str) -> Iterator[bytes]:
        with self._reaching(), self._http.stream("GET", f"{self.url}{path}") as response:
            if not response.is_success:
                response.read()
                self._data_of(response)
            yield from response.iter_bytes()

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def reopened(self) -> Iterator["Transport"]:
        """Itself or, once it is closed, another to the same server."""
        if not self._http.is_closed:
            yield self
            return
        with closing(Transport(self.url, self._key, self._outage_seconds * 1000)) as other:
            yield other

    def _has_given_up(self, lost_at: float) -> bool:
        return self._http.is_closed or time.monotonic() - lost_at > self._outage_seconds

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        if self._http.is_closed:
            raise bad_input("This client is closed. Use it inside its `with` block, or connect again.")
        try:
            yield
        except httpx2.RequestError as cause:
            message = f"Cannot reach Evalgraph at {self.url}: {cause}. Check the address and that it is running."
            error = EvalgraphError("UNREACHABLE", message)
            error.never_sent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            raise error from None

    def _with_retries(self, send: Callable[[], Value], repeatable: bool) -> Value:
        """An address that has never answered is more likely wrong than away, so it fails at once."""
        started = time.monotonic()
        lost_at = None
        while True:
            try:
                with self._reaching():
                    result = send()
            except EvalgraphError as error:
                if error.busy and time.monotonic() - started < BUSY_SECONDS:
                    # Clients that were refused together should not come back together.
                    time.sleep(RETRY_SECONDS * random.uniform(2, 4))
                    continue
                retryable = error.never_sent or (repeatable and error.code in ("UNREACHABLE", "INTERNAL_SERVER_ERROR"))
                lost_at = lost_at or time.monotonic()
                if not (retryable and self._answered_once) or self._has_given_up(lost_at):
                    raise
                time.sleep(RETRY_SECONDS)
            else:
                self._answered_once = True
                return result

    def _data_of(self, response: httpx2.Response) -> JsonObject:
        reply: Json = None
        with suppress(ValueError):
            reply = response.json()
        _raise_errors(reply)
        data = reply.get("data") if isinstance(reply, dict) else None
        if response.is_success and isinstance(data, dict):
            return data
        message = f"What answered at {self.url} is not Evalgraph, or is not ready (HTTP {response.status_code})."
        raise EvalgraphError("UNREACHABLE", message)
