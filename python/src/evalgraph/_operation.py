"""GraphQL operations with typed replies. A test validates each of them against the server's schema."""

from functools import cached_property
from typing import Generic, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from ._json import Json

Value = TypeVar("Value")
Node = TypeVar("Node")


class Reply(BaseModel):
    """Part of the server's answer. Its fields are those of the schema, in snake case."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, frozen=True, defer_build=True, protected_namespaces=()
    )


class Identified(Reply):
    id: str


class Named(Identified):
    name: str


class PageInfo(Reply):
    has_next_page: bool
    end_cursor: str | None


class Page(Reply, Generic[Node]):
    nodes: list[Node]
    page_info: PageInfo


def selection(annotation: object) -> str:
    """The GraphQL selection that fills a type, so that the two cannot drift apart. Empty for a scalar."""
    if inner := get_args(annotation):
        return next(filter(None, map(selection, inner)), "")
    if not (isinstance(annotation, type) and issubclass(annotation, Reply)):
        return ""
    fields = (f"{to_camel(name)} {selection(field.annotation)}" for name, field in annotation.model_fields.items())
    return f"{{ {' '.join(fields)} }}"


class Operation(Generic[Value]):
    """`{...}` in the text stands for the fields of `reply`, which is found at the dotted `path` of the data."""

    def __init__(self, reply: type[Value], path: str, text: str, *, repeatable: bool = False) -> None:
        self.text = text.replace("{...}", selection(reply))
        self.repeatable = repeatable or not text.lstrip().startswith("mutation")
        self._reply = reply
        self._path = path.split(".") if path else []

    @cached_property
    def _adapter(self) -> TypeAdapter[Value]:
        return TypeAdapter(self._reply)

    def read(self, data: Json) -> Value | None:
        """None if there is a null on the way."""
        for step in self._path:
            data = data.get(step) if isinstance(data, dict) else None
        return None if data is None else self._adapter.validate_python(data)


def mutation(name: str, reply: type[Value], *, input_type: str = "", repeatable: bool = False) -> Operation[Value]:
    """A mutation whose one argument is `input`."""
    input_type = input_type or f"{name[0].upper()}{name[1:]}Input"
    text = f"mutation ($input: {input_type}!) {{ {name}(input: $input) {{...}} }}"
    return Operation(reply, name, text, repeatable=repeatable)
