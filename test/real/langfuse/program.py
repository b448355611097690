"""What a user of Langfuse's SDK does first. It prints what the SDK told it, as JSON."""

import json
import time
from datetime import datetime, timedelta, timezone
from importlib.metadata import version

from langfuse import Evaluation, Langfuse, observe, propagate_attributes
from langfuse.media import LangfuseMedia

MAJOR = int(version("langfuse").split(".")[0])
DATASET = "sums/small ü"
langfuse = Langfuse()
seen = {"auth": langfuse.auth_check(), "health": langfuse.api.health.health().status}


def refusal(call):
    try:
        call()
    except Exception as error:
        return [error.status_code, json.dumps(error.body, default=str)]


def ask_model(tokens):
    with langfuse.start_as_current_observation(as_type="generation", name="chat", model="gpt-4o") as generation:
        generation.update(output="4", usage_details={"input": tokens, "output": 2})


@observe(name="support")
def support(question):
    with propagate_attributes(user_id="ada", session_id="s1", tags=["beta"]):
        ask_model(10)
        langfuse.score_current_trace(name="helpful", value=1, data_type="BOOLEAN")
        langfuse.score_current_span(name="tone", value="calm", data_type="CATEGORICAL")
        seen["traceId"] = langfuse.get_current_trace_id()
        seen["traceUrl"] = langfuse.get_trace_url()
    return "4"


support("2 + 2?")

langfuse.create_dataset(name=DATASET, description="Sums", metadata={"team": "maths"})
for n in range(4):
    langfuse.create_dataset_item(dataset_name=DATASET, id=f"n{n}", input={"n": n}, expected_output=f"is {n}")
dataset = langfuse.get_dataset(DATASET, fetch_items_page_size=3)
seen["items"] = [item.id for item in dataset.items]


def good(*, item, **_):
    ask_model(10)
    return f"is {(item['input'] if isinstance(item, dict) else item.input)['n']}"


async def bad(*, item, **_):
    answer = good(item=item)
    if answer == "is 0":
        raise ValueError("Boom")
    return answer if answer == "is 3" else "no"


def right(*, output, expected_output, **_):
    # From version 4, a judge's calls lie outside the task's span. They are not the application's cost.
    if MAJOR > 3:
        ask_model(1000)
    return Evaluation(name="right", value=output == expected_output, comment="Compared.")


def answered(*, item_results, **_):
    return Evaluation(name="answered", value=len(item_results))


for run_name, task in [("good", good), ("bad run/1", bad), ("spare", good)]:
    dataset.run_experiment(
        name="sums", run_name=run_name, task=task, evaluators=[right], run_evaluators=[answered], metadata={"k": "v"}
    )
local = [{"input": {"n": n}, "expected_output": f"is {n}", "metadata": {"level": "easy"}} for n in range(4)]
langfuse.run_experiment(name="local", run_name="local bad", data=local, task=bad, evaluators=[right])
if MAJOR == 3:
    for item in dataset.items:
        with item.run(run_name="by hand") as span:
            span.update_trace(input=item.input, output=good(item=item))
            span.score_trace(name="right", value=1)
langfuse.flush()

if MAJOR < 5:
    run = langfuse.get_dataset_run(dataset_name=DATASET, run_name="bad run/1")
    seen["run"] = [run.name, run.metadata, [item.dataset_item_id for item in run.dataset_run_items]]
    page = langfuse.api.dataset_run_items.list(dataset_id=dataset.id, run_name="good", page=2, limit=3)
    seen["runItems"] = [item.dataset_item_id for item in page.data]
    langfuse.delete_dataset_run(dataset_name=DATASET, run_name="spare")
    seen["runs"] = [run.name for run in langfuse.get_dataset_runs(dataset_name=DATASET).data]
    seen["deleted"] = refusal(lambda: langfuse.get_dataset_run(dataset_name=DATASET, run_name="spare"))
else:
    search = {"from_start_time": datetime.now(timezone.utc) - timedelta(hours=1), "dataset_id": dataset.id}
    # A run appears a moment after its spans.
    while sum(run.item_count for run in langfuse.api.experiments.list(**search).data) < 12:
        time.sleep(0.1)
    first = langfuse.api.experiments.list(**search, limit=2)
    second = langfuse.api.experiments.list(**search, limit=2, cursor=first.meta.cursor)
    seen["runs"] = sorted(run.name for run in first.data + second.data)
    items = langfuse.api.experiments.list_items(**search, experiment_name="bad run/1", fields="core,io").data
    seen["runItems"] = [[item.experiment_item_id, item.level, item.output, item.expected_output] for item in items]
    seen["scores"] = refusal(lambda: langfuse.api.experiments.list(**search, fields="scores"))

if MAJOR > 3:
    langfuse.create_dataset(name="pictures")
    picture = LangfuseMedia(content_bytes=b"not really a picture", content_type="image/png")
    langfuse.create_dataset_item(dataset_name="pictures", input={"picture": picture})
    seen["picture"] = langfuse.get_dataset("pictures").items[0].input["picture"].fetch_bytes().decode()

seen["prompt"] = refusal(lambda: langfuse.get_prompt("greeting", max_retries=0))
seen["fallback"] = langfuse.get_prompt("greeting", fallback="Hi {{name}}", max_retries=0).compile(name="Ada")
seen["wrongKey"] = refusal(Langfuse(public_key="other", secret_key="wrong").auth_check)
print(json.dumps(seen))
