"""Python's values as JSON. No server is needed."""

import dataclasses
import datetime
import decimal
import enum
import json
import uuid

import numpy
import pandas
import pydantic
import pytest

from evalgraph import EvalgraphError, TaskResult
from evalgraph._experiment.outputs import output_of
from evalgraph._frames import rows_file
from evalgraph._json import to_json


class Mood(enum.Enum):
    CALM = "calm"


class Answer(pydantic.BaseModel):
    city: str
    at: datetime.date
    sure: float


@dataclasses.dataclass
class Scores:
    values: numpy.ndarray
    mood: Mood


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (float("nan"), "null"),
        ([pandas.NaT, pandas.NA, numpy.nan, numpy.datetime64("NaT"), float("inf")], "[null, null, null, null, null]"),
        ([numpy.int64(7), numpy.bool_(True), numpy.float32(0.1), numpy.str_("a")], '[7, true, 0.1, "a"]'),
        (numpy.array([[1, 2]]), "[[1, 2]]"),
        (numpy.datetime64("2025-03-04T10:20:00", "ns"), '"2025-03-04T10:20:00"'),
        (pandas.Timestamp("2025-03-04T10:20:00Z"), '"2025-03-04T10:20:00Z"'),
        (2**53 + 1, '"9007199254740993"'),
        (12.0, "12"),
        ({"b", "a", "c"}, '["a", "b", "c"]'),
        ({1: (decimal.Decimal("1.10"), uuid.UUID(int=0))}, '{"1": ["1.10", "00000000-0000-0000-0000-000000000000"]}'),
        (
            Answer(city="Paris", at="2025-03-04", sure=float("nan")),
            '{"city": "Paris", "at": "2025-03-04", "sure": null}',
        ),
        (Scores(numpy.array([0.5]), Mood.CALM), '{"values": [0.5], "mood": "calm"}'),
    ],
)
def test_a_value_becomes_the_json_that_its_user_means(value, expected):
    assert json.dumps(to_json(value)) == expected


def test_what_json_cannot_hold_is_refused_by_name():
    circular = []
    circular.append(circular)
    for value, cause in [(object(), "type object"), (circular, "contains itself"), (iter("ab"), "Read it to its end")]:
        with pytest.raises(TypeError, match=cause):
            to_json({"deep": [value]})


def rows_of(data):
    return [json.loads(line) for line in rows_file(data, "data").content.splitlines()]


def test_a_frame_keeps_its_ids_dates_and_gaps():
    frame = pandas.DataFrame(
        {
            "id": [101, None],
            "day": pandas.to_datetime(["2025-03-04", None]),
            "at": pandas.to_datetime(["2025-03-04 10:20", "2025-03-05 00:00"]),
            "share": numpy.array([0.1, numpy.nan], dtype="float32"),
            "count": pandas.array([None, 3], dtype="Int64"),
            "kind": pandas.Categorical(["a", None]),
        }
    ).set_index("id")

    assert json.dumps(rows_of(frame)) == json.dumps(
        [
            {"id": 101, "day": "2025-03-04", "at": "2025-03-04T10:20:00", "share": 0.1, "count": None, "kind": "a"},
            {"id": None, "day": None, "at": "2025-03-05T00:00:00", "share": None, "count": 3, "kind": None},
        ]
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pandas.DataFrame({"id": [2**60 + 1, None]}), "lost digits"),
        (pandas.DataFrame([[1, 2]], columns=["input", "input"]), 'two columns named "input"'),
        (pandas.DataFrame({"input": []}), "has no rows"),
        ({"input": ["a"]}, "must be a list of dicts"),
        (["a"], "row 1: it is a str"),
        ([{"input": 1}, {"input": object()}], "row 2: JSON cannot hold"),
    ],
)
def test_bad_rows_are_refused_with_their_place(data, cause):
    with pytest.raises(EvalgraphError, match=cause):
        rows_of(data)


def test_a_result_is_read_in_the_shapes_of_the_usual_libraries():
    returned = TaskResult(
        output="Paris",
        documents=["plain", {"id": numpy.int64(7), "page_content": "text", "page": 2}],
        tool_calls=[{"function": {"name": "a", "arguments": "{}"}}, {"name": "b", "args": {"x": 1}}],
        usage={"prompt_tokens": 10, "completion_tokens": 0},
    )

    output = output_of(returned)

    assert [(each.get("id"), each["text"], each.get("metadata")) for each in output["documents"]] == [
        (None, "plain", None),
        ("7", "text", {"page": 2}),
    ]
    assert [(call["name"], call["arguments"]) for call in output["toolCalls"]] == [("a", {}), ("b", {"x": 1})]
    assert (output["inputTokens"], output["outputTokens"]) == (10, 0)


def test_an_answer_that_merely_has_an_output_field_stays_whole():
    assert output_of({"output": 1, "steps": 2}) == {"output": {"output": 1, "steps": 2}}
    assert output_of({"output": 1, "metadata": {"a": 2}}) == {"output": 1, "metadata": {"a": 2}}


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 3, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 7},
        {"input_tokens": 1010, "cache_read_input_tokens": None, "input_tokens_details": {"cached_tokens": 1000}},
        {"prompt_tokens": 1010, "cache_read_input_tokens": 1000},
        {"inputTokens": 3, "cacheReadInputTokens": 1000, "cacheWriteInputTokens": 7},
    ],
)
def test_cached_input_tokens_count_once(usage):
    assert output_of({"output": "A", "usage": usage})["inputTokens"] == 1010


def test_a_document_that_is_a_whole_number_is_an_id():
    assert output_of(TaskResult(documents=numpy.array([7, 8])))["documents"] == [{"id": "7"}, {"id": "8"}]


@pytest.mark.parametrize(
    ("transcript", "is_conversation"),
    [
        ([("user", "Hi"), ("assistant", "A")], True),
        ([{"kind": "response", "parts": [{"part_kind": "text", "content": "A"}]}], True),
        ([{"type": "function_call", "name": "refund", "arguments": "{}"}], True),
        ([{"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": {"content": "A"}}], True),
        ({"messages": [{"type": "ai", "content": "A"}]}, True),
        ('[{"role": "assistant", "content": "A"}]', True),
        ([{"role": "caller", "words": "Hello"}], False),
        ("Hello", False),
    ],
)
def test_a_conversation_in_any_shape_is_no_part_of_the_answer(transcript, is_conversation):
    assert (output_of({"output": "A", "transcript": transcript})["output"] == "A") is is_conversation
