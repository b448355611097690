"""Evaluates two versions of a ticket router, and gates the second against the first."""

import re
from pathlib import Path

import evalgraph
from evalgraph import Sample, TaskItem

KEYWORDS = {
    "billing": ["charge", "invoice", "refund", "card"],
    "shipping": ["parcel", "courier", "deliver", "track"],
    "account": ["password", "login", "lock", "profile"],
}


def route(ticket: str, ending: str) -> str:
    """Stands for your application. `ending` is what may follow a keyword."""
    for team, keywords in KEYWORDS.items():
        if re.search(rf"\b({'|'.join(keywords)}){ending}\b", ticket.lower()):
            return team
    return "unsure"


def whole_words(item: TaskItem[str]) -> str:
    return route(item.input, "")


async def stems(item: TaskItem[str]) -> str:
    return route(item.input, r"\w*")


def decided(sample: Sample) -> bool:
    return sample.output != "unsure"


with evalgraph.connect() as client:
    client.dataset("tickets", create=True).upsert(Path(__file__).with_name("tickets.csv"))
    client.run_experiment(name="whole-words", dataset="tickets", task=whole_words, evaluators=["exact_match", decided])
    result = client.run_experiment(
        name="stems",
        dataset="tickets",
        task=stems,
        evaluators=["exact_match", decided],
        baseline="whole-words",
        policy={"exact_match": {"min": 0.9}, "regression": {}},
    )

print(result)
raise SystemExit(0 if result.passed else 1)
