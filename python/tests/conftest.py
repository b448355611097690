import json
import os
import subprocess
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest

import evalgraph

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch):
    """A developer's own server and project stay out of reach."""
    for name in ("EVALGRAPH_URL", "EVALGRAPH_API_KEY", "EVALGRAPH_PROJECT", "EVALGRAPH_DATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server on its embedded database. It is given no provider's key."""
    folder = tmp_path_factory.mktemp("server")
    command = ["node", ROOT / "dist/cli/main.js", "serve", "--port", "0", "--threads", "1", "--log-level", "error"]
    env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    address = folder / ".evalgraph/server.json"
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            deadline = time.monotonic() + 120
            while not address.exists():
                assert process.poll() is None, "The server did not start. Run `npm ci` first."
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield SimpleNamespace(folder=folder, **json.loads(address.read_text()))
        finally:
            process.terminate()


@pytest.fixture
def client(server):
    """On a new project."""
    with evalgraph.connect(url=server.url, project=f"test-{uuid.uuid4().hex[:8]}", quiet=True) as connected:
        yield connected


@pytest.fixture
def words():
    return [{"key": word, "input": word, "expected_output": word.upper()} for word in "abcd"]


@pytest.fixture
def run(client, words):
    """Runs an experiment on four words, with a task that gets them all right unless another is given."""

    def run_experiment(**options):
        defaults = {"name": "shouting", "data": words, "task": lambda item: item.input.upper(), "git": False}
        return client.run_experiment(**{**defaults, "tracing": False, **options})

    return run_experiment


@pytest.fixture
def outputs(client):
    """Fields of an experiment's outputs, by key."""

    def read(result, fields):
        query = "query ($id: ID!) { node(id: $id) { ... on Experiment { outputs { nodes { item { key } FIELDS } } } } }"
        nodes = client.request(query.replace("FIELDS", fields), {"id": result.id})["node"]["outputs"]["nodes"]
        return {node.pop("item")["key"]: node for node in nodes}

    return read
