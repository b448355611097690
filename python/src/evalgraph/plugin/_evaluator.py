"""Declaring an evaluator."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, ParamSpec, Protocol, TypeAlias, TypeVar, cast

from ._json import JsonObject, camel_case
from ._sample import Sample
from ._schema import is_schema, json_schema, parse
from ._verdict import Result

Config = TypeVar("Config")
Parameters = ParamSpec("Parameters")
Facility: TypeAlias = Literal["judge", "embed", "exec"]
LargePart: TypeAlias = Literal["spans", "transcript"]
_Names: TypeAlias = Sequence[str] | Callable[[object], Sequence[str]]


class Function(Protocol):
    def __call__(self, *arguments: object, **named: object) -> object: ...


@dataclass(eq=False, kw_only=True)
class Evaluator:
    """What `@evaluator` makes of a function. Calling it calls the function."""

    function: Function
    kind: str
    version: str
    description: str
    config: type | None = None
    config_warnings: Callable[[object], Sequence[str]] | None = None
    needs: Sequence[str] = ()
    reads: _Names = ()
    uses: _Names = ()
    better_when: Mapping[str, str] | None = None
    trusted_keys: Sequence[str] | None = None
    secrets: Sequence[str] = ()
    files: Sequence[str] = ()
    timeout_ms: int | None = None
    batch_size: int | None = None
    processes: int | None = None

    def __post_init__(self) -> None:
        for name in ("needs", "reads", "uses", "trusted_keys", "secrets", "files"):
            if isinstance(getattr(self, name), str):
                raise TypeError(f'{name} must be a list, as in {name}=["{getattr(self, name)}"].')
        if self.config is not None and not is_schema(self.config):
            raise TypeError("config must be a dataclass or a pydantic model: the class, not an instance of it.")
        if self.batch_size is not None and self.uses:
            raise TypeError(
                "An evaluator with a batch_size cannot have uses, since each sample pays for its own calls."
            )
        self.takes_context = _takes_context(self.function)
        self.is_async = any(map(inspect.iscoroutinefunction, (self.function, inspect.unwrap(self.function))))
        functools.update_wrapper(self, self.function, updated=())

    def __call__(self, *arguments: object, **named: object) -> object:
        return self.function(*arguments, **named)

    def parse_config(self, given: JsonObject) -> object:
        """The value of `context.config`. Raises a `ValueError` that lists each wrong field."""
        return None if self.config is None else parse(self.config, given)

    def uses_with(self, config: object) -> list[str]:
        return list(self.uses(config) if callable(self.uses) else self.uses)

    def reads_with(self, config: object) -> list[str]:
        return [camel_case(part) for part in (self.reads(config) if callable(self.reads) else self.reads)]

    def skip_for(self, sample: Sample) -> Result | None:
        """The result for a sample that lacks one of `needs`, where no server decides that."""
        for need in self.needs:
            if getattr(sample, need) is None:
                reason = f"The sample has no {camel_case(need)}, which {self.kind} needs."
                return Result(status="SKIPPED", explanation=reason)
        return None

    def declaration(self) -> dict[str, object]:
        """As the line protocol carries it. `uses` and `reads` are those of the default config, if there is one."""
        schema = None if self.config is None else json_schema(self.config)
        try:
            config = self.parse_config({})
        except ValueError:
            uses = [] if callable(self.uses) else self.uses_with(None)
            reads = [] if callable(self.reads) else self.reads_with(None)
        else:
            uses = self.uses_with(config)
            reads = self.reads_with(config)
        declared = {
            "kind": self.kind,
            "version": self.version,
            "description": self.description,
            "configSchema": schema,
            "needs": [camel_case(need) for need in self.needs],
            "reads": reads,
            "uses": uses,
            "betterWhen": self.better_when,
            "trustedKeys": self.trusted_keys,
            "secrets": list(self.secrets),
            "files": [str(file) for file in self.files],
            "timeoutMs": self.timeout_ms,
            "batchSize": self.batch_size,
            "processes": self.processes,
        }
        return {key: value for key, value in declared.items() if value is not None}


def _takes_context(function: Function) -> bool:
    """A second parameter that has a default is the function's own, unless it is named `context`."""
    signature = inspect.signature(function)
    second = [*signature.parameters.values(), None, None][1]
    takes = second is not None and second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD)
    takes = takes and second is not None and (second.default is second.empty or second.name == "context")
    try:
        signature.bind(*[None] * (2 if takes else 1))
    except TypeError:
        raise TypeError(f"An evaluator takes (sample) or (sample, context), not {signature}.") from None
    return takes


def evaluator(
    *,
    kind: str,
    version: str,
    description: str,
    config: type[Config] | None = None,
    config_warnings: Callable[[Config], Sequence[str]] | None = None,
    needs: Sequence[str] = (),
    reads: Sequence[LargePart] | Callable[[Config], Sequence[LargePart]] = (),
    uses: Sequence[Facility] | Callable[[Config], Sequence[Facility]] = (),
    better_when: Mapping[str, Literal["higher", "lower"]] | None = None,
    trusted_keys: Sequence[str] | None = None,
    secrets: Sequence[str] = (),
    files: Sequence[str] = (),
    timeout_ms: int | None = None,
    batch_size: int | None = None,
    processes: int | None = None,
) -> Callable[[Callable[Parameters, object]], Evaluator]:
    """Declares a function of `(sample)` or `(sample, context)`, plain or async, as an evaluator.

    Args:
        kind: The name that users ask for, such as `word_limit`.
        version: Change it when scores change.
        description: What it measures.
        config: A dataclass or a pydantic model. Without one, the evaluator takes no config.
        config_warnings: Gives sentences about a config that is allowed but probably not meant.
        needs: Fields of `Sample`. A sample that lacks one is skipped, with that reason.
        reads: Large parts to load where they exist. Their absence skips nothing.
        uses: What it asks of the operator, so that a run records its model.
        better_when: Which way each of its `metrics` improves.
        trusted_keys: Keys of metadata that decide how a sample is scored, and that live traffic must not set.
        secrets: The names of the secrets that it wants in `context.secrets`.
        files: Files that decide its scores and that it does not import, relative to its own.
        timeout_ms: The time allowed for one call. 30,000 by default.
        batch_size: The function then takes a list of up to this many samples, and returns a verdict for each.
        processes: The most processes that load its file, for a model that fits in memory only so often.
    """

    def declare(function: Callable[Parameters, object]) -> Evaluator:
        return Evaluator(
            function=cast(Function, function),
            kind=kind,
            version=version,
            description=description,
            config=config,
            config_warnings=cast("Callable[[object], Sequence[str]] | None", config_warnings),
            needs=needs,
            reads=cast(_Names, reads),
            uses=cast(_Names, uses),
            better_when=better_when,
            trusted_keys=trusted_keys,
            secrets=secrets,
            files=files,
            timeout_ms=timeout_ms,
            batch_size=batch_size,
            processes=processes,
        )

    return declare
