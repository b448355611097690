import http.server
import itertools
import json
import socket
import threading
from contextlib import closing

import httpx2
import numpy
import pandas
import pytest

import evalgraph
from evalgraph import EvalgraphError, Upload


def test_with_no_url_it_finds_the_server_of_the_data_folder(server, monkeypatch):
    monkeypatch.chdir(server.folder)
    # This machine's own server is not reached through a proxy.
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")

    with evalgraph.connect() as client:
        assert (client.url, client.project) == (server.url, "default")

    with pytest.raises(EvalgraphError, match="closed"):
        client.request("{ viewer { scopes } }")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_with_no_server_it_says_how_to_start_one(tmp_path):
    with pytest.raises(EvalgraphError, match="evalgraph serve"):
        evalgraph.connect(data_dir=tmp_path)

    (tmp_path / "server.json").write_text(json.dumps({"url": f"http://127.0.0.1:{free_port()}", "token": "killed"}))
    with pytest.raises(EvalgraphError, match="evalgraph serve"):
        evalgraph.connect(data_dir=tmp_path)


def test_a_wrong_address_or_key_fails_at_once(server):
    for options, code in [
        ({"url": f"http://127.0.0.1:{free_port()}"}, "UNREACHABLE"),
        ({"url": "127.0.0.1:4000"}, "BAD_USER_INPUT"),
        ({"url": f"{server.url}/graphql/", "api_key": "a\nb"}, "BAD_USER_INPUT"),
    ]:
        with pytest.raises(EvalgraphError) as failure:
            evalgraph.connect(**options)
        assert failure.value.code == code


def test_an_empty_variable_cannot_lead_a_gate_to_an_empty_project(server, monkeypatch, words):
    monkeypatch.setenv("EVALGRAPH_PROJECT", "")

    with (
        evalgraph.connect(url=server.url) as client,
        pytest.raises(EvalgraphError, match="EVALGRAPH_PROJECT is set but"),
    ):
        client.run_experiment(name="x", data=words, task=str, baseline="alias:main")


@pytest.fixture
def flaky_proxy(server):
    """Stands before the server, and answers 502 to each request that holds a word in `failing`, once."""
    failing = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            headers = {name: self.headers[name] for name in ("content-type", "accept")}
            reply = httpx2.post(server.url + self.path, content=body, headers=headers, trust_env=False, timeout=60)
            word = next((word for word in failing if word.encode() in body), None)
            if word:
                failing.remove(word)
            self.send_response(502 if word else reply.status_code)
            self.end_headers()
            self.wfile.write(b"Bad gateway" if word else reply.content)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}", failing
        proxy.shutdown()


def test_only_what_is_safe_to_repeat_is_sent_again_after_a_lost_reply(flaky_proxy, words):
    url, failing = flaky_proxy
    failing += ["recordOutputs", "once only"]

    with evalgraph.connect(url=url, project="flaky", quiet=True) as client:
        result = client.run_experiment(name="x", data=words, task=lambda item: "A", tracing=False)
        with pytest.raises(EvalgraphError, match="HTTP 502"):
            client.request('# A comment.\n mutation { createProject(input: {name: "once only"}) { id } }')

    assert (result.outputs.recorded, failing) == (4, [])


def test_a_frame_goes_in_and_comes_back_unchanged(client):
    frame = pandas.DataFrame(
        {
            "id": [1.0, 2.0],
            "question": ["a", "b"],
            "gold": [numpy.nan, 7],
            "day": pandas.to_datetime(["2025-03-04", None]),
        }
    )
    dataset = client.dataset("cases", create=True, description="From pandas")

    assert dataset.upsert(frame).created == 2

    back = dataset.to_pandas()
    assert json.dumps(back[["key", "input", "expected_output"]].values.tolist()) == '[["1", "a", null], ["2", "b", 7]]'
    assert back["metadata"][0] == {"day": "2025-03-04"}
    assert dataset.upsert(back).unchanged == 2


