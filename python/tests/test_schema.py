"""The client against schema.graphql. No server is needed."""

import importlib
import pkgutil
import re
from pathlib import Path

import graphql
import pytest
from pydantic.alias_generators import to_camel
from typing_extensions import is_typeddict

import evalgraph
from evalgraph import inputs
from evalgraph._operation import Operation

SCHEMA = graphql.build_schema((Path(__file__).parents[2] / "schema.graphql").read_text())
MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(evalgraph.__path__, "evalgraph.")
    if not module.name.startswith("evalgraph.plugin")
]
OPERATIONS = {
    f"{module.__name__}.{name}": value
    for module in MODULES
    for name, value in vars(module).items()
    if isinstance(value, Operation)
}
INPUTS = [name for name, value in vars(inputs).items() if is_typeddict(value) and not name.startswith("_")]


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_is_valid_and_uses_nothing_deprecated(name):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]

    assert graphql.validate(SCHEMA, graphql.parse(OPERATIONS[name].text), rules) == []


def test_no_operation_is_made_where_this_test_cannot_see_it():
    sources = [Path(module.__file__).read_text() for module in MODULES if module.__name__ != "evalgraph._operation"]

    made = sum(len(re.findall(r"\b(?:Operation|mutation)\(", source)) for source in sources)

    assert made == len(set(OPERATIONS.values())) > 20


@pytest.mark.parametrize("name", INPUTS)
def test_an_input_has_fields_of_its_type_in_the_schema(name):
    fields = SCHEMA.type_map[name].fields
    ours = getattr(inputs, name)

    assert {to_camel(key) for key in ours.__annotations__} <= fields.keys()
    required = {key for key, field in fields.items() if graphql.is_required_input_field(field)}
    assert {to_camel(key) for key in ours.__required_keys__} == required