def test_files_and_frames_of_outputs_become_results_as_a_frame(client, tmp_path):
    (tmp_path / "cases.csv").write_text("id,question,truth\na,1,A\nb,2,B\nc,3,C\n")
    dataset = client.dataset("cases", create=True)
    dataset.upsert(tmp_path / "cases.csv", columns={"expected_output": "truth"})
    dataset.import_outputs(
        pandas.DataFrame({"id": ["a", "b"], "output": ["A", "no"], "latency_ms": [5, 7]}), name="old"
    )

    frame = client.score("old", evaluators=["exact_match"]).to_pandas()

    assert frame[["key", "output", "exact_match", "exact_match.passed"]].values.tolist() == [
        ["a", "A", 1, True],
        ["b", "no", 0, False],
        ["c", None, 0, False],
    ]
    assert list(frame[~frame["exact_match.passed"]]["key"]) == ["b", "c"]
    old = client.experiment("old")
    assert old.url == f"{client.url}/p/{client.project}/experiments/{old.id}"
    assert frame["latency_ms"].mean() == 6
    assert b"".join(client.export("dataset", "cases", format="JSONL")).count(b"\n") == 3
    assert b"exact_match" in b"".join(client.export("results", "old", format="CSV"))
    assert b"".join(client.export("results", "old", format="JSONL", filter={"item_key": "b"})).count(b"\n") == 1


def test_a_wrong_name_gets_a_suggestion(client):
    client.dataset("golden", create=True)

    with pytest.raises(EvalgraphError, match='Did you mean "golden"') as failure:
        client.dataset("goldn")

    assert failure.value.code == "NOT_FOUND"


def test_items_are_paged_archived_and_promoted(client):
    source = client.dataset("source", create=True)
    source.upsert({"key": f"k{at}", "input": at, "tags": ["hard"] if at < 3 else []} for at in range(501))
    golden = client.dataset("golden", create=True)

    assert len(list(source.items())) == 501
    assert source.archive(["k0"]).version.item_count == 500
    assert golden.promote_items(source, tags=["hard"], dry_run=True).created == 2
    assert list(golden.items()) == []


def test_production_traffic_is_scored_watched_and_promoted(client):
    seen = threading.Event()

    def submit():
        # A subscription tells only of what comes after it has begun.
        for at in itertools.count():
            client.submit_live_interactions([{"question": "Hi?", "answer": "Yes.", "external_id": f"turn-{at}"}])
            if seen.wait(0.2):
                return

    client.project_id()
    submitter = threading.Thread(target=submit)
    submitter.start()
    with closing(client.live_updates()) as updates:
        try:
            update = next(updates)
        finally:
            seen.set()
            submitter.join()
    client.record_scores([{"name": "thumbs", "value": numpy.bool_(True), "live_interaction_id": update.id}])
    golden = client.dataset("golden", create=True)
    golden.promote_live_interactions([{"live_interaction_id": update.id, "use_answer": True}])

    [scored] = client.score_live(interaction_ids=[update.id])

    assert ("thumbs", 1) in [(score.name, score.value) for score in scored.scores]
    assert [(item.input, item.expected_output) for item in golden.items()] == [("Hi?", "Yes.")]


def test_an_experiments_trace_is_promoted_and_its_results_audited(client, run):
    result = run(tracing=True, evaluators=["exact_match"])
    golden = client.dataset("golden", create=True)

    golden.promote_traces([{"trace_id": result.to_pandas()["trace_id"][0], "expected_output": "Ah"}])

    assert [(item.input, item.expected_output) for item in golden.items()] == [("a", "Ah")]
    assert client.audit("shouting", "exact_match", size=2).startswith(f"{client.url}/p/{client.project}/live/audits/")


def test_a_task_can_fetch_its_items_media(client, run):
    media = client.upload_media(b"not a real picture", "image/png")

    def task(item):
        return httpx2.get(item.media_references[0].media.url, trust_env=False).text

    result = run(data=[{"input": {"picture": media.reference_string}}], task=task)

    assert result.to_pandas()["output"][0] == "not a real picture"


def test_any_operation_can_be_sent_raw(client, run):
    dataset = client.dataset("cases", create=True)
    upload = "mutation ($input: ImportDatasetItemsInput!) { importDatasetItems(input: $input) { created } }"
    scorings = "query ($id: ID!) { node(id: $id) { ... on Experiment { scorings { nodes { id } } } } }"
    progress = "subscription ($id: ID!) { scoringProgress(id: $id) { status } }"

    created = client.request(upload, {"input": {"datasetId": dataset.id, "file": Upload("a.csv", b"input\nx\n")}})
    [scoring] = client.request(scorings, {"id": run(evaluators=["exact_match"]).id})["node"]["scorings"]["nodes"]

    assert created == {"importDatasetItems": {"created": 1}}
    assert list(client.subscribe(progress, scoring)) == [{"scoringProgress": {"status": "COMPLETED"}}]
    with pytest.raises(EvalgraphError, match="nonsense"):
        next(client.subscribe("subscription { nonsense }"))
